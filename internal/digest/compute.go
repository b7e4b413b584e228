package digest

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/driftledger/driftledger/internal/base/parallel"
	"github.com/driftledger/driftledger/internal/change/effect"
	"github.com/driftledger/driftledger/internal/change/origin"
	"github.com/driftledger/driftledger/internal/change/target"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/coverage"
	"github.com/driftledger/driftledger/internal/gap"
	"github.com/driftledger/driftledger/internal/judge"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/trace"
)

// Compute works out a week's digests for the organisation, each configured owner and any other
// that the ledger names. It writes nothing. It reads changes only for the weeks that a stored
// digest does not settle, and no finding that was done with before the trend.
func Compute(ctx context.Context, l *ledger.Ledger, cfg *config.Config, week Week, now time.Time) (Set, error) {
	c := &computation{ledger: l, cfg: cfg, week: week, now: now, scopes: map[string]*scope{}, stateOwners: map[string]string{}}
	for i := range c.bounds {
		c.bounds[i] = week.Add(i + 1 - Weeks).Start(cfg.Zone())
	}
	c.scope("")
	for _, owner := range cfg.Owners {
		c.scope(owner.Name)
	}
	for _, step := range []func(context.Context) error{c.reuseStored, c.readChanges, c.readSweeps, c.readGaps, c.readStates, c.readFindings, c.readHolds, c.readCoverage} {
		if err := step(ctx); err != nil {
			return nil, fmt.Errorf("work out the digest of %s: %w", week, err)
		}
	}
	return c.digests(), nil
}

// A computation is the counting for all of a week's digests. Its weeks are numbered from 0, the oldest.
type computation struct {
	ledger *ledger.Ledger
	cfg    *config.Config
	week   Week
	now    time.Time

	bounds       [Weeks + 1]time.Time
	reused       int // how many weeks have their Activity from a stored digest
	watched      [Weeks]bool
	gaps         []gap.Gap
	began        time.Time // the first day of which records were expected
	snapshots    []coverage.Snapshot
	states       []judge.State
	unreadStates []string
	stateOwners  map[string]string
	scopes       map[string]*scope
}

// A scope is the counting for one owner, or for the organisation.
type scope struct {
	weeks       [Weeks]tally
	held        counter
	needsAction int
	actions     []Action
}

// A tally is one scope's week.
type tally struct {
	Figures
	origins, actors, services counter
	drifted                   map[address]bool
	hours                     []float64 // to repair
}

type address struct{ state, address string }

func (c *computation) scope(owner string) *scope {
	if c.scopes[owner] == nil {
		c.scopes[owner] = &scope{}
	}
	return c.scopes[owner]
}

// scopesOf gives the organisation's scope and those of some owners, each once.
func (c *computation) scopesOf(owners ...string) []*scope {
	scopes := []*scope{c.scope("")}
	for _, owner := range owners {
		if s := c.scope(owner); !slices.Contains(scopes, s) {
			scopes = append(scopes, s)
		}
	}
	return scopes
}

func (c *computation) weekOf(t time.Time) (i int, ok bool) {
	i = slices.IndexFunc(c.bounds[:], t.Before) - 1
	return i, i >= 0
}

// end is when a week's findings are counted: its end, or now if it is under way.
func (c *computation) end(i int) time.Time {
	if current, ok := c.weekOf(c.now); ok && current == i {
		return c.now
	}
	return c.bounds[i+1].Add(-time.Nanosecond)
}

func (c *computation) readChanges(ctx context.Context) error {
	changes := c.ledger.BriefChanges(ctx, c.bounds[c.reused], c.bounds[Weeks])
	for change, err := range trace.Joined(ctx, c.ledger.Store, changes) {
		if err != nil {
			return err
		}
		i, ok := c.weekOf(change.Time)
		if !ok {
			continue
		}
		owners := make([]string, len(change.Resources))
		for n, touched := range change.Resources {
			owners[n] = touched.Owner
		}
		for _, s := range c.scopesOf(owners...) {
			s.weeks[i].add(change)
		}
	}
	return nil
}

