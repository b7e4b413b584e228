package lambda

import (
	"context"
	"sync"
	"time"
)

const freshFor = time.Minute

// Fresh is a value that is loaded again when it is a minute old. Once it has loaded, a failure to
// load is logged, and the last good value stands for another minute.
type Fresh[T any] struct {
	host Host
	load func(context.Context) (T, error)

	mu      sync.Mutex
	value   T
	loaded  bool
	triedAt time.Time
}

// NewFresh returns a value that load gives.
func NewFresh[T any](host Host, load func(context.Context) (T, error)) *Fresh[T] {
	return &Fresh[T]{host: host, load: load}
}

// Get gives the value. It fails only if there has never been a good one.
func (f *Fresh[T]) Get(ctx context.Context) (T, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	now := f.host.Now()
	if f.loaded && now.Sub(f.triedAt) < freshFor {
		return f.value, nil
	}
	switch value, err := f.load(ctx); {
	case err == nil:
		f.value, f.loaded = value, true
	case f.loaded:
		f.host.Log.ErrorContext(ctx, "keeping the last good setting", "error", err)
	default:
		return value, err
	}
	f.triedAt = now
	return f.value, nil
}
