package export_test

import (
	"slices"
	"testing"
	"time"

	"github.com/driftledger/driftledger/internal/export"
	"github.com/driftledger/driftledger/internal/finding"
)

func TestExceptionsStandAsOfTheClock(t *testing.T) {
	now := time.Date(2026, time.December, 1, 0, 0, 0, 0, time.UTC)
	inForce := &finding.Exception{Until: now.Add(time.Hour), ApprovedBy: "lee"}
	var got []export.Standing
	for _, f := range []*finding.Finding{
		{Status: finding.Open},
		{Status: finding.Excepted, Exception: inForce},
		{Status: finding.Open, Exception: inForce},
		{Status: finding.Open, Exception: &finding.Exception{Until: now, ApprovedBy: "lee"}, Request: &finding.Exception{Until: now.Add(time.Hour)}},
	} {
		for _, e := range export.ExceptionsOf(f, now) {
			got = append(got, e.Standing)
		}
	}
	if want := []export.Standing{export.InForce, export.Exceeded, export.Expired, export.Awaiting}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
