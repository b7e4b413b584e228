//go:build integration

package integration

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aws/aws-lambda-go/events"
	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/cli"
	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/deployment"
	"github.com/driftledger/driftledger/internal/testkit/lambdatest"
	"github.com/driftledger/driftledger/internal/testkit/standin"
	"github.com/driftledger/driftledger/internal/testkit/story"
)

// lastRelease is the commit of the version that users upgrade from.
const lastRelease = "e15eafc38b62b912bb1107a33b730e334d1bfff1"

// An upgrade is one deployment, before and after.
type upgrade struct {
	t          *testing.T
	released   version
	old, today *world
	// began is when the first call was made. records holds every call so far, and alerted names each person who is owed one alert.
	began   time.Time
	records []string
	alerted []string
}

// TestUpgrade takes a busy deployment of a release to today's version, by the changelog's steps.
func TestUpgrade(t *testing.T) {
	t.Parallel() // much of an apply is spent waiting
	e := estate{config: []byte(strings.ReplaceAll(story.Configuration, "source: ", "source: s3://"+stateBucket+"/"))}
	u := &upgrade{t: t, released: releasedVersion(t, lastRelease), began: time.Now().UTC().Add(-30 * time.Minute).Truncate(time.Second)}
	root := newRootModule(t, standin.OwnMoto(t), e.config)
	u.old = root.apply(u.released).worldAsItIs(t, e)
	u.old.putSlackSecret()
	u.old.followStream()

	u.useTheRelease()
	u.leaveWorkInFlight()
	before := u.releasedCLI("findings", "--status", "all", "--format", "jsonl")
	u.releasedCLI("ledger", "export", "--out", filepath.Join(t.TempDir(), "backup.jsonl.gz"))

	u.today = root.apply(version{"..", lambdatest.Build(t)}).worldAsItIs(t, e)
	u.today.slack, u.today.settings = u.old.slack, u.old.settings
	u.today.followStream()
	wantSame(t, "findings on opening", findingFields, slices.Collect(strings.Lines(before)), u.today.list("findings"))
	u.finishWorkInFlight()
	u.wantFindingOn(upgradeQuietLogs, true)
	u.migrate()
	u.wantFindingOn(upgradeQuietLogs, false)
	u.wantTheReleaseRefused()

	u.wantWhatScanGives()
	u.wantOneAlertEach()
	u.today.runJob("seal")
	u.today.wantLockedSeals(2)
	u.today.wantAuditorToSee("seal 1 is still in the chain",
		"evidence", "audit", "--key", "kms:"+sealKey, "--earlier", "s3://"+sealBucket+"/seals/0000000001.json")
}

// followStream gives the notify function the table's stream from its start, in the place of the mapping.
func (w *world) followStream() {
	w.streams[deployment.Notify] = w.function(deployment.Notify).Follow(w.cloud, self.Name)
}

// The estate's resources.
const (
	upgradeLogs, upgradeQuietLogs, upgradeShopLogs = "/network/flow", "/network/quiet", "/shop/orders"
	upgradeGroups                                  = 6
)

func upgradeGroup(n int) string { return fmt.Sprintf("sg-%017x", 0xa0+n) }

func (u *upgrade) at(minute int) time.Time { return u.began.Add(time.Duration(minute) * time.Minute) }

// record notes that a call was made, and gives its record.
func (u *upgrade) record(r *cloudtrail.Record) string {
	text, err := json.Marshal(r)
	check(u.t, err)
	u.records = append(u.records, string(text))
	return string(text)
}

// person is someone in the console whose edit must be alerted once.
func (u *upgrade) person(name string) story.Caller {
	u.alerted = append(u.alerted, name+"@example.com")
	return story.Console(name + "@example.com")
}

func (u *upgrade) releasedCLI(args ...string) string {
	u.t.Helper()
	got := u.released.command(u.t, u.old.cloud, args...)
	if got.status != 0 {
		u.t.Fatalf("the released driftledger %s: %+v", strings.Join(args, " "), got)
	}
	return got.out
}

// borrowed is the pipeline's role in a person's hands, which only a later record shows.
var borrowed = story.Pipeline("infra-apply", "ASIABORROWED")

