// Package lambda is what the Lambda functions share: their settings, their log and their ledger.
//
// Settings are environment variables. These are only the shared ones, and a function may read more:
//
//	DRIFTLEDGER_TABLE         the ledger's table
//	DRIFTLEDGER_TABLE_ARN     optional: its ARN, by which changes to the deployment itself are known
//	DRIFTLEDGER_CONFIG        the configuration, as s3://bucket/key
//	DRIFTLEDGER_SLACK_SECRET  for Slack: a secret that holds {"bot_token": …, "signing_secret": …}
//	SLACK_API_URL             for Slack, optional: where Slack is, ending in /
package lambda

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"runtime/debug"
	"strings"
	"sync"
	"time"

	"github.com/aws/aws-lambda-go/events"
	"github.com/aws/aws-lambda-go/lambda"
	"github.com/aws/aws-lambda-go/lambdacontext"
	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/driftledger/driftledger/internal/adapter/aws/awsclient"
	"github.com/driftledger/driftledger/internal/adapter/aws/metrics"
	"github.com/driftledger/driftledger/internal/adapter/blob"
	"github.com/driftledger/driftledger/internal/app"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/deployment"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/store/dynamo"
)

// Host is what a function is given from outside.
type Host struct {
	AWS    aws.Config
	Getenv func(string) string
	Log    *slog.Logger
	Now    func() time.Time
}

// Setting reads a setting that must be there.
func (h Host) Setting(name string) (string, error) {
	value := strings.TrimSpace(h.Getenv(name))
	if value == "" {
		return "", fmt.Errorf("%s is not set in the function's environment", name)
	}
	return value, nil
}

// List reads a setting whose values are separated by commas. It may be absent.
func (h Host) List(name string) []string {
	return strings.Fields(strings.ReplaceAll(h.Getenv(name), ",", " "))
}

// Metrics publishes the deployment's metrics in the log.
func (h Host) Metrics() metrics.Publisher {
	return metrics.Publisher{Log: h.Log, Deployment: strings.TrimSpace(h.Getenv("DRIFTLEDGER_TABLE")), Now: h.Now}
}

// Runtime is what a handler works with. It lasts from one invocation to the next.
type Runtime struct {
	Host
	Ledger *ledger.Ledger
	Files  blob.Finder
	Config *Fresh[*config.Config]
	// Self is the deployment that the function is part of.
	Self deployment.Deployment
}

// Service gives the use cases, on the deployment's ledger and under its present configuration.
func (rt *Runtime) Service(ctx context.Context) (app.Service, error) {
	cfg, err := rt.Config.Get(ctx)
	return app.Service{Ledger: rt.Ledger, Config: cfg, Now: rt.Now, Self: rt.Self}, err
}

// Connect opens the ledger, and meanwhile reads the configuration. A bad one is an error only when it is needed.
func Connect(ctx context.Context, host Host) (*Runtime, error) {
	table, err := host.Setting("DRIFTLEDGER_TABLE")
	if err != nil {
		return nil, err
	}
	location, err := host.Setting("DRIFTLEDGER_CONFIG")
	if err != nil {
		return nil, err
	}
	if !strings.HasPrefix(location, "s3://") {
		return nil, fmt.Errorf("DRIFTLEDGER_CONFIG is %q: write s3://bucket/key", location)
	}
	s3Client := sync.OnceValue(func() *s3.Client { return awsclient.S3(host.AWS) })
	files := blob.Finder{S3: func(context.Context) (*s3.Client, error) { return s3Client(), nil }}
	source := &configSource{location: location, files: files, log: host.Log, metrics: host.Metrics()}
	ahead := make(chan *fetched, 1)
	go func() { ahead <- source.fetch(ctx) }()
	store, err := dynamo.Open(ctx, dynamodb.NewFromConfig(host.AWS), table)
	if err == nil {
		source.useStore(ctx, store)
	}
	first := <-ahead
	if err != nil {
		return nil, err
	}
	self, _ := deployment.OfTable(host.Getenv("DRIFTLEDGER_TABLE_ARN"))
	self.SigningKey, self.Rules = host.Getenv("DRIFTLEDGER_SEAL_KEY"), host.List("DRIFTLEDGER_RULES")
	rt := &Runtime{Self: self, Host: host, Ledger: ledger.New(store, host.Now), Files: files, Config: NewFresh(host, source.load)}
	if first.err == nil {
		source.ahead = first
		_, err = rt.Config.Get(ctx)
	}
	return rt, err
}

