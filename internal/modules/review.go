package modules

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/driftledger/driftledger/internal/change/ownership"
	"github.com/driftledger/driftledger/internal/change/tenure"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/judge"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/terraform"
	"github.com/driftledger/driftledger/internal/terraform/code"
)

// unowned stands in Report.Owners for the states that have no owner.
const unowned = "(none)"

// review is a Report in the making.
type review struct {
	Report
	config    *config.Config
	modules   map[string]*module
	calls     map[string]map[string]*call // by state and key
	units     map[string]*code.Code       // by state, of the Terragrunt units that name a module
	direct    map[place][]string          // addresses, by state and type
	unknown   map[string][]string         // the addresses of calls, by state
	firstSeen map[string]time.Time        // by identity; zero if it was there from the start
	current   map[string]Class            // by identity
}

// place is something named within a state.
type place struct{ state, name string }

// Review classes the managed instances in the latest version of each indexed state, and flags what needs attention.
// code gives a state's code, or nil if that is not known.
func Review(ctx context.Context, l *ledger.Ledger, cfg *config.Config, c func(state string) *code.Code, now time.Time) (*Report, error) {
	r := &review{
		Report: Report{Time: now.UTC(), States: map[string]Counts{}, Owners: map[string]Counts{}, New: Intake{Since: now.UTC().Add(-Window)}},
		config: cfg, modules: map[string]*module{}, calls: map[string]map[string]*call{},
		units: map[string]*code.Code{}, direct: map[place][]string{}, unknown: map[string][]string{},
		firstSeen: map[string]time.Time{}, current: map[string]Class{},
	}
	states, err := l.States(ctx)
	if err != nil {
		return nil, fmt.Errorf("list the states: %w", err)
	}
	for _, state := range states {
		tenures, err := l.TenuresOf(ctx, state.Name)
		if err != nil {
			return nil, fmt.Errorf("read the resources of state %s: %w", state.Name, err)
		}
		root := cmp.Or(c(state.Name), &code.Code{})
		r.calls[state.Name] = r.resolve(state, root)
		if _, ok := root.UnitSource(); ok {
			r.units[state.Name] = root
		}
		r.States[state.Name] = Counts{}
		for _, address := range slices.Sorted(maps.Keys(tenures)) {
			r.count(state, tenures[address])
		}
	}
	r.measureIntake()
	modules := r.ranked()
	if err := r.flagRedesigns(ctx, l, modules); err != nil {
		return nil, err
	}
	r.flagUse(modules)
	for _, m := range modules {
		r.Modules = append(r.Modules, m.Module)
	}
	return &r.Report, nil
}

func (r *review) ownerOf(state judge.State) string { return cmp.Or(state.Owner, r.config.DefaultOwner) }

// count takes in one address.
func (r *review) count(state judge.State, t tenure.Tenure) {
	key, block := terraform.Split(t.Address)
	class := r.classOf(state.Name, key, block)
	r.noteArrivals(class, t)
	var claim *ownership.Claim
	for _, span := range t.Spans {
		claim = span.Claim
		if claim == nil {
			continue
		}
		id, from := identity(state.Name, claim), span.From
		if span.After.IsZero() {
			from = time.Time{}
		}
		if first, seen := r.firstSeen[id]; !seen || from.Before(first) {
			r.firstSeen[id] = from
		}
	}
	if claim == nil || claim.Deposed {
		return
	}
	switch c := r.calls[state.Name][key]; {
	case class == Direct:
		at := place{state.Name, claim.Type}
		r.direct[at] = append(r.direct[at], t.Address)
	case c == nil:
		r.unknown[state.Name] = append(r.unknown[state.Name], callAddress(key))
	default:
		c.module.Resources++
		c.module.blocks[block] = true
	}
	owner := cmp.Or(r.ownerOf(state), unowned)
	r.Total, r.States[state.Name], r.Owners[owner] = r.Total.with(class), r.States[state.Name].with(class), r.Owners[owner].with(class)
	r.current[identity(state.Name, claim)] = class
}

// classOf classes an instance by the parts of its address, as terraform.Split gives them.
func (r *review) classOf(state, key, block string) Class {
	if r.isDirect(state, key, block) {
		return Direct
	}
	if c := r.calls[state][key]; c != nil {
		return c.class
	}
	return Unknown
}

// isDirect reports whether an instance is declared by its state's own code, and not by a module.
func (r *review) isDirect(state, key, block string) bool {
	return key == "" && (r.units[state] == nil || r.units[state].UnitDeclares(block))
}

// noteArrivals keeps the times for which an address held an instance.
func (r *review) noteArrivals(class Class, t tenure.Tenure) {
	for i, span := range t.Spans {
		if span.Claim == nil || span.Claim.Deposed {
			continue
		}
		a := arrival{class: class, from: span.From}
		if i+1 < len(t.Spans) {
			a.until = t.Spans[i+1].From
		}
		r.arrivals = append(r.arrivals, a)
	}
}

// identity stays the same when a resource moves to another address or state, so that a move is not counted as new.
func identity(state string, c *ownership.Claim) string {
	return strings.Join([]string{c.Type, c.Account, c.Region, cmp.Or(c.ARN, c.ID, state+" "+c.Address)}, "\n")
}

func (r *review) measureIntake() {
	for id, class := range r.current {
		if r.firstSeen[id].After(r.New.Since) {
			r.New.Counts = r.New.Counts.with(class)
		}
	}
	if total := r.New.Counts.Total(); total > 0 {
		r.New.ApprovedShare = new(float64(r.New.Counts.Approved()) / float64(total))
	}
}

// ranked puts the modules, and the lists in each, in order.
func (r *review) ranked() []*module {
	var modules []*module
	for _, identity := range slices.Sorted(maps.Keys(r.modules)) {
		m := r.modules[identity]
		m.States, m.Versions = distinct(m.States), distinct(m.Versions)
		slices.SortFunc(m.Versions, newestFirst)
		modules = append(modules, m)
	}
	slices.SortStableFunc(modules, func(a, b *module) int { return cmp.Compare(b.Resources, a.Resources) })
	return modules
}
