package faults_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/adapter/aws/awsclient"
	"github.com/driftledger/driftledger/internal/adapter/aws/metrics"
	"github.com/driftledger/driftledger/internal/lambda"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/outbox"
	"github.com/driftledger/driftledger/internal/testkit/lambdaenv"
	"github.com/driftledger/driftledger/internal/testkit/standin"
	"github.com/driftledger/driftledger/internal/testkit/storetest"
)

// indexLag is far longer than DynamoDB's. An index shows what one round wrote only in the next.
const indexLag = 5 * time.Minute

// A world is a deployment, and the parts of AWS that feed and harm it.
type world struct {
	*lambdaenv.Deployment
	t      *testing.T
	random *rand.Rand // for the test's own goroutine
	ledger *ledger.Ledger
	// route takes a function's calls to the stand-in, through the faults.
	route  standin.Layer
	direct *standin.Cloud

	outage atomic.Bool // the table refuses every call
	calm   atomic.Bool // no invocation is killed, and Slack works

	faults   counter[fault]
	turns    counter[string]
	metrics  counter[metrics.Name]
	inWindow counter[string] // Slack's messages, by TS, that a fault kept from being recorded

	stream  stream
	written sync.Map // the time of each state version by its id, and of each trail file by its key
}

func newWorld(t *testing.T, seed uint64, h *history) *world {
	w := &world{t: t, random: rand.New(rand.NewPCG(seed, 2)), direct: standin.AWS(t)}
	w.stream.seen = map[outbox.Conversation]bool{}
	mirror := &standin.Mirror{Lag: indexLag, Now: func() time.Time { return w.Now() }, Behind: func() { w.faults.add(lagged, 1) }}
	w.Deployment = lambdaenv.New(t, w.direct.Through(t, mirror.Layer))
	w.Skip(time.Until(h.start))
	w.ledger = ledger.New(storetest.Open(t, w.Cloud, w.Table), w.Now)
	w.route = standin.Chain(w.stream.handOver, w.tableFaults(seed), w.stream.watch, w.backdate, mirror.Layer)
	_, err := awsclient.S3(w.Cloud.Config()).PutBucketVersioning(t.Context(), &s3.PutBucketVersioningInput{
		Bucket: &w.Bucket, VersioningConfiguration: &types.VersioningConfiguration{Status: types.BucketVersioningStatusEnabled},
	})
	w.check(err)
	return w
}

func (w *world) check(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

var listed = regexp.MustCompile(`<Key>([^<]+)</Key>\s*<LastModified>[^<]+`)

// backdate gives an object the time that it has in the history, in place of that of its upload.
func (w *world) backdate(call standin.Call, send standin.Send) standin.Reply {
	reply := send(call)
	if value, ok := w.written.Load(call.Request.URL.Query().Get("versionId")); ok && reply.Status == http.StatusOK {
		reply.Header.Set("Last-Modified", value.(time.Time).UTC().Format(http.TimeFormat))
	}
	if call.Request.URL.Query().Has("list-type") {
		reply.Header.Del("Content-Length")
		reply.Body = listed.ReplaceAllFunc(reply.Body, func(entry []byte) []byte {
			key := listed.FindSubmatch(entry)[1]
			if value, ok := w.written.Load(string(key)); ok {
				return fmt.Appendf(nil, "<Key>%s</Key><LastModified>%s", key, value.(time.Time).UTC().Format(time.RFC3339))
			}
			return entry
		})
	}
	return reply
}

// Write takes one line of a function's log, and adds up the metric that the sweep is judged by.
func (w *world) Write(line []byte) (int, error) {
	for _, value := range gjson.GetBytes(line, string(metrics.DroppedEvents)).Array() {
		w.metrics.add(metrics.DroppedEvents, int(value.Int()))
	}
	if gjson.GetBytes(line, "level").Str == "ERROR" && strings.Contains(string(line), "panic") {
		w.t.Errorf("a function panicked: %s", line)
	}
	if *showLog {
		w.t.Logf("%s", line)
	}
	return len(line), nil
}

// killEvery is how many invocations of a function there are to one that is killed.
const killEvery = 5

var errKilled = errors.New("the invocation was killed")

// A function is run as Lambda runs it: an instance takes one invocation at a time, and stays
// warm until it is killed.
type function[Event, Reply any] struct {
	*world
	build  func(*lambda.Runtime) (lambda.Handler[Event, Reply], error)
	killed fault
	calls  int // about as many as an invocation makes

	mu   sync.Mutex
	warm []*instance[Event, Reply]
}

type instance[Event, Reply any] struct {
	life
	handle lambda.Handler[Event, Reply]
}

func (f *function[Event, Reply]) take() *instance[Event, Reply] {
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(f.warm) == 0 {
		return &instance[Event, Reply]{life: life{world: f.world}}
	}
	in := f.warm[0]
	f.warm = f.warm[1:]
	return in
}

func (f *function[Event, Reply]) start(ctx context.Context, in *instance[Event, Reply]) error {
	slack := sync.OnceValue(func() *standin.Cloud {
		return (&standin.Cloud{URL: strings.TrimSuffix(f.Slack.URL, "/")}).Through(f.t, in.slack)
	})
	rt, err := lambda.Connect(ctx, lambda.Host{
		AWS: f.direct.Direct(standin.Chain(in.aws, f.route)), Now: f.Now, Log: slog.New(slog.NewJSONHandler(f.world, nil)),
		Getenv: func(name string) string {
			if name == "SLACK_API_URL" {
				return slack().URL
			}
			return f.Settings[name]
		},
	})
	if err == nil {
		in.handle, err = f.build(rt)
	}
	return err
}

// invoke kills some invocations at a drawn call, or else when their work is done but unreported.
func (f *function[Event, Reply]) invoke(event Event) (reply Reply, err error) {
	ctx, cancel := context.WithCancel(lambdaenv.ByAlias(f.t.Context(), "live"))
	defer cancel()
	in, turn := f.take(), f.turns.add(string(f.killed), 1)
	doomed := turn%killEvery == 1 && !f.calm.Load()
	in.cancel, in.fuse = cancel, 0
	if in.handle == nil {
		if err := f.start(ctx, in); err != nil {
			return reply, fmt.Errorf("cold start: %w", err)
		}
	}
	if doomed {
		in.fuse = 1 + rand.New(rand.NewPCG(*seed, uint64(turn))).IntN(f.calls)
	}
	reply, err = in.handle(ctx, event)
	if doomed || in.dead {
		f.faults.add(f.killed, 1)
		return reply, errKilled
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.warm = append(f.warm, in)
	return reply, err
}
