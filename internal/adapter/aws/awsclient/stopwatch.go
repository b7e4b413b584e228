package awsclient

import (
	"context"
	"sync"
	"time"

	"github.com/aws/smithy-go/middleware"
)

// A Stopwatch runs while any call to AWS is under way. The zero value is ready to use.
type Stopwatch struct {
	mu    sync.Mutex
	calls int
	since time.Time
	total time.Duration
}

// Watch is an option for aws.Config.APIOptions. It times each call from its arguments to its result.
func (s *Stopwatch) Watch(stack *middleware.Stack) error {
	return stack.Initialize.Add(middleware.InitializeMiddlewareFunc("Stopwatch",
		func(ctx context.Context, in middleware.InitializeInput, next middleware.InitializeHandler) (middleware.InitializeOutput, middleware.Metadata, error) {
			defer s.Begin()()
			return next.HandleInitialize(ctx, in)
		}), middleware.Before)
}

// Begin counts a call as under way until end is called.
func (s *Stopwatch) Begin() (end func()) {
	s.count(+1)
	return func() { s.count(-1) }
}

// Elapsed is the time so far. Calls that overlap count once.
func (s *Stopwatch) Elapsed() time.Duration { return s.count(0) }

func (s *Stopwatch) count(calls int) time.Duration {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := time.Now()
	if s.calls > 0 {
		s.total += now.Sub(s.since)
	}
	s.calls, s.since = s.calls+calls, now
	return s.total
}
