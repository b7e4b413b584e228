package cost

import (
	"bytes"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aws/aws-lambda-go/events"
	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/kms"
	kmstypes "github.com/aws/aws-sdk-go-v2/service/kms/types"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/adapter/aws/awsclient"
	"github.com/driftledger/driftledger/internal/adapter/aws/trailqueue"
	"github.com/driftledger/driftledger/internal/lambda"
	"github.com/driftledger/driftledger/internal/lambda/indexfn"
	"github.com/driftledger/driftledger/internal/lambda/ingestfn"
	"github.com/driftledger/driftledger/internal/lambda/jobsfn"
	"github.com/driftledger/driftledger/internal/lambda/notifyfn"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/store/dynamo"
	"github.com/driftledger/driftledger/internal/testkit/meter"
	"github.com/driftledger/driftledger/internal/testkit/slacktest"
	"github.com/driftledger/driftledger/internal/testkit/standin"
)

// MemoryMB is the functions' memory. The integration test holds it to the module's.
var MemoryMB = map[string]int{"ingest": 1024, "index": 3008, "notify": 256, "jobs": 1024}

// The sizes of the module's batches.
const (
	QueueBatch  = 10
	streamBatch = 25
)

// Local is a Deployment of the functions' handlers in this process.
type Local struct {
	t        testing.TB
	batch    int
	name     string // of the table, the bucket and the secret
	cloud    *standin.Cloud
	mirror   standin.Mirror
	slack    *slacktest.Server
	meter    *meter.Meter
	settings map[string]string

	ingest, index lambda.QueueHandler
	notify        notifyfn.StreamHandler
	jobs          lambda.Handler[jobsfn.Event, struct{}]

	// ahead is how far the functions' clock is from the real one.
	ahead atomic.Int64
	// inventory holds the ARNs of the live resources.
	inventory []string
	// pace, if set, comes between the meter and the stand-in.
	pace standin.Layer

	mu     sync.Mutex
	stream []events.DynamoDBEventRecord
}

// NewLocal makes an empty deployment whose queue gives batches of at most so many records.
func NewLocal(t testing.TB, batch int) *Local {
	t.Helper()
	ctx := t.Context()
	d := &Local{t: t, batch: batch, name: standin.Name("cost"), cloud: standin.AWS(t), slack: slacktest.New(t), meter: meter.New()}
	d.mirror.Now = d.now
	check(t, dynamo.Create(ctx, dynamodb.NewFromConfig(d.cloud.Direct(d.mirror.Layer)), d.name))
	_, err := awsclient.S3(d.cloud.Config()).CreateBucket(ctx, &s3.CreateBucketInput{Bucket: &d.name})
	check(t, err)
	_, err = secretsmanager.NewFromConfig(d.cloud.Config()).CreateSecret(ctx, &secretsmanager.CreateSecretInput{Name: &d.name, SecretString: new(`{"bot_token": "xoxb-test"}`)})
	check(t, err)
	key, err := kms.NewFromConfig(d.cloud.Config()).CreateKey(ctx, &kms.CreateKeyInput{KeySpec: kmstypes.KeySpecEccNistP256, KeyUsage: kmstypes.KeyUsageTypeSignVerify})
	check(t, err)
	queue, err := sqs.NewFromConfig(d.cloud.Config()).CreateQueue(ctx, &sqs.CreateQueueInput{QueueName: &d.name})
	check(t, err)
	d.settings = map[string]string{
		"DRIFTLEDGER_TABLE": d.name, "DRIFTLEDGER_CONFIG": "s3://" + d.name + "/driftledger.yaml", "DRIFTLEDGER_TRAIL": "s3://" + d.name + "/trail",
		"DRIFTLEDGER_SEAL_KEY": *key.KeyMetadata.KeyId, "DRIFTLEDGER_SEAL_BUCKET": d.name, "DRIFTLEDGER_SLACK_SECRET": d.name, "SLACK_API_URL": d.slack.URL,
		"DRIFTLEDGER_SWEEP_QUEUE": *queue.QueueUrl, "DRIFTLEDGER_INDEX_QUEUE": *queue.QueueUrl, "DRIFTLEDGER_REPORT_BUCKET": d.name, "DRIFTLEDGER_INVENTORY": "tagging",
	}
	return d
}

func (d *Local) aws(function string) aws.Config {
	return d.cloud.Direct(standin.Chain(d.meter.Of(function), d.paced, standin.On(d.listResources, "GetResources"), standin.Alerts(d.addToStream), d.mirror.Layer))
}

func (d *Local) paced(call standin.Call, send standin.Send) standin.Reply {
	if d.pace == nil {
		return send(call)
	}
	return d.pace(call, send)
}

func (d *Local) listResources(standin.Call, standin.Send) standin.Reply {
	type resource struct{ ResourceARN string }
	var reply struct{ ResourceTagMappingList []resource }
	for _, arn := range d.inventory {
		reply.ResourceTagMappingList = append(reply.ResourceTagMappingList, resource{arn})
	}
	return standin.JSON(http.StatusOK, reply)
}

func (d *Local) now() time.Time { return time.Now().Add(time.Duration(d.ahead.Load())) }

// skipTo moves the functions' clock on to a time, unless it is past that.
func (d *Local) skipTo(t time.Time) { d.ahead.Add(int64(max(0, t.Sub(d.now())))) }

