package ingest

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/driftledger/driftledger/internal/drift"
	"github.com/driftledger/driftledger/internal/ledger"
)

// docket is a job with what is known of its change.
type docket struct {
	*job
	observation *drift.Observation
	previous    *ledger.Revision
}

// round judges and stores a set of distinct changes.
func (w *work) round(ctx context.Context, jobs []*job) error {
	dockets, err := w.prepare(ctx, jobs)
	if err != nil {
		return err
	}
	if err := w.learnSightings(ctx, dockets); err != nil {
		return err
	}
	verdicts, err := w.judgeAll(ctx, dockets)
	if err != nil {
		return err
	}
	if len(verdicts) > 0 {
		if err := w.ledger.KeepConfiguration(ctx, w.config.Hash, w.config.Text); err != nil {
			return err
		}
	}
	receipt, err := w.ledger.Record(ctx, verdicts)
	w.tally.receive(receipt)
	if err != nil {
		return err
	}

	again := verdicts
	if !w.ledger.Exclusive() {
		if again, err = w.judgeAll(ctx, dockets); err != nil {
			return err
		}
	}
	for i, d := range dockets {
		if receipt.Outcomes[i] == ledger.Overtaken {
			err = w.retake(d.job, d.copies)
		} else {
			w.tally.count(&verdicts[i].Change, receipt.Outcomes[i], len(d.copies))
			if first, second := verdicts[i].Judgement, again[i].Judgement; first != second && !ledger.Alike(first, second) {
				err = w.retake(d.job, nil)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// prepare merges each job's copies with what is stored.
func (w *work) prepare(ctx context.Context, jobs []*job) ([]docket, error) {
	keys := make([]string, len(jobs))
	for i, j := range jobs {
		keys[i] = j.key
	}
	latest, err := w.ledger.Latest(ctx, keys)
	if err != nil {
		return nil, err
	}
	dockets := make([]docket, len(jobs))
	err = w.ledger.Compute(ctx, len(jobs), func(_ context.Context, i int) error {
		dockets[i] = w.docket(jobs[i], latest[jobs[i].key])
		return nil
	})
	return slices.DeleteFunc(dockets, func(d docket) bool { return d.observation == nil }), err
}

// docket has no observation if there is nothing to store.
func (w *work) docket(j *job, previous *ledger.Revision) docket {
	var o *drift.Observation
	if previous != nil {
		o = previous.Observation
		o.Stored = true
	}
	for _, r := range j.copies {
		if o == nil {
			o = drift.Observe(r)
			o.Backfilled = r.Time.Before(w.holdBefore)
		} else {
			o = o.With(r)
		}
	}
	if o == nil {
		return docket{}
	}
	if outcome, _ := (drift.Judge{Config: w.config}).EffectOf(o); !outcome.Stored() && previous == nil {
		return docket{}
	}
	o.Guard(w.self)
	return docket{job: j, observation: o, previous: previous}
}

// learnSightings stores what the round's records show of their resources before any is judged,
// and queues the other changes that this bears on.
func (w *work) learnSightings(ctx context.Context, dockets []docket) error {
	seen := make([][]drift.Sighting, len(dockets))
	judge, facts := w.judge(ctx)
	err := w.ledger.Compute(ctx, len(dockets), func(_ context.Context, i int) error {
		seen[i] = judge.Sightings(dockets[i].observation)
		return facts.Err()
	})
	all := slices.Concat(seen...)
	if err != nil || len(all) == 0 {
		return err
	}
	var given []drift.Sighting
	inRound := make(map[string]bool, len(dockets))
	for i, d := range dockets {
		inRound[d.key] = true
		// A record may be coming again because its writer died between these two steps.
		if len(d.copies) > 0 {
			given = append(given, seen[i]...)
		}
	}
	news, err := w.ledger.AddSightings(ctx, all)
	if err != nil {
		return err
	}

	since := map[string]time.Time{}
	for _, s := range slices.Concat(news, given) {
		if other, ok := since[s.Ref.Name]; !ok || s.Time.Before(other) {
			since[s.Ref.Name] = s.Time
		}
	}
	var stirs []ledger.Stir
	for name, from := range since {
		stirs = append(stirs, ledger.Stir{Name: name, Since: from, Sighting: true})
	}
	horizon, err := w.ledger.Horizon(ctx)
	if err != nil {
		return err
	}
	return w.stir(ctx, ledger.BySighting, horizon.Within(stirs), inRound)
}

func accessKeys(dockets []docket) []string {
	keys := map[string]bool{}
	for _, d := range dockets {
		keys[d.observation.Record.Identity.AccessKeyID] = true
	}
	return slices.Collect(maps.Keys(keys))
}

func (w *work) judgeAll(ctx context.Context, dockets []docket) ([]ledger.Verdict, error) {
	verdicts := make([]ledger.Verdict, len(dockets))
	judge, facts := w.judge(ctx)
	if w.ledger.Exclusive() {
		// One by one, each read would queue behind the last round's writes. A table would charge for those not needed.
		facts.readSessions(accessKeys(dockets))
	}
	err := w.ledger.Compute(ctx, len(dockets), func(_ context.Context, i int) error {
		d := dockets[i]
		verdicts[i] = ledger.Verdict{Judgement: judge.Of(d.observation), Previous: d.previous, Cause: d.cause}
		return facts.Err()
	})
	return verdicts, err
}
