package bundle

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/coverage"
	"github.com/driftledger/driftledger/internal/evidence/seal"
	"github.com/driftledger/driftledger/internal/export"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/gap"
	"github.com/driftledger/driftledger/internal/judge"
)

// gatherer keeps what it needs of the entries to give, once it has had them all, the files that
// do not follow their order. Export writes those, and Verify expects them.
type gatherer struct {
	from, to time.Time

	copies       map[string]seal.Copy // the last of each finding, without the finding unless it was open in the period
	dispositions []*coverage.Disposition
	start        gap.Start
	known        gap.Known
	reclassified []export.Reclassified
	uses         map[string]*export.ConfigurationUse
	// lastUsed is the configuration of the last verdict.
	lastUsed string
}

func newGatherer(p Period) (*gatherer, error) {
	from, to, err := p.Times()
	return &gatherer{from: from, to: to, copies: map[string]seal.Copy{}, uses: map[string]*export.ConfigurationUse{}}, err
}

// add takes an entry. If that is an amendment, before is the change that it amends, or nil if that was at another time.
func (g *gatherer) add(e entry, before jsontext.Value) error {
	switch e.Kind {
	case seal.Change, seal.Amendment:
		return g.addVerdict(e, before)
	case seal.Decision:
		g.use(e).Decisions++
	case seal.Finding:
		return keep(e, e.body, g.addCopy)
	case seal.Disposition:
		g.use(e).Decisions++
		return keep(e, e.Disposition, func(d *coverage.Disposition) { g.dispositions = append(g.dispositions, d) })
	case seal.Watch:
		return keep(e, e.Watch, func(w gap.Watch) { g.known.Watches = append(g.known.Watches, w) })
	case seal.TrailCall:
		return keep(e, e.TrailCall, func(c gap.TrailCall) { g.known.TrailCalls = append(g.known.TrailCalls, c) })
	case seal.Beginning:
		g.start.Begun, g.start.Unwatched = true, gjson.GetBytes(e.Beginning, "last_change").Time()
	case seal.Answer:
	default:
		return unknownKind(e)
	}
	return nil
}

// keep reads a part of an entry, and hands it on.
func keep[T any](e entry, part []byte, take func(T)) error {
	var value T
	if err := json.Unmarshal(part, &value, asSealed); err != nil {
		return fmt.Errorf("read %s %.100q: %w", e.Kind, e.Order, err)
	}
	take(value)
	return nil
}

func (g *gatherer) addCopy(c seal.Copy) {
	if f := c.Finding; f != nil && (!f.OpenedAt.Before(g.to) || f.ClosedAt != nil && f.ClosedAt.Before(g.from)) {
		c.Finding, c.Evidence = nil, nil
	}
	if c.Seq > g.copies[c.ID].Seq {
		g.copies[c.ID] = c
	}
}

// use notes that an entry was reached under its configuration, and gives that one's record.
func (g *gatherer) use(e entry) *export.ConfigurationUse {
	hash, at := seal.ConfigurationOf(e.body), e.RecordedAt.UTC()
	if hash == "" { // a decision of an earlier version
		return new(export.ConfigurationUse)
	}
	if g.uses[hash] == nil {
		g.uses[hash] = &export.ConfigurationUse{Hash: hash, FirstUsed: at, LastUsed: at}
	}
	use := g.uses[hash]
	if at.Before(use.FirstUsed) {
		use.FirstUsed = at
	}
	if at.After(use.LastUsed) {
		use.LastUsed = at
	}
	return use
}

