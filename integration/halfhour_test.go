//go:build integration

package integration

import (
	"errors"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/cloudtrail"
	"github.com/aws/aws-sdk-go-v2/service/cloudtrail/types"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/deployment"
	"github.com/driftledger/driftledger/internal/gap"
	"github.com/driftledger/driftledger/internal/testkit/standin"
	"github.com/driftledger/driftledger/internal/testkit/storetest"
	"github.com/driftledger/driftledger/internal/testkit/story"
)

const halfHour = 30 * time.Minute

var (
	laptop   = story.Pipeline("admin", "ASIALAPTOP")
	stackSet = story.Caller{Role: "stacksets-exec-5d1c0a7e93b2f4865d1c0a7e93b2f486", Session: "AWSCloudFormation", Key: "ASIASTACK"}
)

// theFirstHalfHourIsQuiet goes from the apply to a clean doctor. A pipeline is listed from the start, so any finding would alert.
func (h *hub) theFirstHalfHourIsQuiet(t *testing.T) {
	w := h.worldAsItIs(t, sampleEstate(t))
	h.emptyTable(t) // moto would itself try to run the functions that are mapped to the first one's stream
	w.startTrail()
	w.uploadProvider()
	w.settings["DRIFTLEDGER_STATE_READS"] = "0" // the default: moto lacks the sample's resources, so a reading would find them deleted
	w.putStates()

	// The schedules fire at once, with no token in the secret and no file in the trail.
	w.fireEverySchedule()
	if early := w.doctor("--format", "json"); gjson.Get(early.out, `#(status=="fault")#.check|@ugly`).Raw != `["slack"]` {
		t.Errorf("want the empty secret to be doctor's only fault:\n%s", early.text())
	}

	// The functions have this machine's clock, so all that has happened is dated half an hour back.
	began := time.Now().Add(-halfHour)
	w.backdateSweep(began.Add(-5 * time.Minute))
	logged := trail{}
	w.logCalls(logged, h.applyCalls, laptop, "", self.Account, began)

	// The StackSet reaches two more accounts. In one, someone has just opened a port, which only the trail shows.
	forwarder := slices.DeleteFunc(slices.Clone(h.applyCalls), func(c apiCall) bool { return !c.isForwarders() })
	for _, account := range []string{sampleAccount, "222222222222"} {
		w.logCalls(logged, forwarder, stackSet, "cloudformation.amazonaws.com", account, began.Add(8*time.Minute))
	}
	logged.add(sampleAt(t, "console-opens-port", began.Add(time.Minute)))
	for place, records := range logged {
		w.putTrailFile(place.Account, place.Region, records...)
	}
	w.fireEverySchedule()

	if findings := w.list("findings"); len(findings) != 1 || gjson.Get(findings[0], "resource.state").Str != "network" {
		t.Fatalf("want only the port's finding:\n%s", strings.Join(findings, ""))
	}
	if stored, made := len(w.list("changes")), len(h.applyCalls)+2*len(forwarder)+1; stored != made || w.droppedEvents() != 0 {
		t.Errorf("%d of %d changes are stored, and %d count as dropped", stored, made, w.droppedEvents())
	}

	// The secret gets its value, and the alert that waited goes out.
	w.putSlackSecret()
	filling := apiCall{service: "secretsmanager", name: "PutSecretValue", region: self.Region, request: fields{"secretId": self.SecretName(deployment.SlackSecret)}}
	w.emit(t, self.Region, "default", eventOf(filling.record(t, laptop, "", self.Account, time.Now())))
	w.fireEverySchedule()
	w.wantThePortAlert()
	w.settings["SLACK_API_URL"] = w.slackThatKnowsTheToken()
	report := w.doctor("--strict", "--test-alert")
	t.Log("\n" + report.text())
	if report.status != 0 {
		t.Errorf("doctor is not clean: exit status %d", report.status)
	}
}

// startTrail makes the trail that doctor looks for. The provider cannot make one on moto.
func (w *world) startTrail() {
	w.t.Helper()
	ctx, client, name := w.t.Context(), cloudtrail.NewFromConfig(w.cloud.Config()), new("main")
	_, createErr := client.CreateTrail(ctx, &cloudtrail.CreateTrailInput{
		Name: name, S3BucketName: new(trailBucket), IsMultiRegionTrail: new(true), IncludeGlobalServiceEvents: new(true),
	})
	_, selectErr := client.PutEventSelectors(ctx, &cloudtrail.PutEventSelectorsInput{
		TrailName: name, EventSelectors: []types.EventSelector{{ReadWriteType: types.ReadWriteTypeAll}},
	})
	_, startErr := client.StartLogging(ctx, &cloudtrail.StartLoggingInput{Name: name})
	check(w.t, errors.Join(createErr, selectErr, startErr))
}

