package digest

import (
	"math"
	"slices"
	"time"

	"github.com/driftledger/driftledger/internal/coverage"
	"github.com/driftledger/driftledger/internal/gap"
)

// Less than these is too little to go on, or too small a movement to call.
const (
	// FewestChanges is how many each of the two periods needs.
	FewestChanges = 10
	countStep     = 0.1 // of the earlier count
	shareStep     = 0.02
	driftStep     = 0.005
	coverageStep  = 0.01
	coverageSpan  = 6 * day // weekly snapshots are not exactly seven days apart
)

// Answer says whether control is improving.
type Answer string

// The answers.
const (
	Improving Answer = "improving"
	Slipping  Answer = "slipping"
	Mixed     Answer = "mixed"
	Holding   Answer = "steady"
	NotKnown  Answer = "unknown"
)

// Assessment is an answer, and what decided it.
type Assessment struct {
	Answer Answer `json:"answer"`
	// Compared is how many weeks each period has. With too little to go on it is 0, and there are no Signals.
	Compared int      `json:"weeks_compared"`
	Signals  []Signal `json:"signals"`
	// LaterGaps counts the gaps since the later period began. Each could explain a gain, or hide a loss.
	LaterGaps int `json:"gaps_in_later_weeks"`
}

// Course is the way that a figure is going.
type Course string

// The courses.
const (
	Better Course = "better"
	Worse  Course = "worse"
	Steady Course = "steady"
)

// Measure names the figure of a signal.
type Measure string

// The measures. The first four are counts, and the others shares.
const (
	OutOfBandChanges   Measure = "out_of_band"
	OpenFindings       Measure = "open_findings"
	UnmanagedFindings  Measure = "unmanaged_findings"
	UnmanagedResources Measure = "unmanaged_resources"
	PipelineShare      Measure = "pipeline_share"
	DriftRate          Measure = "drift_rate"
	EffectiveCoverage  Measure = "effective_coverage"
)

// IsShare reports whether the figure runs from 0 to 1.
func (m Measure) IsShare() bool {
	return m == PipelineShare || m == DriftRate || m == EffectiveCoverage
}

// Signal is one figure, before and after.
type Signal struct {
	Measure Measure `json:"measure"`
	Before  float64 `json:"before"`
	After   float64 `json:"after"`
	Course  Course  `json:"course"`
	// Discounted means that the figure moved and is taken as steady: a share only because its total
	// changed, or a count only because findings were closed by hand.
	Discounted bool `json:"discounted,omitzero"`
}

// Against reports whether the signal rules out an improvement, as a count does that rose at all.
func (s Signal) Against() bool {
	return s.Course == Worse || !s.Measure.IsShare() && s.After > s.Before
}

// courseOf takes a negative step for a figure that should fall.
func courseOf(before, after, step float64) Course {
	switch steps := math.Round((after-before)/step*1e6) / 1e6; {
	case steps >= 1:
		return Better
	case steps <= -1:
		return Worse
	}
	return Steady
}

func countSignal(m Measure, before, after int) Signal {
	from, to := float64(before), float64(after)
	return Signal{Measure: m, Before: from, After: to, Course: courseOf(from, to, -max(1, countStep*from))}
}

// findingSignal gives no credit for what was closed by hand, since nothing shows that it was repaired.
func findingSignal(m Measure, before, after, closedByHand int) Signal {
	s := countSignal(m, before, after)
	if s.Course == Better && countSignal(m, before, after+closedByHand).Course != Better {
		s.Course, s.Discounted = Steady, true
	}
	return s
}

// shareSignal lets a share move only with its count of what is out of line, which rose by so many.
// A busier pipeline or a larger state is no better control.
func shareSignal(m Measure, before, after, step float64, rise int) Signal {
	s := Signal{Measure: m, Before: before, After: after, Course: courseOf(before, after, step)}
	if s.Course == Better && rise >= 0 || s.Course == Worse && rise <= 0 {
		s.Course, s.Discounted = Steady, true
	}
	return s
}

// Period is several weeks taken together.
type Period struct{ Pipeline, OutOfBand, Unowned, Drifted, Managed, Repaired, ClosedByHand int }

// Pool adds up weeks.
func Pool(weeks []Figures) Period {
	var p Period
	for _, w := range weeks {
		p.Pipeline += w.Pipeline
		p.OutOfBand += w.OutOfBand
		p.Unowned += w.Unowned
		p.Drifted += min(w.Drifted, w.Managed)
		p.Managed += w.Managed
		p.Repaired += w.Repaired()
		p.ClosedByHand += w.ClosedByHand
	}
	return p
}

func (p Period) changes() int { return p.Pipeline + p.OutOfBand }

