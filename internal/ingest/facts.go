package ingest

import (
	"cmp"
	"context"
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

	sessions  answers[string, optional[origin.Session]]
	states    answers[string, optional[judge.State]]
	sightings answers[sightingsOf, []judge.Sighting]
	lacking   answers[struct{}, []string]
	// filing gives the claims as they have been since the last filing. Rounds share those.
	filing answers[struct{}, *filedClaims]

	mu  sync.Mutex
	err error
}

type sightingsOf struct {
	ref   target.Ref
	sort  judge.Sort
	until time.Time
}

type optional[T any] struct {
	value T
	ok    bool
}

// filedClaims holds the claims that were read while the ledger had one mark of its last filing.
type filedClaims struct {
	mark string
	answers[ownership.Key, *tenure.List]
}

// maxKeptNames is how many names' claims one round leaves to the next. They take about 2 KB each.
const maxKeptNames = 10_000

// keptClaims passes claims from one round to the next, for as long as none are filed.
type keptClaims struct {
	mu   sync.Mutex
	last *filedClaims
}

func (k *keptClaims) current(ctx context.Context, l *ledger.Ledger) (*filedClaims, error) {
	mark, err := l.LastFiling(ctx)
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.last == nil || k.last.mark != mark || k.last.count() > maxKeptNames {
		k.last = &filedClaims{mark: mark}
		k.last.read = l.Tenures
	}
	return k.last, err
}

func newFacts(ctx context.Context, l *ledger.Ledger, kept *keptClaims) *facts {
	f := &facts{ctx: ctx, ledger: l}
	f.sessions.read = func(ctx context.Context, key string) (optional[origin.Session], error) {
		s, ok, err := l.Session(ctx, key)
		return optional[origin.Session]{s, ok}, err
	}
	f.states.read = func(ctx context.Context, name string) (optional[judge.State], error) {
		s, ok, err := l.State(ctx, name)
		return optional[judge.State]{s, ok}, err
	}
	f.sightings.read = func(ctx context.Context, q sightingsOf) ([]judge.Sighting, error) {
		return l.Sightings(ctx, q.ref, q.sort, q.until)
	}
	f.lacking.read = func(ctx context.Context, _ struct{}) ([]string, error) { return l.StatesLacking(ctx) }
	f.filing.read = func(ctx context.Context, _ struct{}) (*filedClaims, error) { return kept.current(ctx, l) }
	return f
}

func (f *facts) Session(key string) (origin.Session, bool) {
	found := ask(f, &f.sessions, key)
	return found.value, found.ok
}

func (f *facts) State(name string) (judge.State, bool) {
	found := ask(f, &f.states, name)
	return found.value, found.ok
}

func (f *facts) Tenures(key ownership.Key) *tenure.List { return ask(f, &f.claims().answers, key) }

func (f *facts) claims() *filedClaims { return ask(f, &f.filing, struct{}{}) }

func (f *facts) Sightings(ref target.Ref, sort judge.Sort, until time.Time) []judge.Sighting {
	return ask(f, &f.sightings, sightingsOf{ref, sort, until})
}

func (f *facts) unread() []string { return ask(f, &f.lacking, struct{}{}) }

func ask[Q comparable, A any](f *facts, known *answers[Q, A], question Q) A {
	value, err := known.get(f.ctx, question)
	if err != nil {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.err = cmp.Or(f.err, err)
	}
	return value
}

// stale reads the answers again, and reports whether any has changed. It passes over claims unless some have been filed.
func (f *facts) stale() (bool, error) {
	doubtful := slices.Concat(f.sessions.rereads(), f.states.rereads(), f.sightings.rereads(), f.lacking.rereads())
	if f.filing.count() > 0 {
		mark, err := f.ledger.LastFiling(f.ctx)
		if err != nil {
			return false, err
		}
		if claims := f.claims(); mark != claims.mark {
			doubtful = append(doubtful, claims.rereads()...)
		}
	}
	changed, err := parallel.Map(f.ctx, doubtful, func(ctx context.Context, r reread) (bool, error) { return r(ctx) })
	return slices.Contains(changed, true), err
}

// Err gives the first read that failed.
func (f *facts) Err() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.err
}
