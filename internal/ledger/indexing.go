package ledger

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"time"

	"github.com/driftledger/driftledger/internal/drift"
	"github.com/driftledger/driftledger/internal/drift/ownership"
	"github.com/driftledger/driftledger/internal/drift/tenure"
)

// longestIndexing is Lambda's own limit. A writer that has held a state for longer is dead.
const longestIndexing = 15 * time.Minute

// Indexing is one writer's hold on a state while it takes a version in.
type Indexing struct {
	ledger *Ledger
	state  drift.State
	hold   stored[hold]
	// described reports that the ledger has the state's owner and pipelines as they now are.
	described bool
	redo      *time.Time
}

type hold struct {
	Token string    `json:"token,omitempty"`
	Until time.Time `json:"until,omitzero"`
	// Redo is the time from which the state's tenures may not all have been filed and acted on.
	Redo *time.Time `json:"redo,omitempty"`
}

// ClaimsDigest stands for the content of a version.
func ClaimsDigest(claims []ownership.Claim) string {
	sum := sha256.New()
	for i := range claims {
		sum.Write(encode(&claims[i]))
	}
	return hex.EncodeToString(sum.Sum(nil)[:16])
}

// BeginIndexing takes the hold on a state, for its version of a time. It fails with ErrConflict
// while another writer has it.
func (l *Ledger) BeginIndexing(ctx context.Context, state drift.State, at time.Time) (*Indexing, error) {
	key := Key{statePartition(state.Name), "hold"}
	old, err := get[hold](ctx, l.store, key)
	if err != nil {
		return nil, err
	}
	known, indexed, err := l.State(ctx, state.Name)
	if err != nil {
		return nil, err
	}
	redo := old.value.Redo
	if !indexed {
		redo = &time.Time{}
	}
	mine := hold{Token: rand.Text(), Until: l.now().Add(longestIndexing), Redo: &at}
	if redo != nil && redo.Before(at) {
		mine.Redo = redo
	}
	if deadline, ok := ctx.Deadline(); ok {
		mine.Until = l.now().Add(min(longestIndexing, time.Until(deadline)))
	}
	var putErr error
	if !l.now().Before(old.value.Until) {
		_, putErr = l.store.Put(ctx, old.next(mine))
	}
	// Reading back tells a lost race from a lost reply.
	held, err := get[hold](ctx, l.store, key)
	if err != nil || held.value.Token != mine.Token {
		return nil, cmp.Or(putErr, err, fmt.Errorf("the state is being indexed: %w", ErrConflict))
	}
	return &Indexing{ledger: l, state: state, hold: held, redo: redo, described: bytes.Equal(encode(known), encode(state))}, nil
}

// Recovering reports that an earlier indexing may have left work undone.
func (x *Indexing) Recovering() bool { return x.redo != nil }

// Undone reports whether a tenure may be part of that work. If so, it is to be filed as if new.
func (x *Indexing) Undone(t tenure.Tenure) bool {
	return x.redo != nil && len(t.Spans) > 0 && !t.Spans[len(t.Spans)-1].From.Before(*x.redo)
}

// Alteration is one address's tenure before and after a version.
type Alteration struct{ Old, New tenure.Tenure }

// File makes alterations visible to changes, and returns the time from which each key's claims differ.
// They are stored by address first, where a recovery finds them. Then claims begin before any
// end, so a resource that moves is never without one.
func (x *Indexing) File(ctx context.Context, alterations []Alteration, slot tenure.Slot) (map[ownership.Key]time.Time, error) {
	var (
		addresses  = make([]Write, 0, len(alterations))
		begin, end = make([]Write, 0, len(alterations)), []Write(nil)
		claims     = make([]claimed, 0, len(alterations))
		since      = make(map[ownership.Key]time.Time, len(alterations))
	)
	for _, a := range alterations {
		whole := tenureWrite(addressKey(a.New), a.New)
		addresses = append(addresses, whole)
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
			claims = append(claims, claimed{key, filed.Pruned()})
			w := whole
			if w.Key = (Key{claimPartition(key), join(filed.State, filed.Address)}); !filed.Equal(a.New) {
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
	for _, writes := range [][]Write{addresses, begin, end} {
		if _, err := x.ledger.store.Put(ctx, writes...); err != nil {
			return nil, err
		}
	}
	if err := x.ledger.newEdition(ctx, claims); err != nil {
		return nil, err
	}
	return since, x.describe(ctx)
}

func tenureWrite(key Key, t tenure.Tenure) Write {
	if len(t.Spans) == 0 {
		return remove(key)
	}
	return set(key, t.Pruned())
}

// describe stores what the configuration says of the state. If the same location was indexed
// under another name, that name stops claiming anything.
func (x *Indexing) describe(ctx context.Context) error {
	if x.described {
		return nil
	}
	location := Key{join("location", x.state.Location), "state"}
	former, err := get[string](ctx, x.ledger.store, location)
	if err != nil {
		return err
	}
	described := set(stateKey(x.state.Name), x.state)
	described.Indexed.Set(ByState, Key{"state", join(x.state.Name)})
	writes := []Write{described, set(location, x.state.Name)}
	if former.version > 0 && former.value != x.state.Name {
		other, _, err := x.ledger.State(ctx, former.value)
		if err != nil {
			return err
		}
		if other.Location == x.state.Location {
			writes = append(writes, remove(stateKey(former.value)))
		}
	}
	return x.ledger.store.Commit(ctx, writes...)
}

// Finish records that a version is wholly indexed. Until then, indexing it again redoes the work.
func (x *Indexing) Finish(ctx context.Context, v StateVersion) error {
	return x.ledger.store.Commit(ctx, set(versionKey(x.state.Name, v.Time), v), x.hold.next(hold{}))
}

// Abandon lets the next writer in at once, after a failure.
func (x *Indexing) Abandon(ctx context.Context) error {
	_, err := x.ledger.store.Put(ctx, x.hold.next(hold{Redo: x.hold.value.Redo}))
	return err
}
