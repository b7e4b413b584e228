package inspectfn_test

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/aws/aws-lambda-go/events"
	jsonv2 "github.com/go-json-experiment/json"
	"github.com/klauspost/compress/zstd"
	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/adapter/providerpack"
	"github.com/driftledger/driftledger/internal/app/inspectjob"
	"github.com/driftledger/driftledger/internal/lambda/indexfn"
	"github.com/driftledger/driftledger/internal/lambda/ingestfn"
	"github.com/driftledger/driftledger/internal/lambda/inspectfn"
	"github.com/driftledger/driftledger/internal/testkit/lambdaenv"
	"github.com/driftledger/driftledger/internal/testkit/standin"
	"github.com/driftledger/driftledger/internal/testkit/story"
)

const config = `
pipelines: [{name: ci, roles: ["arn:aws:iam::*:role/ci"]}]
states: [{source: "*.tfstate"}]
`

// A world has the states "shop" and "web", of log groups. It plays the parts of the table's stream, the queue and the provider.
type world struct {
	*lambdaenv.Deployment
	t       *testing.T
	cloud   *standin.Cloud
	pack    providerpack.Pack
	inspect inspectfn.Handler

	mu      sync.Mutex
	written []string // the stream's records
	queued  []message

	// readings has an entry for each, as "shop: a b". onRead, if set, gives each one's error.
	readings []string
	onRead   func(state string) error
}

type message struct {
	body string
	due  time.Time
}

func newWorld(t *testing.T) *world {
	t.Helper()
	w := &world{Deployment: lambdaenv.New(t, standin.AWS(t)), t: t}
	w.cloud = w.Cloud.Through(t, w.watch)
	w.Put("driftledger.yaml", []byte(config))
	for state, groups := range map[string][]string{"shop": {"a", "b", "c"}, "web": {"d", "e"}} {
		var instances []story.Instance
		for _, group := range groups {
			instances = append(instances, story.Logs(group, group, 30))
		}
		w.Put(state+".tfstate", []byte(story.StateFile(1, instances...)))
		event := fmt.Sprintf(`{"driftledger":{"state":"s3://%s/%s.tfstate"}}`, w.Bucket, state)
		if failed := w.Deliver(lambdaenv.Start(w.Deployment, w.cloud, indexfn.New), event); len(failed) > 0 {
			t.Fatalf("index failed on %s", state)
		}
	}
	w.Skip(time.Minute)

	w.pack = providerpack.Pack{Version: "6.46.0", SHA256: fmt.Sprintf("%x", sha256.Sum256([]byte("the provider")))}
	w.putProvider("the provider")
	for name, value := range map[string]string{
		"INSPECT_QUEUE": "requests", "READ_ROLE": "read", "PROVIDER_BUCKET": w.Bucket, "PROVIDER_VERSION": w.pack.Version, "PROVIDER_SHA256": w.pack.SHA256,
	} {
		w.Settings["DRIFTLEDGER_"+name] = value
	}
	w.Settings["TMPDIR"] = t.TempDir()
	w.start()
	return w
}

func (w *world) check(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w *world) putProvider(executable string) {
	w.Put(w.pack.Key(), zstd.EncodeTo(nil, []byte(executable)))
}

// start makes a new instance of the function.
func (w *world) start() {
	w.inspect = lambdaenv.Start(w.Deployment, w.cloud, inspectfn.NewReadingWith(func(state string, addresses []string) error {
		w.readings = append(w.readings, state+": "+strings.ReplaceAll(strings.Join(addresses, " "), "aws_cloudwatch_log_group.", ""))
		if w.onRead != nil {
			return w.onRead(state)
		}
		return nil
	}))
}

func (w *world) watch(call standin.Call, send standin.Send) standin.Reply {
	w.mu.Lock()
	defer w.mu.Unlock()
	body := gjson.ParseBytes(call.Body)
	if call.Operation == "SendMessage" {
		w.queued = append(w.queued, message{body.Get("MessageBody").Str, w.Now().Add(time.Duration(body.Get("DelaySeconds").Int()) * time.Second)})
		return standin.JSON(http.StatusOK, struct{}{})
	}
	for _, item := range body.Get("TransactItems.#.Put.Item").Array() {
		w.written = append(w.written, `{"eventSource":"aws:dynamodb","dynamodb":{"NewImage":`+item.Raw+`}}`)
	}
	return send(call)
}

// edit records a change of a log group that is made now, and gives the function the stream.
func (w *world) edit(group string, days int) {
	w.t.Helper()
	record, err := jsonv2.Marshal(story.Console("dana").Retain(w.Now().Truncate(time.Second), group, days))
	w.check(err)
	event := fmt.Sprintf(`{"detail-type":"AWS API Call via CloudTrail","source":"aws.logs","account":%q,"detail":%s}`, story.Account, record)
	w.written = nil
	if failed := w.Deliver(lambdaenv.Start(w.Deployment, w.cloud, ingestfn.New), event); len(failed) > 0 {
		w.t.Fatal("ingest failed")
	}
	w.stream()
}

// stream gives the function the records of the last edit.
func (w *world) stream() {
	w.t.Helper()
	_, err := w.inspect(w.t.Context(), json.RawMessage(`{"Records":[`+strings.Join(w.written, ",")+`]}`))
	w.check(err)
}

// wait lets time pass, and then delivers the messages that are due. It counts those that failed, which are lost.
func (w *world) wait(d time.Duration) (failed int) {
	w.t.Helper()
	w.Skip(d)
	var batch events.SQSEvent
	w.queued = slices.DeleteFunc(w.queued, func(m message) bool {
		if m.due.After(w.Now()) {
			return false
		}
		batch.Records = append(batch.Records, events.SQSMessage{EventSource: "aws:sqs", Body: m.body})
		return true
	})
	if len(batch.Records) == 0 {
		return 0
	}
	event, err := json.Marshal(batch)
	w.check(err)
	reply, err := w.inspect(w.t.Context(), event)
	w.check(err)
	return len(reply.(events.SQSEventResponse).BatchItemFailures)
}

func (w *world) run(ctx context.Context, job inspectjob.Job) error {
	_, err := w.inspect(ctx, fmt.Appendf(nil, `{"job":%q}`, job))
	return err
}

// wantReadings expects just these since it was last called.
func (w *world) wantReadings(want ...string) {
	w.t.Helper()
	if !slices.Equal(w.readings, want) {
		w.t.Errorf("the readings are %q, want %q", w.readings, want)
	}
	w.readings = nil
}
