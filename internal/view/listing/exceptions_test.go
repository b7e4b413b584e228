package listing_test

import (
	"slices"
	"testing"
	"time"

	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/view/listing"
)

func TestExceptionsStandAsOfTheClock(t *testing.T) {
	now := time.Date(2026, time.December, 1, 0, 0, 0, 0, time.UTC)
	inForce := &finding.Exception{Until: now.Add(time.Hour), ApprovedBy: "lee"}
	findings := func(yield func(*finding.Finding, error) bool) {
		for _, f := range []*finding.Finding{
			{Status: finding.Open},
			{Status: finding.Excepted, Exception: inForce},
			{Status: finding.Open, Exception: inForce},
			{Status: finding.Open, Exception: &finding.Exception{Until: now, ApprovedBy: "lee"}, Request: &finding.Exception{Until: now.Add(time.Hour)}},
		} {
			if !yield(f, nil) {
				return
			}
		}
	}
	var got []listing.Standing
	for e, err := range listing.ExceptionsOf(findings, now) {
		if err != nil {
			t.Fatal(err)
		}
		got = append(got, e.Standing)
	}
	if want := []listing.Standing{listing.Held, listing.Exceeded, listing.Expired, listing.Awaiting}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