func (t *tally) add(change *judge.Change) {
	if change.Effect != effect.Change {
		t.Failed++
		return
	}
	t.Changes++
	created := 0
	if change.Action == target.Create {
		created = 1
	}
	switch {
	case change.OutOfBand:
		t.OutOfBand++
		t.NewOutOfBand += created
		if slices.ContainsFunc(change.Resources, func(r judge.Touched) bool { return !r.OwnedBy.Clear() }) {
			t.Unowned++
		}
		t.origins.add(string(change.Origin))
		t.actors.add(cmp.Or(change.Actor.Name, "unknown"))
		t.services.add(change.Service)
	case change.Origin == origin.Pipeline:
		t.Pipeline++
		t.NewByPipeline += created
		t.addReview(change.Run.Approval)
	}
}

func (t *tally) addReview(a origin.Approval) {
	switch a.Review {
	case origin.Approved:
		t.Approved++
		if a.Unconfirmed {
			t.Unconfirmed++
		}
	case origin.Unapproved:
		t.Unapproved++
	case origin.ReviewUnknown: // figures takes the rest for unknown, which also holds for a digest that was stored with no reviews
	}
}

// readSweeps notes the weeks in which a swept folder of the trail had a file.
func (c *computation) readSweeps(ctx context.Context) error {
	marks, err := gap.SweepMarks(ctx, c.ledger.Store)
	for _, mark := range marks {
		for i := range Weeks {
			from, until := c.bounds[i], c.bounds[i+1]
			silent := slices.ContainsFunc(mark.Gaps, func(gap gap.TrailGap) bool { return gap.From.Before(from) && !gap.To.Before(until) })
			c.watched[i] = c.watched[i] || mark.FirstSwept.Before(until) && !mark.NewestFile.Before(from) && !silent
		}
	}
	return err
}

// readGaps also notes the weeks of which any day was watched.
func (c *computation) readGaps(ctx context.Context) error {
	if !c.now.After(c.bounds[0]) {
		return nil
	}
	known, err := gap.Read(ctx, c.ledger, c.cfg, c.bounds[0], c.asOf())
	if err != nil {
		return err
	}
	c.gaps, c.began = known.Gaps(c.bounds[0], c.asOf()), known.Began
	for _, w := range known.Watches {
		date, err := time.ParseInLocation(time.DateOnly, w.Day, c.cfg.Zone())
		if err != nil {
			return err
		}
		if i, ok := c.weekOf(date); ok {
			c.watched[i] = true
		}
	}
	return nil
}

// asOf is the end of the last week, or now if that is earlier.
func (c *computation) asOf() time.Time {
	return slices.MinFunc([]time.Time{c.now, c.bounds[Weeks]}, time.Time.Compare)
}

func (c *computation) gapsIn(i int) []gap.Gap { return within(c.gaps, c.bounds[i], c.bounds[i+1]) }

// readStates counts managed resources.
func (c *computation) readStates(ctx context.Context) error {
	states, err := c.ledger.States(ctx)
	if err != nil {
		return err
	}
	c.states = states
	c.unreadStates, err = c.ledger.StatesLacking(ctx)
	if err != nil {
		return err
	}
	versions := make([][Weeks]ledger.StateVersion, len(states))
	err = parallel.Each(ctx, len(states), func(ctx context.Context, n int) (err error) {
		var version ledger.StateVersion
		earliest := false // the state has no version before this one
		for i := Weeks - 1; i >= 0 && err == nil; i-- {
			if end := c.bounds[i+1]; !earliest && (version.Time.IsZero() || !version.Time.Before(end)) {
				version, err = c.ledger.VersionBefore(ctx, states[n].Name, end)
				earliest = version.Time.IsZero() || !version.Time.Before(end)
			}
			versions[n][i] = version
		}
		return err
	})
	for n, state := range states {
		c.stateOwners[state.Name] = cmp.Or(state.Owner, c.cfg.DefaultOwner)
		for i, version := range versions[n] {
			for _, s := range c.scopesOf(c.stateOwners[state.Name]) {
				s.weeks[i].Managed += version.Instances
			}
		}
	}
	return err
}

