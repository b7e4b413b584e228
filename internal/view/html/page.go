package html

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/driftledger/driftledger/internal/coverage"
	"github.com/driftledger/driftledger/internal/digest"
	"github.com/driftledger/driftledger/internal/modules"
)

const (
	maxActions = 5
	maxRows    = 50 // of the backlog, and of modules
)

// A page is all that the template shows.
type page struct {
	Now  time.Time
	Week *digest.Digest
	// LastChange is set if the trends end before the current week.
	LastChange time.Time
	Headline   headline
	Actions    []action
	Charts     []chart
	Coverage   *coverage.Snapshot // the latest
	Map        grid
	Backlog    []coverage.Item
	Owners     []owner
	Findings   findings
	Modules    *moduleSection
}

// An action links to its finding, if the page holds it.
type action struct {
	digest.Action
	Linked bool
}

// An owner is one row of the table of owners.
type owner struct {
	Name          string
	Unreconciled  int
	OutOfBand     int // in the whole trend, as is PipelineShare
	PipelineShare *float64
	DriftRate     *float64
	Coverage      coverage.Figures
}

func gather(ctx context.Context, in Input) (*page, error) {
	p, zone := &page{Now: in.Now, Modules: modulesOf(in.Modules)}, in.Config.Zone()
	week := digest.WeekOf(in.Now, zone)
	latest, err := in.Ledger.LastChange(ctx)
	if err != nil {
		return nil, err
	}
	if !latest.IsZero() && latest.Before(week.Start(zone)) {
		p.LastChange, week = latest, digest.WeekOf(latest, zone)
	}
	set, err := digest.Compute(ctx, in.Ledger, in.Config, week, in.Now)
	if err != nil {
		return nil, err
	}
	p.Week = set[""]
	snapshots, err := coverage.Snapshots(ctx, in.Ledger, week.Add(1-digest.Weeks).Start(zone))
	if err != nil {
		return nil, err
	}
	if len(snapshots) > 0 {
		p.Coverage = &snapshots[len(snapshots)-1]
		p.Map, p.Backlog = gridOf(p.Coverage.Places), first(p.Coverage.Backlog, maxRows)
	}
	p.Findings, err = readFindings(ctx, in, p.Week.Actions)
	if err != nil {
		return nil, err
	}
	for _, a := range first(p.Week.Actions, maxActions) {
		p.Actions = append(p.Actions, action{a, slices.ContainsFunc(p.Findings.Listed, func(f findingRow) bool { return f.ID == a.Finding })})
	}
	complete := p.Week.Trend
	if in.Now.Before(p.Week.Until) {
		complete = complete[:len(complete)-1]
	}
	p.Headline = judge(complete, snapshots)
	p.Charts = append(weeklyCharts(p.Week, zone), coverageChart(snapshots, zone))
	p.Owners = p.owners(set)
	return p, nil
}

// owners puts those with most to reconcile first.
func (p *page) owners(set digest.Set) []owner {
	names := slices.AppendSeq(slices.Clone(p.Week.Owners), maps.Keys(p.Findings.unreconciledBy))
	var covered map[string]coverage.Figures
	if p.Coverage != nil {
		covered = p.Coverage.ByOwner
	}
	names = slices.AppendSeq(names, maps.Keys(covered))
	slices.Sort(names)
	var rows []owner
	for _, name := range slices.Compact(names) {
		if name == "" {
			continue
		}
		row := owner{Name: name, Unreconciled: p.Findings.unreconciledBy[name], Coverage: covered[name]}
		if d := set[name]; d != nil {
			all := pool(d.Trend)
			row.OutOfBand, row.PipelineShare, row.DriftRate = all.outOfBand, all.share(), d.DriftRate
		}
		rows = append(rows, row)
	}
	slices.SortFunc(rows, func(a, b owner) int {
		return cmp.Or(b.Unreconciled-a.Unreconciled, b.OutOfBand-a.OutOfBand, strings.Compare(a.Name, b.Name))
	})
	return rows
}

const maxFlags = 10

// moduleSection is the part of a review that the page has room for.
type moduleSection struct {
	*modules.Report
	ApprovedShare *float64
	Largest       []modules.Module
	Pressing      []modules.Flag
}

// modulesOf gives nil if there is nothing to show.
func modulesOf(r *modules.Report) *moduleSection {
	if r == nil || r.Total.Total() == 0 {
		return nil
	}
	m := &moduleSection{Report: r, Largest: first(r.Modules, maxRows), Pressing: first(r.Flags, maxFlags)}
	if r.Total.Unknown == 0 { // otherwise any share would be a guess
		m.ApprovedShare = new(float64(r.Total.Approved()) / float64(r.Total.Total()))
	}
	return m
}
