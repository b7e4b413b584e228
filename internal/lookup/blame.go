package lookup

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/driftledger/driftledger/internal/catalog"
	"github.com/driftledger/driftledger/internal/change/effect"
	"github.com/driftledger/driftledger/internal/change/origin"
	"github.com/driftledger/driftledger/internal/change/ownership"
	"github.com/driftledger/driftledger/internal/change/target"
	"github.com/driftledger/driftledger/internal/change/tenure"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/judge"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/trace"
)

// Blame is the story of one resource, as far as the ledger knows it.
type Blame struct {
	// Resource has the state and address that last held it. Managed means that they still do.
	Resource finding.Resource `json:"resource"`
	Managed  bool             `json:"managed"`
	Module   string           `json:"module"` // empty for the root module, or if no state held it
	// Created and LastRun are nil where the ledger has no such record.
	Created *judge.Change `json:"created"`
	LastRun *judge.Change `json:"last_pipeline_change"`
	// Since holds the changes and failed calls after LastRun, and Earlier counts the rest.
	Since    []*judge.Change    `json:"changes_since"`
	Earlier  int                `json:"earlier_changes"`
	Findings []*finding.Finding `json:"findings"`

	names []string // of the histories to read
	// part marks an address that has no name of its own, such as a bucket's policy.
	part bool
}

// resourcesAt starts a Blame, for Complete, for each address that a pattern selects.
func resourcesAt(ctx context.Context, l *ledger.Ledger, pattern ledger.AddressPattern) ([]*Blame, error) {
	tenures, err := l.TenuresAt(ctx, "", pattern)
	if err != nil {
		return nil, err
	}
	var found []*Blame
	for _, t := range tenures {
		blame, err := lastHeld(ctx, l, t, func(*ownership.Claim) bool { return true })
		if err != nil {
			return nil, err
		}
		if blame != nil {
			found = append(found, blame)
		}
	}
	return found, nil
}

// ModuleOf gives the module of the address at which a state holds or held a resource. It is empty for the root module, and with no state.
func ModuleOf(ctx context.Context, l *ledger.Ledger, r finding.Resource) (string, error) {
	if r.Address == "" {
		return "", nil
	}
	t, err := l.TenureOf(ctx, r.State, r.Address)
	for _, span := range t.Spans {
		if span.Claim != nil {
			return ownership.ModuleOf(r.Address, span.Claim.Type), nil
		}
	}
	return "", err
}

// lastHeld starts a Blame for the last wanted claim of a tenure. It is nil if there is none.
func lastHeld(ctx context.Context, l *ledger.Ledger, t tenure.Tenure, wanted func(*ownership.Claim) bool) (*Blame, error) {
	for i, span := range slices.Backward(t.Spans) {
		c := span.Claim
		if c == nil || !wanted(c) {
			continue
		}
		state, known, err := l.State(ctx, t.State)
		if !known {
			return nil, err
		}
		r := finding.Resource{ID: c.ID, ARN: c.ARN, State: t.State, Address: t.Address, Owner: state.Owner, Account: c.Account, Region: c.Region}
		if _, ok := catalog.ParseARN(c.ARN); ok {
			r.Service = strings.Split(c.ARN, ":")[2]
		}
		names := ledger.NamesIn([]tenure.Tenure{{Spans: []tenure.Span{span}}})
		return &Blame{Resource: r, Managed: i == len(t.Spans)-1, Module: ownership.ModuleOf(t.Address, c.Type), names: names, part: len(c.Names) == 0}, nil
	}
	return nil, nil
}

