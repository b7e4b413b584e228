// Package indexfn indexes the states that S3, or the polling job, says were written, and takes
// the plans that CI puts in the inbox.
package indexfn

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/aws/aws-lambda-go/events"

	"github.com/driftledger/driftledger/internal/adapter/statesource"
	"github.com/driftledger/driftledger/internal/app/statepoll"
	"github.com/driftledger/driftledger/internal/change/tenure"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/lambda"
	"github.com/driftledger/driftledger/internal/lambda/hcpenv"
	"github.com/driftledger/driftledger/internal/store"
)

// conflictTries is how often a state is offered while another writer has it. The waits come to
// under a minute; a message that fails comes back only after the queue's visibility timeout.
const conflictTries = 9

var errNoState = errors.New("no configured state")

type handler struct {
	*lambda.Runtime
	loader statesource.Loader
}

// New returns the handler of batches of S3 events, in the form of bucket notifications or of
// EventBridge. Objects that are no configured state or plan are passed over. A bad message fails alone.
func New(rt *lambda.Runtime) (lambda.QueueHandler, error) {
	return handler{rt, hcpenv.Loader(rt)}.handle, nil
}

func (h handler) handle(ctx context.Context, batch events.SQSEvent) (reply events.SQSEventResponse, err error) {
	cfg, err := h.Config.Get(ctx)
	if err != nil {
		return reply, err
	}
	results := map[object]error{} // S3 repeats events, and a state is costly to read
	for i := range batch.Records {
		message := &batch.Records[i]
		objects, err := written(message.Body)
		for _, o := range objects {
			if _, done := results[o]; !done {
				results[o] = lambda.Contain(func() error { return h.index(ctx, cfg, o) })
			}
			err = errors.Join(err, results[o])
		}
		if err != nil {
			h.Fail(ctx, &reply, message.MessageId, err)
		}
	}
	return reply, nil
}

func (h handler) load(ctx context.Context, cfg *config.Config, location, version string) (tenure.Version, error) {
	source, ok := statesource.At(cfg, location)
	if !ok {
		return tenure.Version{}, errNoState
	}
	return h.loader.Load(ctx, source, version)
}

func (h handler) index(ctx context.Context, cfg *config.Config, o object) error {
	if key, ok := strings.CutPrefix(o.location, h.inbox()); ok && !o.polled {
		return h.takePlan(ctx, cfg, o, key)
	}
	version, err := h.load(ctx, cfg, o.location, o.version)
	if err != nil && o.literal != "" {
		if other, otherErr := h.load(ctx, cfg, o.literal, o.version); otherErr == nil || errors.Is(err, errNoState) {
			version, err = other, otherErr
		}
	}
	switch {
	case errors.Is(err, errNoState):
		h.Log.InfoContext(ctx, "object is no configured state", "location", o.location)
		return nil
	case errors.Is(err, fs.ErrNotExist): // no retry brings it back, and its successor has an event of its own
		h.Log.WarnContext(ctx, "state version is gone", "version", o.version, "error", err)
		return nil
	case err != nil:
		return err
	}
	if o.polled {
		// A state that is back unchanged is older than its own retirement, which it must follow.
		poll, err := statepoll.Polls(h.Ledger.Store).Get(ctx, version.Name)
		if err != nil {
			return err
		}
		if !poll.Retired.IsZero() && !version.Time.Truncate(time.Second).After(poll.Retired) {
			version.Time = poll.Retired.Add(time.Second)
		}
	}
	ingester := h.Ingester(cfg)
	tally, err := ingester.Index(ctx, version)
	for try := 1; try < conflictTries && errors.Is(err, store.ErrConflict); try++ {
		select {
		case <-time.After(rand.N(100 * time.Millisecond << try)):
			tally, err = ingester.Index(ctx, version)
		case <-ctx.Done():
			err = ctx.Err()
		}
	}
	if err != nil {
		return fmt.Errorf("index %s: %w", o.location, err)
	}
	h.Log.InfoContext(ctx, "state indexed", "state", version.Name, "version", o.version, "serial", version.Serial,
		"claims", len(version.Claims), "amended", tally.Amended, "findings_opened", tally.Opened, "findings_withdrawn", tally.Withdrawn)
	return nil
}
