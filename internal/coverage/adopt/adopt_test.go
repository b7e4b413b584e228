package adopt_test

import (
	"testing"
	"time"

	"github.com/driftledger/driftledger/internal/coverage"
	"github.com/driftledger/driftledger/internal/coverage/adopt"
	"github.com/driftledger/driftledger/internal/coverage/inventory"
	"github.com/driftledger/driftledger/internal/testkit/storetest"
	"github.com/driftledger/driftledger/internal/testkit/story"
)

func TestAnExclusionLapsesAtItsReview(t *testing.T) {
	review := story.At(60)
	decision := &coverage.Disposition{ARN: "arn:aws:s3:::drop", Way: coverage.WayExclude, ApprovedBy: "lee", Review: review}
	s, inv := story.New(t, storetest.SQLite(t)), &inventory.Inventory{}
	inv.Add(inventory.Resource{ARN: decision.ARN})
	_, _, err := coverage.Dispose(t.Context(), s.Ledger.Store, decision.ARN, func(*coverage.Disposition) (*coverage.Disposition, error) { return decision, nil })
	if err != nil {
		t.Fatal(err)
	}
	measured, err := coverage.Preview(t.Context(), s.Ledger, s.Config, inv, review)
	if err != nil {
		t.Fatal(err)
	}
	for now, want := range map[time.Time]int{review.Add(-time.Second): 0, review: 1} {
		chosen, otherwise, err := adopt.Choose(measured, adopt.Filter{}, now)
		if err != nil || len(chosen) != want || otherwise != 1-want || decision.Excludes(now) != (want == 0) {
			t.Errorf("at %s: chose %d and left out %d (%v), want %d chosen", now, len(chosen), otherwise, err, want)
		}
	}
}
