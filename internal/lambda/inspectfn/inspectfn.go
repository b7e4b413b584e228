// Package inspectfn reads live values through the Terraform provider. The table's stream tells it of findings, for which
// it queues delayed requests. The queue brings those back, and a schedule has it go on with the daily rounds.
//
// Its settings, besides the shared ones:
//
//	DRIFTLEDGER_INSPECT_QUEUE     the URL of its queue
//	DRIFTLEDGER_READ_ROLE         the name of the role to assume in each account
//	DRIFTLEDGER_PROVIDER_BUCKET   where `driftledger provider upload` put the provider
//	DRIFTLEDGER_PROVIDER_VERSION  what that command printed
//	DRIFTLEDGER_PROVIDER_SHA256   likewise
//	DRIFTLEDGER_STATE_READS       optional: how many resources of whole states to read in each scheduled run
package inspectfn

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strconv"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/sqs"
	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/adapter/provider"
	"github.com/driftledger/driftledger/internal/adapter/providerpack"
	"github.com/driftledger/driftledger/internal/adapter/statesource"
	"github.com/driftledger/driftledger/internal/app/inspecting"
	"github.com/driftledger/driftledger/internal/app/inspectjob"
	"github.com/driftledger/driftledger/internal/inspect"
	"github.com/driftledger/driftledger/internal/lambda"
	"github.com/driftledger/driftledger/internal/lambda/hcpenv"
)

// Handler answers a batch from the stream or the queue, or an inspectjob.Event.
type Handler = lambda.Handler[json.RawMessage, any]

const (
	// perSecond leaves most of an account's API limits to its owner.
	perSecond   = 10
	maxReads    = 2000
	readTimeout = 30 * time.Second
	// timeToFinish is for the reads that are under way when a round stops.
	timeToFinish = 90 * time.Second
)

type handler struct {
	*lambda.Runtime
	loader statesource.Loader
	sqs    *sqs.Client
	read   func(inspecting.Reader, context.Context, *inspecting.State, []string) (inspecting.Inspection, error)

	queue, role string
	stateReads  int

	pack           providerpack.Pack
	bucket, folder string
	unpacked       bool
}

// New returns the handler. It fetches the provider only when it has something to read.
func New(rt *lambda.Runtime) (Handler, error) {
	h, err := newHandler(rt)
	return h.handle, err
}

func newHandler(rt *lambda.Runtime) (*handler, error) {
	var missing []error
	setting := func(name string) string {
		value, err := rt.Setting(name)
		missing = append(missing, err)
		return value
	}
	h := &handler{
		Runtime: rt, loader: hcpenv.Loader(rt), sqs: sqs.NewFromConfig(rt.AWS), read: inspecting.Reader.Read,
		queue: setting("DRIFTLEDGER_INSPECT_QUEUE"), role: setting("DRIFTLEDGER_READ_ROLE"),
		pack:   providerpack.Pack{Version: setting("DRIFTLEDGER_PROVIDER_VERSION"), SHA256: setting("DRIFTLEDGER_PROVIDER_SHA256")},
		bucket: setting("DRIFTLEDGER_PROVIDER_BUCKET"), folder: cmp.Or(rt.Getenv("TMPDIR"), "/tmp"),
	}
	if err := errors.Join(missing...); err != nil {
		return nil, err
	}
	stateReads, err := strconv.Atoi(cmp.Or(rt.Getenv("DRIFTLEDGER_STATE_READS"), "0"))
	if err != nil {
		return nil, fmt.Errorf("DRIFTLEDGER_STATE_READS must be a whole number: %w", err)
	}
	h.stateReads = stateReads
	return h, nil
}

func (h *handler) handle(ctx context.Context, event json.RawMessage) (any, error) {
	switch gjson.GetBytes(event, "Records.0.eventSource").Str {
	case "aws:dynamodb":
		return answer(ctx, event, h.requestWritten)
	case "aws:sqs":
		return answer(ctx, event, h.serve)
	}
	return answer(ctx, event, h.runJob)
}

func answer[Event, Reply any](ctx context.Context, text json.RawMessage, handle func(context.Context, Event) (Reply, error)) (any, error) {
	var event Event
	if err := json.Unmarshal(text, &event); err != nil {
		return nil, fmt.Errorf("read the event: %w", err)
	}
	return handle(ctx, event)
}

func (h *handler) runJob(ctx context.Context, event inspectjob.Event) (any, error) {
	switch event.Job {
	case inspectjob.Rounds:
		return nil, h.resumeRounds(ctx)
	case inspectjob.Unread:
		return nil, h.requestUnread(ctx)
	case inspectjob.Check:
		return h.check(ctx, event.Accounts), nil
	}
	return nil, fmt.Errorf("there is no job %q: the jobs are %s, %s and %s", event.Job, inspectjob.Check, inspectjob.Rounds, inspectjob.Unread)
}

func (h *handler) resumeRounds(ctx context.Context) error {
	w, err := h.worker(ctx)
	if err != nil {
		return err
	}
	stop := ctx
	if deadline, ok := ctx.Deadline(); ok {
		var cancel context.CancelFunc
		stop, cancel = context.WithDeadline(ctx, deadline.Add(-timeToFinish))
		defer cancel()
	}
	if err := w.ReadOpenFindings(ctx, stop); err != nil || h.stateReads <= 0 {
		return err
	}
	return w.ReadWholeStates(ctx, stop, h.stateReads)
}

func (h *handler) worker(ctx context.Context) (inspectjob.Worker, error) {
	service, err := h.Service(ctx)
	reader := inspecting.Reader{
		Service: service, Loader: h.loader, Provider: h.executable(),
		Inspector: inspect.Inspector{Role: h.role, PerSecond: perSecond, MaxReads: maxReads},
	}
	read := func(ctx context.Context, state *inspecting.State, addresses []string) (found inspecting.Inspection, err error) {
		err = lambda.Contain(func() error {
			found, err = h.read(reader, ctx, state, addresses)
			return err
		})
		return found, err
	}
	return inspectjob.Worker{Reader: reader, Prepare: h.unpack, Read: read, Log: h.Log}, err
}

// executable finds the function's credentials in its environment. Lambda gives it no home folder.
func (h *handler) executable() provider.Executable {
	return provider.Executable{Path: h.pack.Path(h.folder), Env: append(os.Environ(), "HOME="+h.folder), Timeout: readTimeout, Cache: h.folder}
}

// unpack fetches the provider, once in an instance's life.
func (h *handler) unpack(ctx context.Context) error {
	if h.unpacked {
		return nil
	}
	began := h.Now()
	if err := h.pack.Unpack(ctx, h.Files, h.bucket, h.folder); err != nil {
		return err
	}
	h.unpacked = true
	h.Log.InfoContext(ctx, "provider unpacked", "version", h.pack.Version, "seconds", h.Now().Sub(began).Seconds())
	return nil
}
