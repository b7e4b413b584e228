package digest

import (
	"fmt"
	"math"

	"github.com/dustin/go-humanize"

	"github.com/driftledger/driftledger/internal/base/text"
)

const (
	maxShown = 5
	unknown  = "–"
)

// An outline is what a digest says, in any form. Its text is not escaped.
type outline struct {
	title, period, verdict string
	actionsTitle           string
	actions                []item
	actionsNote            string
	sections               []section
	heldTitle              string
	held                   []string
}

type item struct{ lead, resource, summary, finding string }

type section struct {
	title string
	rows  []row
}

// A row is a figure for each week, nil where there is none.
type row struct {
	label  string
	values []*float64
	format func(float64) string
}

func (r row) text(i int) string {
	if r.values[i] == nil {
		return unknown
	}
	return r.format(*r.values[i])
}

// spark draws the values from zero to their largest.
func (r row) spark() string {
	bars, top := []rune("▁▂▃▄▅▆▇█"), 0.0
	for _, v := range r.values {
		if v != nil {
			top = max(top, *v)
		}
	}
	var line []rune
	for _, v := range r.values {
		switch {
		case v == nil:
			line = append(line, '·')
		case top == 0:
			line = append(line, bars[0])
		default:
			line = append(line, bars[int(math.Ceil(*v/top*float64(len(bars)-1)))])
		}
	}
	return string(line)
}

func (d *Digest) outline() outline {
	o := outline{
		title:   "Drift digest " + d.Week.String(),
		period:  fmt.Sprintf("%s to %s, %s", d.Week.monday().Format("2 Jan"), d.Week.monday().AddDate(0, 0, 6).Format("2 Jan 2006"), d.Zone),
		verdict: d.verdict(), sections: d.sections(), actionsTitle: "Needs action",
	}
	if d.Owner != "" {
		o.title += " for " + clip(d.Owner, 80)
	}
	if note := d.controlNote(); note != "" {
		o.verdict += " " + note
	}
	if d.unfinished() {
		o.period += "; the week is not over"
	}
	for _, a := range d.Actions {
		lead := a.Severity.String() + ", " + a.why()
		if d.Owner == "" && a.Owner != "" {
			lead += "; owner " + clip(a.Owner, 60)
		}
		if a.Assignee != "" {
			lead += "; taken by " + clip(a.Assignee, 60)
		}
		o.actions = append(o.actions, item{lead, a.Resource, clip(a.Summary, 160), a.Finding})
	}
	switch more := d.NeedsAction - len(d.Actions); {
	case d.NeedsAction == 0:
		o.actionsNote = "No finding is overdue, severe or waiting on a decision."
	case more > 0:
		o.actionsNote = "And " + number(float64(more)) + " more: driftledger findings lists them."
	}
	if d.NeedsAction > 0 {
		o.actionsTitle += ": " + text.Count(d.NeedsAction, "finding")
	}
	held := d.Held.first(maxShown)
	o.heldTitle = text.Count(held.Total(), "alert") + " held for this digest"
	for _, c := range held.Top {
		o.held = append(o.held, number(float64(c.Count))+": "+c.Name)
	}
	if held.Others > 0 {
		o.held = append(o.held, number(float64(held.Others))+": other reasons")
	}
	return o
}

func (d *Digest) verdict() string {
	switch {
	case d.Data == NoData:
		return "No data: nothing shows that driftledger was watching this week. Scan its records, or run driftledger doctor."
	case d.Data == Quiet && d.Changes == 0:
		return "A quiet week: no changes were recorded."
	case d.Data == Quiet:
		return "A quiet week: " + text.Count(d.Changes, "change") + ", none out of band."
	}
	return text.Count(d.Changes, "change") + ", " + number(float64(d.OutOfBand)) + " out of band."
}

func (a Action) why() string {
	words := map[Need]string{
		Overdue: "overdue since ", Expired: "its exception expired on ", Severe: "due by ",
		Approval: "awaits approval of an exception until ", Review: "emergency change to review since ", Expiring: "its exception expires on ",
	}
	return words[a.Need] + a.Due.Format("2 Jan")
}

func (d *Digest) series(label string, format func(float64) string, of func(*Figures) *float64) row {
	r := row{label: label, format: format, values: make([]*float64, len(d.Trend))}
	for i := range d.Trend {
		r.values[i] = of(&d.Trend[i])
	}
	return r
}

func (d *Digest) sections() []section {
	// In a week with no data, a count of nothing is not a measured zero.
	measured := func(label string, of func(*Figures) *float64) row {
		return d.series(label, number, func(f *Figures) *float64 {
			if n := of(f); f.Data != NoData || n != nil && *n > 0 {
				return n
			}
			return nil
		})
	}
	count := func(label string, of func(*Figures) int) row {
		return measured(label, func(f *Figures) *float64 { return new(float64(of(f))) })
	}
	sections := []section{{"Changes", []row{
		count("All changes", func(f *Figures) int { return f.Changes }),
		count("Out of band", func(f *Figures) int { return f.OutOfBand }),
		d.series("Pipeline share of changes", text.Percent, func(f *Figures) *float64 { return f.PipelineShare }),
		d.series("Pipeline share of new resources", text.Percent, func(f *Figures) *float64 { return f.NewPipelineShare }),
		d.series("Drift rate", text.Percent, func(f *Figures) *float64 { return f.DriftRate }),
	}}}
	sections = append(sections, d.coverageSections()...)
	ranked := func(by string, of func(*Figures) Ranking) {
		s, shown := section{title: "Out of band by " + by}, of(&d.Figures).first(maxShown)
		for _, c := range shown.Top {
			s.rows = append(s.rows, measured(clip(c.Name, 80), func(f *Figures) *float64 { return of(f).Of(c.Name) }))
		}
		if shown.Others > 0 {
			s.title += fmt.Sprintf(" (top %d; others made %s)", maxShown, number(float64(shown.Others)))
		}
		if len(s.rows) > 0 {
			sections = append(sections, s)
		}
	}
	ranked("owner", func(f *Figures) Ranking { return f.ByOwner })
	ranked("origin", func(f *Figures) Ranking { return f.ByOrigin })
	ranked("actor", func(f *Figures) Ranking { return f.ByActor })
	ranked("service", func(f *Figures) Ranking { return f.ByService })
	return append(sections, section{"Findings", []row{
		count("Opened", func(f *Figures) int { return f.Opened }),
		count("Reconciled", func(f *Figures) int { return f.Reconciled }),
		d.series("Time to reconcile, median", span, func(f *Figures) *float64 { return f.MedianHours }),
		d.series("Time to reconcile, 90th percentile", span, func(f *Figures) *float64 { return f.P90Hours }),
		count("Open", func(f *Figures) int { return f.Open }),
		count("Open under a day", func(f *Figures) int { return f.Ages.UnderDay }),
		count("Open 1 to 7 days", func(f *Figures) int { return f.Ages.UnderWeek }),
		count("Open 7 to 30 days", func(f *Figures) int { return f.Ages.UnderMonth }),
		count("Open over 30 days", func(f *Figures) int { return f.Ages.Older }),
		count("Exceptions held", func(f *Figures) int { return f.Exceptions }),
		count("Exceptions expiring in 14 days", func(f *Figures) int { return f.Expiring }),
	}})
}

func number(n float64) string { return humanize.Comma(int64(n)) }

func span(hours float64) string {
	switch {
	case hours < 1:
		return fmt.Sprintf("%.0f min", math.Ceil(hours*60))
	case hours < 48:
		return fmt.Sprintf("%.1f h", hours)
	}
	return fmt.Sprintf("%.1f d", hours/24)
}
