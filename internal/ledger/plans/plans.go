// Package plans keeps each state's plans and readings, which the ledger reads as evidence.
package plans

import (
	"context"
	"hash/crc32"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/driftledger/driftledger/internal/store"
	"github.com/driftledger/driftledger/internal/terraform/plan"
)

// A plan is stored as a summary, and as lists that give the digest of each address's observation.
// An observation is stored once under its digest, since most are the same from one plan to the next.
const (
	addressesPerList = 100
	// maxListed bounds the diffs and the drifted addresses in a summary.
	maxListed = 1000
)

// Archive is the plans in a store.
type Archive struct{ Store store.Store }

// Stored is the summary of a stored plan.
type Stored struct {
	plan.Summary
	// Drifted lists the addresses at which it found a change made outside Terraform.
	Drifted []string `json:"drifted,omitempty"`
	Shards  int      `json:"shards"`
	// Observed is false for a plan of format 1, which lists only the addresses that had nothing to do.
	Observed bool `json:"observed,omitzero"`
}

func partition(state string) string { return store.Join("plan", state) }

// moment orders a state's plans, or its readings. Only readings can share a second.
func (p Stored) moment() string {
	if p.IsReading() {
		return store.Join(store.Stamp(p.Time), p.Reading)
	}
	return store.Stamp(p.Time)
}

func (p Stored) key() store.Key {
	if p.IsReading() {
		return store.At(partition(p.State), "reading#"+p.moment())
	}
	return store.At(partition(p.State), "plan#"+p.moment())
}

func (p Stored) listKey(address string) store.Key {
	return p.shardKey(int(crc32.ChecksumIEEE([]byte(address))) % p.Shards)
}

func (p Stored) shardKey(shard int) store.Key {
	sort := "observed"
	switch {
	case p.IsReading():
		sort = "found"
	case !p.Observed:
		sort = "clean"
	}
	return store.At(partition(p.State), sort+"#"+p.moment()+"#"+strconv.Itoa(shard))
}

func observationKey(state, digest string) store.Key {
	return store.At(store.Join("observation", state, digest[:min(1, len(digest))]), digest)
}

// Latest gives a state's latest n plans, newest first.
func (a Archive) Latest(ctx context.Context, state string, n int) ([]Stored, error) {
	q := store.Prefixed(partition(state), "plan#")
	q.Descending, q.Limit = true, n
	return a.query(ctx, state, q)
}

// Since gives a state's plans from a time on, oldest first, and then its readings.
func (a Archive) Since(ctx context.Context, state string, since time.Time) ([]Stored, error) {
	var all []Stored
	for _, prefix := range []string{"plan#", "reading#"} {
		q := store.Prefixed(partition(state), prefix)
		q.From += store.Stamp(since)
		found, err := a.query(ctx, state, q)
		if err != nil {
			return nil, err
		}
		all = append(all, found...)
	}
	return all, nil
}

// During gives a state's plan and its readings of one second.
func (a Archive) During(ctx context.Context, state string, second time.Time) ([]Stored, error) {
	var all []Stored
	for _, prefix := range []string{"plan#", "reading#"} {
		found, err := a.query(ctx, state, store.Prefixed(partition(state), prefix+second.UTC().Format("20060102T150405")))
		if err != nil {
			return nil, err
		}
		all = append(all, found...)
	}
	return all, nil
}

// HasAny reports whether a state has a plan or a reading.
func (a Archive) HasAny(ctx context.Context, state string) (bool, error) {
	// Their summaries sort after the lists of observations, of which a writer that died may have left some.
	found, err := a.query(ctx, state, store.Query{Partition: partition(state), From: "plan#", Limit: 1})
	return len(found) > 0, err
}

func (a Archive) query(ctx context.Context, state string, q store.Query) ([]Stored, error) {
	plans, err := store.Values[Stored](ctx, a.Store, q)
	for i := range plans {
		plans[i].State = state
	}
	return plans, err
}

