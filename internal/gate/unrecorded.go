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
		d.Settings = slices.DeleteFunc(undone(address, o), func(s Setting) bool {
			return slices.ContainsFunc(previews, func(v finding.SettingPreview) bool {
				return v.Fate == finding.Overwrites && v.Explains(address, s.Path)
			})
		})
		if len(d.Settings) > 0 {
			all = append(all, d)
		}
	}
	return all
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

// excused reports whether the plan, taken as evidence, would open no finding for some drift because calls that
// need none account for it. Nobody could choose to undo such a change, so it must not stop the apply.
func excused(ctx context.Context, l *ledger.Ledger, cfg *config.Config, state judge.State, held tenure.Tenure, p plan.Proposal, d Drift) (bool, error) {
	o := *p.Observations[d.Address]
	o.Undoes = slices.DeleteFunc(slices.Clone(o.Undoes), func(path string) bool {
		return !slices.ContainsFunc(d.Settings, func(s Setting) bool { return s.Path == path })
	})
	claim := held.Last(p.Time).Claim
	if claim == nil {
		return false, nil
	}
	facts := claims{lists: map[ownership.Key]*tenure.List{}}
	for _, key := range claim.Keys() {
		list, err := l.ReadTenures(ctx, key)
		if err != nil {
			return false, err
		}
		facts.lists[key] = list
	}
	entry, _ := judge.Judge{Config: cfg, Facts: facts}.PlanDrift(state, p.Summary, held, finding.Observed{Observation: &o})
	found, ok := entry.Event.(*finding.PlanDriftEvent)
	if !ok {
		return false, nil
	}
	calls, err := l.ChangeEntries(ctx, entry.Subject, found.Since)
	return finding.Excused(calls, &entry), err
}

// claims holds the only facts that the judging of a plan's drift asks for.
type claims struct {
	judge.Facts
	lists map[ownership.Key]*tenure.List
}

func (c claims) Tenures(key ownership.Key) *tenure.List { return c.lists[key] }
