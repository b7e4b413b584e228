package html

import (
	"fmt"
	"math"
	"time"

	"github.com/driftledger/driftledger/internal/coverage"
	"github.com/driftledger/driftledger/internal/digest"
	"github.com/driftledger/driftledger/internal/modules"
)

// The plot's edges, within the template's viewBox of 320 by 150.
const plotLeft, plotRight, plotTop, plotBottom = 48.0, 310.0, 10.0, 124.0

// A chart is one or two lines over the same weeks. Without Ticks, it has no data and shows Empty.
type chart struct {
	Title, Meaning string
	Empty, Command string
	Weeks          []string
	Lines          []line
	Ticks          []tick
	// Latest is the first line's last figure for a week that has ended, and LatestWeek that week. SoFar is its figure for this week.
	Latest, LatestWeek, SoFar string

	unfinished bool     // the last week is under way
	notes      []string // by week, what its figure must be read with
}

type line struct {
	Name   string
	values []*float64 // by week; nil breaks the line
	Texts  []string
	Path   string
	Points []point
}

type point struct{ X, Y, Text string }

type tick struct{ Y, Text string }

// LastWeek labels the right end of the axis.
func (c chart) LastWeek() string { return c.Weeks[len(c.Weeks)-1] }

// plot lays out the lines on an axis from zero to ceiling(the highest value).
func (c chart) plot(u unit, ceiling func(float64) float64, lines ...line) chart {
	highest := -1.0
	for _, l := range lines {
		for _, v := range l.values {
			if v != nil {
				highest = max(highest, *v)
			}
		}
	}
	if highest < 0 {
		return c
	}
	top := ceiling(highest)
	y := func(v float64) string { return tenths(plotBottom - v/top*(plotBottom-plotTop)) }
	for _, v := range []float64{0, top / 2, top} {
		c.Ticks = append(c.Ticks, tick{y(v), u(v)})
	}
	for n, l := range lines {
		pen := "M"
		for i, v := range l.values {
			l.Texts = append(l.Texts, u.of(v))
			if v == nil {
				pen = "M"
				continue
			}
			p := point{tenths(plotLeft + float64(i)*(plotRight-plotLeft)/(digest.Weeks-1)), y(*v), c.Weeks[i] + c.notes[i] + ": " + u(*v)}
			l.Points, l.Path, pen = append(l.Points, p), l.Path+pen+p.X+" "+p.Y, "L"
			switch {
			case n > 0:
			case c.unfinished && i == digest.Weeks-1:
				c.SoFar = u(*v)
			default:
				c.Latest, c.LatestWeek = u(*v), c.Weeks[i]+c.notes[i]
			}
		}
		c.Lines = append(c.Lines, l)
	}
	return c
}

// roundUp gives a ceiling whose half is a round number of the given steps.
func roundUp(step float64) func(float64) float64 {
	return func(v float64) float64 {
		twice := 2 * step * math.Pow(10, math.Floor(math.Log10(max(1, v/step/2))))
		return twice * max(1, math.Ceil(v/twice))
	}
}

func whole(float64) float64 { return 1 }

func hoursOrDays(hours float64) float64 {
	if hours < 40 {
		return roundUp(1)(hours)
	}
	return roundUp(24)(hours)
}

// axis gives an empty chart of the weeks up to one.
func axis(last digest.Week, now time.Time, zone *time.Location) chart {
	c := chart{unfinished: last == digest.WeekOf(now, zone), notes: make([]string, digest.Weeks)}
	for i := range digest.Weeks {
		c.Weeks = append(c.Weeks, last.Add(i+1-digest.Weeks).Start(zone).Format("2 Jan"))
	}
	if c.unfinished {
		c.Weeks[digest.Weeks-1] += ", so far"
	}
	return c
}

func (c chart) titled(title, meaning string) chart {
	c.Title, c.Meaning = title, meaning
	return c
}

// orElse gives what to say, and which command to name, if there is nothing to plot.
func (c chart) orElse(empty, command string) chart {
	c.Empty, c.Command = empty, command
	return c
}

