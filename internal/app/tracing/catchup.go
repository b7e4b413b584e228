package tracing

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/driftledger/driftledger/internal/base/stream"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/store"
	"github.com/driftledger/driftledger/internal/trace"
)

const (
	// firstLook is how far back the first catch-up reads.
	firstLook = 24 * time.Hour
	// maxRevisions is how many one catch-up reads, so that it has time left to ask after a backfill.
	maxRevisions = 50_000

	// A question that is to be asked again pauses for as long as it has waited so far, within these bounds.
	shortestPause, longestPause = 10 * time.Minute, 6 * time.Hour
	// longestWait is how long it waits before it is given up.
	longestWait = 14 * 24 * time.Hour
)

// CatchUp looks up the runs of what was recorded since it last ran, and those that it has to ask about again.
// What it reads does not grow with the ledger.
type CatchUp struct {
	Ledger *ledger.Ledger
	Config *config.Config
	Tracer *trace.Tracer
}

// Result is what one catch-up did.
type Result struct {
	// Asked counts the runs that were looked up, Waiting those that are left for another time, and GivenUp those that no longer are.
	Asked, Waiting, GivenUp int
	// Faults holds each reason for which a host gave no answer, once.
	Faults []error
}

// waiting is a question with no final answer yet.
type waiting struct {
	Question trace.Question `json:"question"`
	Since    time.Time      `json:"since"`
	Due      time.Time      `json:"due"`
}

type bookmark struct {
	Cursor ledger.Cursor `json:"cursor"`
}

const waitingPartition = "%trace#waiting"

var bookmarkKey = store.At("%trace", "bookmark")

func (w waiting) key() store.Key {
	return store.At(waitingPartition, store.Join(w.Question.Key.Day, w.Question.Key.Run))
}

// Run begins no more work once stop has ended. A host's failure is in the result: only the store's is an error.
func (c CatchUp) Run(ctx, stop context.Context) (Result, error) {
	stored, err := store.Values[waiting](ctx, c.Ledger.Store, store.Query{Partition: waitingPartition})
	if err != nil {
		return Result{}, fmt.Errorf("read the runs that wait to be looked up: %w", err)
	}
	queue := map[trace.Key]waiting{}
	for _, w := range stored {
		queue[w.Question.Key] = w
	}
	if err := c.enqueueNew(ctx, stop, queue); err != nil {
		return Result{}, fmt.Errorf("find new runs: %w", err)
	}
	return c.askDue(ctx, stop, queue)
}

// enqueueNew stores the new questions before it moves the bookmark past their changes, so that none is lost.
func (c CatchUp) enqueueNew(ctx, stop context.Context, queue map[trace.Key]waiting) error {
	now := c.Tracer.Now().UTC()
	questions, next, err := c.readNew(ctx, stop, now)
	if err != nil {
		return err
	}
	var writes []store.Write
	for _, q := range questions {
		w, known := queue[q.Key]
		if !known || q.Calls.Until.After(w.Question.Calls.Until) { // the run has gone on
			w.Since, w.Due = now, now
		}
		if known {
			q = w.Question.With(q)
		}
		w.Question = q
		queue[q.Key], writes = w, append(writes, store.Set(w.key(), w))
	}
	if err := store.PutAll(ctx, c.Ledger.Store, writes...); err != nil {
		return err
	}
	return store.PutAll(ctx, c.Ledger.Store, store.Set(bookmarkKey, bookmark{next}))
}

// readNew gives the questions of what was recorded since the bookmark, and the place to read from next time.
func (c CatchUp) readNew(ctx, stop context.Context, now time.Time) ([]trace.Question, ledger.Cursor, error) {
	mark, found, err := store.First[bookmark](ctx, c.Ledger.Store, store.Query{Partition: bookmarkKey.Partition})
	if err != nil {
		return nil, "", err
	}
	if !found {
		mark.Cursor = ledger.CursorAt(now.Add(-firstLook))
	}
	next, read := ledger.ResumeCursor(now), 0
	survey, err := trace.SurveyOf(stream.Of(func(yield func(*ledger.Revision) bool) error {
		for r, err := range c.Ledger.Recorded(ctx, mark.Cursor) {
			if err != nil {
				return err
			}
			if read == maxRevisions || stop.Err() != nil || !yield(r.Revision) {
				next = min(next, r.Cursor)
				break
			}
			read++
		}
		return nil
	}), c.Config)
	return survey.Questions, next, err
}

// askDue asks first what has been due the longest.
func (c CatchUp) askDue(ctx, stop context.Context, queue map[trace.Key]waiting) (Result, error) {
	now := c.Tracer.Now().UTC()
	var due []trace.Question
	for _, w := range slices.SortedFunc(maps.Values(queue), func(a, b waiting) int { return a.Due.Compare(b.Due) }) {
		if !w.Due.After(now) {
			due = append(due, w.Question)
		}
	}
	tracer, done := *c.Tracer, 0
	tracer.Progress = func() { done++ }
	tally, err := tracer.Ask(stop, due)
	if err != nil && stop.Err() == nil {
		return Result{}, err
	}
	again := map[trace.Key]bool{}
	for _, q := range slices.Concat(tally.Failed, tally.Provisional) {
		again[q.Key] = true
	}

	result := Result{Asked: tally.Asked, Waiting: len(queue), Faults: tally.Faults}
	var writes []store.Write
	for _, q := range due[:done] {
		w := queue[q.Key]
		waited := now.Sub(w.Since)
		if again[q.Key] && waited < longestWait {
			w.Due = now.Add(min(max(waited, shortestPause), longestPause))
			writes = append(writes, store.Set(w.key(), w))
			continue
		}
		if again[q.Key] {
			result.GivenUp++
		}
		result.Waiting--
		writes = append(writes, store.Remove(w.key()))
	}
	return result, store.PutAll(ctx, c.Ledger.Store, writes...)
}