// At gives the whole of the plan that a state has for a second, if any.
func (a Archive) At(ctx context.Context, state string, at time.Time) (plan.Plan, bool, error) {
	key := store.At(partition(state), store.Join("plan", store.Stamp(at)))
	found, err := store.ReadAll[Stored](ctx, a.Store, []store.Key{key})
	stored := found[key].Value
	if err != nil || !stored.Observed {
		return plan.Plan{}, false, err
	}
	stored.State = state
	lists, err := store.Values[map[string]string](ctx, a.Store, store.Prefixed(partition(state), store.Join("observed", store.Stamp(at), "")))
	if err != nil {
		return plan.Plan{}, false, err
	}
	var addresses []string
	for _, list := range lists {
		addresses = slices.AppendSeq(addresses, maps.Keys(list))
	}
	observations, err := a.Observations(ctx, stored, addresses)
	maps.DeleteFunc(observations, func(address string, o *plan.Observation) bool { return o.MovedFrom == address })
	return plan.Plan{Summary: stored.Summary, Observations: observations}, true, err
}

// Add stores a plan or a reading. Its summary goes last, so that one that is listed is whole.
func (a Archive) Add(ctx context.Context, p plan.Plan) error {
	stored := Stored{Summary: p.Summary, Shards: 1 + len(p.Observations)/addressesPerList, Observed: true}
	stored.Diffs = map[string]string{}
	observations, lists := map[store.Key]store.Write{}, map[store.Key]map[string]string{}
	list := func(address, digest string) {
		key := stored.listKey(address)
		if lists[key] == nil {
			lists[key] = map[string]string{}
		}
		lists[key][address] = digest
	}
	for _, address := range slices.Sorted(maps.Keys(p.Diffs))[:min(len(p.Diffs), maxListed)] {
		stored.Diffs[address] = p.Diffs[address]
	}
	for _, address := range slices.Sorted(maps.Keys(p.Observations)) {
		o := p.Observations[address]
		w := store.Set(store.Key{}, o)
		digest := digestOf(w.Body)
		w.Key = observationKey(p.State, digest)
		observations[w.Key] = w
		// Until the move is applied, the state knows the instance by its old address.
		list(address, digest)
		if o.MovedFrom != "" && p.Observations[o.MovedFrom] == nil {
			list(o.MovedFrom, digest)
		}
		if o.FoundChange() && len(stored.Drifted) < maxListed {
			stored.Drifted = append(stored.Drifted, address)
		}
	}
	if err := a.noteReplacement(ctx, stored); err != nil {
		return err
	}
	known, err := a.Store.Get(ctx, slices.Collect(maps.Keys(observations))...)
	if err != nil {
		return err
	}
	maps.DeleteFunc(observations, func(key store.Key, _ store.Write) bool { return known[key].Version > 0 })
	writes := slices.Collect(maps.Values(observations))
	for key, digests := range lists {
		writes = append(writes, store.Set(key, digests))
	}
	if _, err := a.Store.Put(ctx, writes...); err != nil {
		return err
	}
	return store.PutAll(ctx, a.Store, store.Set(stored.key(), stored))
}

// Observations gives what a stored plan says of some addresses. Those that it does not list are left out.
func (a Archive) Observations(ctx context.Context, p Stored, addresses []string) (map[string]*plan.Observation, error) {
	var listKeys, keys []store.Key
	for _, address := range addresses {
		if key := p.listKey(address); !slices.Contains(listKeys, key) {
			listKeys = append(listKeys, key)
		}
	}
	observations := map[string]*plan.Observation{}
	if !p.Observed {
		lists, err := store.ReadAll[map[string][]string](ctx, a.Store, listKeys)
		for _, address := range addresses {
			if sets, clean := lists[p.listKey(address)].Value[address]; clean {
				observations[address] = &plan.Observation{Action: plan.NoOp, Sets: sets, Valueless: true}
			}
		}
		return observations, err
	}
	lists, err := store.ReadAll[map[string]string](ctx, a.Store, listKeys)
	if err != nil {
		return nil, err
	}
	keyOf := map[string]store.Key{}
	for _, address := range addresses {
		if digest, listed := lists[p.listKey(address)].Value[address]; listed {
			keyOf[address] = observationKey(p.State, digest)
			keys = append(keys, keyOf[address])
		}
	}
	found, err := store.ReadAll[*plan.Observation](ctx, a.Store, keys)
	for address, key := range keyOf {
		if o := found[key].Value; o != nil {
			observations[address] = o
		}
	}
	return observations, err
}