// readHolds counts the alerts that were kept from any sink. One that several held for the same reason counts once.
func (c *computation) readHolds(ctx context.Context) error {
	type held struct{ alert, reason string }
	counted := map[held]bool{}
	for _, box := range c.ledger.Under(c.cfg).Outboxes() {
		for hold, err := range box.Holds(ctx, c.bounds[Weeks-1], c.bounds[Weeks].Add(-time.Millisecond)) {
			if err != nil {
				return err
			}
			key := held{hold.Alert.ID, hold.Reason}
			if hold.Alert.Withdrawn || counted[key] {
				continue
			}
			counted[key] = true
			for _, s := range c.scopesOf(hold.Alert.Resource.Owner) {
				s.held.add(hold.Reason)
			}
		}
	}
	return nil
}

func (c *computation) digests() Set {
	set, gaps := Set{}, c.gapsIn(Weeks-1)
	for owner, s := range c.scopes {
		d := &Digest{
			Owner: owner, Zone: c.cfg.Zone().String(), From: c.bounds[Weeks-1], Until: c.bounds[Weeks], ComputedAt: c.now.UTC(),
			NeedsAction: s.needsAction, Actions: s.actions, Held: s.held.ranking(), Gaps: gaps[:min(len(gaps), maxGaps)],
			UnreadStates: c.unreadStates[:min(len(c.unreadStates), maxUnreadStates)], UnreadStateCount: len(c.unreadStates),
		}
		for i := range Weeks {
			d.Trend = append(d.Trend, c.figures(&s.weeks[i], i))
		}
		d.Figures = d.Trend[Weeks-1]
		d.Assessment = grounds{owner, d.Trend, c.snapshots, c.gaps, c.cfg.Zone(), c.asOf()}.assess()
		set[owner] = d
	}
	set[""].Owners = set.Owners()[1:]
	return set
}

func (c *computation) figures(t *tally, i int) Figures {
	f, all := t.Figures, &c.scopes[""].weeks[i]
	f.Week, f.GapCount = c.week.Add(i+1-Weeks), len(c.gapsIn(i))
	f.Partial = c.began.Sub(c.bounds[i]) >= day && c.began.Before(c.bounds[i+1])
	switch {
	case f.OutOfBand > 0:
		f.Data = Active
	case !c.watched[i] && all.Changes+all.Failed == 0:
		f.Data = NoData
	case f.GapCount > 0 || f.Partial:
		f.Data = Incomplete
	default:
		f.Data = Quiet
	}
	if i >= c.reused {
		f.ByOrigin, f.ByActor, f.ByService = t.origins.ranking(), t.actors.ranking(), t.services.ranking()
	}
	if t == all {
		f.ByOwner = c.byOwner(i)
	}
	f.PipelineShare = share(f.Pipeline, f.Pipeline+f.OutOfBand)
	f.NewPipelineShare = share(f.NewByPipeline, f.NewByPipeline+f.NewOutOfBand)
	f.Unknown, f.ApprovedShare = f.Pipeline-f.Known(), share(f.Approved, f.Known())
	f.Drifted = len(t.drifted)
	if f.Data != NoData {
		f.DriftRate = share(min(f.Drifted, f.Managed), f.Managed)
	}
	slices.Sort(t.hours)
	f.Reconciled, f.MedianHours, f.P90Hours = len(t.hours)+f.ClosedByHand, median(t.hours), percentile(t.hours, 90)
	return f
}

func (c *computation) byOwner(i int) Ranking {
	owners := counter{counts: map[string]int{}}
	for owner, s := range c.scopes {
		if n := s.weeks[i].OutOfBand; owner != "" && n > 0 {
			owners.counts[owner] = n
		}
	}
	return owners.ranking()
}

func median(sorted []float64) *float64 {
	n := len(sorted)
	if n == 0 {
		return nil
	}
	return new((sorted[(n-1)/2] + sorted[n/2]) / 2)
}

// percentile is by nearest rank.
func percentile(sorted []float64, p int) *float64 {
	if len(sorted) == 0 {
		return nil
	}
	return &sorted[(len(sorted)*p+99)/100-1]
}
