package interactfn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/driftledger/driftledger/internal/base/stream"
	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/change/effect"
	"github.com/driftledger/driftledger/internal/change/origin"
	"github.com/driftledger/driftledger/internal/change/target"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/judge"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/lookup"
	"github.com/driftledger/driftledger/internal/trace"
	"github.com/driftledger/driftledger/internal/view"
	"github.com/driftledger/driftledger/internal/view/message"
)

// How much a reply shows, which keeps it within what Slack takes.
const (
	maxOpen         = 10
	maxPastFindings = 5
	maxPastChanges  = 15
)

// openFindings lists the most severe, oldest first. If time runs out, it says so and shows what it has.
func openFindings(ctx context.Context, l *ledger.Ledger, cfg *config.Config, typed string) (message.Message, error) {
	owner, unknown := ownerNamed(cfg, typed)
	if unknown != nil {
		return *unknown, nil
	}
	var (
		shown   []*finding.Finding
		total   int
		partial bool
	)
	for f, err := range l.Findings(ctx, ledger.FindingFilter{Owner: owner, Statuses: []finding.Status{finding.Open, finding.Acknowledged}}) {
		if err != nil {
			partial = ctx.Err() != nil && total > 0
			if partial {
				break
			}
			return message.Message{}, err
		}
		total++
		shown = append(shown, f)
		slices.SortStableFunc(shown, func(a, b *finding.Finding) int { return cmp.Compare(b.Severity, a.Severity) })
		shown = shown[:min(len(shown), maxOpen)]
	}

	headline := text.Count(total, "open finding")
	if owner != "" {
		headline += " for " + text.Clip(owner, view.MaxName)
	}
	if partial {
		headline = "At least " + headline + ": there was no time to read the newest"
	}
	m := message.Plain(headline)
	for _, f := range shown {
		m.Add(view.Describe(f, cfg.Zone()), view.Buttons(f)...)
	}
	if partial || total > len(shown) {
		m.Add([]message.Line{{{Text: fmt.Sprintf("These are the %d most severe. For all, run ", len(shown))}, {Text: "driftledger findings", Code: true}}})
	}
	return m, nil
}

// A past is the latest of a resource's findings and changes, newest first, with counts of them all.
type past struct {
	findings                  []*finding.Finding
	changes                   []*judge.Change
	findingCount, changeCount int
	// applied is the last change that a pipeline made, however long ago, or nil. address and module are where the resource then was.
	applied         *judge.Change
	address, module string
}

func (p past) empty() bool { return p.findingCount+p.changeCount == 0 }

func readPast(ctx context.Context, l *ledger.Ledger, resource string, address ledger.AddressPattern) (p past, err error) {
	p.findings, p.findingCount, err = newest(l.Findings(ctx, ledger.FindingFilter{Resource: resource, Address: address}), maxPastFindings)
	if err != nil {
		return p, err
	}
	changes := stream.Map(l.Changes(ctx, ledger.Filter{Resource: resource, Address: address}), func(c *judge.Change) (*judge.Change, error) {
		if c.Origin == origin.Pipeline && c.Effect == effect.Change {
			p.applied = c
		}
		return c, nil
	})
	p.changes, p.changeCount, err = newest(changes, maxPastChanges)
	if err != nil {
		return p, err
	}
	if p.applied != nil {
		held := touchedAs(p.applied, resource, address)
		p.address = held.Address
		p.module, err = lookup.ModuleOf(ctx, l, held)
	}
	return p, cmp.Or(err, trace.NewJoiner(l.Store).Join(ctx, append([]*judge.Change{p.applied}, p.changes...)...))
}

// touchedAs picks, of a change's resources, the one that was asked for by a name or an address.
func touchedAs(c *judge.Change, name string, address ledger.AddressPattern) finding.Resource {
	short := target.ShortName(name)
	for _, t := range c.Resources {
		named := name == "" || target.ShortName(t.ID) == short || target.ShortName(t.ARN) == short
		if named && address.Matches(t.Address) {
			return t.Resource
		}
	}
	return finding.Resource{}
}

// straightQuotes undoes what a keyboard does to the quotes in an address.
var straightQuotes = strings.NewReplacer("“", `"`, "”", `"`)

// pastOf takes any name that an alert shows: the resource's id or address, or its finding's id.
func pastOf(ctx context.Context, l *ledger.Ledger, name string) (past, error) {
	p, err := readPast(ctx, l, name, "")
	switch {
	case err != nil || !p.empty():
		return p, err
	case strings.Contains(name, "."):
		return readPast(ctx, l, "", ledger.AddressPattern(straightQuotes.Replace(name)))
	}
	f, err := l.Finding(ctx, strings.ToLower(name))
	switch {
	case errors.Is(err, ledger.ErrNoFinding):
		return past{}, nil
	case err != nil:
		return past{}, err
	case f.Resource.ID == "":
		return past{findings: []*finding.Finding{f}, findingCount: 1}, nil
	}
	return readPast(ctx, l, f.Resource.ID, "")
}

// history shows a resource's latest findings and changes, newest first.
func history(ctx context.Context, l *ledger.Ledger, cfg *config.Config, resource string) (message.Message, error) {
	p, err := pastOf(ctx, l, resource)
	if err != nil {
		return message.Message{}, err
	}
	name := text.Clip(resource, view.MaxBrief)
	if p.empty() {
		return message.Plain("The ledger has nothing on “" + name + "”. Give the resource's address, id, name or ARN, or a finding's id."), nil
	}
	m := p.message(name, cfg.Zone())
	for m.Size() > view.MaxSize && len(p.changes) > 0 {
		p.changes = p.changes[:len(p.changes)-1]
		m = p.message(name, cfg.Zone())
	}
	return m, nil
}

func (p past) message(name string, zone *time.Location) message.Message {
	m := message.Plain(fmt.Sprintf("%s: %s and %s", name, text.Count(p.findingCount, "finding"), text.Count(p.changeCount, "change")))
	if p.applied != nil {
		m.Add(view.LastApplied(p.applied, p.address, p.module, zone))
	}
	for _, f := range p.findings {
		m.Add(view.Describe(f, zone), view.Buttons(f)...)
	}
	lines := view.PastChanges(p.changes, zone)
	if p.findingCount > len(p.findings) || p.changeCount > len(p.changes) {
		lines = append(lines, message.Line{{Text: "These are the newest. For all, run "}, {Text: "driftledger changes --resource RESOURCE", Code: true}})
	}
	if len(lines) > 0 {
		m.Add(lines)
	}
	return m
}

// newest gives the last n of a sequence, last first, and counts them all.
func newest[T any](all iter.Seq2[T, error], n int) (last []T, total int, err error) {
	for item, err := range all {
		if err != nil {
			return nil, 0, err
		}
		total++
		last = append(last[max(len(last)+1-n, 0):], item)
	}
	slices.Reverse(last)
	return last, total, nil
}
