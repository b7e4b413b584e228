package ledger

import (
	"bytes"
	"context"
	"crypto/rand"
	"maps"
	"slices"
	"time"

	"github.com/driftledger/driftledger/internal/base/parallel"
	"github.com/driftledger/driftledger/internal/change/ownership"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/store"
)

// A resource that is out of line follows the state versions and plans that bear on it. Once it is back in line it
// follows them for a while longer, since a late one can alter even a finding that has closed.

const (
	// followPeriod is the least time for which a resource follows after its history was last folded. It is
	// listed for twice as long, so that most folds need not list it again.
	followPeriod = 180 * 24 * time.Hour
	// maxFollowed is how many topics a head remembers following. It is listed under any others again each time.
	maxFollowed = 16
)

// followingEnds gives a whole day, so that a fold that starts over lists nothing twice.
func followingEnds(now time.Time) time.Time {
	return now.Add(2 * followPeriod).Truncate(24 * time.Hour).UTC()
}

// follow lists a resource under the claims of some keys and under other topics, unless its head shows that it is there.
func (l *Ledger) follow(ctx context.Context, subject finding.Subject, h *head, keys []ownership.Key, topics []topic) error {
	if now := l.Now(); h.FollowsUntil.Before(now.Add(followPeriod)) {
		h.Follows, h.FollowsUntil = nil, followingEnds(now)
	}
	var writes, marks []store.Write
	for _, key := range keys {
		if t := claimsTopic(key); !slices.Contains(h.Follows, t) {
			topics, marks = append(topics, t), append(marks, store.Create(markKey(key), rand.Text()))
		}
	}
	slices.Sort(topics)
	for _, t := range slices.Compact(topics) {
		if slices.Contains(h.Follows, t) {
			continue
		}
		writes = append(writes, t.add(waiter{Subject: subject}, h.FollowsUntil))
		if len(h.Follows) < maxFollowed {
			h.Follows = append(slices.Clip(h.Follows), t)
		}
	}
	// The waits go first: see dropMark.
	if _, err := l.Store.Put(ctx, writes...); err != nil {
		return err
	}
	_, err := l.Store.Put(ctx, marks...) // a conflict is a mark that is already there
	return err
}

// dropMark removes the mark of some claims if their only waits are those that are ending. A resource that begins to follow
// meanwhile may have found the mark there, so its wait is looked for again afterwards. The mark is then put back,
// and the followers take in any version that was indexed without it.
func (l *Ledger) dropMark(ctx context.Context, t topic, ending map[store.Key]bool) (Receipt, error) {
	followed := func() (bool, error) {
		for item, err := range l.Store.Query(ctx, t.list()) {
			if err != nil || !ending[item.Key] {
				return err == nil, err
			}
		}
		return false, nil
	}
	still, err := followed()
	if err == nil && !still {
		if err = store.PutAll(ctx, l.Store, store.Remove(t.mark())); err == nil {
			still, err = followed()
		}
	}
	if err != nil || !still {
		return Receipt{}, err
	}
	if there, err := l.Store.Put(ctx, store.Create(t.mark(), rand.Text())); err != nil || len(there) > 0 {
		return Receipt{}, err
	}
	return l.updateFollowers(ctx, map[topic]time.Time{t: {}}, nil)
}

// followOn lists again a resource that is still out of line, before the waits that it had are removed.
func (l *Ledger) followOn(ctx context.Context, subject finding.Subject, h store.Stored[head]) error {
	if _, err := l.findEvidence(ctx, subject, &h.Value, h.Value.Timeline, nil); err != nil {
		return err
	}
	return l.commit(ctx, &h)
}

// UpdateFollowers brings up to date the findings that follow the claims that File altered.
func (x *Indexing) UpdateFollowers(ctx context.Context) (Receipt, error) {
	return x.ledger.updateFollowers(ctx, x.followed, nil)
}

// PlanStored brings up to date the findings that a stored plan bears on, given the entries for the drift that it found.
func (l *Ledger) PlanStored(ctx context.Context, state string, at time.Time, found []finding.Entry) (Receipt, error) {
	entries, err := l.renumbered(ctx, found)
	if err != nil {
		return Receipt{}, err
	}
	if err := l.upgradeFollowers(ctx, state); err != nil {
		return Receipt{}, err
	}
	return l.updateFollowers(ctx, map[topic]time.Time{plansTopic(state): at}, entries)
}

// Enter takes entries that come from no record into their histories, each in the place of any that is there.
func (l *Ledger) Enter(ctx context.Context, found ...finding.Entry) (Receipt, error) {
	entries, err := l.renumbered(ctx, found)
	if err != nil {
		return Receipt{}, err
	}
	return l.updateFollowers(ctx, nil, entries)
}

// renumbered gives entries that have no revision to number them. One that differs from what is stored takes the next number.
func (l *Ledger) renumbered(ctx context.Context, found []finding.Entry) ([]*storedEntry, error) {
	entries, keys := make([]*storedEntry, len(found)), make([]store.Key, len(found))
	for i, e := range found {
		entries[i] = &storedEntry{Entry: e}
		keys[i] = entryKey(e.Subject, e.Position)
	}
	earlier, err := store.ReadAll[storedEntry](ctx, l.Store, keys)
	if err != nil {
		return nil, err
	}
	for i, f := range entries {
		old := earlier[keys[i]].Value
		f.Seq, f.alerts = old.Seq, f.Alert() != nil || old.Alert() != nil
		if now, was := f.Alert(), old.Alert(); now != nil && was != nil && was.FirstOwner() != now.Resource.Owner {
			now.FormerOwner = was.FirstOwner()
		}
		if old.Event == nil || !bytes.Equal(old.encoded().body, f.encoded().body) {
			f.Seq, f.body = old.Seq+1, nil
		}
	}
	return entries, nil
}

// updateFollowers folds again the histories that follow some topics, from the time given with each, and takes
// some entries into theirs.
func (l *Ledger) updateFollowers(ctx context.Context, since map[topic]time.Time, entries []*storedEntry) (Receipt, error) {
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
	return l.updateHistories(ctx, touched.list)
}
