package escalation

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/driftledger/driftledger/internal/ledger"
)

// ofReviews gives a sign for each emergency change to a resource, from a time on, whose review is due.
// It notes the first whose review is not due yet.
func (e *Escalator) ofReviews(ctx context.Context, from time.Time, next *progress) ([]Sign, error) {
	owed, err := e.Ledger.UnreviewedSince(ctx, from)
	var signs []Sign
	seen := map[string]bool{}
	next.ReviewsFrom = next.Time
	for _, emergency := range owed {
		switch s, r := reviewDue(emergency), emergency.Review; {
		case !r.IsDue(next.Time):
			next.ReviewsFrom = slices.MinFunc([]time.Time{next.ReviewsFrom, r.Of}, time.Time.Compare)
		case !seen[s.Key]:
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