// charts gives the counts first, since they decide the answer.
func charts(o *digest.Overview, review *modules.Report, zone *time.Location) []chart {
	d := o.Digests[""]
	weekly := axis(d.Week, o.Time, zone).orElse(fmt.Sprintf("No change is recorded in these %d weeks.", digest.Weeks), "driftledger scan AWSLogs/")
	for i, f := range d.Trend {
		if f.GapCount > 0 {
			weekly.notes[i] = ", which has a gap"
		}
	}
	series := func(name string, of func(*digest.Figures) *float64) line {
		return line{Name: name, values: d.Series(of)}
	}
	count := func(name string, of func(*digest.Figures) int) line {
		return series(name, func(f *digest.Figures) *float64 {
			if f.Data == digest.NoData && of(f) == 0 {
				return nil
			}
			return new(float64(of(f)))
		})
	}
	unmanaged, covered := coverageCharts(o, zone)
	if unmanaged.Ticks == nil {
		unmanaged = weekly.titled("Unmanaged resources", "Those with a finding. An inventory would show the rest.").
			plot(number, roundUp(1), count("Unmanaged", func(f *digest.Figures) int { return f.Unmanaged }))
	}
	return []chart{
		weekly.titled("Out-of-band changes", "Made outside a pipeline. Lower is better.").
			plot(number, roundUp(1), count("Changes", func(f *digest.Figures) int { return f.OutOfBand })),
		weekly.titled("Open findings", "At the week's end, with the excepted apart. Lower is better.").plot(number, roundUp(1),
			count("Open", func(f *digest.Figures) int { return f.Open }),
			count("Excepted", func(f *digest.Figures) int { return f.Exceptions })),
		unmanaged,
		weekly.titled("Pipeline share", "Changes made by a pipeline, not out of band. Higher is better.").
			plot(percentage, whole, series("Share", func(f *digest.Figures) *float64 { return f.PipelineShare })),
		weekly.titled("Drift rate", "Managed resources that were in drift. Lower is better.").
			orElse("No week has both a state and records.", "driftledger scan --state FILE AWSLogs/").
			plot(percentage, func(v float64) float64 { return min(1, roundUp(0.01)(v)) }, series("Rate", func(f *digest.Figures) *float64 { return f.DriftRate })),
		covered,
		weekly.titled("Findings closed", "Evidence shows a repair. A close by hand is someone's word.").plot(number, roundUp(1),
			count("Repaired", (*digest.Figures).Repaired),
			count("By hand", func(f *digest.Figures) int { return f.ClosedByHand })),
		weekly.titled("Time to repair", "From a finding's opening to its repair. Lower is better.").
			orElse("No finding was repaired in these weeks. A clean plan closes those that it can see.", "driftledger plan --help").
			plot(duration, hoursOrDays,
				series("Median", func(f *digest.Figures) *float64 { return f.MedianHours }),
				series("90th percentile", func(f *digest.Figures) *float64 { return f.P90Hours })),
		moduleChart(review, o.Time, zone),
	}
}

// coverageCharts take each week's last snapshot, and end at the latest.
func coverageCharts(o *digest.Overview, zone *time.Location) (unmanaged, covered chart) {
	byWeek, last := map[digest.Week]coverage.Figures{}, digest.WeekOf(o.Time, zone)
	for _, s := range coverage.Comparable(o.Snapshots) {
		last = digest.WeekOf(s.Time, zone)
		byWeek[last] = s.Total
	}
	series := func(name string, of func(coverage.Figures) *float64) line {
		l := line{Name: name, values: make([]*float64, digest.Weeks)}
		for i := range l.values {
			if f, measured := byWeek[last.Add(i+1-digest.Weeks)]; measured {
				l.values[i] = of(f)
			}
		}
		return l
	}
	c := axis(last, o.Time, zone).orElse("Coverage has not been measured in these weeks.", "driftledger coverage --inventory FILE")
	unmanaged = c.titled("Unmanaged resources", "Live, and in no state. Lower is better.").plot(number, roundUp(1),
		series("Unmanaged", func(f coverage.Figures) *float64 { return new(float64(f.Unmanaged)) }),
		series("Excluded", func(f coverage.Figures) *float64 { return new(float64(f.Excluded)) }))
	covered = c.titled("Coverage", "Declared is in a state. Effective is also free of drift, excepted or not.").plot(percentage, whole,
		series("Effective", func(f coverage.Figures) *float64 { return f.Effective }),
		series("Declared", func(f coverage.Figures) *float64 { return f.Coverage }))
	return unmanaged, covered
}

// moduleChart takes the states as they stood at each week's end. review may be nil.
func moduleChart(review *modules.Report, now time.Time, zone *time.Location) chart {
	last, share := digest.WeekOf(now, zone), line{Name: "Share"}
	for i := 0; review != nil && i < digest.Weeks; i++ {
		end := last.Add(i + 2 - digest.Weeks).Start(zone).Add(-time.Nanosecond)
		share.values = append(share.values, review.At(end).ApprovedShare())
	}
	return axis(last, now, zone).titled("Approved modules", "Their share of managed resources, by today's code. Higher is better.").
		orElse("That takes indexed states, and the source of each module.", "driftledger modules").plot(percentage, whole, share)
}
