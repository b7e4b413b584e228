package ledger

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/driftledger/driftledger/internal/base/parallel"
	"github.com/driftledger/driftledger/internal/change/ownership"
	"github.com/driftledger/driftledger/internal/change/tenure"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/judge"
	"github.com/driftledger/driftledger/internal/store"
)

// longestIndexing is Lambda's own limit. A writer that has held a state for longer is dead.
const longestIndexing = 15 * time.Minute

// Indexing is one writer's lease on a state while it takes a version in.
type Indexing struct {
	ledger *Ledger
	state  judge.State
	lease  *store.Lease[unfinished]
	// described reports that the ledger has the state's owner and pipelines as they now are.
	described bool
	// hadOtherPipelines reports that the ledger had the state, with other pipelines or with work left undone.
	hadOtherPipelines bool
	redo              *time.Time
	// followed holds the topics of the claims that it has altered and that may have waiters, each with the time from which they differ.
	followed map[topic]time.Time
}

// unfinished is the note of the lease on a state.
type unfinished struct {
	// Redo is the time from which the state's tenures may not all have been filed and acted on.
	Redo *time.Time `json:"redo,omitempty"`
}

// ClaimsDigest stands for the content of a version.
func ClaimsDigest(claims []ownership.Claim) string {
	sum := sha256.New()
	for some := range slices.Chunk(claims, 1000) {
		for _, body := range parallel.Compute(some, func(c ownership.Claim) []byte { return store.Encode(&c) }) {
			sum.Write(body)
		}
	}
	return hex.EncodeToString(sum.Sum(nil)[:16])
}

// BeginIndexing takes the lease on a state, for its version of a time. It fails with ErrConflict
// while another writer has it.
func (l *Ledger) BeginIndexing(ctx context.Context, state judge.State, at time.Time) (*Indexing, error) {
	lease, err := store.ReadLease[unfinished](ctx, l.Store, store.At(statePartition(state.Name), "hold"), l.Now)
	if err != nil {
		return nil, err
	}
	known, indexed, err := l.State(ctx, state.Name)
	if err != nil {
		return nil, err
	}
	redo := lease.Note().Redo
	if !indexed {
		redo = &time.Time{}
	}
	note, term := unfinished{Redo: &at}, longestIndexing
	if redo != nil && redo.Before(at) {
		note.Redo = redo
	}
	if deadline, ok := ctx.Deadline(); ok {
		term = min(term, time.Until(deadline))
	}
	if err := lease.Take(ctx, term, note); err != nil {
		return nil, fmt.Errorf("the state is being indexed: %w", err)
	}
	return &Indexing{
		ledger: l, state: state, lease: lease, redo: redo, described: bytes.Equal(store.Encode(known), store.Encode(state)),
		hadOtherPipelines: indexed && (redo != nil || !slices.Equal(known.Pipelines, state.Pipelines)),
	}, nil
}

// MayHaveNewPipelines reports that the state's changes may have been judged against other pipelines than it now has.
func (x *Indexing) MayHaveNewPipelines() bool { return x.hadOtherPipelines }

// MayHaveNewOwner reports that the state's open findings may be another team's than they say.
func (x *Indexing) MayHaveNewOwner() bool { return !x.described || x.Recovering() }

// Recovering reports that an earlier indexing may have left work undone.
func (x *Indexing) Recovering() bool { return x.redo != nil }

// MayBeUnfinished reports whether a tenure may be part of that work. If so, it is to be filed as if new.
func (x *Indexing) MayBeUnfinished(t tenure.Tenure) bool {
	return x.redo != nil && len(t.Spans) > 0 && !t.Spans[len(t.Spans)-1].From.Before(*x.redo)
}

// TenureChange is one address's tenure before and after a version.
type TenureChange struct{ Old, New tenure.Tenure }

