package ingest

import (
	"context"
	"reflect"
	"sync"
)

// answers reads the answer to each question of one kind once, for any number of goroutines.
type answers[Q comparable, A any] struct {
	read func(context.Context, Q) (A, error)

	mu    sync.Mutex
	known map[Q]*answer[A]
}

type answer[A any] struct {
	once  sync.Once
	value A
	err   error
}

// A reread reports whether an answer is now another.
type reread func(context.Context) (changed bool, err error)

func (as *answers[Q, A]) get(ctx context.Context, question Q) (A, error) {
	as.mu.Lock()
	a := as.known[question]
	if a == nil {
		if as.known == nil {
			as.known = map[Q]*answer[A]{}
		}
		a = &answer[A]{}
		as.known[question] = a
	}
	as.mu.Unlock()
	a.once.Do(func() { a.value, a.err = as.read(ctx, question) })
	return a.value, a.err
}

func (as *answers[Q, A]) count() int {
	as.mu.Lock()
	defer as.mu.Unlock()
	return len(as.known)
}

// rereads gives one for each question that has been asked.
func (as *answers[Q, A]) rereads() []reread {
	as.mu.Lock()
	defer as.mu.Unlock()
	all := make([]reread, 0, len(as.known))
	for question := range as.known {
		all = append(all, func(ctx context.Context) (bool, error) {
			was, err := as.get(ctx, question)
			if err != nil {
				return false, err
			}
			now, err := as.read(ctx, question)
			return !reflect.DeepEqual(now, was), err
		})
	}
	return all
}
