package ingest

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/driftledger/driftledger/internal/change/tenure"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/ledger/plans"
	"github.com/driftledger/driftledger/internal/terraform/plan"
)

// Plan takes in a plan: it closes the findings whose drift the plan shows to be gone, and opens one
// for drift that it found and no record explains. It fails with plan.FromTheFuture if the plan is dated after
// it was received, and with finding.ErrOtherResources if it is not of the state's resources.
func (in *Ingester) Plan(ctx context.Context, p plan.Plan, received time.Time) (Tally, error) {
	p, err := p.Dated(received)
	if err != nil {
		return Tally{}, err
	}
	return in.batch(ctx, func(w *work) error {
		switch _, indexed, err := w.ledger.State(ctx, p.State); {
		case err != nil:
			return err
		case !indexed:
			return fmt.Errorf("the ledger has no state named %q", p.State)
		}
		tenures, err := w.ledger.TenuresOf(ctx, p.State)
		if err != nil {
			return err
		}
		if err := finding.CheckPlan(p, tenures); err != nil {
			return err
		}
		switch tied, found, err := w.ledger.Plans().At(ctx, p.State, p.Time); {
		case err != nil:
			return err
		case found:
			p = p.TiedWith(tied)
		}
		if err := w.ledger.Plans().Add(ctx, p); err != nil {
			return err
		}
		return w.takePlan(ctx, p.Summary, p.Observations, tenures)
	})
}

// Reading takes in what the provider found of some of an indexed state's instances.
func (in *Ingester) Reading(ctx context.Context, r plan.Plan) (Tally, error) {
	if len(r.Observations) == 0 {
		return Tally{}, nil
	}
	r.Time = r.Time.UTC().Truncate(time.Second)
	return in.batch(ctx, func(w *work) error {
		if err := w.ledger.Plans().Add(ctx, r); err != nil {
			return err
		}
		return w.takePlan(ctx, r.Summary, r.Observations, nil)
	})
}

// takeStoredPlan takes a plan or a reading again, after a version from before it has altered some tenures. Only its drift
// is read, unless the state and its code disagree on one of those tenures, with that version or without it. Then it needs all of the state's tenures.
func (w *work) takeStoredPlan(ctx context.Context, p plans.Stored, altered []ledger.TenureChange, all readTenures) error {
	disagrees := func(a ledger.TenureChange) bool {
		return len(a.Old.Disagreements(p.Time))+len(a.New.Disagreements(p.Time)) > 0
	}
	if p.Observed && !p.IsReading() && slices.ContainsFunc(altered, disagrees) {
		return w.takeWholePlan(ctx, p, all)
	}
	if len(p.Drifted) == 0 {
		return nil
	}
	observations, err := w.ledger.Plans().Observations(ctx, p, p.Drifted)
	if err != nil {
		return err
	}
	return w.takePlan(ctx, p.Summary, observations, nil)
}

// readTenures gives a state's tenures by address.
type readTenures func() (map[string]tenure.Tenure, error)

func (w *work) takeWholePlan(ctx context.Context, p plans.Stored, all readTenures) error {
	whole, _, err := w.ledger.Plans().At(ctx, p.State, p.Time)
	if err != nil {
		return err
	}
	tenures, err := all()
	if err != nil {
		return err
	}
	return w.takePlan(ctx, p.Summary, whole.Observations, tenures)
}

// takePlan brings the findings into line with a stored plan. Given the state's tenures, it also takes what the plan
// shows of the instances that have not changed, but on which the state and its code disagree.
func (w *work) takePlan(ctx context.Context, p plan.Summary, observations map[string]*plan.Observation, tenures map[string]tenure.Tenure) error {
	judge, facts := w.judge(ctx)
	state, _ := facts.State(p.State)
	var (
		found   []finding.Entry
		entered []plans.Entered
	)
	for _, address := range slices.Sorted(maps.Keys(observations)) {
		o := observations[address]
		inState := cmp.Or(o.MovedFrom, address)
		if !o.FoundChange() && len(tenures[inState].Disagreements(p.Time)) == 0 {
			continue
		}
		held, err := w.ledger.TenureOf(ctx, p.State, inState)
		if err != nil {
			return err
		}
		if e, ok := judge.PlanDrift(state, p, held, finding.Observed{Observation: o}); ok {
			found, entered = append(found, e), append(entered, plans.Entered{Address: address, Subject: e.Subject, Position: e.Position})
		}
	}
	if err := facts.Err(); err != nil {
		return err
	}
	outdated, err := w.ledger.Plans().NoteEntered(ctx, p, entered)
	if err != nil {
		return err
	}
	// A stored plan is taken again for only so many of its addresses.
	outdated = slices.DeleteFunc(outdated, func(e plans.Entered) bool { return observations[e.Address] == nil })
	for _, e := range outdated {
		found = append(found, finding.Entry{Subject: e.Subject, Position: e.Position}) // with no event
	}
	receipt, err := w.ledger.PlanStored(ctx, p.State, p.Time, found)
	w.tally.receive(receipt)
	if err != nil {
		return err
	}
	return w.ledger.Plans().ForgetEntered(ctx, p, outdated)
}
