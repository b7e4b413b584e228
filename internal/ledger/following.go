package ledger

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/driftledger/driftledger/internal/base/parallel"
	"github.com/driftledger/driftledger/internal/change/ownership"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/store"
)

// A resource that has been out of line follows the state versions and plans that bear on it: it waits
// for them with no end, since a late one can alter even a finding that has closed.

// maxFollowed is how many topics a head remembers following. It is listed under any others again each time.
const maxFollowed = 16

// follow lists a resource under some topics, unless its head shows that it is there.
func (l *Ledger) follow(ctx context.Context, subject finding.Subject, h *head, topics []topic) error {
	var writes []store.Write
	slices.SortFunc(topics, func(a, b topic) int { return cmp.Compare(a.partition, b.partition) })
	for _, t := range slices.Compact(topics) {
		if slices.Contains(h.Follows, t.partition) {
			continue
		}
		writes = append(writes, t.add(waiter{Subject: subject}, time.Time{}))
		if t.prefix != "" {
			writes = append(writes, store.Set(t.markKey(), true))
		}
		if len(h.Follows) < maxFollowed {
			h.Follows = append(slices.Clip(h.Follows), t.partition)
		}
	}
	return store.PutAll(ctx, l.Store, writes...)
}

// ClaimsChanged brings up to date the findings that follow some keys, each from the time given.
func (l *Ledger) ClaimsChanged(ctx context.Context, since map[ownership.Key]time.Time) (Receipt, error) {
	marks := make([]store.Key, 0, len(since))
	for key := range since {
		marks = append(marks, claimsTopic(key).markKey())
	}
	marked, err := l.Store.Get(ctx, marks...)
	if err != nil {
		return Receipt{}, err
	}
	topics := map[topic]time.Time{}
	for key, from := range since {
		if t := claimsTopic(key); marked[t.markKey()].Version > 0 {
			topics[t] = from.Add(-finding.UsualApply)
		}
	}
	return l.tellFollowers(ctx, topics, nil)
}

// VersionStored brings up to date the findings that any version of a state may close.
func (l *Ledger) VersionStored(ctx context.Context, state string, at time.Time) (Receipt, error) {
	return l.tellFollowers(ctx, map[topic]time.Time{versionsTopic(state): at.Add(-finding.UsualApply)}, nil)
}

// tellFollowers folds again the histories that follow some topics, from the time given with each, and takes
// some entries into theirs.
func (l *Ledger) tellFollowers(ctx context.Context, since map[topic]time.Time, entries []*storedEntry) (Receipt, error) {
	topics := slices.Collect(maps.Keys(since))
	followers, err := parallel.Map(ctx, topics, l.waiters)
	if err != nil {
		return Receipt{}, err
	}
	touched := newHistories(len(entries))
	for _, f := range entries {
		touched.add(f)
	}
	for i, t := range topics {
		for _, w := range followers[i] {
			h := touched.history(w.Subject)
			h.evidence = earliest(h.evidence, finding.At(since[t]))
		}
	}
	return l.takeIn(ctx, touched.list)
}
