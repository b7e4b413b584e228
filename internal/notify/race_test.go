package notify_test

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"sync"
	"testing"
	"time"

	"github.com/driftledger/driftledger/internal/change/severity"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/notify"
	"github.com/driftledger/driftledger/internal/outbox"
	"github.com/driftledger/driftledger/internal/store"
)

// faultyStore counts what is read, and lets a test step in after each commit and each put.
type faultyStore struct {
	store.Store
	queried     int
	afterCommit func() error
	afterPut    func() error
}

func (w *world) use(s store.Store) { w.Ledger = ledger.New(s, w.Now) }

func (s *faultyStore) Query(ctx context.Context, q store.Query) iter.Seq2[store.Item, error] {
	return func(yield func(store.Item, error) bool) {
		for item, err := range s.Store.Query(ctx, q) {
			s.queried++
			if !yield(item, err) {
				return
			}
		}
	}
}

func (s *faultyStore) Commit(ctx context.Context, writes ...store.Write) error {
	if err := s.Store.Commit(ctx, writes...); err != nil || s.afterCommit == nil {
		return err
	}
	return s.afterCommit()
}

func TestConcurrentNotifiersPostOnce(t *testing.T) {
	onEachStore(t, func(t *testing.T, w *world) {
		w.Patience = 25 * time.Second
		var group sync.WaitGroup
		for i := range 6 {
			w.queue(change(fmt.Sprint("q", i), i))
			group.Go(func() {
				if _, err := w.DeliverAll(t.Context()); err != nil {
					t.Error(err)
				}
			})
		}
		group.Wait()
		w.shows("#payments q0 q1 q2 q3 q4 q5")
	})
}

func TestADeadNotifiersLeaseRunsOut(t *testing.T) {
	onEachStore(t, func(t *testing.T, w *world) {
		w.queue(change("a", 0))
		conversation := w.waiting()[0]
		dead, err := w.Ledger.Outbox(outbox.Slack).Lease(t.Context(), conversation)
		if err != nil {
			t.Fatal(err)
		}
		w.Patience = time.Millisecond
		if _, err := w.Deliver(t.Context(), conversation); !errors.Is(err, outbox.ErrLeased) {
			t.Fatalf("Deliver under another's lease: %v", err)
		}

		w.Patience = 0
		w.elapsed.Add(int64(outbox.LeaseTerm))
		w.delivers(notify.Sent{Alerts: 1, Posted: 1})
		if err := dead.Keep(t.Context()); !errors.Is(err, outbox.ErrLeased) {
			t.Errorf("Keep of a lease that was taken over: %v", err)
		}
	})
}

func TestALostReplyDoesNotLockOutTheHolder(t *testing.T) {
	onEachStore(t, func(t *testing.T, w *world) {
		w.queue(change("a", 0))
		conversation := w.waiting()[0]
		w.use(&faultyStore{Store: w.store, afterPut: func() error { return store.ErrConflict }})
		for range 2 {
			lease, err := w.Ledger.Outbox(outbox.Slack).Lease(t.Context(), conversation)
			if err != nil {
				t.Fatal(err)
			}
			if err := lease.Release(t.Context()); err != nil {
				t.Fatal(err)
			}
		}
	})
}

func TestAnAmendmentDuringASendStaysQueued(t *testing.T) {
	onEachStore(t, func(t *testing.T, w *world) {
		w.queue(change("a", 0))
		w.use(&faultyStore{Store: w.store, afterCommit: func() error {
			return w.Ledger.Outbox(outbox.Slack).Queue(t.Context(), change("a", 0, ranked(severity.High, "removed its policy")))
		}})
		if _, err := w.DeliverAll(t.Context()); err != nil {
			t.Fatal(err)
		}
		w.use(w.store)
		w.delivers(notify.Sent{Alerts: 1, Updated: 1})
		contains(t, w.slack.Messages()[0].Text, "removed its policy")
	})
}

func TestAnInterruptedRecordIsNeitherPostedNorCountedTwice(t *testing.T) {
	onEachStore(t, func(t *testing.T, w *world) {
		w.queue(change("a", 0), change("b", 1), change("c", 2))
		w.use(&faultyStore{Store: w.store, afterCommit: func() error { return errors.New("disk full") }})
		w.fails("disk full")

		w.use(w.store)
		w.delivers(notify.Sent{Alerts: 3})
		w.wantCalls(1)
		contains(t, w.slack.Messages()[0].Text, "(and 2 more changes)")
	})
}

func (s *faultyStore) Put(ctx context.Context, writes ...store.Write) ([]store.Key, error) {
	conflicts, err := s.Store.Put(ctx, writes...)
	if err != nil || s.afterPut == nil {
		return conflicts, err
	}
	return conflicts, s.afterPut()
}
