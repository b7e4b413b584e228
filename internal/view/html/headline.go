package html

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/coverage"
	"github.com/driftledger/driftledger/internal/digest"
)

// Less than these is too little to go on, or too small a movement to call.
const (
	fewestChanges = 10 // in each period
	shareStep     = 0.02
	driftStep     = 0.005
	coverageStep  = 0.01
	coverageSpan  = 6 * 24 * time.Hour // weekly snapshots are not exactly seven days apart
)

// A course is the way that a figure, or control as a whole, is going.
type course string

const (
	better  course = "better"
	worse   course = "worse"
	steady  course = "steady"
	mixed   course = "mixed"
	unknown course = "unknown"
)

// A headline answers "is control improving?".
type headline struct {
	Course        course
	Answer, Basis string
	Signals       []signal
}

// A signal is one figure, before and after.
type signal struct {
	Name, Before, After string
	Course              course
}

// compare takes a negative step for a figure that should fall.
func compare(name string, before, after, step float64) signal {
	s := signal{name, percentage(before), percentage(after), steady}
	if steps := math.Round((after-before)/step*1e6) / 1e6; steps >= 1 {
		s.Course = better
	} else if steps <= -1 {
		s.Course = worse
	}
	return s
}

// A period is several weeks taken together.
type period struct{ pipeline, outOfBand, drifted, managed int }

func pool(weeks []digest.Figures) (p period) {
	for _, w := range weeks {
		p.pipeline += w.Pipeline
		p.outOfBand += w.OutOfBand
		p.drifted += min(w.Drifted, w.Managed)
		p.managed += w.Managed
	}
	return p
}

func (p period) changes() int { return p.pipeline + p.outOfBand }

func (p period) driftRate() float64 { return float64(p.drifted) / float64(p.managed) }

func (p period) share() *float64 {
	if p.changes() == 0 {
		return nil
	}
	return new(float64(p.pipeline) / float64(p.changes()))
}

// judge sets the later half of the complete weeks that have data against the earlier half.
// Coverage has a say, but never answers alone.
func judge(complete []digest.Figures, snapshots []coverage.Snapshot) headline {
	weeks := slices.DeleteFunc(slices.Clone(complete), func(w digest.Figures) bool { return w.Data == digest.NoData })
	half := len(weeks) / 2
	before, after := pool(weeks[:half]), pool(weeks[len(weeks)-half:])
	if min(before.changes(), after.changes()) < fewestChanges {
		return headline{Course: unknown, Answer: "It is too early to say.", Basis: fmt.Sprintf(
			"An answer takes two periods of complete weeks, each with %d changes or more. So far there is data for %s, with %s.",
			fewestChanges, text.Count(len(weeks), "complete week"), text.Count(pool(weeks).changes(), "change"))}
	}
	h := headline{
		Basis:   fmt.Sprintf("The latest %s with data, against the earliest %d in the charts.", text.Count(half, "complete week"), half),
		Signals: []signal{compare("Changes made by pipeline", *before.share(), *after.share(), shareStep)},
	}
	if before.managed > 0 && after.managed > 0 {
		h.Signals = append(h.Signals, compare("Managed resources in drift", before.driftRate(), after.driftRate(), -driftStep))
	}
	if from, to, ok := likeForLike(snapshots); ok {
		h.Signals = append(h.Signals, compare("Effective coverage", from, to, coverageStep))
		h.Basis += " Coverage is the latest snapshot against the first from the same source, with exclusions counted against it."
	}
	going := func(c course) bool {
		return slices.ContainsFunc(h.Signals, func(s signal) bool { return s.Course == c })
	}
	switch {
	case going(better) && going(worse):
		h.Course, h.Answer = mixed, "In part. The signs are mixed."
	case going(better):
		h.Course, h.Answer = better, "Yes, control is improving."
	case going(worse):
		h.Course, h.Answer = worse, "No, control is slipping."
	default:
		h.Course, h.Answer = steady, "Control is holding steady."
	}
	return h
}

// alike keeps the snapshots that can be compared: whole ones, from the source of the latest of
// those, since each source sees different resources.
func alike(snapshots []coverage.Snapshot) []coverage.Snapshot {
	whole := slices.DeleteFunc(slices.Clone(snapshots), func(s coverage.Snapshot) bool { return s.Partial != "" })
	if len(whole) == 0 {
		return nil
	}
	source := whole[len(whole)-1].Source
	return slices.DeleteFunc(whole, func(s coverage.Snapshot) bool { return s.Source != source })
}

// likeForLike gives effective coverage then and now. Excluded resources count against both, or
// excluding them would pass for an improvement.
func likeForLike(snapshots []coverage.Snapshot) (from, to float64, ok bool) {
	strict := func(f coverage.Figures) float64 {
		if counted := f.Managed + f.Unmanaged; f.Excluded > 0 {
			return *f.Effective * float64(counted) / float64(counted+f.Excluded)
		}
		return *f.Effective
	}
	snapshots = alike(snapshots)
	for _, s := range snapshots {
		last := snapshots[len(snapshots)-1]
		if last.Time.Sub(s.Time) >= coverageSpan && s.Total.Effective != nil && last.Total.Effective != nil {
			return strict(s.Total), strict(last.Total), true
		}
	}
	return 0, 0, false
}
