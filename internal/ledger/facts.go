package ledger

import (
	"bytes"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/driftledger/driftledger/internal/base/parallel"
	"github.com/driftledger/driftledger/internal/base/stream"
	"github.com/driftledger/driftledger/internal/change/origin"
	"github.com/driftledger/driftledger/internal/change/target"
	"github.com/driftledger/driftledger/internal/judge"
	"github.com/driftledger/driftledger/internal/store"
)

// longestDelay is how long a record can wait in a queue. A session is kept for that long after it
// expired by event time, or after it was stored if that is later, as when history is replayed.
const longestDelay = 14 * 24 * time.Hour

func sessionPartition(key string) string { return store.Join("session", key) }

func sessionKey(key string) store.Key { return store.At(sessionPartition(key), "session") }

// Session finds a session by its access key.
func (l *Ledger) Session(ctx context.Context, key string) (origin.Session, bool, error) {
	found, err := store.Read[origin.Session](ctx, l.Store, sessionKey(key))
	return found.Value, found.Version > 0, err
}

// AddSession stores a session, or what it adds to the stored view of it.
func (l *Ledger) AddSession(ctx context.Context, s origin.Session) error {
	return store.Contend(ctx, func() error {
		old, err := store.Read[origin.Session](ctx, l.Store, sessionKey(s.Key))
		if err != nil {
			return err
		}
		merged := s
		if old.Version > 0 {
			merged = origin.MergeSessions(old.Value, s)
			if bytes.Equal(store.Encode(merged), store.Encode(old.Value)) {
				return nil
			}
		}
		w := old.Next(merged)
		w.Indexed.Set(store.Pending, store.At("session", store.Join(store.Stamp(slices.MaxFunc([]time.Time{merged.Expires, l.Now()}, time.Time.Compare)), s.Key)))
		return store.PutAll(ctx, l.Store, w)
	})
}

// ForgetSessions removes the sessions that no record still to come can use, with their lists of
// waiting changes. A change keeps its own copy of those that it used.
func (l *Ledger) ForgetSessions(ctx context.Context) error {
	const pageSize = 400
	expired := store.Query{Index: store.Pending, Partition: "session", To: store.Stamp(l.Now().Add(-longestDelay))}
	for sessions, err := range stream.Pages(l.Store.Query(ctx, expired), pageSize) {
		if err != nil {
			return err
		}
		err = parallel.Each(ctx, len(sessions), func(ctx context.Context, i int) error {
			return store.Clear(ctx, l.Store, store.Query{Partition: sessions[i].Partition})
		})
		if err != nil {
			return err
		}
	}
	return nil
}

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
