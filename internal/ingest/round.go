package ingest

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/driftledger/driftledger/internal/base/parallel"
	"github.com/driftledger/driftledger/internal/gap"
	"github.com/driftledger/driftledger/internal/judge"
	"github.com/driftledger/driftledger/internal/ledger"
)

// A round is a set of distinct changes that have been judged together.
type round struct {
	jobs    []*job
	updates []ledger.Update
	drafts  ledger.Drafts
	// read holds the facts that the verdicts rest on.
	read *facts
}

// advance judges the next round while it stores the last. Storing mostly waits for the store, and judging keeps the other
// cores busy. Neither writes what the other reads, so the result does not depend on which is quicker.
func (w *work) advance(ctx context.Context) error {
	var jobs []*job
	last := w.unstored
	// A change that is queued again must be judged against what its round stores.
	if last == nil || !slices.ContainsFunc(last.jobs, func(j *job) bool { return w.waiting[j.key] != nil }) {
		jobs = w.dequeue()
	}
	jobs, err := w.prepare(ctx, jobs)
	if err == nil && last != nil && w.learned {
		last, err = w.refresh(ctx, last)
	}
	if err != nil {
		return err
	}
	w.unstored, w.learned = nil, false
	var judging errgroup.Group
	if len(jobs) > 0 {
		judging.Go(func() (err error) {
			w.unstored, err = w.judgeRound(ctx, jobs)
			return err
		})
	}
	if last != nil {
		err = w.store(ctx, last)
	}
	return cmp.Or(err, judging.Wait())
}

// prepare stores the facts that some jobs' records show, and gives the jobs that have something to store.
func (w *work) prepare(ctx context.Context, jobs []*job) ([]*job, error) {
	if len(jobs) == 0 {
		return nil, nil
	}
	jobs, err := w.observe(ctx, jobs)
	if err != nil || len(jobs) == 0 {
		return nil, err
	}
	if err := w.markFirstSecret(ctx, jobs); err != nil {
		return nil, err
	}
	return jobs, w.learnSightings(ctx, jobs)
}

func (w *work) judgeRound(ctx context.Context, jobs []*job) (*round, error) {
	updates, read, err := w.judgeAll(ctx, jobs)
	if err != nil {
		return nil, err
	}
	drafts, err := w.ledger.Draft(ctx, updates)
	return &round{jobs, updates, drafts, read}, err
}

// refresh judges a round again if a later record has altered its facts. That spares its changes an amendment.
func (w *work) refresh(ctx context.Context, r *round) (*round, error) {
	if stale, err := r.read.stale(); !stale || err != nil {
		return r, err
	}
	// What a record shows of its resources depends on who made it, which a session can overturn.
	if err := w.learnSightings(ctx, r.jobs); err != nil {
		return nil, err
	}
	return w.judgeRound(ctx, r.jobs)
}

func (w *work) store(ctx context.Context, r *round) error {
	jobs, updates := r.jobs, r.updates
	if err := keepConfiguration(ctx, w.ledger, w.config.Hash, w.config.Text); err != nil {
		return err
	}
	// Before the changes are stored, as the sweep passes over a call that is.
	for i := range updates {
		if err := gap.NoteTrailCall(ctx, w.ledger.Store, &updates[i].Change); err != nil {
			return err
		}
	}
	receipt, err := w.ledger.Record(ctx, r.drafts)
	w.tally.receive(receipt)
	w.postponed = w.postponed || receipt.Postponed
	if err != nil {
		return err
	}

	// A fact that came while the changes were not yet stored could not find them.
	again := updates
	stale, err := r.read.stale()
	if stale && err == nil {
		again, _, err = w.judgeAll(ctx, jobs)
	}
	for i := 0; i < len(jobs) && err == nil; i++ {
		if receipt.Outcomes[i] == ledger.Overtaken {
			err = w.retry(jobs[i], jobs[i].copies)
			continue
		}
		w.tally.count(&updates[i].Change, receipt.Outcomes[i], len(jobs[i].copies))
		if stale && !ledger.Alike(updates[i].Verdict, again[i].Verdict) {
			err = w.retry(jobs[i], nil)
		}
	}
	return err
}

