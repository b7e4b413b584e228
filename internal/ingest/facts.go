package ingest

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/driftledger/driftledger/internal/base/parallel"
	"github.com/driftledger/driftledger/internal/change/origin"
	"github.com/driftledger/driftledger/internal/change/ownership"
	"github.com/driftledger/driftledger/internal/change/target"
	"github.com/driftledger/driftledger/internal/change/tenure"
	"github.com/driftledger/driftledger/internal/judge"
	"github.com/driftledger/driftledger/internal/ledger"
)

// facts answers a judge's questions from the ledger, reading each answer once. A failed read
// looks like an absent fact, so no verdict may be used before Err has been checked.
type facts struct {
	ctx    context.Context // judge.Facts has no I/O in its signatures; a facts lives for one round
	ledger *ledger.Ledger

	mu sync.Mutex
	// answers holds a func() T for each question, which reads its answer when first called.
	answers map[any]any
	// rereads report whether an answer is now another.
	rereads []reread
	err     error
}

type reread struct {
	question any
	changed  func(context.Context) (bool, error)
}

// These are the questions, besides an ownership.Key.
type (
	sessionKey   string
	stateName    string
	unreadStates struct{}
	lastFiling   struct{}
	sightingsOf  struct {
		ref   target.Ref
		sort  judge.Sort
		until time.Time
	}
)

type optional[T any] struct {
	value T
	ok    bool
}

func (f *facts) Session(key string) (origin.Session, bool) {
	found := ask(f, sessionKey(key), func(ctx context.Context) (optional[origin.Session], error) {
		s, ok, err := f.ledger.Session(ctx, key)
		return optional[origin.Session]{s, ok}, err
	})
	return found.value, found.ok
}

func (f *facts) State(name string) (judge.State, bool) {
	found := ask(f, stateName(name), func(ctx context.Context) (optional[judge.State], error) {
		s, ok, err := f.ledger.State(ctx, name)
		return optional[judge.State]{s, ok}, err
	})
	return found.value, found.ok
}

func (f *facts) Tenures(key ownership.Key) *tenure.List {
	f.lastFiling() // which must be read first
	return ask(f, key, func(ctx context.Context) (*tenure.List, error) { return f.ledger.Tenures(ctx, key) })
}

func (f *facts) Sightings(ref target.Ref, sort judge.Sort, until time.Time) []judge.Sighting {
	return ask(f, sightingsOf{ref, sort, until}, func(ctx context.Context) ([]judge.Sighting, error) {
		return f.ledger.Sightings(ctx, ref, sort, until)
	})
}

func (f *facts) lastFiling() string { return ask(f, lastFiling{}, f.ledger.LastFiling) }

func (f *facts) unread() []string { return ask(f, unreadStates{}, f.ledger.StatesLacking) }

// ask reads a question's answer once, for any number of goroutines.
func ask[T any](f *facts, question any, read func(context.Context) (T, error)) T {
	f.mu.Lock()
	answer, asked := f.answers[question].(func() T)
	if !asked {
		answer = sync.OnceValue(func() T {
			value, err := read(f.ctx)
			f.mu.Lock()
			defer f.mu.Unlock()
			f.err = cmp.Or(f.err, err)
			return value
		})
		f.answers[question] = answer
		f.rereads = append(f.rereads, reread{question, func(ctx context.Context) (bool, error) {
			now, err := read(ctx)
			return !reflect.DeepEqual(now, answer()), err
		}})
	}
	f.mu.Unlock()
	return answer()
}

// stale reads the answers again, and reports whether any has changed. It passes over claims unless some have been filed.
func (f *facts) stale() (bool, error) {
	filed := false
	if i := slices.IndexFunc(f.rereads, func(r reread) bool { return r.question == lastFiling{} }); i >= 0 {
		var err error
		if filed, err = f.rereads[i].changed(f.ctx); err != nil {
			return false, err
		}
	}
	doubtful := slices.DeleteFunc(slices.Clone(f.rereads), func(r reread) bool {
		_, isClaim := r.question.(ownership.Key)
		return isClaim && !filed || r.question == lastFiling{}
	})
	changed, err := parallel.Map(f.ctx, doubtful, func(ctx context.Context, r reread) (bool, error) { return r.changed(ctx) })
	return slices.Contains(changed, true), err
}

// Err gives the first read that failed.
func (f *facts) Err() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.err
}
