package ledger

import (
	"bytes"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/driftledger/driftledger/internal/change/target"
	"github.com/driftledger/driftledger/internal/judge"
	"github.com/driftledger/driftledger/internal/store"
)

// maxSightings is how far back a verdict looks for a resource's tags.
const maxSightings = 16

func sightingPartition(r target.Ref) string {
	return store.Join("seen", r.Account, r.Region, r.Prefix, r.Kind, r.Within, r.Name)
}

// Sightings gives the latest few of one sort on a resource, up to a time, newest first.
func (l *Ledger) Sightings(ctx context.Context, ref target.Ref, sort judge.Sort, until time.Time) ([]judge.Sighting, error) {
	return store.Values[judge.Sighting](ctx, l.Store, store.Query{
		Partition: sightingPartition(ref), From: string(sort), To: store.Join(string(sort), store.Stamp(until)) + "$",
		Descending: true, Limit: maxSightings,
	})
}

// AddSightings stores sightings, and returns those that were new or altered.
func (l *Ledger) AddSightings(ctx context.Context, seen []judge.Sighting) ([]judge.Sighting, error) {
	byKey := make(map[store.Key]judge.Sighting, len(seen))
	for _, s := range seen {
		byKey[store.At(sightingPartition(s.Ref), store.Join(string(s.Sort), store.Stamp(s.Time), s.Change))] = s
	}
	olds, err := l.Store.Get(ctx, slices.Collect(maps.Keys(byKey))...)
	if err != nil {
		return nil, err
	}
	var (
		news   []judge.Sighting
		writes []store.Write
	)
	for key, s := range byKey {
		if w := store.Set(key, s); !bytes.Equal(w.Body, olds[key].Body) {
			news, writes = append(news, s), append(writes, w)
		}
	}
	_, err = l.Store.Put(ctx, writes...)
	return news, err
}
