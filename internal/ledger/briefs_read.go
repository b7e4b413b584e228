package ledger

import (
	"cmp"
	"context"
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/driftledger/driftledger/internal/base/stream"
	"github.com/driftledger/driftledger/internal/change/effect"
	"github.com/driftledger/driftledger/internal/change/origin"
	"github.com/driftledger/driftledger/internal/judge"
	"github.com/driftledger/driftledger/internal/store"
)

// BriefChanges streams the changes and failed calls of a period, hour by hour, with only what is needed to count
// them: time, service, effect, action, origin, actor's name, pipeline, run, and a resource for each owner.
// until is excluded.
func (l *Ledger) BriefChanges(ctx context.Context, since, until time.Time) iter.Seq2[*judge.Change, error] {
	switch listed, err := l.briefedSince(ctx, since); {
	case err != nil:
		return stream.Failed[*judge.Change](err)
	case !listed:
		return l.Changes(ctx, Filter{Since: since, Until: until})
	}
	return stream.Map(l.lastBriefs(ctx, since, until, effect.Effect.Stored), func(b readBrief) (*judge.Change, error) { return b.change(), nil })
}

// FailedCalls streams the last revision of each call that failed from a time on.
func (l *Ledger) FailedCalls(ctx context.Context, since time.Time) iter.Seq2[*Revision, error] {
	switch listed, err := l.briefedSince(ctx, since); {
	case err != nil:
		return stream.Failed[*Revision](err)
	case !listed:
		return stream.Filter(l.Revisions(ctx, Filter{Since: since}), func(r *Revision) (bool, error) { return r.Change.Effect == effect.Failed, nil })
	}
	failed := l.lastBriefs(ctx, since, time.Time{}, func(e effect.Effect) bool { return e == effect.Failed })
	keys := stream.Map(failed, func(b readBrief) (string, error) { return b.Change, nil })
	return stream.Paged(keys, briefsPerList, func(keys []string) ([]*Revision, error) {
		latest, err := l.Latest(ctx, keys)
		return slices.SortedFunc(maps.Values(latest), func(a, b *Revision) int { return a.Change.Time.Compare(b.Change.Time) }), err
	})
}

// briefedSince reports whether every change from a time on has a brief. Format 1 wrote none, and nothing
// is recorded in that format once anything has been in a later one.
func (l *Ledger) briefedSince(ctx context.Context, since time.Time) (bool, error) {
	firsts, err := l.firstRecorded(ctx, store.Query{From: string(CursorAt(since))})
	return len(firsts) > 0 && firsts[len(firsts)-1].Format > 0, err
}

// A readBrief is a brief with what its list holds for it.
type readBrief struct {
	brief
	caller *briefCaller
	call   *briefCall
	// disputed means that two writers listed the revision differently. Only one of them stored it.
	disputed bool
}

func (list *briefList) read(b brief) readBrief {
	return readBrief{brief: b, caller: &list.Callers[b.Caller], call: &list.Calls[b.Call]}
}

func (b readBrief) time() time.Time { return time.UnixMilli(b.UnixMilli).UTC() }

func (b readBrief) change() *judge.Change {
	c := &judge.Change{
		Time: b.time(), Service: b.call.Service, Effect: b.call.Effect, Action: b.call.Action,
		Origin: b.caller.Origin, OutOfBand: b.caller.OutOfBand, Pipeline: b.caller.Pipeline, Run: b.caller.Run,
		Actor: origin.Actor{Name: b.caller.Actor}, Resources: make([]judge.Touched, len(b.call.Owners)),
	}
	for i, owner := range b.call.Owners {
		c.Resources[i].Owner, c.Resources[i].OwnedBy = owner.Name, owner.Basis
	}
	return c
}

// lastBriefs streams the last brief of each call in a period that has a wanted effect, oldest first. until may be zero.
func (l *Ledger) lastBriefs(ctx context.Context, since, until time.Time, wanted func(effect.Effect) bool) iter.Seq2[readBrief, error] {
	q := store.Query{From: hourOf(since)}
	if !until.IsZero() {
		q.To = hourOf(until.Add(time.Hour - time.Nanosecond))
	}
	for shard := range briefShards {
		q.Shards = append(q.Shards, briefPartition(shard))
	}
	return stream.Of(func(yield func(readBrief) bool) error {
		lists := stream.NewCursor(store.Stream[*briefList](ctx, l.Store, q))
		defer lists.Stop()
		for lists.OK {
			hour, last := lists.Value.Key.Sort[:len(hourLayout)], hourOfBriefs{}
			for ; lists.OK && lists.Value.Key.Sort[:len(hourLayout)] == hour; lists.Advance() {
				last.add(lists.Value.Value)
			}
			if err := cmp.Or(lists.Err, l.settleDisputes(ctx, last)); err != nil {
				return err
			}
			for _, b := range last.inOrder(wanted) {
				at := b.time()
				within := hourOf(at) == hour && !at.Before(since) && (until.IsZero() || at.Before(until))
				if within && !yield(*b) {
					return nil
				}
			}
		}
		return lists.Err
	})
}

// hourOfBriefs holds the last brief of each change that is listed under one hour.
type hourOfBriefs map[string]*readBrief

func (h hourOfBriefs) add(list *briefList) {
	briefs := make([]readBrief, len(list.Briefs))
	for i, listed := range list.Briefs {
		briefs[i] = list.read(listed)
		b := &briefs[i]
		switch other, seen := h[b.Change]; {
		case !seen || b.Amendment > other.Amendment:
			h[b.Change] = b
		case b.Amendment == other.Amendment && (b.UnixMilli != other.UnixMilli || !b.caller.equal(*other.caller) || !b.call.equal(*other.call)):
			b.disputed = true
			h[b.Change] = b
		}
	}
}

func (h hourOfBriefs) inOrder(wanted func(effect.Effect) bool) []*readBrief {
	briefs := slices.DeleteFunc(slices.Collect(maps.Values(h)), func(b *readBrief) bool { return !wanted(b.call.Effect) })
	slices.SortFunc(briefs, func(a, b *readBrief) int {
		if a.UnixMilli != b.UnixMilli {
			return cmp.Compare(a.UnixMilli, b.UnixMilli)
		}
		return cmp.Compare(a.Change, b.Change)
	})
	return briefs
}

// settleDisputes replaces each disputed brief with that of the revision that was stored.
func (l *Ledger) settleDisputes(ctx context.Context, h hourOfBriefs) error {
	var disputed []string
	for key, b := range h {
		if b.disputed {
			disputed = append(disputed, key)
			delete(h, key)
		}
	}
	if len(disputed) == 0 {
		return nil
	}
	latest, err := l.Latest(ctx, disputed)
	for _, r := range latest {
		h.add(newBriefList([]*Revision{r}))
	}
	return err
}