func (d *Local) addToStream(partition string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.stream = append(d.stream, standin.AlertRecord(len(d.stream), partition))
}

// evenTime gives every line's time its full length. A sampled run stands for thousands, and so would a digit that it left out.
func evenTime(_ []string, a slog.Attr) slog.Attr {
	if a.Value.Kind() == slog.KindTime {
		a.Value = slog.StringValue(a.Value.Time().UTC().Format("2006-01-02T15:04:05.000000000Z"))
	}
	return a
}

func start[H any](d *Local, name string, build func(*lambda.Runtime) (H, error)) H {
	rt, err := lambda.Connect(d.t.Context(), lambda.Host{
		AWS: d.aws(name), Now: d.now, Log: slog.New(slog.NewJSONHandler(d.meter, &slog.HandlerOptions{ReplaceAttr: evenTime})), Getenv: func(name string) string { return d.settings[name] },
	})
	check(d.t, err)
	handler, err := build(rt)
	check(d.t, err)
	return handler
}

func (d *Local) put(key string, data []byte) {
	_, err := awsclient.S3(d.cloud.Config()).PutObject(d.t.Context(), &s3.PutObjectInput{Bucket: &d.name, Key: &key, Body: bytes.NewReader(data)})
	check(d.t, err)
}

// Configure implements Deployment.
func (d *Local) Configure(text func(bucket string) []byte) {
	d.put("driftledger.yaml", text(d.name))
	d.ingest, d.index = start(d, "ingest", ingestfn.New), start(d, "index", indexfn.New)
	d.notify, d.jobs = start(d, "notify", notifyfn.New), start(d, "jobs", jobsfn.New)
}

func (d *Local) invoke(name, queue string, handle lambda.QueueHandler, bodies ...string) {
	var batch events.SQSEvent
	for i, body := range bodies {
		batch.Records = append(batch.Records, events.SQSMessage{MessageId: fmt.Sprint(i), Body: body, EventSourceARN: "arn:aws:sqs:::" + d.name + "-" + queue})
	}
	reply, err := handle(d.t.Context(), batch)
	check(d.t, err)
	if len(reply.BatchItemFailures) > 0 {
		d.t.Fatalf("%s failed on %d messages of a batch that begins %s", name, len(reply.BatchItemFailures), bodies[0])
	}
	d.meter.Queued(len(bodies), 1)
	d.meter.Invoked(name, 1, 0)
}

// Save implements Deployment.
func (d *Local) Save(key string, state []byte) {
	d.put(key, state)
	d.meter.Forwarded(1)
	d.invoke("index", "index", d.index, fmt.Sprintf(`{"source":"aws.s3","detail-type":"Object Created","detail":{"bucket":{"name":%q},"object":{"key":%q}}}`, d.name, key))
	d.drainStream()
}

// event wraps a record as EventBridge does.
func event(record string) string {
	service, _, _ := strings.Cut(gjson.Get(record, "eventSource").Str, ".")
	return fmt.Sprintf(`{"version":"0","source":"aws.%s","detail-type":"AWS API Call via CloudTrail","detail":%s}`, service, record)
}

// Deliver implements Deployment.
func (d *Local) Deliver(records []string) {
	d.meter.Forwarded(len(records))
	for batch := range slices.Chunk(records, d.batch) {
		bodies := make([]string, len(batch))
		for i, record := range batch {
			bodies[i] = event(record)
		}
		d.invoke("ingest", "ingest", d.ingest, bodies...)
	}
	d.drainStream()
}

func (d *Local) drainStream() {
	records := d.stream // no function is running
	d.stream = nil
	for batch := range slices.Chunk(records, streamBatch) {
		before := d.slack.Calls()
		reply, err := d.notify(d.t.Context(), events.DynamoDBEvent{Records: batch})
		check(d.t, err)
		if len(reply.BatchItemFailures) > 0 {
			d.t.Fatalf("notify failed on %d conversations", len(reply.BatchItemFailures))
		}
		d.meter.Invoked("notify", 1, d.slack.Calls()-before)
	}
}

// TrailFile gives the content of a trail file, and the message that has it swept at a location.
func TrailFile(t testing.TB, location string, records []string) (content []byte, message string) {
	t.Helper()
	message, err := trailqueue.Message{File: location, Mode: trailqueue.Sweep}.Body()
	check(t, err)
	return []byte(`{"Records":[` + strings.Join(records, ",") + `]}`), message
}

// Sweep implements Deployment.
func (d *Local) Sweep(records []string) {
	content, message := TrailFile(d.t, "s3://"+d.name+"/trail/file.json", records)
	d.put("trail/file.json", content)
	d.invoke("ingest", "sweep", d.ingest, message)
}

// Seal implements Deployment.
func (d *Local) Seal() { d.run("seal") }

func (d *Local) run(job string) {
	before := d.slack.Calls()
	_, err := d.jobs(d.t.Context(), jobsfn.Event{Job: job})
	check(d.t, err)
	d.meter.Invoked("jobs", 1, d.slack.Calls()-before)
	d.drainStream()
}

// Ledger implements Deployment.
func (d *Local) Ledger(now func() time.Time) *ledger.Ledger {
	store, err := dynamo.Open(d.t.Context(), dynamodb.NewFromConfig(d.aws("jobs")), d.name)
	check(d.t, err)
	return ledger.New(store, now)
}

// Usage implements Deployment.
func (d *Local) Usage() meter.Usage { return d.meter.Take() }