// useTheRelease leaves an acknowledged finding, a closed one, a change that waits for its session, and a seal.
// It also leaves the finding of a write that changed nothing, which only the migration withdraws.
func (u *upgrade) useTheRelease() {
	w := u.old
	held := []story.Instance{story.Logs("flow", upgradeLogs, 30), story.Logs("quiet", upgradeQuietLogs, 30)}
	for n := range upgradeGroups {
		held = append(held, story.Group(fmt.Sprint("g", n), upgradeGroup(n)))
	}
	w.put(stateBucket, "network.tfstate", []byte(story.StateFile(1, held...)))
	w.work(deployment.Index)
	w.happen(
		u.record(u.person("acknowledged").OpenPort(u.at(0), upgradeGroup(0), 22)),
		u.record(u.person("repaired").Retain(u.at(1), upgradeLogs, 1)),
		u.record(borrowed.OpenPort(u.at(3), upgradeGroup(1), 23)),
		u.record(story.Pipeline("infra-apply", "ASIAPIPELINE").Retain(u.at(0), upgradeQuietLogs, 30)),
		u.record(u.person("no-edit").Retain(u.at(3), upgradeQuietLogs, 30)),
	)
	w.work(deployment.Ingest)
	w.drainStream()
	w.happen(u.record(story.Pipeline("infra-apply", "ASIAPIPELINE").Retain(u.at(4), upgradeLogs, 30)))
	w.work(deployment.Ingest)
	u.releasedCLI(acknowledgement(u.releasedCLI("findings", "--format", "jsonl"))...)
	w.drainStream()
	w.runJob("seal")
	u.wantOneAlertEach()
}

// acknowledgement gives the command that acknowledges the first group's finding.
func acknowledgement(findings string) []string {
	id := gjson.Get(findings, fmt.Sprintf("..#(resource.id==%q).id", upgradeGroup(0))).Str
	return []string{"finding", "ack", id, "--by", "lee@example.com"}
}

// leaveWorkInFlight leaves an alert in the stream, a message on each queue, and a dead letter.
func (u *upgrade) leaveWorkInFlight() {
	w := u.old
	w.happen(u.record(u.person("unsent").OpenPort(u.at(5), upgradeGroup(2), 24)))
	w.work(deployment.Ingest)

	w.happen(u.record(u.person("dead-letter").OpenPort(u.at(6), upgradeGroup(3), 25)))
	deadLetters := w.state.One(u.t, "aws_sqs_queue", "name", self.DeadLetters(deployment.Ingest)).Get("url").Str
	for _, body := range w.take(u.t, self.NameOf(deployment.Ingest)) {
		_, err := sqs.NewFromConfig(w.cloud.Config()).SendMessage(u.t.Context(), &sqs.SendMessageInput{QueueUrl: &deadLetters, MessageBody: &body})
		check(u.t, err)
	}

	w.put(stateBucket, "shop.tfstate", []byte(story.StateFile(1, story.Logs("orders", upgradeShopLogs, 30))))
	w.happen(
		u.records[0], // a repeat
		u.record(u.person("queued").Retain(u.at(7), upgradeShopLogs, 3)),
		u.record(story.Console("borrower@example.com").Assume(u.at(2), borrowed)),
	)
	u.alerted = append(u.alerted, "borrower@example.com")

	w.putTrailFile(story.Account, story.Region, u.records[0], u.record(u.person("in-a-file").OpenPort(u.at(8), upgradeGroup(4), 26)))
	u.releasedCLI("backfill", "--since", "2d", "--no-wait")
}

func (u *upgrade) finishWorkInFlight() {
	w := u.today
	w.work(deployment.Index)
	w.cli("redrive", "--table", self.Name)
	w.work(deployment.Ingest)
	w.work(deployment.Backfill)

	// Lambda lets a running instance finish, so the release may get one more batch. It cannot read a resource that today's
	// version has written, and SQS delivers that message again. The other it stores.
	refused := u.record(u.person("straggler").OpenPort(u.at(9), upgradeGroup(4), 27))
	w.happen(refused, u.record(u.person("last-write").OpenPort(u.at(10), upgradeGroup(5), 28)))
	if moved := u.old.drain(deployment.Ingest); moved.Done != 1 || moved.Failed != 1 {
		u.t.Errorf("the release's last invocation: %+v", moved)
	}
	w.happen(refused)
	w.work(deployment.Ingest)

	// The stream is read from its start, so every alert that the release sent is offered again.
	if moved := w.drainStream(); moved.Failed > 0 {
		u.t.Errorf("notify: %+v", moved)
	}
}

// migrate kills each of the changelog's commands at its first write, then at its second, fourth and so on, until it gets to its end.
func (u *upgrade) migrate() {
	const leaseTerm = 15 * time.Minute // for which a writer that was killed may hold a state
	now := time.Now()
	reclassify := []string{"reclassify", "--since", u.began.Format(time.DateOnly)}
	for _, command := range [][]string{{"scan"}, reclassify} {
		kills := 0
		for ; u.killedAt(1<<kills, now, command); kills++ {
			now = now.Add(leaseTerm)
			u.today.drainStream()
		}
		u.t.Logf("%s was killed %d times", command[0], kills)
		if kills == 0 {
			u.t.Errorf("%s wrote nothing", command[0])
		}
	}
	u.today.drainStream()
	u.today.runJob("alerts")
	if again := u.today.cli(append(reclassify, "--table", self.Name)...); !strings.Contains(again[0], " 0 amended; 0 findings opened, 0 withdrawn") {
		u.t.Errorf("the migration had left work undone: %s", again)
	}
}

