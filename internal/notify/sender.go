package notify

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/driftledger/driftledger/internal/view/message"
)

const (
	alertAttempts = 3 // at one call for an alert while the sink is unavailable
	maxOutages    = 3 // calls in a row that find the sink down, before a run ends
)

var errNoChannel = errors.New("no working channel")

// A sender makes one run's calls to a sink. It does all the retrying, and knows when to give up.
type sender struct {
	sink     Sink
	patience time.Duration // how long to go on with no call working
	attempts int           // at one call while the sink is unavailable

	// Since the last call that worked:
	wasted  time.Duration
	outages int
	// gaveUp means that no further call is worth making.
	gaveUp bool
}

// scheduled gives the sender of a digest or an escalation. It waits out a rate limit of about half
// a minute, but leaves an outage to the job's next run.
func scheduled(sink Sink) *sender {
	return &sender{sink: sink, patience: 45 * time.Second, attempts: 1}
}

// post sends a message to the first of some channels that takes it. Those that are empty or repeated
// are skipped, and with none left it fails with errNoChannel. compose gives the message's forms for
// a channel, fullest first, and is told why the channel before refused it, if one did.
func (s *sender) post(ctx context.Context, channels []string, compose func(channel string, refusal error) []message.Message) (Ref, error) {
	var ref Ref
	var refusal error
	for i, channel := range channels {
		if channel == "" || slices.Contains(channels[:i], channel) {
			continue
		}
		err := s.offer(ctx, compose(channel, refusal), false, func(ctx context.Context, form message.Message) (err error) {
			ref, err = s.sink.Post(ctx, channel, form)
			return err
		})
		if FaultOf(err) != BadChannel {
			return ref, err
		}
		refusal = err
	}
	return Ref{}, cmp.Or(refusal, errNoChannel)
}

// offer sends the fullest form of a message that the sink takes.
func (s *sender) offer(ctx context.Context, forms []message.Message, repeatable bool, send func(context.Context, message.Message) error) error {
	var err error
	for _, form := range forms {
		err = s.call(ctx, repeatable, func(ctx context.Context) error { return send(ctx, form) })
		if FaultOf(err) != BadPayload {
			break
		}
	}
	return err
}

// call makes one call, and retries it while patience lasts. Only a repeatable one is tried again after a
// failure in which the sink may have acted.
func (s *sender) call(ctx context.Context, repeatable bool, do func(context.Context) error) error {
	start := time.Now()
	ctx, cancel := context.WithTimeout(ctx, s.patience-s.wasted)
	defer cancel()
	for attempt := 1; ; attempt++ {
		err := do(ctx)
		failure, ok := errors.AsType[*Error](err)
		if !ok {
			s.wasted, s.outages = 0, 0
			return err
		}
		pause := max(failure.RetryAfter, time.Duration(attempt)*s.patience/32)
		again := failure.Fault == Throttled ||
			attempt < s.attempts && (failure.Fault == Unavailable || failure.Fault == Uncertain && repeatable)
		if !again || !s.affords(time.Since(start)+pause) || sleep(ctx, pause) != nil {
			s.failed(failure.Fault, time.Since(start))
			return err
		}
	}
}

// affords reports whether a call would still have time to finish after a delay. One that is cut
// short may have posted, and would be posted again.
func (s *sender) affords(delay time.Duration) bool { return s.wasted+delay < s.patience*3/4 }

func (s *sender) failed(fault Fault, took time.Duration) {
	switch fault {
	case BadToken, Throttled:
		s.gaveUp = true
	case Unavailable, Uncertain:
		s.wasted += took
		s.outages++
		s.gaveUp = s.outages >= maxOutages || !s.affords(0)
	default: // The sink is up, and the fault is this message's or channel's
	}
}

const (
	// longestWait is as long as a rate limit lasts: the sink counts calls by the minute.
	longestWait = time.Minute
	// timeToCall is what must be left after a wait. A post that is cut short may be shown twice.
	timeToCall = 10 * time.Second
	maxWaits   = 5
)

// WaitOut does work again after each Retry-After that ends it, and gives its last error. It gives
// up on a wait of over a minute, or one that ctx has no time for, and after five waits.
func WaitOut(ctx context.Context, work func() error) error {
	for waits := 0; ; waits++ {
		err := work()
		failure, ok := errors.AsType[*Error](err)
		if !ok || failure.Fault != Throttled || failure.RetryAfter > longestWait || waits == maxWaits {
			return err
		}
		if deadline, ok := ctx.Deadline(); ok && time.Until(deadline) < failure.RetryAfter+timeToCall {
			return err
		}
		if sleep(ctx, failure.RetryAfter) != nil {
			return err
		}
	}
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
