package html

import (
	"fmt"
	"math"
	"time"

	"github.com/driftledger/driftledger/internal/coverage"
	"github.com/driftledger/driftledger/internal/digest"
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
	// Latest is the first line's last known figure, and LatestWeek its week.
	Latest, LatestWeek string
}

type line struct {
	Name   string
	values []*float64 // by week; nil is a gap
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
			p := point{tenths(plotLeft + float64(i)*(plotRight-plotLeft)/(digest.Weeks-1)), y(*v), c.Weeks[i] + ": " + u(*v)}
			l.Points, l.Path, pen = append(l.Points, p), l.Path+pen+p.X+" "+p.Y, "L"
			if n == 0 {
				c.Latest, c.LatestWeek = u(*v), c.Weeks[i]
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

func weekLabel(w digest.Week, zone *time.Location) string { return w.Start(zone).Format("2 Jan") }

func weeklyCharts(d *digest.Digest, zone *time.Location) []chart {
	var weeks []string
	for _, f := range d.Trend {
		weeks = append(weeks, weekLabel(f.Week, zone))
	}
	if d.Unfinished() {
		weeks[len(weeks)-1] += ", so far"
	}
	series := func(name string, of func(*digest.Figures) *float64) line {
		return line{Name: name, values: d.Series(of)}
	}
	exceptions := func(f *digest.Figures) *float64 {
		if f.Data == digest.NoData && f.Exceptions == 0 {
			return nil
		}
		return new(float64(f.Exceptions))
	}
	none := fmt.Sprintf("No change is recorded in these %d weeks.", digest.Weeks)
	return []chart{
		chart{
			Title: "Pipeline share", Meaning: "Changes made by a pipeline, not out of band. Higher is better.", Weeks: weeks,
			Empty: none, Command: "driftledger scan AWSLogs/",
		}.plot(percentage, whole, series("Share", func(f *digest.Figures) *float64 { return f.PipelineShare })),
		chart{
			Title: "Drift rate", Meaning: "Managed resources that were in drift. Lower is better.", Weeks: weeks,
			Empty: "No week has both a state and records.", Command: "driftledger scan --state FILE AWSLogs/",
		}.plot(percentage, func(v float64) float64 { return min(1, roundUp(0.01)(v)) }, series("Rate", func(f *digest.Figures) *float64 { return f.DriftRate })),
		chart{
			Title: "Time to reconcile", Meaning: "From a finding's opening to its close. Lower is better.", Weeks: weeks,
			Empty: "No finding closed in these weeks. A clean plan closes those that it can see.", Command: "driftledger plan --help",
		}.plot(duration, hoursOrDays,
			series("Median", func(f *digest.Figures) *float64 { return f.MedianHours }),
			series("90th percentile", func(f *digest.Figures) *float64 { return f.P90Hours })),
		chart{
			Title: "Exceptions", Meaning: "Approved, and in force at the week's end.", Weeks: weeks,
			Empty: none, Command: "driftledger scan AWSLogs/",
		}.plot(number, roundUp(1), series("Held", exceptions)),
	}
}

// coverageChart takes each week's last snapshot, and ends at the latest.
func coverageChart(snapshots []coverage.Snapshot, zone *time.Location) chart {
	c := chart{
		Title: "Coverage", Meaning: "Declared is in a state. Effective is also free of drift.",
		Empty: "Coverage has not been measured in these weeks.", Command: "driftledger coverage --inventory FILE",
	}
	snapshots = alike(snapshots)
	if len(snapshots) == 0 {
		return c
	}
	byWeek := map[digest.Week]coverage.Figures{}
	for _, s := range snapshots {
		byWeek[digest.WeekOf(s.Time, zone)] = s.Total
	}
	last := digest.WeekOf(snapshots[len(snapshots)-1].Time, zone)
	effective, declared := line{Name: "Effective"}, line{Name: "Declared"}
	for i := range digest.Weeks {
		week := last.Add(i + 1 - digest.Weeks)
		c.Weeks = append(c.Weeks, weekLabel(week, zone))
		effective.values, declared.values = append(effective.values, byWeek[week].Effective), append(declared.values, byWeek[week].Coverage)
	}
	return c.plot(percentage, whole, effective, declared)
}
