package eventhistory

import (
	"slices"
	"testing"
	"time"

	"github.com/driftledger/driftledger/internal/gap"
)

func TestWholeDaysOfWholeRegionsAreWatched(t *testing.T) {
	watch := func(day string, inUse bool) gap.Watch {
		return gap.Watch{SourceDay: gap.SourceDay{Account: "111111111111", Region: "eu-west-1", Day: day}, By: gap.History, InUse: inUse}
	}
	from := time.Date(2026, 3, 2, 0, 0, 0, 0, time.UTC)
	q := Query{From: from, Now: from.Add(2*day + time.Hour)}
	got := q.watches([]regionRead{{region: "us-east-1"}, {"eu-west-1", []gap.Watch{watch("2026-03-02", true), watch("2026-03-04", true)}, true}})
	if want := []gap.Watch{watch("2026-03-03", false), watch("2026-03-02", true)}; !slices.Equal(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
