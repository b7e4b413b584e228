package ledger

import (
	"context"
	"hash/crc32"
	"strconv"
	"sync"
	"time"

	"github.com/driftledger/driftledger/internal/drift"
	"github.com/driftledger/driftledger/internal/drift/tenure"
)

// A state's tenures are stored twice: by address, to compare the next version with, and under the
// keys that a change looks up. The first set is spread over partitions, as a state may be large.
const addressShards = 16

func statePartition(name string) string { return join("state", name) }

func stateKey(name string) Key { return Key{statePartition(name), "state"} }

func addressPartition(state string, shard int) string {
	return join("address", state, strconv.Itoa(shard))
}

func addressKey(t tenure.Tenure) Key {
	return Key{addressPartition(t.State, int(crc32.ChecksumIEEE([]byte(t.Address))%addressShards)), join(t.Address)}
}

// State finds an indexed state by name.
func (l *Ledger) State(ctx context.Context, name string) (drift.State, bool, error) {
	found, err := get[drift.State](ctx, l.store, stateKey(name))
	return found.value, found.version > 0, err
}

// States lists the indexed states by name. It reads an index that may lag.
func (l *Ledger) States(ctx context.Context) ([]drift.State, error) {
	return values[drift.State](ctx, l.store, Query{Index: ByState, Partition: "state"})
}

// TenureOf gives the history of one address, which is empty if the state never had it.
func (l *Ledger) TenureOf(ctx context.Context, state, address string) (tenure.Tenure, error) {
	found, err := get[tenure.Tenure](ctx, l.store, addressKey(tenure.Tenure{State: state, Address: address}))
	return found.value, err
}

// TenuresOf gives a state's tenures by address.
func (l *Ledger) TenuresOf(ctx context.Context, state string) (map[string]tenure.Tenure, error) {
	var mu sync.Mutex
	tenures := map[string]tenure.Tenure{}
	err := l.Each(ctx, addressShards, func(ctx context.Context, shard int) error {
		all, err := queryAll[tenure.Tenure](ctx, l.store, Query{Partition: addressPartition(state, shard)})
		mu.Lock()
		defer mu.Unlock()
		for _, found := range all {
			tenures[found.value.Address] = found.value
		}
		return err
	})
	return tenures, err
}

// StateVersion is an indexed version of a state.
type StateVersion struct {
	Time      time.Time `json:"time"`
	Serial    int64     `json:"serial"`
	Lineage   string    `json:"lineage,omitempty"`
	Digest    string    `json:"digest"` // of its claims
	Instances int       `json:"instances"`
	// Code is what the code, as last read with this version, wants beyond it.
	Code *tenure.Unapplied `json:"code,omitzero"`
}

func versionKey(state string, t time.Time) Key {
	return Key{statePartition(state), join("version", stamp(t))}
}

// LatestVersion gives a state's newest indexed version, if it has one.
func (l *Ledger) LatestVersion(ctx context.Context, state string) (StateVersion, bool, error) {
	q := Prefixed(statePartition(state), "version#")
	q.Descending, q.Limit = true, 1
	for found, err := range query[StateVersion](ctx, l.store, q) {
		return found.value, err == nil, err
	}
	return StateVersion{}, false, nil
}

// VersionsSince gives a state's versions from a time on, oldest first.
func (l *Ledger) VersionsSince(ctx context.Context, state string, since time.Time) ([]StateVersion, error) {
	q := Prefixed(statePartition(state), "version#")
	q.From = versionKey(state, since).Sort
	return values[StateVersion](ctx, l.store, q)
}

// Neighbours are the indexed versions before, at and after a time. Each may be nil.
type Neighbours struct{ Previous, Same, Next *StateVersion }

// Slot places a time among a state's versions.
func (l *Ledger) Slot(ctx context.Context, state string, t time.Time) (tenure.Slot, Neighbours, error) {
	slot, at := tenure.Slot{Time: t}, versionKey(state, t)
	before, after := Prefixed(at.Partition, "version#"), Prefixed(at.Partition, "version#")
	before.To, before.Descending, before.Limit = at.Sort, true, 1
	after.From, after.Limit = at.Sort, 2

	var near Neighbours
	for _, q := range []Query{before, after} {
		versions, err := queryAll[StateVersion](ctx, l.store, q)
		if err != nil {
			return slot, near, err
		}
		for _, v := range versions {
			switch {
			case v.key == at:
				near.Same = &v.value
			case v.key.Sort < at.Sort:
				slot.Previous, near.Previous = v.value.Time, &v.value
			case slot.Next.IsZero():
				slot.Next, near.Next = v.value.Time, &v.value
			}
		}
	}
	return slot, near, nil
}
