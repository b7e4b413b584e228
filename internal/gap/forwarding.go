package gap

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/driftledger/driftledger/internal/store"
)

const (
	// joiningTime is how long a place may show in the trail before its forwarder counts as missing.
	// A StackSet is given as long to reach every account.
	joiningTime = 3 * time.Hour
	// settlingTime is how long after a place's first event all of its new rules may take to work.
	settlingTime = time.Minute
)

// Place is one account's region.
type Place struct{ Account, Region string }

// Forwarding is what is known of when a place began to forward to the hub.
type Forwarding struct {
	// Heard is the earliest time at which it is known to have forwarded.
	Heard time.Time
	// Swept is the time of the earliest call that the sweep found there while it had not been heard.
	Swept time.Time
}

// Precedes reports whether a call at some time was made before the place could be expected to forward it.
func (f Forwarding) Precedes(call time.Time) bool {
	if !f.Heard.IsZero() {
		return call.Before(f.Heard.Add(settlingTime))
	}
	return f.Swept.IsZero() || call.Before(f.Swept.Add(joiningTime))
}

func (p Place) key(what string) store.Key {
	return store.At("%forwarding#"+store.Join(p.Account), store.Join(p.Region, what))
}

func (p Place) heardKey() store.Key { return p.key("heard") }
func (p Place) sweptKey() store.Key { return p.key("swept") }

// ReadForwarding gives what is known of some places.
func ReadForwarding(ctx context.Context, s store.Store, places []Place) (map[Place]Forwarding, error) {
	var keys []store.Key
	for _, p := range places {
		keys = append(keys, p.heardKey(), p.sweptKey())
	}
	times, err := store.ReadAll[time.Time](ctx, s, keys)
	if err != nil {
		return nil, fmt.Errorf("read when forwarding began: %w", err)
	}
	known := map[Place]Forwarding{}
	for _, p := range places {
		known[p] = Forwarding{Heard: times[p.heardKey()].Value, Swept: times[p.sweptKey()].Value}
	}
	return known, nil
}

// Earliest holds the earliest time that was added for each place.
type Earliest map[Place]time.Time

// Add keeps a time, unless the place has an earlier one.
func (e Earliest) Add(p Place, at time.Time) {
	if known, ok := e[p]; !ok || at.Before(known) {
		e[p] = at
	}
}

// NoteHeard keeps that places were forwarding at some times.
func NoteHeard(ctx context.Context, s store.Store, times Earliest) error {
	return noteEarliest(ctx, s, times, Place.heardKey)
}

// NoteSwept keeps that the sweep found calls of some times, in places that have not been heard.
func NoteSwept(ctx context.Context, s store.Store, times Earliest) error {
	return noteEarliest(ctx, s, times, Place.sweptKey)
}

func noteEarliest(ctx context.Context, s store.Store, times Earliest, keyOf func(Place) store.Key) error {
	if len(times) == 0 {
		return nil
	}
	wanted := map[store.Key]store.Item{}
	for p, at := range times {
		// An earlier time has a higher version, so it stands whichever writer comes first.
		wanted[keyOf(p)] = store.Item{Key: keyOf(p), Version: math.MaxUint32 - at.Unix(), Body: store.Encode(at.UTC())}
	}
	stored, err := s.Get(ctx, slices.Collect(maps.Keys(wanted))...)
	var writes []store.Write
	for key, item := range wanted {
		if stored[key].Version < item.Version {
			writes = append(writes, store.Write{Item: item, If: store.IfHigher})
		}
	}
	if err == nil && len(writes) > 0 {
		_, err = s.Put(ctx, writes...)
	}
	if err != nil {
		return fmt.Errorf("note when forwarding began: %w", err)
	}
	return nil
}
