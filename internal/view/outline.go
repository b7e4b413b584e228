package view

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/digest"
)

const (
	maxShown = 5
	// maxOnScreen is how many actions, gaps or reasons a digest lists when it must fit on a screen.
	maxOnScreen = 3
	unknown     = "–"
)

// Outline is what a digest says. The message, the terminal and Markdown only lay it out. Its text is not escaped.
type Outline struct {
	Title, Period string
	// Answer says whether control is improving, DecidedBy why, and Week what this week held.
	Answer, DecidedBy, Week string
	// Gaps name the records and the states that were not read.
	Gaps         []string
	ActionsTitle string
	Actions      []Item
	ActionsNote  string
	Sections     []Section
	HeldTitle    string
	Held         []string
}

// Item is a finding that needs action. Lead says why, and whose it is. Source says who made the change, and in which account.
type Item struct {
	digest.Action
	Lead, Source string
}

// Section is a group of figures.
type Section struct {
	Title string
	Rows  []Row
}

// Row is a figure for each week, nil where there is none.
type Row struct {
	Label  string
	values []*float64
	format func(float64) string
}

// Text gives the figure of the week i, counted from the oldest.
func (r Row) Text(i int) string {
	if r.values[i] == nil {
		return unknown
	}
	return r.format(*r.values[i])
}

