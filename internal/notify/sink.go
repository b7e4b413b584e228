package notify

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/driftledger/driftledger/internal/outbox"
	"github.com/driftledger/driftledger/internal/view/message"
)

// Sink is a service that shows messages in channels. Its methods neither retry nor sleep: each
// failure is an *Error, whose Fault says whether and when to try again.
type Sink interface {
	// Name names the sink's own queue in the outbox.
	Name() outbox.Sink
	Post(ctx context.Context, channel string, m message.Message) (Ref, error)
	// Update replaces a message. A sink that cannot fails with Gone, and is sent a new one.
	Update(ctx context.Context, ref Ref, m message.Message) error
	// Broadcast replies to a message in a way that notifies its channel.
	Broadcast(ctx context.Context, ref Ref, m message.Message) error
	// UserByEmail gives the id with which to mention a person, or "" if there is none.
	UserByEmail(ctx context.Context, email string) (string, error)
}

// EventSink is a service that takes each event of a finding, and can tell a repeat by its ID.
// It fails as a Sink does.
type EventSink interface {
	Send(ctx context.Context, e *outbox.Event) error
}

// SummarySink is one channel that shows messages and cannot edit them. It fails as a Sink does.
type SummarySink interface {
	Post(ctx context.Context, m message.Message) error
}

// Ref identifies a posted message, by the sink's ids for its channel and for it.
type Ref struct{ ChannelID, TS string }

// Fault is what a failure means for the caller.
type Fault uint8

// The faults. Only after Uncertain may the sink have acted.
const (
	Refused     Fault = iota + 1 // for a reason that has no remedy here
	Throttled                    // try again after RetryAfter
	Unavailable                  // try again
	Uncertain                    // trying a post again may show it twice
	BadChannel                   // unknown, private, archived or read-only
	BadToken                     // no call will work
	BadPayload                   // a smaller message may work
	Gone                         // the message can no longer be updated
)

// Error is a failed call to a sink. It never holds a secret.
type Error struct {
	Op         string // the sink's name, and what was tried
	Fault      Fault
	Code       string // the sink's error code, or what went wrong on the way
	Advice     string // how to fix it, if that is known
	RetryAfter time.Duration
}

func (e *Error) Error() string {
	text := e.Op + ": " + e.Code
	switch {
	case e.Fault == Throttled:
		return fmt.Sprintf("%s; try again in %s", text, max(e.RetryAfter.Round(time.Second), time.Second))
	case e.Advice != "":
		return text + "; " + e.Advice
	}
	return text
}

// FaultOf gives the fault of the *Error in err's chain, or 0.
func FaultOf(err error) Fault {
	if failure, ok := errors.AsType[*Error](err); ok {
		return failure.Fault
	}
	return 0
}
