package ingest

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/config/deployment"
	"github.com/driftledger/driftledger/internal/drift"
	"github.com/driftledger/driftledger/internal/drift/origin"
	"github.com/driftledger/driftledger/internal/ledger"
)

const (
	// roundSize is about how many changes are in memory at once.
	roundSize = 1000
	// mostRetakes bounds how often other writers can make one change be judged again.
	mostRetakes = 20
)

// work is a queue of changes to judge. Storing one can add others to it.
type work struct {
	ledger *ledger.Ledger
	config *config.Config
	now    func() time.Time
	tally  Tally

	self       deployment.Deployment
	holdBefore time.Time

	queue   []*job
	waiting map[string]*job
}

// job is one change to judge: from copies of its record, from what is stored, or from both.
type job struct {
	key     string
	copies  []*cloudtrail.Record
	cause   ledger.Cause
	retakes int
}

func (w *work) enqueue(key string, cause ledger.Cause) *job {
	j := w.waiting[key]
	if j == nil {
		j = &job{key: key, cause: cause}
		w.waiting[key], w.queue = j, append(w.queue, j)
	}
	return j
}

func (w *work) give(r *cloudtrail.Record) {
	j := w.enqueue(r.Key(), ledger.ByRecord)
	j.copies = append(j.copies, r)
}

func (w *work) revisit(cause ledger.Cause, changes []string) {
	for _, key := range changes {
		w.enqueue(key, cause)
	}
}

// retake queues a change again, because another writer acted while it was being stored.
func (w *work) retake(j *job, copies []*cloudtrail.Record) error {
	if j.retakes == mostRetakes {
		return fmt.Errorf("change %s: %w", j.key, ledger.ErrConflict)
	}
	again := w.enqueue(j.key, ledger.ByRace)
	again.copies, again.retakes = append(again.copies, copies...), j.retakes+1
	return nil
}

func (w *work) drain(ctx context.Context) error {
	for len(w.queue) > 0 {
		n := len(w.queue)
		if n > roundSize*3/2 { // a round of the few left over would only wait for the writes of this one
			n = roundSize
		}
		jobs := w.queue[:n:n]
		w.queue = w.queue[n:]
		for _, j := range jobs {
			delete(w.waiting, j.key)
		}
		if err := w.round(ctx, jobs); err != nil {
			return err
		}
		clear(jobs) // or the queue's array would keep their records in memory
	}
	return nil
}

// judge returns a judge that reads every fact afresh.
func (w *work) judge(ctx context.Context) (drift.Judge, *facts) {
	f := &facts{ctx: ctx, ledger: w.ledger}
	return drift.Judge{Config: w.config, Facts: f, Now: w.now()}, f
}

// learnSessions stores the sessions that records issued, and queues the changes that await them.
func (w *work) learnSessions(ctx context.Context, records []*cloudtrail.Record) error {
	var sessions []origin.Session
	for _, r := range records {
		if s, ok := origin.SessionOf(r); ok {
			sessions = append(sessions, s)
		}
	}
	return w.gather(ctx, ledger.BySession, len(sessions), func(ctx context.Context, i int) ([]string, error) {
		if err := w.ledger.AddSession(ctx, sessions[i]); err != nil {
			return nil, err
		}
		return w.ledger.Awaiting(ctx, sessions[i].Key)
	})
}

// stir queues the changes that late facts bear on, but for those that are being judged anyway.
func (w *work) stir(ctx context.Context, cause ledger.Cause, stirs []ledger.Stir, except map[string]bool) error {
	return w.gather(ctx, cause, len(stirs), func(ctx context.Context, i int) ([]string, error) {
		changes, err := w.ledger.Watchers(ctx, stirs[i])
		return slices.DeleteFunc(changes, func(key string) bool { return except[key] }), err
	})
}

// gather queues the changes that n lookups find.
func (w *work) gather(ctx context.Context, cause ledger.Cause, n int, find func(context.Context, int) ([]string, error)) error {
	found := make([][]string, n)
	err := w.ledger.Each(ctx, n, func(ctx context.Context, i int) (err error) {
		found[i], err = find(ctx, i)
		return err
	})
	for _, changes := range found {
		w.revisit(cause, changes)
	}
	return err
}