func (g *gatherer) addVerdict(e entry, before jsontext.Value) error {
	use := g.use(e)
	use.Verdicts++
	g.lastUsed = use.Hash
	if before == nil || gjson.GetBytes(before, "config_hash").Str == use.Hash {
		return nil
	}
	var was, now judge.Change
	if err := cmp.Or(json.Unmarshal(before, &was, asSealed), json.Unmarshal(e.Change, &now, asSealed)); err != nil {
		return fmt.Errorf("read %s: %w", describe(e.Change), err)
	}
	if export.VerdictOf(&was) == export.VerdictOf(&now) {
		return nil
	}
	use.Moved++
	g.reclassified = append(g.reclassified, export.Reclassified{
		EventID: now.EventID, Time: now.Time, Account: now.Account, Call: now.Service + ":" + now.Call, Actor: was.Actor.Name,
		Was: export.VerdictOf(&was), Now: export.VerdictOf(&now), WasConfig: was.ConfigHash, Config: now.ConfigHash,
		AmendedAt: e.RecordedAt, Cause: e.Cause, By: e.By,
	})
	return nil
}

// gathered is what a period's entries come to.
type gathered struct {
	// findings are those that were open at any time in the period, in the order of opening.
	findings       []*finding.Finding
	evidence       []seal.Evidence
	exceptions     []export.Exception
	exclusions     []*coverage.Disposition
	known          gap.Known
	gaps           []gap.Gap
	reclassified   []export.Reclassified
	configurations []*export.ConfigurationUse
}

// result gives it all as of the export. The accounts of the configurations should have had records every day.
func (g *gatherer) result(seals []seal.Signed, exported time.Time, configs ...*config.Config) gathered {
	all := gathered{known: g.known, reclassified: g.reclassified, exclusions: g.exclusions()}
	for _, c := range g.copies {
		if c.Finding != nil {
			all.findings = append(all.findings, new(c.Finding.AsOf(exported)))
		}
	}
	slices.SortFunc(all.findings, func(a, b *finding.Finding) int {
		return cmp.Or(a.OpenedAt.Compare(b.OpenedAt), cmp.Compare(a.ID, b.ID))
	})
	for _, f := range all.findings {
		all.exceptions = append(all.exceptions, export.ExceptionsOf(f, exported)...)
		all.evidence = append(all.evidence, g.copies[f.ID].Evidence...)
	}
	all.configurations = slices.SortedFunc(maps.Values(g.uses), func(a, b *export.ConfigurationUse) int {
		return cmp.Or(a.FirstUsed.Compare(b.FirstUsed), cmp.Compare(a.Hash, b.Hash))
	})

	accounts := map[string]bool{}
	for _, cfg := range configs {
		for account := range cfg.Accounts {
			accounts[account] = true
		}
	}
	start := g.start
	start.FirstChange, start.FirstWatch = seal.FirstDays(seals)
	all.known.Accounts, all.known.Began, all.known.Now = slices.Sorted(maps.Keys(accounts)), start.Began(g.from, g.to), exported
	all.gaps = all.known.Gaps(g.from, g.to)
	return all
}

// exclusions gives the approvals that were in force at some time in the period, oldest first.
func (g *gatherer) exclusions() (inForce []*coverage.Disposition) {
	atStart := map[string]*coverage.Disposition{}
	for _, d := range g.dispositions {
		if d.At.Before(g.from) {
			atStart[d.ARN] = d
		}
	}
	for _, d := range g.dispositions {
		if d.Excludes(g.from) && (d == atStart[d.ARN] || !d.At.Before(g.from)) {
			inForce = append(inForce, d)
		}
	}
	return inForce
}

// list is a file of JSON Lines.
type list struct {
	name  string
	lines []any
}

func listOf[T any](name string, values []T) list {
	lines := make([]any, len(values))
	for i, value := range values {
		lines[i] = value
	}
	return list{name, lines}
}

func (all gathered) lists() []list {
	return []list{
		listOf(findingsFile, all.findings), listOf(exceptionsFile, all.exceptions), listOf(exclusionsFile, all.exclusions), listOf(gapsFile, all.gaps),
		listOf(reclassifiedFile, all.reclassified), listOf(usesFile, all.configurations), listOf(evidenceFile, all.evidence),
	}
}
