package escalation

import (
	"context"
	"fmt"
	"time"

	"github.com/driftledger/driftledger/internal/ledger"
)

// ofReviews gives a sign for each emergency change to a resource whose review is due.
func (e *Escalator) ofReviews(ctx context.Context, now time.Time) ([]Sign, error) {
	owed, err := e.Ledger.Unreviewed(ctx)
	var signs []Sign
	seen := map[string]bool{}
	for _, emergency := range owed {
		if s := reviewDue(emergency); emergency.Review.IsDue(now) && !seen[s.Key] {
			signs, seen[s.Key] = append(signs, s), true
		}
	}
	return signs, err
}

func reviewDue(e ledger.Emergency) Sign {
	r := e.Review
	s := Sign{
		Kind: ReviewDue, Since: r.Due, Resource: e.Resource, Severity: e.Severity, Review: r.Name, EventID: r.EventID,
		Key: keyOf(ReviewDue, r.EventID, identity(e.Resource)),
	}
	status := "in no finding"
	if e.Finding != nil {
		s.Finding, status = e.Finding.ID, string(e.Finding.Status)
	}
	s.Detail = fmt.Sprintf("%s, by %s at %s (%s)", e.Summary, r.Actor, minute(r.Of), status)
	return s
}