// A Handler answers one kind of event.
type Handler[Event, Reply any] func(context.Context, Event) (Reply, error)

// Start serves invocations with the handler that build makes. It does not return. A function that
// cannot be set up fails each invocation with the reason, and tries again at the next.
func Start[Event, Reply any](build func(*Runtime) (Handler[Event, Reply], error)) {
	serve(func(ctx context.Context, host Host) (Handler[Event, Reply], error) {
		rt, err := Connect(ctx, host)
		if err != nil {
			return nil, err
		}
		return build(rt)
	})
}

// StartUnconnected is Start for a function that must answer before, or without, opening the ledger.
func StartUnconnected[Event, Reply any](build func(Host) (Handler[Event, Reply], error)) {
	serve(func(_ context.Context, host Host) (Handler[Event, Reply], error) { return build(host) })
}

func serve[Event, Reply any](build func(context.Context, Host) (Handler[Event, Reply], error)) {
	log := slog.New(requestHandler{slog.NewJSONHandler(os.Stdout, nil)})
	var handle Handler[Event, Reply]
	lambda.Start(func(ctx context.Context, event Event) (reply Reply, err error) {
		ctx, cancel := withTimeToReply(ctx)
		defer cancel()
		if handle == nil {
			var inAWS awsclient.Stopwatch
			defer func(start time.Time) {
				log.InfoContext(ctx, "cold start", "seconds", time.Since(start).Seconds(), "aws_seconds", inAWS.Elapsed().Seconds())
			}(time.Now())
			handle, err = setUp(ctx, log, &inAWS, build)
		}
		if err == nil {
			reply, err = handle(ctx, event)
		}
		if err != nil {
			log.ErrorContext(ctx, "invocation failed", "error", err)
		}
		return reply, err
	})
}

func setUp[Event, Reply any](ctx context.Context, log *slog.Logger, inAWS *awsclient.Stopwatch, build func(context.Context, Host) (Handler[Event, Reply], error)) (Handler[Event, Reply], error) {
	cfg, err := awsclient.InLambda(os.Getenv)
	if err != nil {
		return nil, err
	}
	cfg.APIOptions = append(cfg.APIOptions, inAWS.Watch)
	return build(ctx, Host{AWS: cfg, Getenv: os.Getenv, Log: log, Now: time.Now})
}

// withTimeToReply ends work a little before Lambda would, as a timeout fails the whole batch.
func withTimeToReply(ctx context.Context) (context.Context, context.CancelFunc) {
	deadline, ok := ctx.Deadline()
	if !ok {
		return context.WithCancel(ctx)
	}
	return context.WithDeadline(ctx, deadline.Add(-min(2*time.Second, time.Until(deadline)/10)))
}

// Contain turns a panic into an error, so that the message that caused it fails alone.
func Contain(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	return work()
}

// requestHandler adds the invocation's id to each line of the log.
type requestHandler struct{ slog.Handler }

func (h requestHandler) Handle(ctx context.Context, record slog.Record) error {
	if invocation, ok := lambdacontext.FromContext(ctx); ok {
		record.AddAttrs(slog.String("request_id", invocation.AwsRequestID))
	}
	return h.Handler.Handle(ctx, record)
}

func (h requestHandler) WithAttrs(attrs []slog.Attr) slog.Handler {
	return requestHandler{h.Handler.WithAttrs(attrs)}
}

// QueueHandler answers a batch from SQS. Its mapping must have ReportBatchItemFailures set.
type QueueHandler = Handler[events.SQSEvent, events.SQSEventResponse]

// Fail logs why a message failed, and adds it to those that SQS is to deliver again.
func (rt *Runtime) Fail(ctx context.Context, reply *events.SQSEventResponse, messageID string, err error) {
	rt.Log.ErrorContext(ctx, "message failed", "message_id", messageID, "error", err)
	reply.BatchItemFailures = append(reply.BatchItemFailures, events.SQSBatchItemFailure{ItemIdentifier: messageID})
}