// killedAt runs a command, and reports whether it was killed. After its nth write to the table it makes no call, not even to clean up.
func (u *upgrade) killedAt(n int64, now time.Time, args []string) bool {
	ctx, kill := context.WithCancel(u.t.Context())
	defer kill()
	var writes atomic.Int64
	cloud := u.today.cloud.Direct(func(call standin.Call, send standin.Send) standin.Reply {
		if ctx.Err() != nil {
			return standin.Refuse("AccessDeniedException")(call, send)
		}
		reply := send(call)
		if slices.Contains([]string{"PutItem", "DeleteItem", "BatchWriteItem", "TransactWriteItems"}, call.Operation) && writes.Add(1) == n {
			kill()
		}
		return reply
	})
	var said strings.Builder
	status := cli.Run(ctx, append(args, "--table", self.Name), cli.Env{
		Stdin: strings.NewReader(""), Stdout: &said, Stderr: &said, Now: func() time.Time { return now },
		Getenv: func(string) string { return "" },
		AWS:    func(context.Context) (aws.Config, error) { return cloud, nil },
	})
	if status != 0 && ctx.Err() == nil {
		u.t.Fatalf("driftledger %s: exit status %d\n%s", strings.Join(args, " "), status, &said)
	}
	return ctx.Err() != nil
}

func (u *upgrade) wantFindingOn(resource string, want bool) {
	u.t.Helper()
	found := slices.ContainsFunc(u.today.list("findings"), func(line string) bool { return gjson.Get(line, "resource.id").Str == resource })
	if found != want {
		u.t.Errorf("a finding on %s: %t, want %t", resource, found, want)
	}
}

func (u *upgrade) wantTheReleaseRefused() {
	const advice = "upgrade driftledger"
	dump := filepath.Join(u.t.TempDir(), "new.jsonl.gz")
	u.today.cli("ledger", "export", "--table", self.Name, "--out", dump)
	for _, args := range [][]string{{"findings"}, {"scan"}, {"ledger", "import", dump}} {
		got := u.released.command(u.t, u.old.cloud, args...)
		u.t.Logf("the released driftledger %s: %s", args[0], got.text())
		if got.status != 1 || !strings.Contains(got.complaints, advice) {
			u.t.Errorf("the released driftledger %s must refuse: %+v", args[0], got)
		}
	}
	cold := u.old.worldAsItIs(u.t, u.old.estate).function(deployment.Ingest)
	var reply events.SQSEventResponse
	if err := cold.Invoke(events.SQSEvent{}, &reply); err == nil || !strings.Contains(err.Error(), advice) {
		u.t.Errorf("a new instance of the released ingest must refuse: %v", err)
	}
}

// What must not depend on the version that stored it. Wording may.
const (
	changeFields  = `[event_id,origin,pipeline,actor.name,resources.#.address,resources.#.owner]`
	findingFields = `[id,kind,status,how,resource,event_ids,acknowledged_by]`
)

func wantSame(t *testing.T, what, fields string, want, got []string) {
	t.Helper()
	pick := func(lines []string) (picked []string) {
		for _, line := range lines {
			picked = append(picked, gjson.Get(line, fields).Raw)
		}
		return picked
	}
	t.Logf("%s: %d", what, len(got))
	if diff := cmp.Diff(pick(want), pick(got)); diff != "" || len(want) == 0 {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// wantWhatScanGives compares the table with a ledger that only today's version has written.
func (u *upgrade) wantWhatScanGives() {
	w, dir := u.today, u.t.TempDir()
	trail, db := filepath.Join(dir, "trail.jsonl"), filepath.Join(dir, "ledger.db")
	check(u.t, os.WriteFile(trail, []byte(strings.Join(u.records, "\n")), 0o600))
	w.cli("scan", "--db", db, trail)
	w.cli(append(acknowledgement(strings.Join(w.listFrom("findings", "--db", db), "")), "--db", db)...)
	wantSame(u.t, "changes", changeFields, w.listFrom("changes", "--db", db), w.list("changes"))
	wantSame(u.t, "findings", findingFields, w.listFrom("findings", "--db", db), w.list("findings"))
}

func (u *upgrade) wantOneAlertEach() {
	u.t.Helper()
	var posted []string
	for _, m := range u.old.slack.Messages() {
		if m.Thread == "" {
			posted = append(posted, m.Text)
		}
	}
	for _, person := range u.alerted {
		if !slices.ContainsFunc(posted, func(text string) bool { return strings.Contains(text, person) }) {
			u.t.Errorf("no alert names %s", person)
		}
	}
	if len(posted) != len(u.alerted) {
		u.t.Errorf("%d people made an edit, and Slack has %d alerts:\n%s", len(u.alerted), len(posted), strings.Join(posted, "\n"))
	}
}
