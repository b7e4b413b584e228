package coverage_test

import (
	"testing"
	"time"

	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/coverage"
)

func TestNobodyApprovesTheirOwnExclusionUnderAnotherName(t *testing.T) {
	now := time.Date(2026, time.December, 1, 0, 0, 0, 0, time.UTC)
	asked := &coverage.Disposition{Way: coverage.WayExclude, By: "dana@example.com", Owner: "mei", Review: now.AddDate(0, 1, 0)}
	for approver, allowed := range map[string]bool{
		"dana":               false,
		" Dana@Example.com ": false, //nolint:gocritic // as people type it
		"dana@other.example": true,
		"mei":                false,
		"omar":               true,
	} {
		if _, err := asked.Approved(approver, "", now, &config.Config{Approvers: []string{"*"}}); (err == nil) != allowed {
			t.Errorf("approval by %q: got %v, want allowed to be %t", approver, err, allowed)
		}
	}
}
