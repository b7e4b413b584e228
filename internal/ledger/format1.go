package ledger

import (
	"bytes"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/store"
)

// What format 1 stored is brought up to date piece by piece, when a writer first has need of it.

// UnmarshalJSON also reads format 1, which has a bare change or list of changes.
func (w *waiter) UnmarshalJSON(data []byte) error {
	type plain waiter
	switch jsontext.Value(data).Kind() {
	case '"':
		w.Changes = make([]string, 1)
		return json.Unmarshal(data, &w.Changes[0])
	case '[':
		return json.Unmarshal(data, &w.Changes)
	}
	return json.Unmarshal(data, (*plain)(w))
}

// upgradeFollowers moves to a state's plansTopic the resources that format 1 listed for its plans, with no deadline.
func (l *Ledger) upgradeFollowers(ctx context.Context, state string) error {
	old := store.Query{Partition: store.Join("drifter", state)}
	followers, err := store.Values[waiter](ctx, l.Store, old)
	if err != nil || len(followers) == 0 {
		return err
	}
	waits, until := map[finding.Subject]store.Write{}, followingEnds(l.Now())
	for _, w := range followers { // a resource is there once for each of its addresses
		waits[w.Subject] = plansTopic(state).add(w, until)
	}
	if err := store.PutAll(ctx, l.Store, slices.Collect(maps.Values(waits))...); err != nil {
		return err
	}
	return store.Clear(ctx, l.Store, old)
}

// upgrade makes a head of format 1, whose timeline cannot be carried on, stale from the start.
func (h *head) upgrade() {
	if h.Format < store.Format && h.First != "" {
		h.Timeline, h.Stale = finding.Timeline{}, earliest(h.Stale, h.First)
	}
	h.Format = store.Format
}

// upgradesInPlace reports whether an update differs from a revision of format 1 only by the form of its entries, which
// may then stand under that revision's number. Once they do, they are what another verdict is compared with.
func (l *Ledger) upgradesInPlace(ctx context.Context, u Update) (bool, error) {
	if u.Previous == nil || u.Previous.Format != 0 || !bytes.Equal(u.Previous.observed, store.Encode(u.Observation)) {
		return false, nil
	}
	entries := entriesOf(u.Verdict, u.Previous.Seq)
	keys := make([]store.Key, len(entries))
	for i := range entries {
		keys[i] = entries[i].key
	}
	stored, err := store.ReadAll[storedEntry](ctx, l.Store, keys)
	return len(entries) == len(u.Previous.Entries) && !slices.ContainsFunc(entries, func(f storedEntry) bool {
		old := stored[f.key]
		return old.Version == 0 || old.Version >= firstEntryVersion && !bytes.Equal(old.Value.encoded().body, f.body)
	}), err
}

// locateHolder finds the instance at an address, for an entry of format 1, which kept no more than that.
func (l *Ledger) locateHolder(ctx context.Context, state, address string, at time.Time) (finding.Holder, error) {
	held, err := l.TenureOf(ctx, state, address)
	claim := held.Last(at).Claim
	if err != nil || claim == nil {
		return finding.Holder{}, err
	}
	return finding.Holder{Identity: claim.Identity(), Whole: claim.Identity(), Keys: claim.Keys()}, nil
}
