package gate

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/driftledger/driftledger/internal/base/parallel"
	"github.com/driftledger/driftledger/internal/base/stream"
	"github.com/driftledger/driftledger/internal/change/edit"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/lookup"
	"github.com/driftledger/driftledger/internal/terraform/plan"
	"github.com/driftledger/driftledger/internal/terraform/setting"
)

// Check says what applying a plan would do to the drift of its state, which need not be indexed.
// It fails with finding.ErrOtherResources if the state is, and the plan is not of its resources.
func Check(ctx context.Context, l *ledger.Ledger, cfg *config.Config, p plan.Proposal) (*Result, error) {
	state, indexed, err := l.State(ctx, p.State)
	if err != nil {
		return nil, err
	}
	tenures, err := l.TenuresOf(ctx, p.State)
	if err != nil {
		return nil, err
	}
	if len(tenures) > 0 {
		if err := finding.CheckPlan(p.Plan, tenures); err != nil {
			return nil, err
		}
	}
	findings, err := unreconciled(ctx, l, p.State)
	if err != nil {
		return nil, err
	}

	r := &Result{State: p.State, New: !indexed, PlannedAt: p.Time, Scope: p.Scope}
	var previews []finding.SettingPreview
	for _, u := range findings {
		own := u.Preview(p)
		r.Drift, previews = append(r.Drift, ofFinding(u, own, p)), append(previews, own...)
	}
	for _, d := range withoutFinding(p, previews) {
		entry, err := asEvidence(ctx, l, cfg, state, tenures[cmp.Or(d.MovedFrom, d.Address)], p, d)
		if err == nil {
			d.Excused, err = excused(ctx, l, entry)
		}
		if err == nil && !d.Excused {
			d.ClosedByHand, err = closedByHand(ctx, l, entry, p, d)
		}
		if err != nil {
			return nil, err
		}
		r.Drift = append(r.Drift, d)
	}
	everywhere, err := stream.Collect(l.Findings(ctx, ledger.FindingFilter{Statuses: finding.UnreconciledStatuses(), Brief: true}))
	if err != nil {
		return nil, err
	}
	r.Drift = append(r.Drift, unmanaged(everywhere, placesOf(tenures), p)...)
	slices.SortStableFunc(r.Drift, byUrgency)
	r.Records, err = readRecords(ctx, l, cfg, p.State, tenures)
	return r, err
}

// unreconciled reads a state's findings, and those of resources that it holds along with another state.
func unreconciled(ctx context.Context, l *ledger.Ledger, state string) ([]finding.Unreconciled, error) {
	filter := ledger.FindingFilter{State: state, Statuses: finding.UnreconciledStatuses(), Brief: true}
	listed, err := stream.Collect(stream.Concat(l.Findings(ctx, filter), lookup.Contested(ctx, l, filter)))
	if err != nil {
		return nil, err
	}
	// The listing reads an index that may lag, so each finding is read again.
	found, err := parallel.Map(ctx, listed, func(ctx context.Context, f *finding.Finding) (finding.Unreconciled, error) {
		u, err := l.Unreconciled(ctx, f.ID)
		if errors.Is(err, ledger.ErrNoFinding) {
			return finding.Unreconciled{}, nil
		}
		return u, err
	})
	return slices.DeleteFunc(found, func(u finding.Unreconciled) bool { return !slices.Contains(filter.Statuses, u.Finding.Status) }), err
}

// unmanaged lists the findings of resources in no state that the plan imports, or that it could: those in its state's accounts.
func unmanaged(findings []*finding.Finding, places places, p plan.Proposal) []Drift {
	var all []Drift
	for _, f := range findings {
		if f.Kind != finding.Unmanaged || f.Resource.State != "" {
			continue
		}
		d, whole := driftAt(p, p.AddressOf(f.Resource.ID, f.Resource.ARN)), Setting{Path: edit.Whole, Outcome: finding.Leaves}
		switch {
		case d.Destroys != "":
			whole.Outcome = finding.Overwrites
		case d.Address != "":
			whole.Outcome, whole.Current, whole.Planned = finding.Keeps, setting.Present, setting.Present
		case !places.hasAccount(f.Resource.Account):
			continue
		}
		d.Finding, d.Settings = f, []Setting{whole}
		all = append(all, d)
	}
	return all
}

func ofFinding(u finding.Unreconciled, previews []finding.SettingPreview, p plan.Proposal) Drift {
	address := previews[0].Address
	if r := u.Finding.Resource; r.State == p.State {
		address = p.Follow(r.Address)
	}
	d := driftAt(p, address)
	d.Finding = &u.Finding
	for _, v := range previews {
		d.Destroys = cmp.Or(d.Destroys, driftAt(p, v.Address).Destroys)
		d.Settings = append(d.Settings, Setting{
			Part: v.Setting.Part, Path: v.Setting.Path, Outcome: v.Fate,
			Current: v.Current, Planned: v.Planned, By: u.MadeBy(v),
			Unseen: v.Unseen, Restored: v.Restored, Unrecorded: v.Unrecorded,
		})
	}
	return d
}

// driftAt gives what the plan says of an address as a whole.
func driftAt(p plan.Proposal, address string) Drift {
	d := Drift{Address: address}
	if o := p.Observations[address]; o != nil {
		d.MovedFrom = o.MovedFrom
		if p.Destroys(address) {
			d.Destroys = o.Action
		}
	}
	return d
}
