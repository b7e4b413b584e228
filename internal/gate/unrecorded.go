package gate

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/driftledger/driftledger/internal/change/edit"
	"github.com/driftledger/driftledger/internal/change/ownership"
	"github.com/driftledger/driftledger/internal/change/tenure"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/judge"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/terraform"
	"github.com/driftledger/driftledger/internal/terraform/plan"
	"github.com/driftledger/driftledger/internal/terraform/setting"
)

// withoutFinding lists the drift that the plan would undo, and that no finding is already said to lose.
func withoutFinding(p plan.Proposal, previews []finding.SettingPreview) []Drift {
	var all []Drift
	for _, address := range slices.Sorted(maps.Keys(p.Observations)) {
		o := p.Observations[address]
		if !o.ShowsDrift() {
			continue
		}
		d := driftAt(p, address)
		d.Settings = slices.DeleteFunc(undone(address, o), func(s Setting) bool { return overwritten(previews, address, s) })
		if len(d.Settings) > 0 {
			all = append(all, d)
		}
	}
	return all
}

// overwritten reports whether a setting that the plan would undo at an address is one that a finding is said to lose.
func overwritten(previews []finding.SettingPreview, address string, s Setting) bool {
	return slices.ContainsFunc(previews, func(v finding.SettingPreview) bool {
		return v.Fate == finding.Overwrites && v.Explains(address, s.Path)
	})
}

// undone lists the settings that changed outside Terraform, and that the plan would put back.
func undone(address string, o *plan.Observation) []Setting {
	if o.Gone {
		return []Setting{{Path: edit.Whole, Outcome: finding.Overwrites, Current: setting.Absent, Planned: setting.Present}}
	}
	names := strings.Split(terraform.Block(address), ".")
	typ := names[len(names)-2]
	var settings []Setting
	for _, path := range o.Undoes {
		settings = append(settings, Setting{Path: path, Outcome: finding.Overwrites, Current: o.Before.Get(typ, path), Planned: o.After.Get(typ, path)})
	}
	return settings
}

// asEvidence gives the entry that some drift would have in its resource's history, were the plan evidence.
// It is the zero Entry if the ledger does not know the resource.
func asEvidence(ctx context.Context, l *ledger.Ledger, cfg *config.Config, state judge.State, held tenure.Tenure, p plan.Proposal, d Drift) (finding.Entry, error) {
	o := *p.Observations[d.Address]
	o.Undoes = slices.DeleteFunc(slices.Clone(o.Undoes), func(path string) bool {
		return !slices.ContainsFunc(d.Settings, func(s Setting) bool { return s.Path == path })
	})
	claim := held.Last(p.Time).Claim
	if claim == nil {
		return finding.Entry{}, nil
	}
	facts := claims{lists: map[ownership.Key]*tenure.List{}}
	for _, key := range claim.Keys() {
		list, err := l.ReadTenures(ctx, key)
		if err != nil {
			return finding.Entry{}, err
		}
		facts.lists[key] = list
	}
	entry, _ := judge.Judge{Config: cfg, Facts: facts}.PlanDrift(state, p.Summary, held, finding.Observed{Observation: &o})
	return entry, nil
}

// excused reports whether a plan's entry would open no finding because calls that need none account for its drift.
// Nobody could choose to undo such a change, so it must not stop the apply.
func excused(ctx context.Context, l *ledger.Ledger, entry finding.Entry) (bool, error) {
	found, ok := entry.Event.(*finding.PlanDriftEvent)
	if !ok {
		return false, nil
	}
	calls, err := l.ChangeEntries(ctx, entry.Subject, found.Since)
	return finding.Excused(calls, &entry), err
}

// closedByHand gives the id of a finding that can be reopened, and would then have some of the drift, or "".
func closedByHand(ctx context.Context, l *ledger.Ledger, entry finding.Entry, p plan.Proposal, d Drift) (string, error) {
	if entry.Event == nil {
		return "", nil
	}
	u, found, err := l.AsIfReopened(ctx, entry.Subject)
	if err != nil || !found {
		return "", err
	}
	previews := u.Preview(p)
	if !slices.ContainsFunc(d.Settings, func(s Setting) bool { return overwritten(previews, d.Address, s) }) {
		return "", nil
	}
	return u.Finding.ID, nil
}

// claims holds the only facts that the judging of a plan's drift asks for.
type claims struct {
	judge.Facts
	lists map[ownership.Key]*tenure.List
}

func (c claims) Tenures(key ownership.Key) *tenure.List { return c.lists[key] }
