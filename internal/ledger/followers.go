package ledger

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/driftledger/driftledger/internal/drift"
	"github.com/driftledger/driftledger/internal/drift/ownership"
)

// A resource that has been out of line follows the state versions and plans that bear on it. Its fold
// lists it as a follower before reading them, and whoever stores one reads the list afterwards. So at
// least one of the two sees the other's work.

// follower is an item of such a list.
type follower struct {
	Subject drift.Subject `json:"subject"`
}

// claimFollowers lists those that follow what is filed under a key.
func claimFollowers(key ownership.Key) string { return join("followers", key.Account, key.Name) }

// planFollowers lists those that follow a state's plans.
func planFollowers(state string) string { return join("drifter", state) }

// versionFollowers lists those that follow every version of a state, because they lack something that
// its code may stop wanting.
func versionFollowers(state string) string { return join("lacking", state) }

// listedKey is that of an item which shows that a list of claimFollowers is not empty. Many keys can be read at once, but lists only one by one.
func listedKey(list string) Key { return Key{list, "listed"} }

// maxFollowed is how many lists a head remembers being on. It joins any others again each time.
const maxFollowed = 16

// follow puts a resource on some lists, unless its head shows that it is there.
func (l *Ledger) follow(ctx context.Context, subject drift.Subject, h *head, lists []string) error {
	var writes []Write
	slices.Sort(lists)
	for _, list := range slices.Compact(lists) {
		if slices.Contains(h.Follows, list) {
			continue
		}
		writes = append(writes, set(Key{list, join("subject", subject.Name, subject.Scope)}, follower{subject}))
		if strings.HasPrefix(list, "followers#") {
			writes = append(writes, set(listedKey(list), follower{}))
		}
		if len(h.Follows) < maxFollowed {
			h.Follows = append(slices.Clip(h.Follows), list)
		}
	}
	_, err := l.store.Put(ctx, writes...)
	return err
}

// ClaimsChanged brings up to date the findings that follow some keys, each from the time given.
func (l *Ledger) ClaimsChanged(ctx context.Context, since map[ownership.Key]time.Time) (Receipt, error) {
	keys := make([]Key, 0, len(since))
	for key := range since {
		keys = append(keys, listedKey(claimFollowers(key)))
	}
	listed, err := l.store.Get(ctx, keys...)
	if err != nil || len(listed) == 0 {
		return Receipt{}, err
	}
	lists := map[string]time.Time{}
	for key, from := range since {
		if _, ok := listed[listedKey(claimFollowers(key))]; ok {
			lists[claimFollowers(key)] = from.Add(-drift.UsualApply)
		}
	}
	return l.tellFollowers(ctx, lists, nil)
}

// VersionStored brings up to date the findings that any version of a state may close.
func (l *Ledger) VersionStored(ctx context.Context, state string, at time.Time) (Receipt, error) {
	return l.tellFollowers(ctx, map[string]time.Time{versionFollowers(state): at.Add(-drift.UsualApply)}, nil)
}

// tellFollowers folds again the histories on some lists, from the time given with each list, and takes
// some entries into theirs.
func (l *Ledger) tellFollowers(ctx context.Context, lists map[string]time.Time, entries []*filed) (Receipt, error) {
	names := slices.Collect(maps.Keys(lists))
	found := make([][]follower, len(names))
	err := l.Each(ctx, len(names), func(ctx context.Context, i int) (err error) {
		found[i], err = values[follower](ctx, l.store, Query{Partition: names[i]})
		return err
	})
	if err != nil {
		return Receipt{}, err
	}
	touched := newHistories(len(entries))
	for _, f := range entries {
		touched.add(f)
	}
	for i, followers := range found {
		for _, f := range followers {
			if f.Subject.Name != "" {
				h := touched.history(f.Subject)
				h.evidence = earliest(h.evidence, drift.At(lists[names[i]]))
			}
		}
	}
	var receipt Receipt
	loud, err := l.fileQuietly(ctx, touched.list)
	if err == nil {
		err = l.settleAll(ctx, loud, &receipt)
	}
	return receipt, err
}
