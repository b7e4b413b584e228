package html

import (
	"testing"
	"time"

	"github.com/driftledger/driftledger/internal/coverage"
	"github.com/driftledger/driftledger/internal/digest"
)

func TestTheHeadlineFollowsTheFigures(t *testing.T) {
	week := func(pipeline, outOfBand, drifted int) digest.Figures {
		return digest.Figures{Data: digest.Active, Activity: digest.Activity{Pipeline: pipeline, OutOfBand: outOfBand}, Managed: 100, Drifted: drifted}
	}
	covered := func(days int, source string, effective float64) coverage.Snapshot {
		return coverage.Snapshot{Time: time.Time{}.AddDate(0, 0, days), Source: source, Total: coverage.Figures{Effective: &effective}}
	}
	type weeks = []digest.Figures
	level, gap := weeks{week(80, 20, 5), week(81, 19, 5)}, digest.Figures{Data: digest.NoData, Managed: 100}
	for name, c := range map[string]struct {
		weeks     weeks
		snapshots []coverage.Snapshot
		want      course
	}{
		"nothing":                 {want: unknown},
		"one busy week":           {weeks: weeks{gap, week(500, 5, 1)}, want: unknown},
		"too few changes":         {weeks: weeks{week(1, 3, 9), week(40, 0, 0)}, want: unknown},
		"more by pipeline":        {weeks: weeks{week(80, 20, 5), week(82, 18, 5)}, want: better},
		"more drift":              {weeks: weeks{week(80, 20, 5), week(80, 20, 9)}, want: worse},
		"both":                    {weeks: weeks{week(60, 40, 5), week(90, 10, 9)}, want: mixed},
		"a small movement":        {weeks: level, want: steady},
		"a gap is no good week":   {weeks: weeks{level[0], level[1], gap, gap}, want: steady},
		"coverage rose":           {level, []coverage.Snapshot{covered(0, "config", 0.5), covered(14, "config", 0.7)}, better},
		"coverage by a new means": {level, []coverage.Snapshot{covered(0, "config", 0.5), covered(14, "tagging", 0.7)}, steady},
	} {
		if got := judge(c.weeks, c.snapshots); got.Course != c.want {
			t.Errorf("%s: got %+v, want %s", name, got, c.want)
		}
	}
}

func TestExclusionsAndPartialListsAreNoImprovement(t *testing.T) {
	before := coverage.Snapshot{Total: coverage.Figures{Managed: 60, Unmanaged: 40, Effective: new(0.6)}}
	excluded := coverage.Snapshot{Time: before.Time.AddDate(0, 0, 7), Total: coverage.Figures{Managed: 60, Excluded: 40, Effective: new(1.0)}}
	cut := coverage.Snapshot{Time: before.Time.AddDate(0, 0, 8), Partial: "a page is missing", Total: coverage.Figures{Managed: 9, Effective: new(1.0)}}
	if from, to, ok := likeForLike([]coverage.Snapshot{before, excluded, cut}); !ok || from != 0.6 || to != 0.6 {
		t.Errorf("got %v, then %v (%t)", from, to, ok)
	}
}
