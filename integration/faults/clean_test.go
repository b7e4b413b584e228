package faults_test

import (
	"bytes"
	"errors"
	"time"

	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/gap"
	"github.com/driftledger/driftledger/internal/terraform/plan"
	"github.com/driftledger/driftledger/internal/testkit/storetest"
	"github.com/driftledger/driftledger/internal/testkit/story"
)

// cleanRun gives SQLite some facts, once and in order, under the last configuration.
func (r *run) cleanRun(facts []*fact) *story.Stage {
	ctx, clean := r.t.Context(), story.New(r.t, storetest.SQLite(r.t))
	clean.Config, clean.Clock = r.finalConfiguration(), r.Now()
	var batch []*cloudtrail.Record
	days := gap.NewInput(gap.Events)
	for _, f := range facts {
		if f.record == nil {
			clean.Play(batch...)
			batch = nil
			r.check(r.takeClean(clean, f))
			continue
		}
		parsed, err := cloudtrail.ParseEvent([]byte(r.envelope(f.record)))
		r.check(err)
		batch = append(batch, parsed)
		days.Add(parsed)
	}
	clean.Play(batch...)
	r.check(gap.Note(ctx, clean.Ledger, days.Watches()...))
	clean.CatchUp()
	_, err := clean.Settle(ctx, ctx, true)
	r.check(err)
	return clean
}

// takeClean takes in a fact that is no record.
func (r *run) takeClean(clean *story.Stage, f *fact) (err error) {
	ctx := r.t.Context()
	switch {
	case f.version != nil:
		_, err = clean.Index(ctx, f.version.loaded)
	case f.reading != nil:
		_, err = clean.Reading(ctx, planOf(f.reading))
	case f.plan != nil:
		p, err := plan.Read(bytes.NewReader(f.plan.JSON), f.plan.State, time.Time{})
		if errors.Is(err, plan.RefreshOnly) { // every resource of the state is gone
			return nil
		}
		r.check(err)
		_, err = clean.Plan(ctx, p, f.at)
		return err
	default:
		defer func(now time.Time) { clean.Clock = now }(clean.Clock)
		clean.Clock = f.at
		for _, d := range decisionsOf(f, clean.Findings()) {
			_, _, err := clean.Ledger.Decide(ctx, d.Finding, d.Decision, clean.Config.MayApprove)
			r.check(err)
		}
	}
	return err
}
