package store

import (
	"cmp"
	"context"
	"crypto/rand"
	"time"
)

// A Lease is the sole right to do some work, until it is released or its term runs out. Its item also
// keeps a note, a struct of type T, from one holder to the next. It is not safe for concurrent use.
type Lease[T any] struct {
	store  Store
	now    func() time.Time
	holder string
	item   Stored[leaseBody[T]]
}

type leaseBody[T any] struct {
	Holder string    `json:"holder,omitempty"`
	Until  time.Time `json:"until,omitzero"`
	Note   T         `json:",embed"` //nolint:staticcheck // it does not know this option of json v2
}

// ReadLease reads the lease at a key, and does not take it.
func ReadLease[T any](ctx context.Context, s Store, key Key, now func() time.Time) (*Lease[T], error) {
	item, err := Read[leaseBody[T]](ctx, s, key)
	return &Lease[T]{store: s, now: now, holder: rand.Text(), item: item}, err
}

// Note gives the note as it was last read or written.
func (l *Lease[T]) Note() T { return l.item.Value.Note }

// Left gives how much of the term is left.
func (l *Lease[T]) Left() time.Duration { return l.item.Value.Until.Sub(l.now()) }

// Take takes or extends the lease. It fails with ErrConflict if another has it, or has had it since it was read.
func (l *Lease[T]) Take(ctx context.Context, term time.Duration, note T) error {
	if l.item.Value.Holder != l.holder && l.Left() > 0 {
		return ErrConflict
	}
	return l.write(ctx, leaseBody[T]{l.holder, l.now().Add(term), note})
}

// Release ends the lease. It fails with ErrConflict if the term ran out and another took the lease.
func (l *Lease[T]) Release(ctx context.Context, note T) error {
	return l.write(ctx, leaseBody[T]{Holder: l.holder, Note: note})
}

func (l *Lease[T]) write(ctx context.Context, body leaseBody[T]) error {
	err := PutAll(ctx, l.store, l.item.Next(body))
	if err == nil {
		l.item.Version, l.item.Value = l.item.Version+1, body
		return nil
	}
	// The write may have been made, and only its reply lost.
	current, readErr := Read[leaseBody[T]](ctx, l.store, l.item.Key)
	if readErr != nil || current.Value.Holder != l.holder || !current.Value.Until.Equal(body.Until) {
		return cmp.Or(readErr, err) // unread, a conflict may be this holder's own write
	}
	l.item = current
	return nil
}
