package ingest

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/driftledger/driftledger/internal/base/parallel"
	"github.com/driftledger/driftledger/internal/change/origin"
	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/deployment"
	"github.com/driftledger/driftledger/internal/judge"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/store"
)

const (
	// roundSize is about how many changes are judged at once. Two rounds are in memory.
	roundSize = 1000
	// maxRetries bounds how often other writers can make one change be judged again.
	maxRetries = 20
)

// work is a queue of changes to judge. Storing one can add others to it.
type work struct {
	ledger *ledger.Ledger
	config *config.Config
	now    func() time.Time
	tally  Tally

	self       deployment.Deployment
	holdBefore time.Time
	operator   ledger.Operator

	unforwarded bool
	// handsOver means that stored changes go to the teams that now have their states. Otherwise only open findings do.
	handsOver bool

	queue   []*job
	waiting map[string]*job
	// unstored is the round that has been judged, and is stored while the next is.
	unstored *round
	// learned means that a session or a sighting has been stored since then.
	learned bool
	claims  keptClaims
	// postponed means that the ledger has put off some of what follows from the queue's changes.
	postponed bool
}

// job is one change to judge: from copies of its record, from what is stored, or from both.
type job struct {
	key     string
	copies  []*cloudtrail.Record
	cause   ledger.Cause
	retries int

	// Its round fills these in: the record as merged from all copies, and the last stored revision.
	observation *judge.Observation
	previous    *ledger.Revision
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

// retry queues a change again, because another writer acted while it was being stored.
func (w *work) retry(j *job, copies []*cloudtrail.Record) error {
	if j.retries == maxRetries {
		return fmt.Errorf("change %s: %w", j.key, store.ErrConflict)
	}
	again := w.enqueue(j.key, ledger.ByRace)
	again.copies, again.retries = append(again.copies, copies...), j.retries+1
	return nil
}

// drain stores every change in the queue, and those that this adds.
func (w *work) drain(ctx context.Context) error {
	for len(w.queue) > 0 || w.unstored != nil {
		if err := w.advance(ctx); err != nil {
			return err
		}
	}
	return nil
}

// dequeue takes the jobs for a round.
func (w *work) dequeue() []*job {
	n := len(w.queue)
	if n > roundSize*3/2 { // a round of the few left over would only wait for the writes of this one
		n = roundSize
	}
	jobs := slices.Clone(w.queue[:n])
	clear(w.queue[:n]) // or its array would keep their records in memory
	w.queue = w.queue[n:]
	for _, j := range jobs {
		delete(w.waiting, j.key)
	}
	return jobs
}

// judge returns a judge of the facts as they now are.
func (w *work) judge(ctx context.Context) (judge.Judge, *facts) {
	f := newFacts(ctx, w.ledger, &w.claims)
	return judge.Judge{Config: w.config, Facts: f, Now: w.now(), Unread: f.unread}, f
}

// learnSessions stores the sessions that records issued, and queues the changes that await them.
func (w *work) learnSessions(ctx context.Context, records []*cloudtrail.Record) error {
	var sessions []origin.Session
	for _, r := range records {
		if s, ok := origin.SessionOf(r); ok {
			sessions = append(sessions, s)
		}
	}
	awaiting, err := parallel.Map(ctx, sessions, func(ctx context.Context, s origin.Session) ([]string, error) {
		if err := w.ledger.AddSession(ctx, s); err != nil {
			return nil, err
		}
		return w.ledger.AwaitingSession(ctx, s.Key)
	})
	w.learned = w.learned || len(sessions) > 0
	w.revisit(ledger.BySession, slices.Concat(awaiting...))
	return err
}

// revisitNamed queues the changes to the resources of some names, each from the time given.
func (w *work) revisitNamed(ctx context.Context, cause ledger.Cause, since map[string]time.Time) error {
	found, err := parallel.Map(ctx, slices.Collect(maps.Keys(since)), func(ctx context.Context, name string) ([]string, error) {
		return w.ledger.ChangesNaming(ctx, name, since[name], cause == ledger.BySighting)
	})
	w.revisit(cause, slices.Concat(found...))
	return err
}

// endWaits does what the waits whose time is up were for, and whatever that in turn puts off.
func (w *work) endWaits(ctx context.Context) error {
	for {
		w.postponed = false
		due, err := w.ledger.DueWaits(ctx)
		if err != nil {
			return err
		}
		w.revisit(ledger.ByWaiting, due.Changes)
		if err := w.revisitNamed(ctx, ledger.BySighting, due.Sighted); err != nil {
			return err
		}
		if err := w.drain(ctx); err != nil {
			return err
		}
		receipt, err := w.ledger.EndWaits(ctx, due)
		w.tally.receive(receipt)
		if err != nil || !w.postponed {
			return err
		}
	}
}
