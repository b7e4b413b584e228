package digest_test

import (
	"testing"
	"time"

	"github.com/driftledger/driftledger/internal/digest"
)

func TestWeeksTileTimeInEveryZone(t *testing.T) {
	for _, name := range []string{"UTC", "America/New_York", "Pacific/Auckland", "Australia/Lord_Howe", "Asia/Tehran", "America/Santiago"} {
		zone, err := time.LoadLocation(name)
		must(t, err)
		for w := (digest.Week{Year: 2019, Number: 1}); w.Year < 2029; w = w.Add(1) {
			if start := w.Start(zone); digest.WeekOf(start, zone) != w || digest.WeekOf(start.Add(-time.Second), zone) != w.Add(-1) {
				t.Errorf("%s starts at %s in %s", w, start, name)
			}
		}
	}
}

func TestWeeksAsPeopleTypeThem(t *testing.T) {
	for text, want := range map[string]string{
		"2026-W49": "2026-W49", "  2026w9  ": "2026-W09", "2026-W53": "2026-W53", "2027-01-03": "2026-W53", "2024-12-30": "2025-W01",
		"2025-W53": "", "2026-W00": "", "2026-12": "", "": "",
	} {
		if got, err := digest.ParseWeek(text); (err != nil) != (want == "") || err == nil && got.String() != want {
			t.Errorf("%q gives %s, %v; want %q", text, got, err, want)
		}
	}
}
