package notify_test

import (
	"context"
	"errors"
	"iter"
	"strings"
	"testing"

	"github.com/driftledger/driftledger/internal/base/stream"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/notify"
	"github.com/driftledger/driftledger/internal/store"
	"github.com/driftledger/driftledger/internal/testkit/counting"
	"github.com/driftledger/driftledger/internal/testkit/storetest"
	"github.com/driftledger/driftledger/internal/testkit/story"
)

// applyLogs has pull request 1 create a log group of the infra pipeline's state, 2 set its retention, and 3 tag it.
func (w *world) applyLogs() *story.Stage {
	s := w.stage()
	s.Save("network", story.At(13), story.Logs("orders", "orders", 30))
	first, second, third := story.Merged(1, story.At(10)), story.Merged(2, story.At(20)), story.Merged(3, story.At(30))
	s.Play(s.Start(first).CreateLogs(story.At(11), "orders", ""), s.Start(second).Retain(story.At(21), "orders", 30),
		s.Start(third).Call(story.At(31), "logs", "TagLogGroup", `{"logGroupName":"orders","tags":{"a":"b"}}`, ""))
	s.Trace(first, second, third)
	return s
}

func TestAnAlertNamesThePullRequestThatSetTheValue(t *testing.T) {
	onEachStore(t, func(t *testing.T, w *world) {
		s := w.applyLogs()
		s.Play(dana.Retain(story.At(100), "orders", 1))
		contains(t, w.only().String(), "`retention_in_days` was set by ", "pull request #2", "acme/infra/pull/2", "<!channel> <b>*tune*</b>", "approved by noor")
	})
}

func TestAnAlertOfASettingThatNoRunWroteNamesTheCreator(t *testing.T) {
	w := inMemory(t)
	w.applyLogs().Play(dana.Call(story.At(100), "logs", "TagLogGroup", `{"logGroupName":"orders","tags":{"c":"d"}}`, ""))
	contains(t, w.only().String(), "Created by ", "pull request #1")
}

func TestAnAlertNamesNoPullRequestOnceARunThatWasNotTracedSetTheValue(t *testing.T) {
	w := inMemory(t)
	s := w.applyLogs()
	s.Play(s.Start(story.Merged(4, story.At(40))).Retain(story.At(41), "orders", 30), dana.Retain(story.At(100), "orders", 1))
	if got := w.only().String(); strings.Contains(got, "pull request") {
		t.Errorf("a pull request is named:\n%s", got)
	}
}

func TestAnAlertOfAnotherPipelinesChangeNamesItsPullRequest(t *testing.T) {
	w := inMemory(t)
	s, merge := w.stage(), story.Merged(5, story.At(10))
	s.Save("shop", story.At(0), story.Logs("cart", "cart", 30))
	s.Play(s.Start(merge).Retain(story.At(11), "cart", 1))
	s.Trace(merge)
	contains(t, w.only().String(), "which another pipeline applies", "From ", "pull request #5")
}

func TestALongHistoryCostsAnAlertNoMoreReads(t *testing.T) {
	reads := func(runs int) counting.Usage {
		counted := counting.New(storetest.SQLite(t))
		w := newWorld(t, counted)
		s := w.applyLogs()
		run := s.Start(story.Merged(4, story.At(40)))
		for n := range runs {
			s.Play(run.Call(story.At(float64(41+n)), "logs", "TagLogGroup", `{"logGroupName":"orders","tags":{"a":"b"}}`, ""))
		}
		s.Play(dana.Retain(story.At(300), "orders", 1))
		return counted.During(func() {
			if _, err := notify.Preview(t.Context(), s.Ledger, s.Config); err != nil {
				t.Fatal(err)
			}
		})
	}
	if short, long := reads(30), reads(90); long.Read != short.Read {
		t.Errorf("an alert read %d items after 90 changes, and %d after 30", long.Read, short.Read)
	}
}

// untraceable is a store that cannot read what was found of runs.
type untraceable struct{ store.Store }

func (s untraceable) Query(ctx context.Context, q store.Query) iter.Seq2[store.Item, error] {
	if strings.HasPrefix(q.Partition, "trace") {
		return stream.Failed[store.Item](errors.New("throttled"))
	}
	return s.Store.Query(ctx, q)
}

func TestAnAlertGoesWithoutAPullRequestThatCannotBeRead(t *testing.T) {
	w := inMemory(t)
	w.applyLogs().Play(dana.Retain(story.At(100), "orders", 1))
	w.Ledger = ledger.New(untraceable{w.store}, w.Now)
	if got := w.only().String(); strings.Contains(got, "pull request") || !strings.Contains(got, "retention_in_days") {
		t.Errorf("Slack shows:\n%s", got)
	}
}
