package ledger

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"hash/crc32"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/driftledger/driftledger/internal/drift"
)

// A plan is stored as a summary, and as lists that give the digest of each address's observation.
// An observation is stored once under its digest, since most are the same from one plan to the next.
const (
	addressesPerList = 100
	// maxListed bounds the diffs and the drifted addresses in a summary.
	maxListed = 1000
)

// StoredPlan is the summary of a stored plan.
type StoredPlan struct {
	drift.PlanSummary `json:",inline"`
	// Drifted lists the addresses at which it found a change made outside Terraform.
	Drifted []string `json:"drifted,omitempty"`
	Shards  int      `json:"shards"`
	// Observed is false for a plan of format 1, which lists only the addresses that had nothing to do.
	Observed bool `json:"observed,omitzero"`
}

func planPartition(state string) string { return join("plan", state) }

func (p StoredPlan) listKey(address string) Key {
	shard, sort := int(crc32.ChecksumIEEE([]byte(address)))%p.Shards, "observed"
	if !p.Observed {
		sort = "clean"
	}
	return Key{planPartition(p.State), join(sort, stamp(p.Time), strconv.Itoa(shard))}
}

func observationKey(state, digest string) Key {
	return Key{join("observation", state, digest[:1]), digest}
}

// Plans gives a state's latest n plans, newest first.
func (l *Ledger) Plans(ctx context.Context, state string, n int) ([]StoredPlan, error) {
	q := Prefixed(planPartition(state), "plan#")
	q.Descending, q.Limit = true, n
	return l.plans(ctx, state, q)
}

// PlansSince gives a state's plans from a time on, oldest first.
func (l *Ledger) PlansSince(ctx context.Context, state string, since time.Time) ([]StoredPlan, error) {
	q := Prefixed(planPartition(state), "plan#")
	q.From += stamp(since)
	return l.plans(ctx, state, q)
}

func (l *Ledger) plans(ctx context.Context, state string, q Query) ([]StoredPlan, error) {
	plans, err := values[StoredPlan](ctx, l.store, q)
	for i := range plans {
		plans[i].State = state
	}
	return plans, err
}

// PlanAt gives the whole of the plan that a state has for a second, if any.
func (l *Ledger) PlanAt(ctx context.Context, state string, at time.Time) (drift.Plan, bool, error) {
	key := Key{planPartition(state), join("plan", stamp(at))}
	found, err := getAll[StoredPlan](ctx, l.store, []Key{key})
	stored := found[key].value
	if err != nil || !stored.Observed {
		return drift.Plan{}, false, err
	}
	stored.State = state
	lists, err := values[map[string]string](ctx, l.store, Prefixed(planPartition(state), join("observed", stamp(at), "")))
	if err != nil {
		return drift.Plan{}, false, err
	}
	var addresses []string
	for _, list := range lists {
		addresses = slices.AppendSeq(addresses, maps.Keys(list))
	}
	observations, err := l.Observations(ctx, stored, addresses)
	maps.DeleteFunc(observations, func(address string, o *drift.PlanObservation) bool { return o.MovedFrom == address })
	return drift.Plan{PlanSummary: stored.PlanSummary, Observations: observations}, true, err
}

// StorePlan stores a plan, which PlanStored then takes into the findings. Its summary goes last, so that
// a plan that is listed is whole.
func (l *Ledger) StorePlan(ctx context.Context, p drift.Plan) error {
	stored := StoredPlan{PlanSummary: p.PlanSummary, Shards: 1 + len(p.Observations)/addressesPerList, Observed: true}
	stored.Diffs = map[string]string{}
	observations, lists := map[Key]Write{}, map[Key]map[string]string{}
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
		w := set(Key{}, o)
		sum := sha256.Sum256(w.Body)
		digest := hex.EncodeToString(sum[:12])
		w.Key = observationKey(p.State, digest)
		observations[w.Key] = w
		// Until the move is applied, the state knows the instance by its old address.
		if list(address, digest); o.MovedFrom != "" && p.Observations[o.MovedFrom] == nil {
			list(o.MovedFrom, digest)
		}
		if o.FoundChange() && len(stored.Drifted) < maxListed {
			stored.Drifted = append(stored.Drifted, address)
		}
	}
	known, err := l.store.Get(ctx, slices.Collect(maps.Keys(observations))...)
	if err != nil {
		return err
	}
	maps.DeleteFunc(observations, func(key Key, _ Write) bool { return known[key].Version > 0 })
	writes := slices.Collect(maps.Values(observations))
	for key, digests := range lists {
		writes = append(writes, set(key, digests))
	}
	if _, err := l.store.Put(ctx, writes...); err != nil {
		return err
	}
	return l.putOne(ctx, set(Key{planPartition(p.State), join("plan", stamp(p.Time))}, stored))
}

// Observations gives what a stored plan says of some addresses. Those that it does not list are left out.
func (l *Ledger) Observations(ctx context.Context, p StoredPlan, addresses []string) (map[string]*drift.PlanObservation, error) {
	var listKeys, keys []Key
	for _, address := range addresses {
		if key := p.listKey(address); !slices.Contains(listKeys, key) {
			listKeys = append(listKeys, key)
		}
	}
	observations := map[string]*drift.PlanObservation{}
	if !p.Observed {
		lists, err := getAll[map[string][]string](ctx, l.store, listKeys)
		for _, address := range addresses {
			if sets, clean := lists[p.listKey(address)].value[address]; clean {
				observations[address] = &drift.PlanObservation{Action: drift.NoOp, Sets: sets, Valueless: true}
			}
		}
		return observations, err
	}
	lists, err := getAll[map[string]string](ctx, l.store, listKeys)
	if err != nil {
		return nil, err
	}
	keyOf := map[string]Key{}
	for _, address := range addresses {
		if digest, listed := lists[p.listKey(address)].value[address]; listed {
			keyOf[address] = observationKey(p.State, digest)
			keys = append(keys, keyOf[address])
		}
	}
	found, err := getAll[*drift.PlanObservation](ctx, l.store, keys)
	for address, key := range keyOf {
		if o := found[key].value; o != nil {
			observations[address] = o
		}
	}
	return observations, err
}

// PlanStored brings up to date the findings that a stored plan bears on, given the entries for the drift that it found.
func (l *Ledger) PlanStored(ctx context.Context, state string, at time.Time, found []drift.Entry) (Receipt, error) {
	entries, keys := make([]*filed, len(found)), make([]Key, len(found))
	for i, e := range found {
		entries[i] = &filed{Entry: e}
		keys[i] = entryKey(e.Subject, e.Position)
	}
	earlier, err := getAll[filed](ctx, l.store, keys)
	if err != nil {
		return Receipt{}, err
	}
	// A late state version can alter an entry, which then takes the next number.
	for i, f := range entries {
		old := earlier[keys[i]].value
		f.Seq, f.loud = old.Seq, f.Alert() != nil || old.Alert() != nil
		if old.Event == nil || !bytes.Equal(old.ready().body, f.ready().body) {
			f.Seq, f.body = old.Seq+1, nil
		}
	}
	return l.tellFollowers(ctx, map[string]time.Time{planFollowers(state): at}, entries)
}
