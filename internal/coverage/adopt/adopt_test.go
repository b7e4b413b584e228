package adopt_test

import (
	"testing"
	"time"

	"github.com/driftledger/driftledger/internal/coverage"
	"github.com/driftledger/driftledger/internal/coverage/adopt"
	"github.com/driftledger/driftledger/internal/testkit/story"
)

func TestAnExclusionLapsesAtItsReview(t *testing.T) {
	review := story.At(60)
	decision := &coverage.Disposition{Way: coverage.WayExclude, ApprovedBy: "lee", Review: review}
	measured := &coverage.Result{Resources: []coverage.Item{{ARN: "arn:aws:s3:::drop", Class: coverage.Unmanaged, Decision: decision}}}
	for now, want := range map[time.Time]int{review.Add(-time.Second): 0, review: 1} {
		chosen, otherwise, err := adopt.Choose(measured, adopt.Filter{}, now)
		if err != nil || len(chosen) != want || otherwise != 1-want || decision.Excludes(now) != (want == 0) {
			t.Errorf("at %s: chose %d and left out %d (%v), want %d chosen", now, len(chosen), otherwise, err, want)
		}
	}
}