// File makes altered tenures visible to changes, and returns the time from which each key's claims differ.
// They are stored by address first, where a recovery finds them. Then claims begin before any
// end, so a resource that moves is never without one.
func (x *Indexing) File(ctx context.Context, altered []TenureChange, slot tenure.Slot) (map[ownership.Key]time.Time, error) {
	var (
		addresses  = parallel.Compute(altered, func(a TenureChange) store.Write { return tenureWrite(addressKey(a.New), a.New) })
		begin, end = make([]store.Write, 0, len(altered)), []store.Write(nil)
		since      = make(map[ownership.Key]time.Time, len(altered))
	)
	for i, a := range altered {
		oldKeys := a.Old.Keys()
		keys := a.New.Keys()
		for _, key := range oldKeys {
			if !slices.Contains(keys, key) {
				keys = append(keys, key)
			}
		}
		for _, key := range keys {
			filed, before := a.New.Under(key), a.Old.Under(key)
			if filed.Equal(before) {
				continue
			}
			w := addresses[i]
			w.Key = store.At(claimPartition(key), store.Join(filed.State, filed.Address))
			if !filed.Equal(a.New) {
				w = tenureWrite(w.Key, filed)
			}
			if w.Delete || filed.Spans[len(filed.Spans)-1].Claim == nil {
				end = append(end, w)
			} else {
				begin = append(begin, w)
			}

			var from time.Time
			switch {
			case filed.Restates(before): // as after most applies, whose own calls need not be judged again
				from = slot.Time
			case !slot.Previous.IsZero() && slices.Contains(oldKeys, key):
				from = slot.Previous.Add(-tenure.LongestApply)
			}
			if other, ok := since[key]; !ok || from.Before(other) {
				since[key] = from
			}
		}
	}
	for _, writes := range [][]store.Write{addresses, begin, end} {
		if _, err := x.ledger.Store.Put(ctx, writes...); err != nil {
			return nil, err
		}
	}
	marked, err := x.ledger.renewMarks(ctx, slices.Collect(maps.Keys(since)))
	if err != nil {
		return nil, err
	}
	x.followed = make(map[topic]time.Time, len(marked))
	for _, key := range marked {
		x.followed[claimsTopic(key)] = since[key].Add(-finding.UsualApply)
	}
	return since, x.describe(ctx)
}

func tenureWrite(key store.Key, t tenure.Tenure) store.Write {
	if len(t.Spans) == 0 {
		return store.Remove(key)
	}
	return store.Set(key, t.Pruned())
}

// describe stores what the configuration says of the state. If the same location was indexed
// under another name, that name stops claiming anything.
func (x *Indexing) describe(ctx context.Context) error {
	if x.described {
		return nil
	}
	location := store.At(store.Join("location", x.state.Location), "state")
	former, err := store.Read[string](ctx, x.ledger.Store, location)
	if err != nil {
		return err
	}
	described := store.Set(stateKey(x.state.Name), x.state)
	described.Indexed.Set(store.ByState, store.At("state", store.Join(x.state.Name)))
	writes := []store.Write{described, store.Set(location, x.state.Name)}
	if former.Version > 0 && former.Value != x.state.Name {
		other, _, err := x.ledger.State(ctx, former.Value)
		if err != nil {
			return err
		}
		if other.Location == x.state.Location {
			writes = append(writes, store.Remove(stateKey(former.Value)))
		}
	}
	return x.ledger.Store.Commit(ctx, writes...)
}

// Finish stores a version whose claims are filed, brings up to date the findings that any version of the state may close, and
// lets the next writer in. If it does not get so far, that writer redoes the work.
func (x *Indexing) Finish(ctx context.Context, v StateVersion) (Receipt, error) {
	if err := store.PutAll(ctx, x.ledger.Store, store.Set(versionKey(x.state.Name, v.Time), v)); err != nil {
		return Receipt{}, err
	}
	from := x.lease.Note().Redo.Add(-finding.UsualApply)
	receipt, err := x.ledger.updateFollowers(ctx, map[topic]time.Time{versionsTopic(x.state.Name): from}, nil)
	if err != nil {
		return receipt, err
	}
	return receipt, x.lease.Release(ctx, unfinished{})
}

// Abandon lets the next writer in at once, after a failure.
func (x *Indexing) Abandon(ctx context.Context) error {
	return x.lease.Release(ctx, x.lease.Note())
}
