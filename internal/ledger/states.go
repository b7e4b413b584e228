package ledger

import (
	"context"
	"hash/crc32"
	"slices"
	"strconv"
	"time"

	"github.com/driftledger/driftledger/internal/base/parallel"
	"github.com/driftledger/driftledger/internal/base/stream"
	"github.com/driftledger/driftledger/internal/change/tenure"
	"github.com/driftledger/driftledger/internal/judge"
	"github.com/driftledger/driftledger/internal/store"
)

// A state's tenures are stored twice: by address, to compare the next version with, and under the
// keys that a change looks up. The first set is spread over partitions, as a state may be large.
const addressShards = 16

func statePartition(name string) string { return store.Join("state", name) }

func stateKey(name string) store.Key { return store.At(statePartition(name), "state") }

func addressPartition(state string, shard int) string {
	return store.Join("address", state, strconv.Itoa(shard))
}

func addressKey(t tenure.Tenure) store.Key {
	return store.At(addressPartition(t.State, int(crc32.ChecksumIEEE([]byte(t.Address))%addressShards)), store.Join(t.Address))
}

// State finds an indexed state by name.
func (l *Ledger) State(ctx context.Context, name string) (judge.State, bool, error) {
	found, err := store.Read[judge.State](ctx, l.Store, stateKey(name))
	return found.Value, found.Version > 0, err
}

// States lists the indexed states by name. It reads an index that may lag.
func (l *Ledger) States(ctx context.Context) ([]judge.State, error) {
	return store.Values[judge.State](ctx, l.Store, store.Query{Index: store.ByState, Partition: "state"})
}

// TenureOf gives the history of one address, which is empty if the state never had it.
func (l *Ledger) TenureOf(ctx context.Context, state, address string) (tenure.Tenure, error) {
	found, err := store.Read[tenure.Tenure](ctx, l.Store, addressKey(tenure.Tenure{State: state, Address: address}))
	return found.Value, err
}

// TenuresOf gives a state's tenures by address.
func (l *Ledger) TenuresOf(ctx context.Context, state string) (map[string]tenure.Tenure, error) {
	shards := make([]string, addressShards)
	for shard := range shards {
		shards[shard] = addressPartition(state, shard)
	}
	found, err := parallel.Map(ctx, shards, func(ctx context.Context, partition string) ([]tenure.Tenure, error) {
		return store.Values[tenure.Tenure](ctx, l.Store, store.Query{Partition: partition})
	})
	tenures := map[string]tenure.Tenure{}
	for _, t := range slices.Concat(found...) {
		tenures[t.Address] = t
	}
	return tenures, err
}

// StateVersion is an indexed version of a state.
type StateVersion struct {
	Time      time.Time `json:"time"`
	Serial    int64     `json:"serial"`
	Lineage   string    `json:"lineage,omitempty"`
	Digest    string    `json:"digest"` // of its claims
	Instances int       `json:"instances"`
	// Provider is the version of the AWS provider that the code locked, as last read with this version.
	Provider string `json:"provider,omitempty"`
	// Code is what the code, as last read with this version, wants beyond it.
	Code *tenure.Unapplied `json:"code,omitzero"`
}

func versionKey(state string, t time.Time) store.Key {
	return store.At(statePartition(state), store.Join("version", store.Stamp(t)))
}

// LatestVersion gives a state's newest indexed version, if it has one.
func (l *Ledger) LatestVersion(ctx context.Context, state string) (StateVersion, bool, error) {
	q := store.Prefixed(statePartition(state), "version#")
	q.Descending = true
	return store.First[StateVersion](ctx, l.Store, q)
}

// VersionBefore gives a state's last version before a time, or else its first, which is the best
// that is known of earlier times. It gives the zero version if there is none.
func (l *Ledger) VersionBefore(ctx context.Context, state string, t time.Time) (StateVersion, error) {
	all := store.Prefixed(statePartition(state), "version#")
	before := all
	before.To, before.Descending = versionKey(state, t).Sort, true
	version, found, err := store.First[StateVersion](ctx, l.Store, before)
	if err == nil && !found {
		version, _, err = store.First[StateVersion](ctx, l.Store, all)
	}
	return version, err
}

// VersionsSince gives a state's versions from a time on, oldest first.
func (l *Ledger) VersionsSince(ctx context.Context, state string, since time.Time) ([]StateVersion, error) {
	q := store.Prefixed(statePartition(state), "version#")
	q.From = versionKey(state, since).Sort
	return store.Values[StateVersion](ctx, l.Store, q)
}

// Neighbours are the indexed versions before, at and after a time. Each may be nil.
type Neighbours struct{ Previous, Same, Next *StateVersion }

// Slot places a time among a state's versions.
func (l *Ledger) Slot(ctx context.Context, state string, t time.Time) (tenure.Slot, Neighbours, error) {
	slot, at := tenure.Slot{Time: t}, versionKey(state, t)
	before, after := store.Prefixed(at.Partition, "version#"), store.Prefixed(at.Partition, "version#")
	before.To, before.Descending, before.Limit = at.Sort, true, 1
	after.From, after.Limit = at.Sort, 2

	var near Neighbours
	for _, q := range []store.Query{before, after} {
		versions, err := stream.Collect(store.Stream[StateVersion](ctx, l.Store, q))
		if err != nil {
			return slot, near, err
		}
		for _, v := range versions {
			switch {
			case v.Key == at:
				near.Same = &v.Value
			case v.Key.Sort < at.Sort:
				slot.Previous, near.Previous = v.Value.Time, &v.Value
			case slot.Next.IsZero():
				slot.Next, near.Next = v.Value.Time, &v.Value
			}
		}
	}
	return slot, near, nil
}
