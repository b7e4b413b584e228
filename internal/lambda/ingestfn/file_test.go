package ingestfn_test

import (
	"bytes"
	"context"
	"log/slog"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aws/aws-lambda-go/events"
	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/adapter/aws/trailqueue"
	"github.com/driftledger/driftledger/internal/adapter/slack"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/gap"
	"github.com/driftledger/driftledger/internal/lambda"
	"github.com/driftledger/driftledger/internal/lambda/ingestfn"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/notify"
	"github.com/driftledger/driftledger/internal/testkit/lambdaenv"
	"github.com/driftledger/driftledger/internal/testkit/standin"
)

var writes = []string{"PutItem", "BatchWriteItem", "TransactWriteItems"}

// hub is a deployment with a trail.
type hub struct {
	*lambdaenv.Deployment
	t      *testing.T
	log    bytes.Buffer
	ledger *ledger.Ledger
}

func newHub(t *testing.T) *hub {
	h := &hub{Deployment: lambdaenv.New(t, standin.AWS(t)), t: t}
	h.Settings["DRIFTLEDGER_TRAIL"] = "s3://" + h.Bucket + "/trail/"
	h.Skip(time.Until(h.when()) + 2*time.Hour)
	return h
}

// forwardedSince has an event come from the sample's account and region, some time before its changes.
func (h *hub) forwardedSince(before time.Duration) {
	read := h.Sample("console-read")
	h.from("ingest", h.Cloud, strings.ReplaceAll(read, gjson.Get(read, "detail.eventTime").Str, h.when().Add(-before).Format(time.RFC3339)))
}

func (h *hub) when() time.Time {
	return gjson.Get(h.Sample("console-opens-port"), "detail.eventTime").Time()
}

func (h *hub) record(sample string) string { return gjson.Get(h.Sample(sample), "detail").Raw }

// file writes a trail file, and gives its message.
func (h *hub) file(key string, mode trailqueue.Mode, records ...string) string {
	h.Put(key, []byte(`{"Records":[`+strings.Join(records, ",")+`]}`))
	body, err := trailqueue.Message{File: "s3://" + h.Bucket + "/" + key, Mode: mode}.Body()
	if err != nil {
		h.t.Fatal(err)
	}
	return body
}

// from gives a new instance messages from one of its queues, and returns the places of those that failed.
func (h *hub) from(queue string, cloud *standin.Cloud, bodies ...string) []string {
	handle := lambdaenv.Start(h.Deployment, cloud, func(rt *lambda.Runtime) (lambda.QueueHandler, error) {
		rt.Log, h.ledger = slog.New(slog.NewJSONHandler(&h.log, nil)), rt.Ledger
		return ingestfn.New(rt)
	})
	return h.Deliver(func(ctx context.Context, batch events.SQSEvent) (events.SQSEventResponse, error) {
		for i := range batch.Records {
			batch.Records[i].EventSourceARN = "arn:aws:sqs:us-east-1:111111111111:" + h.Table + "-" + queue
		}
		return handle(ctx, batch)
	}, bodies...)
}

// sum adds up a metric as CloudWatch would read it from the log.
func (h *hub) sum(metric string) (sum int64) {
	for line := range strings.Lines(h.log.String()) {
		about := gjson.Get(line, "_aws.CloudWatchMetrics.0")
		if about.Get("Namespace").Str == "driftledger" && about.Get("Metrics.0.Name").Str == metric && gjson.Get(line, "Deployment").Str == h.Table {
			sum += gjson.Get(line, metric+".0").Int()
		}
	}
	return sum
}

func (h *hub) dropped() (sum int) {
	drops, err := gap.Dropped(h.t.Context(), h.ledger.Store, h.when())
	if err != nil {
		h.t.Fatal(err)
	}
	for _, d := range drops {
		sum += d.Count
	}
	return sum
}

func TestOnlyCloudTrailIsBelieved(t *testing.T) {
	h := newHub(t)
	event, record := h.Sample("console-opens-port"), h.record("console-opens-port")
	inside := h.file("trail/a.json", trailqueue.Sweep, record)
	live := []string{inside, record, `{"Records":[` + record + `]}`, strings.Replace(event, " via CloudTrail", "", 1), strings.Replace(event, `"aws.ec2"`, `"ec2"`, 1)}
	if failed := h.from("ingest", h.Cloud, live...); len(failed) != len(live) {
		t.Errorf("on the live queue only %v failed", failed)
	}
	files := []string{event, h.file("trail-not/a.json", trailqueue.Sweep, record), h.file("trail/b.json", "other", record), strings.Replace(inside, "/trail/", "/trail/../trail-not/", 1)}
	if failed := h.from("backfill", h.Cloud, files...); len(failed) != len(files) {
		t.Errorf("on the backfill queue only %v failed", failed)
	}
	delete(h.Settings, "DRIFTLEDGER_TRAIL")
	if failed := h.from("backfill", h.Cloud, inside); len(failed) != 1 || len(h.Changes()) != 0 {
		t.Errorf("with no trail %v failed, and %d changes were stored", failed, len(h.Changes()))
	}
}

func TestABrokenRecordFailsItsFileAfterTheRestIsStored(t *testing.T) {
	h := newHub(t)
	failed := h.from("backfill", h.Cloud,
		h.file("trail/a.json", trailqueue.Backfill, `{"eventSource":"s3.amazonaws.com","eventName":"CreateBucket","eventTime":"noon"}`, h.record("console-opens-port")),
		h.file("trail/b.json", trailqueue.Backfill, slices.Repeat([]string{h.record("cli-creates-bucket")}, 501)...))
	if !slices.Equal(failed, []string{"0"}) || len(h.Changes()) != 2 || h.sum("BrokenRecords") != 1 || h.sum("Changes") != 2 || h.sum("DroppedEvents") != 0 {
		t.Errorf("%v failed, leaving %d changes:\n%s", failed, len(h.Changes()), &h.log)
	}
}

