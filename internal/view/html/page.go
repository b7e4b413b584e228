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
	"github.com/driftledger/driftledger/internal/escalation"
	"github.com/driftledger/driftledger/internal/gap"
	"github.com/driftledger/driftledger/internal/modules"
	"github.com/driftledger/driftledger/internal/view"
)

const (
	maxActions = 5
	maxSigns   = 5 // of one kind
	maxGaps    = 10
	maxRows    = 50 // of the backlog, and of modules
)

// A page is all that the template shows.
type page struct {
	*digest.Overview
	Week       *digest.Digest
	ListedGaps []gap.Gap
	Signs      []signGroup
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
	Unowned       bool // the row is of what has no clear owner, which the default owner's row includes
	Unreconciled  int
	OutOfBand     int // in the whole trend, as is PipelineShare
	PipelineShare *float64
	DriftRate     *float64
	Coverage      coverage.Figures
}

func gather(ctx context.Context, in Input) (*page, error) {
	overview, err := digest.ToDate(ctx, in.Ledger, in.Config, in.Now)
	if err != nil {
		return nil, err
	}
	p := &page{Overview: overview, Week: overview.Digests[""], Modules: modulesOf(in.Modules)}
	p.ListedGaps = first(slices.SortedStableFunc(slices.Values(p.Gaps), func(a, b gap.Gap) int { return b.Until.Compare(a.Until) }), maxGaps)
	if len(p.Snapshots) > 0 {
		p.Coverage = &p.Snapshots[len(p.Snapshots)-1]
		p.Map, p.Backlog = gridOf(p.Coverage.Places), first(p.Coverage.Backlog, maxRows)
	}
	p.Findings, err = readFindings(ctx, in, p.Trend[0].Week.Start(in.Config.Zone()), p.Week.Actions)
	if err != nil {
		return nil, err
	}
	for _, a := range first(p.Week.Actions, maxActions) {
		p.Actions = append(p.Actions, action{a, slices.ContainsFunc(p.Findings.Listed, func(f findingRow) bool { return f.ID == a.Finding })})
	}
	p.Charts = charts(overview, in.Modules, in.Config.Zone())
	p.Owners = p.owners()
	p.Signs, err = readSigns(ctx, in)
	return p, err
}

// Totals adds up the weeks in the charts.
func (p *page) Totals() digest.Period { return digest.Pool(p.Trend) }

// A signGroup is the gravest signs of one kind.
type signGroup struct {
	Title  string
	Listed []escalation.Sign
	More   int
}

// readSigns leaves out the reminders to owners, which are among the actions.
func readSigns(ctx context.Context, in Input) ([]signGroup, error) {
	escalator := escalation.Escalator{Ledger: in.Ledger, Config: in.Config, Now: func() time.Time { return in.Now }}
	survey, err := escalator.Standing(ctx)
	if err != nil {
		return nil, err
	}
	byKind := map[escalation.Kind][]escalation.Sign{}
	for _, s := range survey.Signs {
		if !s.Kind.ForOwner() {
			byKind[s.Kind] = append(byKind[s.Kind], s)
		}
	}
	var groups []signGroup
	for _, kind := range slices.Sorted(maps.Keys(byKind)) {
		all := byKind[kind]
		groups = append(groups, signGroup{view.EscalationHeadline(all[0].Topic(), len(all)), first(all, maxSigns), max(0, len(all)-maxSigns)})
	}
	return groups, nil
}

// owners puts those with most to reconcile first, and what has no clear owner last.
func (p *page) owners() []owner {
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
		if d := p.Digests[name]; d != nil {
			all := digest.Pool(d.Trend)
			row.OutOfBand, row.PipelineShare, row.DriftRate = all.OutOfBand, all.PipelineShare(), d.DriftRate
		}
		rows = append(rows, row)
	}
	slices.SortFunc(rows, func(a, b owner) int {
		return cmp.Or(b.Unreconciled-a.Unreconciled, b.OutOfBand-a.OutOfBand, strings.Compare(a.Name, b.Name))
	})
	unowned := owner{Unowned: true, Unreconciled: len(p.Findings.Unowned), OutOfBand: p.Totals().Unowned}
	if p.Coverage != nil {
		unowned.Coverage = p.Coverage.Unowned
	}
	if unowned.Unreconciled+unowned.OutOfBand+unowned.Coverage.Managed+unowned.Coverage.Unmanaged > 0 {
		rows = append(rows, unowned)
	}
	return rows
}

const maxFlags = 10

// moduleSection is the part of a review that the page has room for.
type moduleSection struct {
	*modules.Report
	Largest  []modules.Module
	Pressing []modules.Flag
}

// modulesOf gives nil if there is nothing to show.
func modulesOf(r *modules.Report) *moduleSection {
	if r == nil || r.Total.Total() == 0 {
		return nil
	}
	return &moduleSection{Report: r, Largest: first(r.Modules, maxRows), Pressing: first(r.Flags, maxFlags)}
}
