package ledger

import (
	"cmp"
	"context"
	"crypto/rand"
	"maps"
	"slices"
	"time"

	"github.com/driftledger/driftledger/internal/base/parallel"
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
			writes = append(writes, store.Create(t.markKey(), rand.Text()))
		}
		if len(h.Follows) < maxFollowed {
			h.Follows = append(slices.Clip(h.Follows), t.partition)
		}
	}
	_, err := l.Store.Put(ctx, writes...) // a conflict is a mark that is already there
	return err
}

// TellFollowers brings up to date the findings that follow the claims that File altered.
func (x *Indexing) TellFollowers(ctx context.Context) (Receipt, error) {
	return x.ledger.tellFollowers(ctx, x.followed, nil)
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
