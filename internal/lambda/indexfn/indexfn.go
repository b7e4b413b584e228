// Package indexfn indexes the states that S3, or the polling job, says were written, and takes
// the plans that CI puts in the inbox.
package indexfn

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/aws/aws-lambda-go/events"

	"github.com/driftledger/driftledger/internal/adapter/statesource"
	"github.com/driftledger/driftledger/internal/app"
	"github.com/driftledger/driftledger/internal/app/statepoll"
	"github.com/driftledger/driftledger/internal/change/tenure"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/lambda"
	"github.com/driftledger/driftledger/internal/lambda/hcpenv"
	"github.com/driftledger/driftledger/internal/ledger"
)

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
	service, err := h.Service(ctx)
	if err != nil {
		return reply, err
	}
	results := map[object]error{} // S3 repeats events, and a state is costly to read
	for i := range batch.Records {
		message := &batch.Records[i]
		objects, err := written(message.Body)
		for _, o := range objects {
			if _, done := results[o]; !done {
				results[o] = lambda.Contain(func() error { return h.index(ctx, service, o) })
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
	loaded, err := h.loader.Load(ctx, source, version)
	if !stateWasRead(err) && !errors.Is(err, fs.ErrNotExist) {
		err = errors.Join(err, h.Ledger.NoteUnread(ctx, ledger.Unread{State: source.Name, Location: source.Location, Error: err.Error()}))
	}
	return loaded, err
}

func stateWasRead(err error) bool {
	_, onlyCode := errors.AsType[statesource.CodeError](err)
	return err == nil || onlyCode
}

func (h handler) index(ctx context.Context, service app.Service, o object) error {
	if key, ok := strings.CutPrefix(o.location, h.inbox()); ok && !o.polled {
		return h.takePlan(ctx, service, o, key)
	}
	version, err := h.load(ctx, service.Config, o.location, o.version)
	if !stateWasRead(err) && o.literal != "" {
		if other, otherErr := h.load(ctx, service.Config, o.literal, o.version); stateWasRead(otherErr) || errors.Is(err, errNoState) {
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
	case !stateWasRead(err):
		return err
	}
	codeErr := err
	if o.polled {
		version.Time, err = statepoll.IndexTime(ctx, h.Ledger.Store, version)
		if err != nil {
			return err
		}
	}
	tally, err := service.IndexLoaded(ctx, version, codeErr)
	if err != nil {
		return fmt.Errorf("index %s: %w", o.location, err)
	}
	h.Log.InfoContext(ctx, "state indexed", "state", version.Name, "version", o.version, "serial", version.Serial,
		"claims", len(version.Claims), "amended", tally.Amended, "findings_opened", tally.Opened, "findings_withdrawn", tally.Withdrawn)
	return codeErr // so that it comes again, when the code may be readable
}