func TestTheSweepCountsWhatWasNewAndPassesOverTheRest(t *testing.T) {
	h := newHub(t)
	h.forwardedSince(time.Hour)
	h.from("ingest", h.Cloud, h.Sample("cli-creates-bucket"))
	readOnly := h.Cloud.Through(t, standin.On(standin.Refuse("ValidationException"), writes...))
	if failed := h.from("sweep", readOnly, h.file("trail/a.json", trailqueue.Sweep, h.record("cli-creates-bucket"), h.record("console-read"))); failed != nil {
		t.Errorf("a file with nothing new needed a write:\n%s", &h.log)
	}
	mixed := h.file("trail/b.json", trailqueue.Sweep, h.record("cli-creates-bucket"), h.record("console-opens-port"))
	if failed := h.from("sweep", h.Cloud, mixed, mixed); failed != nil || len(h.Changes()) != 2 || h.dropped() != 1 || h.sum("DroppedEvents") != 1 {
		t.Errorf("%v failed, leaving %d changes and %d drops:\n%s", failed, len(h.Changes()), h.dropped(), &h.log)
	}
}

func TestASweptFileThatIsCutShortAtAnyWriteIsCompletedByItsRetry(t *testing.T) {
	for allowed, cut := int64(0), true; cut; allowed++ {
		h := newHub(t)
		h.forwardedSince(time.Hour)
		message := h.file("trail/a.json", trailqueue.Sweep, h.record("console-opens-port"))
		var made atomic.Int64
		cut = nil != h.from("sweep", h.Cloud.Through(t, standin.On(func(call standin.Call, send standin.Send) standin.Reply {
			if made.Add(1) > allowed {
				return standin.Refuse("ValidationException")(call, send)
			}
			return send(call)
		}, writes...)), message)
		if failed := h.from("sweep", h.Cloud, message); failed != nil || len(h.Findings()) != 1 || h.dropped() != 1 || h.sum("DroppedEvents") != 1 {
			t.Fatalf("after %d writes: %v failed, leaving %d findings and %d drops", allowed, failed, len(h.Findings()), h.dropped())
		}
	}
}

// alerted sends what is queued, and counts Slack's messages.
func (h *hub) alerted() int {
	cfg, err := config.Parse("driftledger.yaml", h.File("driftledger.yaml"))
	if err == nil {
		notifier := notify.Notifier{Ledger: h.ledger, Config: cfg, Sink: slack.New("xoxb-test", h.Slack.URL), Now: h.Now}
		_, err = notifier.DeliverAll(h.t.Context())
	}
	if err != nil {
		h.t.Fatal(err)
	}
	return len(h.Slack.Messages())
}

func TestWhatAFileIsFirstToBring(t *testing.T) {
	const day = 24 * time.Hour
	sweptBefore := func(h *hub, before time.Duration) {
		session := h.record("pipeline-apply")
		session = strings.ReplaceAll(session, gjson.Get(session, "eventTime").Str, h.when().Add(-before).Format(time.RFC3339))
		h.from("sweep", h.Cloud, h.file("trail/earlier.json", trailqueue.Sweep, session))
	}
	for name, c := range map[string]struct {
		mode          trailqueue.Mode
		age           time.Duration
		arrange       func(*hub)
		alerts, drops int
	}{
		"swept, forwarded":           {trailqueue.Sweep, 2 * time.Hour, func(h *hub) { h.forwardedSince(day) }, 1, 1},
		"swept, before forwarding":   {trailqueue.Sweep, 2 * time.Hour, func(h *hub) { h.forwardedSince(-time.Minute) }, 0, 0},
		"swept, recent, never heard": {trailqueue.Sweep, 20 * time.Minute, func(*hub) {}, 1, 0},
		"swept, still joining":       {trailqueue.Sweep, 20 * time.Minute, func(h *hub) { sweptBefore(h, 2*time.Hour) }, 1, 0},
		"swept, with no forwarder":   {trailqueue.Sweep, 20 * time.Minute, func(h *hub) { sweptBefore(h, 4*time.Hour) }, 1, 1},
		"swept, region not watched": {trailqueue.Sweep, 2 * time.Hour, func(h *hub) {
			h.Settings["DRIFTLEDGER_TABLE_ARN"], h.Settings["DRIFTLEDGER_REGIONS"] = "arn:aws:dynamodb:eu-north-1:111111111111:table/hub", "eu-north-1"
			sweptBefore(h, 4*time.Hour)
		}, 1, 0},
		"backfilled, before forwarding":  {trailqueue.Backfill, 2 * time.Hour, func(*hub) {}, 0, 0},
		"backfilled, recent":             {trailqueue.Backfill, 20 * time.Minute, func(*hub) {}, 1, 0},
		"backfilled, still on its way":   {trailqueue.Backfill, 3 * day, func(h *hub) { h.forwardedSince(day) }, 1, 0},
		"backfilled, past every queue's": {trailqueue.Backfill, 15 * day, func(h *hub) { h.forwardedSince(day) }, 0, 0},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHub(t)
			h.Skip(c.age - 2*time.Hour)
			c.arrange(h)
			failed := h.from(string(c.mode), h.Cloud, h.file("trail/a.json", c.mode, h.record("console-opens-port")))
			if alerts := h.alerted(); failed != nil || len(h.Findings()) != 1 || alerts != c.alerts || h.dropped() != c.drops {
				t.Errorf("%v failed, leaving %d findings, %d alerts and %d drops", failed, len(h.Findings()), alerts, h.dropped())
			}
		})
	}
}