// resourcesNamed starts a Blame, for Complete, for each resource that an id, a name or an ARN fits. Claims on a
// name are filed by account, so it looks in the given accounts as well as those that records name.
func resourcesNamed(ctx context.Context, l *ledger.Ledger, name string, accounts []string) ([]*Blame, error) {
	short := target.ShortName(name)
	accounts = append([]string{""}, accounts...)
	if arn, ok := catalog.ParseARN(name); ok {
		accounts = append(accounts, arn.Account)
	}
	var recorded []*Blame
	for c, err := range l.Changes(ctx, ledger.Filter{Resource: name}) {
		if err != nil {
			return nil, err
		}
		for _, t := range c.Resources {
			if target.ShortName(t.ID) != short && target.ShortName(t.ARN) != short || ledger.OnlySharesName(name, t.Resource) {
				continue
			}
			if i := slices.IndexFunc(recorded, func(blame *Blame) bool { return blame.is(t.Resource) }); i >= 0 {
				t.ARN = cmp.Or(t.ARN, recorded[i].Resource.ARN)
				recorded[i].Resource = t.Resource
			} else {
				recorded, accounts = append(recorded, &Blame{Resource: t.Resource, names: []string{short}}), append(accounts, t.Account)
			}
		}
	}
	slices.Sort(accounts)
	var found []*Blame
	for _, account := range slices.Compact(accounts) {
		tenures, err := l.ReadTenures(ctx, ownership.Key{Account: account, Name: short})
		if err != nil {
			return nil, err
		}
		for _, t := range tenures.All {
			blame, err := lastHeld(ctx, l, t, func(c *ownership.Claim) bool {
				return slices.Contains(c.Names, short) && !ledger.OnlySharesName(name, finding.Resource{ARN: c.ARN})
			})
			if err != nil {
				return nil, err
			}
			if blame != nil {
				found = append(found, blame)
			}
		}
	}
	// A resource that has moved is one resource, at the address that holds it now.
	for _, held := range slices.Clone(found) {
		found = slices.DeleteFunc(found, func(blame *Blame) bool { return held.Managed && !blame.Managed && held.is(blame.Resource) })
	}
	for _, blame := range recorded {
		if !slices.ContainsFunc(found, func(other *Blame) bool { return other.is(blame.Resource) }) {
			blame.Resource.State, blame.Resource.Address = "", "" // those of one of its parts, if any
			found = append(found, blame)
		}
	}
	return found, nil
}

// is reports whether a record's resource is this one.
func (blame *Blame) is(r finding.Resource) bool {
	own := blame.Resource
	if blame.part {
		return r.State == own.State && r.Address == own.Address
	}
	agree := func(a, b string) bool { return a == "" || b == "" || a == b }
	named := slices.Contains(blame.names, target.ShortName(r.ID))
	switch {
	case named && own.Address != "" && r.State == own.State && r.Address == own.Address:
		return true
	case r.ARN != "" && own.ARN != "":
		return r.ARN == own.ARN
	}
	return named && agree(r.Account, own.Account) && agree(r.Region, own.Region) && agree(r.Service, own.Service) && agree(r.Type, own.Type)
}

// Complete fills in a Blame's changes and findings.
func Complete(ctx context.Context, l *ledger.Ledger, blame *Blame) error {
	// A record may call a resource by its whole's name, but its verdict has the address.
	ours := func(r finding.Resource) bool {
		own := blame.Resource
		return blame.is(r) || own.Address != "" && r.State == own.State && r.Address == own.Address
	}
	ids, exists := map[string]bool{}, false
	for r, err := range l.RevisionsNaming(ctx, blame.names) {
		if err != nil {
			return err
		}
		c := &r.Change
		i := slices.IndexFunc(c.Resources, func(t judge.Touched) bool { return ours(t.Resource) })
		if i < 0 || !c.Effect.Stored() {
			continue
		}
		blame.Resource.Owner = cmp.Or(blame.Resource.Owner, c.Resources[i].Owner)
		found, err := l.FindingsOf(ctx, r, ours)
		if err != nil {
			return err
		}
		for _, f := range found {
			ids[f.ID] = true
		}
		blame.Since = append(blame.Since, c)
		if c.Effect == effect.Failed {
			continue
		}
		if c.Action == target.Create && !exists {
			blame.Created = c
		}
		exists = c.Action != target.Delete
		if c.Origin == origin.Pipeline {
			blame.LastRun, blame.Earlier, blame.Since = c, blame.Earlier+len(blame.Since), nil
		}
	}
	// Drift that only a plan showed has no change to lead to it.
	for _, name := range blame.names {
		for f, err := range l.Findings(ctx, ledger.FindingFilter{Resource: name, Brief: true}) {
			if err != nil {
				return err
			}
			if ours(f.Resource) {
				ids[f.ID] = true
			}
		}
	}
	for id := range ids {
		f, err := l.Finding(ctx, id)
		if err != nil {
			return err
		}
		blame.Findings = append(blame.Findings, f)
	}
	slices.SortFunc(blame.Findings, func(a, b *finding.Finding) int {
		return cmp.Or(a.OpenedAt.Compare(b.OpenedAt), cmp.Compare(a.ID, b.ID))
	})
	return trace.NewJoiner(l.Store).Join(ctx, append([]*judge.Change{blame.Created, blame.LastRun}, blame.Since...)...)
}