// Spark draws the values from zero to their largest.
func (r Row) Spark() string {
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

type outliner struct {
	*digest.Digest
	cfg *config.Config
}

// OutlineOf puts all of a digest into words.
func OutlineOf(week *digest.Digest, cfg *config.Config) Outline {
	d := outliner{week, cfg}
	o := d.outline(len(d.Actions), len(d.Gaps), maxShown)
	o.Sections = d.sections()
	return o
}

// BriefOutlineOf is as much of OutlineOf as fits on a screen.
func BriefOutlineOf(week *digest.Digest, cfg *config.Config) Outline {
	d := outliner{week, cfg}
	o := d.outline(maxOnScreen, maxOnScreen, maxOnScreen)
	o.Sections = []Section{d.keyFigures()}
	return o
}

// outline gives all but the figures, with at most so many of each list.
func (d outliner) outline(actions, gaps, reasons int) Outline {
	o := Outline{
		Title:  "Drift digest " + d.Week.String(),
		Period: fmt.Sprintf("%s to %s, %s", d.Week.Monday().Format("2 Jan"), d.Week.Monday().AddDate(0, 0, 6).Format("2 Jan 2006"), d.Zone),
		Answer: Answer(d.Assessment), Week: d.summary(), ActionsTitle: "Needs action",
	}
	if d.Owner != "" {
		o.Title += " for " + digest.Clip(d.Owner, 80)
	}
	if d.Compared > 0 {
		o.DecidedBy = fmt.Sprintf("%s That is the latest %s against an earlier %d.", DecidedBy(d.Assessment), text.Count(d.Compared, "week"), d.Compared)
	}
	if note := d.controlNote(); note != "" {
		o.Week += " " + note
	}
	if d.Unfinished() {
		o.Period += "; the week is not over"
	}
	for _, g := range d.Gaps[:min(gaps, len(d.Gaps))] {
		o.Gaps = append(o.Gaps, Gap(g, d.cfg))
	}
	if more := d.GapCount - len(o.Gaps); more > 0 {
		o.Gaps = append(o.Gaps, "And "+number(float64(more))+" more.")
	}
	if d.UnreadStateCount > 0 {
		o.Gaps = append(o.Gaps, UnreadStates(d.UnreadStateCount, d.UnreadStates)+".")
	}
	for _, a := range d.Actions[:min(actions, len(d.Actions))] {
		o.Actions = append(o.Actions, d.item(a))
	}
	switch more := d.NeedsAction - len(o.Actions); {
	case d.NeedsAction == 0:
		o.ActionsNote = "No finding is overdue, severe or waiting on a decision."
	case more > 0:
		o.ActionsNote = "And " + number(float64(more)) + " more: driftledger findings lists them."
	}
	if d.NeedsAction > 0 {
		o.ActionsTitle += ": " + text.Count(d.NeedsAction, "finding")
	}
	held := d.Held.First(reasons)
	o.HeldTitle = text.Count(held.Total(), "alert") + " held for this digest"
	for _, c := range held.Top {
		o.Held = append(o.Held, number(float64(c.Count))+": "+c.Name)
	}
	if held.Others > 0 {
		o.Held = append(o.Held, number(float64(held.Others))+": other reasons")
	}
	return o
}

func (d outliner) item(a digest.Action) Item {
	lead := a.Severity.String() + ", " + why(a)
	if d.Owner == "" || a.Unowned {
		lead += "; " + Owner(digest.Clip(a.Owner, 60), a.Unowned)
	}
	if a.Assignee != "" {
		lead += "; taken by " + digest.Clip(a.Assignee, 60)
	}
	a.Summary = digest.Clip(a.Summary, 160)
	return Item{a, lead, ActionSource(a, d.cfg)}
}

// ActionSource says who made the change that needs action, and in which account.
func ActionSource(a digest.Action, cfg *config.Config) string {
	return "by " + digest.Clip(cmp.Or(a.Actor, "someone unknown"), 80) + " in " + cmp.Or(cfg.AccountName(a.Account), a.Account, "an unknown account")
}

func (d outliner) summary() string {
	switch {
	case d.Data == digest.NoData:
		return "No data: nothing shows that driftledger was watching this week. Scan its records, or run driftledger doctor."
	case d.GapCount > 0:
		return fmt.Sprintf("This week has %s. In what was read: %s, %s out of band.",
			text.Count(d.GapCount, "gap"), text.Count(d.Changes, "change"), number(float64(d.OutOfBand)))
	case d.Unapproved > 0:
		return fmt.Sprintf("This week: %s, %s out of band, and %s by a pipeline with no approval.",
			text.Count(d.Changes, "change"), number(float64(d.OutOfBand)), number(float64(d.Unapproved)))
	case d.Data == digest.Quiet && d.Changes == 0:
		return "A quiet week: no changes were recorded."
	case d.Data == digest.Quiet:
		return "A quiet week: " + text.Count(d.Changes, "change") + ", none out of band."
	}
	return "This week: " + text.Count(d.Changes, "change") + ", " + number(float64(d.OutOfBand)) + " out of band."
}

// needs says what a finding needs: as a task, and as a reason that a date follows.
var needs = map[digest.Need]struct{ task, reason string }{
	digest.Overdue:  {"Reconcile: overdue", "overdue since"},
	digest.Expired:  {"Exception expired", "its exception expired on"},
	digest.Severe:   {"Reconcile:", "due by"},
	digest.Approval: {"Decide an exception", "awaits approval of an exception until"},
	digest.Review:   {"Review an emergency", "emergency change to review since"},
	digest.Expiring: {"Exception ends soon", "its exception expires on"},
}

// Task gives an action a heading.
func Task(a digest.Action) string {
	if a.Need == digest.Severe {
		return needs[a.Need].task + " " + a.Severity.String()
	}
	return needs[a.Need].task
}

func why(a digest.Action) string { return needs[a.Need].reason + " " + a.Due.Format("2 Jan") }

func (d outliner) series(label string, format func(float64) string, of func(*digest.Figures) *float64) Row {
	return Row{Label: label, format: format, values: d.Series(of)}
}

// measured is a series of counts. In a week with no data, a count of nothing is not a measured zero.
func (d outliner) measured(label string, of func(*digest.Figures) *float64) Row {
	return d.series(label, number, func(f *digest.Figures) *float64 {
		if n := of(f); f.Data != digest.NoData || n != nil && *n > 0 {
			return n
		}
		return nil
	})
}

func (d outliner) count(label string, of func(*digest.Figures) int) Row {
	return d.measured(label, func(f *digest.Figures) *float64 { return new(float64(of(f))) })
}

func (d outliner) keyFigures() Section {
	s := Section{"Figures", []Row{
		d.count("Out-of-band changes", func(f *digest.Figures) int { return f.OutOfBand }),
		d.series("Pipeline share of changes", text.Percent, func(f *digest.Figures) *float64 { return f.PipelineShare }),
		d.count("Open findings", func(f *digest.Figures) int { return f.Open }),
		d.count("Repaired", (*digest.Figures).Repaired),
		d.count("Closed by hand", func(f *digest.Figures) int { return f.ClosedByHand }),
	}}
	if d.TrendReviews().Known() > 0 {
		s.Rows = append(s.Rows, d.count("Pipeline changes not approved", func(f *digest.Figures) int { return f.Unapproved }))
	}
	for _, covered := range d.coverageSections() {
		s.Rows = append(s.Rows, covered.Rows[len(covered.Rows)-1])
		if d.inventoryIncomplete() {
			s.Title += " (coverage is from an incomplete inventory)"
		}
	}
	return s
}

func (d outliner) inventoryIncomplete() bool {
	return d.Coverage != nil && (d.Coverage.Partial || d.Coverage.Unlisted > 0)
}

func (d outliner) sections() []Section {
	sections := []Section{{"Changes", []Row{
		d.count("All changes", func(f *digest.Figures) int { return f.Changes }),
		d.count("Out of band", func(f *digest.Figures) int { return f.OutOfBand }),
		d.series("Pipeline share of changes", text.Percent, func(f *digest.Figures) *float64 { return f.PipelineShare }),
		d.count("Out of band with no clear owner", func(f *digest.Figures) int { return f.Unowned }),
		d.series("Pipeline share of new resources", text.Percent, func(f *digest.Figures) *float64 { return f.NewPipelineShare }),
		d.series("Drift rate", text.Percent, func(f *digest.Figures) *float64 { return f.DriftRate }),
	}}}
	if reviews := d.TrendReviews(); reviews.Known() > 0 {
		rows := []Row{
			d.series("Share approved, of those known", text.Percent, func(f *digest.Figures) *float64 { return f.ApprovedShare }),
			d.count("Approved", func(f *digest.Figures) int { return f.Approved }),
		}
		if reviews.Unconfirmed > 0 {
			rows = append(rows, d.count("Of those, on the pipeline's word", func(f *digest.Figures) int { return f.Unconfirmed }))
		}
		sections = append(sections, Section{"Review of pipeline changes", append(rows,
			d.count("Not approved", func(f *digest.Figures) int { return f.Unapproved }),
			d.count("Unknown", func(f *digest.Figures) int { return f.Unknown }))})
	}
	sections = append(sections, d.coverageSections()...)
	ranked := func(by string, of func(*digest.Figures) digest.Ranking) {
		s, shown := Section{Title: "Out of band by " + by}, of(&d.Figures).First(maxShown)
		for _, c := range shown.Top {
			s.Rows = append(s.Rows, d.measured(digest.Clip(c.Name, 80), func(f *digest.Figures) *float64 { return of(f).Of(c.Name) }))
		}
		if shown.Others > 0 {
			s.Title += fmt.Sprintf(" (top %d; others made %s)", maxShown, number(float64(shown.Others)))
		}
		if len(s.Rows) > 0 {
			sections = append(sections, s)
		}
	}
	ranked("owner", func(f *digest.Figures) digest.Ranking { return f.ByOwner })
	ranked("origin", func(f *digest.Figures) digest.Ranking { return f.ByOrigin })
	ranked("actor", func(f *digest.Figures) digest.Ranking { return f.ByActor })
	ranked("service", func(f *digest.Figures) digest.Ranking { return f.ByService })
	return append(sections, Section{"Findings", []Row{
		d.count("Opened", func(f *digest.Figures) int { return f.Opened }),
		d.count("Repaired", (*digest.Figures).Repaired),
		d.count("Closed by hand", func(f *digest.Figures) int { return f.ClosedByHand }),
		d.series("Time to repair, median", span, func(f *digest.Figures) *float64 { return f.MedianHours }),
		d.series("Time to repair, 90th percentile", span, func(f *digest.Figures) *float64 { return f.P90Hours }),
		d.count("Open", func(f *digest.Figures) int { return f.Open }),
		d.count("Open under a day", func(f *digest.Figures) int { return f.Ages.UnderDay }),
		d.count("Open 1 to 7 days", func(f *digest.Figures) int { return f.Ages.UnderWeek }),
		d.count("Open 7 to 30 days", func(f *digest.Figures) int { return f.Ages.UnderMonth }),
		d.count("Open over 30 days", func(f *digest.Figures) int { return f.Ages.Older }),
		d.count("Exceptions held", func(f *digest.Figures) int { return f.Exceptions }),
		d.count("Exceptions expiring in 14 days", func(f *digest.Figures) int { return f.Expiring }),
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

// coverageSections is empty if no week was measured. Its last row is effective coverage.
func (d outliner) coverageSections() []Section {
	if !slices.ContainsFunc(d.Trend, func(f digest.Figures) bool { return f.Coverage != nil }) {
		return nil
	}
	series := func(label string, format func(float64) string, of func(*digest.Coverage) *float64) Row {
		return d.series(label, format, func(f *digest.Figures) *float64 {
			if f.Coverage == nil {
				return nil
			}
			return of(f.Coverage)
		})
	}
	s := Section{"Coverage", []Row{
		series("Declared resources", number, func(c *digest.Coverage) *float64 { return new(float64(c.Resources)) }),
		series("Declared coverage", text.Percent, func(c *digest.Coverage) *float64 { return c.Declared }),
		series("Effective coverage", text.Percent, func(c *digest.Coverage) *float64 { return c.Effective }),
	}}
	if d.inventoryIncomplete() {
		s.Title += " (from an incomplete inventory)"
	}
	return []Section{s}
}

// controlNote says so if more is declared than in the last week that compares with this one, and no
// larger a share is under control. Another source, or part of an inventory, sees other resources.
func (d outliner) controlNote() string {
	now := d.Coverage
	whole := func(c *digest.Coverage) bool { return c != nil && !c.Partial && c.Effective != nil }
	if !whole(now) || *now.Effective == 1 {
		return ""
	}
	for _, f := range slices.Backward(d.Trend[:digest.Weeks-1]) {
		then := f.Coverage
		if !whole(then) || then.Source != now.Source {
			continue
		}
		if now.Resources <= then.Resources || *now.Effective > *then.Effective {
			return ""
		}
		return fmt.Sprintf("Declared resources grew from %s to %s since %s, but control did not: effective coverage was %s and is %s.",
			number(float64(then.Resources)), number(float64(now.Resources)), f.Week.Short(), text.Percent(*then.Effective), text.Percent(*now.Effective))
	}
	return ""
}