// slackThatKnowsTheToken gives the URL of a Slack that also answers auth.test, which only doctor calls.
func (w *world) slackThatKnowsTheToken() string {
	return (&standin.Cloud{URL: strings.TrimSuffix(w.slack.URL, "/")}).Through(w.t, func(call standin.Call, send standin.Send) standin.Reply {
		if call.Request.URL.Path == "/auth.test" {
			return standin.JSON(http.StatusOK, fields{"ok": true, "team": "Example"})
		}
		return send(call)
	}).URL
}

// fireEverySchedule does what each schedule does, and all the work that follows. Any failure would be a dead letter.
func (w *world) fireEverySchedule() {
	w.t.Helper()
	w.drainEveryQueue()
	for _, schedule := range w.state.All("aws_scheduler_schedule") {
		_, part, _ := strings.Cut(schedule.Get("target.0.arn").Str, ":function:"+self.Name+"-")
		var reply any
		check(w.t, w.function(deployment.Part(part)).Invoke(jsontext.Value(schedule.Get("target.0.input").Str), &reply))
	}
	w.drainEveryQueue()
}

func (w *world) drainEveryQueue() {
	w.t.Helper()
	for _, queue := range []deployment.Part{deployment.Index, deployment.Ingest, deployment.Sweep} {
		if moved := w.drain(queue); moved.Failed > 0 {
			w.t.Fatalf("queue %s: %+v", queue, moved)
		}
	}
	if moved := w.drainStream(); moved.Failed > 0 {
		w.t.Fatalf("notify: %+v", moved)
	}
}

// backdateSweep moves the first attempt of a sweep that is still waiting for the trail.
func (w *world) backdateSweep(to time.Time) {
	w.t.Helper()
	table := storetest.Open(w.t, w.cloud, self.Name)
	wait, err := gap.ReadSweepWait(w.t.Context(), table)
	if err != nil || wait.Since.IsZero() {
		w.t.Fatalf("the sweep has not noted its first attempt: %v", err)
	}
	wait.Since = to.UTC().Truncate(time.Second)
	check(w.t, gap.NoteSweepWait(w.t.Context(), table, wait))
}

// A trail holds the records of each account and region.
type trail map[gap.Place][]string

func (tr trail) add(record string) {
	place := gap.Place{Account: gjson.Get(record, "recipientAccountId").Str, Region: gjson.Get(record, "awsRegion").Str}
	tr[place] = append(tr[place], record)
}

// logCalls has the calls made in an account, the last of them at some time. Each goes into the trail, and
// also to EventBridge if its region's forwarder was in place by then.
func (w *world) logCalls(logged trail, calls []apiCall, by story.Caller, invokedBy, account string, end time.Time) {
	w.t.Helper()
	shift, forwarding := end.Sub(calls[len(calls)-1].time), map[string]bool{}
	for _, c := range calls {
		record := c.record(w.t, by, invokedBy, account, c.time.Add(shift))
		logged.add(record)
		if c.name == "PutTargets" && c.request["rule"] == self.NameOf(deployment.Forward) {
			forwarding[c.region] = true
		}
		if forwarding[c.region] {
			w.emit(w.t, c.region, "default", eventOf(record))
		}
	}
}

func (c apiCall) isForwarders() bool {
	return slices.ContainsFunc([]string{"name", "rule", "roleName", "queueName", "queueUrl"}, func(field string) bool {
		name, _ := c.request[field].(string)
		return strings.Contains(name, self.NameOf(deployment.Forward))
	})
}

func (h *hub) theStackSetsTemplateMakesAForwarder(t *testing.T) {
	w := h.newWorld(t, sampleEstate(t))
	w.emit(t, stackRegion, "default", eventOf(sample(t, "console-opens-port")), eventOf(sample(t, "console-read")))
	if forwarded := w.take(t, self.NameOf(deployment.Ingest)); len(forwarded) != 1 || !strings.Contains(forwarded[0], "AuthorizeSecurityGroupIngress") {
		t.Errorf("want the write forwarded, and not the read: %v", forwarded)
	}
}