// observe merges each job's copies with what is stored, and leaves out the jobs that have nothing to store.
func (w *work) observe(ctx context.Context, jobs []*job) ([]*job, error) {
	keys := make([]string, len(jobs))
	for i, j := range jobs {
		keys[i] = j.key
	}
	latest, err := w.ledger.Latest(ctx, keys)
	if err != nil {
		return nil, err
	}
	err = parallel.Each(ctx, len(jobs), func(_ context.Context, i int) error {
		j := jobs[i]
		j.previous = latest[j.key]
		j.observation = w.observationOf(j)
		return nil
	})
	return slices.DeleteFunc(jobs, func(j *job) bool { return j.observation == nil }), err
}

// observationOf gives nil if there is nothing to store.
func (w *work) observationOf(j *job) *judge.Observation {
	var o *judge.Observation
	if j.previous != nil {
		o = j.previous.Observation.RedactAgain()
		o.Stored = true
	}
	for _, r := range j.copies {
		if o == nil {
			o = judge.Observe(r)
			o.Backfilled = r.Time.Before(w.holdBefore)
		} else {
			o = o.With(r)
		}
	}
	if o == nil {
		return nil
	}
	if outcome, _ := (judge.Judge{Config: w.config}).EffectOf(o); !outcome.Stored() && j.previous == nil {
		return nil
	}
	o.Guard(w.self)
	o.MarkInstall(w.self, w.unforwarded && j.previous == nil)
	return o
}

// learnSightings stores what the round's records show of their resources before any is judged,
// and queues the other changes that this bears on.
func (w *work) learnSightings(ctx context.Context, jobs []*job) error {
	judging, facts := w.judge(ctx)
	seen, err := parallel.Map(ctx, jobs, func(_ context.Context, j *job) ([]judge.Sighting, error) {
		return judging.Sightings(j.observation), facts.Err()
	})
	if err != nil {
		return err
	}
	news, err := w.ledger.AddSightings(ctx, slices.Concat(seen...))
	if err != nil {
		return err
	}
	w.learned = w.learned || len(news) > 0
	inRound := make(map[string]bool, len(jobs))
	for i, j := range jobs {
		inRound[j.key] = true
		// A record may be coming again because its writer died between these two steps.
		if len(j.copies) > 0 {
			news = append(news, seen[i]...)
		}
	}
	since := map[string]time.Time{}
	for _, s := range news {
		keepEarliest(since, s.Ref.Name, s.Time)
	}
	return w.revisitSighted(ctx, since, inRound)
}

// revisitSighted queues the changes that sightings of some names bear on, but for those that are being judged anyway.
func (w *work) revisitSighted(ctx context.Context, since map[string]time.Time, except map[string]bool) error {
	var anyPostponed atomic.Bool
	found, err := parallel.Map(ctx, slices.Collect(maps.Keys(since)), func(ctx context.Context, name string) ([]string, error) {
		changes, postponed, err := w.ledger.ChangesSighted(ctx, name, since[name])
		if postponed {
			anyPostponed.Store(true)
		}
		return changes, err
	})
	w.postponed = w.postponed || anyPostponed.Load()
	w.revisit(ledger.BySighting, slices.DeleteFunc(slices.Concat(found...), func(key string) bool { return except[key] }))
	return err
}

func keepEarliest(since map[string]time.Time, name string, t time.Time) {
	if other, ok := since[name]; !ok || t.Before(other) {
		since[name] = t
	}
}

func (w *work) judgeAll(ctx context.Context, jobs []*job) ([]ledger.Update, *facts, error) {
	judging, facts := w.judge(ctx)
	updates, err := parallel.Map(ctx, jobs, func(_ context.Context, j *job) (ledger.Update, error) {
		judging := judging
		if j.previous != nil && len(j.copies) == 0 && !w.handsOver {
			judging.Standing = &j.previous.Change
		}
		return ledger.Update{Verdict: judging.Of(j.observation), Previous: j.previous, Cause: j.cause, By: w.operator}, facts.Err()
	})
	return updates, facts, err
}