// PipelineShare is nil if there was no change by a pipeline or out of band.
func (p Period) PipelineShare() *float64 { return share(p.Pipeline, p.changes()) }

// grounds are what an answer is worked out from.
type grounds struct {
	owner     string
	weeks     []Figures
	snapshots []coverage.Snapshot
	gaps      []gap.Gap
	zone      *time.Location
	now       time.Time
}

// assess sets the later half of the complete weeks that have data against the earlier half.
// Coverage has a say, but never answers alone.
func (g grounds) assess() Assessment {
	current := WeekOf(g.now, g.zone).Start(g.zone)
	weeks := slices.DeleteFunc(slices.Clone(g.weeks), func(w Figures) bool {
		return w.Data == NoData || w.Partial || !w.Week.Start(g.zone).Before(current)
	})
	half := len(weeks) / 2
	if min(Pool(weeks[:half]).changes(), Pool(weeks[len(weeks)-half:]).changes()) < FewestChanges {
		return Assessment{Answer: NotKnown}
	}
	a := Assessment{
		Compared:  half,
		Signals:   append(weeklySignals(weeks, half), g.coverageSignals()...),
		LaterGaps: len(within(g.gaps, weeks[len(weeks)-half].Week.Start(g.zone), current)),
	}
	going := func(c Course) bool {
		return slices.ContainsFunc(a.Signals, func(s Signal) bool { return s.Course == c })
	}
	switch {
	case going(Better) && slices.ContainsFunc(a.Signals, Signal.Against):
		a.Answer = Mixed
	case going(Worse):
		a.Answer = Slipping
	case a.LaterGaps > 0:
		a.Answer = NotKnown
	case going(Better):
		a.Answer = Improving
	default:
		a.Answer = Holding
	}
	return a
}

// weeklySignals compares the first so many weeks with the last. Findings are taken at the end of each period.
func weeklySignals(weeks []Figures, half int) []Signal {
	before, after := Pool(weeks[:half]), Pool(weeks[len(weeks)-half:])
	then, now, byHand := weeks[half-1], weeks[len(weeks)-1], Pool(weeks[half:]).ClosedByHand
	signals := []Signal{
		countSignal(OutOfBandChanges, before.OutOfBand, after.OutOfBand),
		findingSignal(OpenFindings, then.Open+then.Exceptions, now.Open+now.Exceptions, byHand),
	}
	if then.Unmanaged+now.Unmanaged > 0 {
		signals = append(signals, findingSignal(UnmanagedFindings, then.Unmanaged, now.Unmanaged, byHand))
	}
	signals = append(signals, shareSignal(PipelineShare, *before.PipelineShare(), *after.PipelineShare(), shareStep, after.OutOfBand-before.OutOfBand))
	if from, to := share(before.Drifted, before.Managed), share(after.Drifted, after.Managed); from != nil && to != nil {
		rise := after.Drifted - before.Drifted
		if rise < 0 && rise+byHand*half >= 0 { // a close by hand takes a resource out of each later week
			rise = 0
		}
		signals = append(signals, shareSignal(DriftRate, *from, *to, -driftStep, rise))
	}
	return signals
}

// coverageSignals sets the latest snapshot against the first that compares with it. Excluded resources
// count as unmanaged, or excluding them would pass for an improvement.
func (g grounds) coverageSignals() []Signal {
	snapshots := slices.DeleteFunc(coverage.Comparable(g.snapshots), func(s coverage.Snapshot) bool { return s.Of(g.owner).Effective == nil })
	if len(snapshots) == 0 || snapshots[len(snapshots)-1].Time.Sub(snapshots[0].Time) < coverageSpan {
		return nil
	}
	then, now := snapshots[0].Of(g.owner), snapshots[len(snapshots)-1].Of(g.owner)
	outside := func(f coverage.Figures) int { return f.Unmanaged + f.Excluded }
	effective := func(f coverage.Figures) float64 { return float64(f.Managed-f.Drifted) / float64(f.Managed+outside(f)) }
	return []Signal{
		countSignal(UnmanagedResources, outside(then), outside(now)),
		shareSignal(EffectiveCoverage, effective(then), effective(now), coverageStep, outside(now)+now.Drifted-outside(then)-then.Drifted),
	}
}

// within gives the parts of gaps that lie from one time to just before another.
func within(gaps []gap.Gap, from, until time.Time) []gap.Gap {
	var parts []gap.Gap
	for _, g := range gaps {
		if g.Until.Before(from) || !g.Since.Before(until) {
			continue
		}
		if g.Since.Before(from) {
			g.Since = from.UTC()
		}
		if !g.Until.Before(until) {
			g.Until = until.Add(-time.Second).UTC()
		}
		parts = append(parts, g)
	}
	return parts
}
