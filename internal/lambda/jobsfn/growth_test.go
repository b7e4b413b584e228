package jobsfn_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/kms"
	"github.com/aws/aws-sdk-go-v2/service/kms/types"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/driftledger/driftledger/events"
	"github.com/driftledger/driftledger/internal/lambda"
	"github.com/driftledger/driftledger/internal/lambda/jobsfn"
	"github.com/driftledger/driftledger/internal/store"
	"github.com/driftledger/driftledger/internal/testkit/counting"
	"github.com/driftledger/driftledger/internal/testkit/lambdaenv"
	"github.com/driftledger/driftledger/internal/testkit/standin"
	"github.com/driftledger/driftledger/internal/testkit/storetest"
	"github.com/driftledger/driftledger/internal/testkit/story"
)

const minutesADay = 24 * 60

// readsAfterHistory gives the items that each job reads to deal with one new finding. The history lasts some days,
// and ended daysAgo. Each of its days has two findings that closed, one that stays open if leaveOpen is set, a session and a seal.
func readsAfterHistory(t *testing.T, jobs []string, days, daysAgo int, leaveOpen bool) map[string]int {
	t.Helper()
	d, db := lambdaenv.New(t, standin.AWS(t)), counting.New(storetest.SQLite(t))
	key, err := kms.NewFromConfig(d.Cloud.Config()).CreateKey(t.Context(), &kms.CreateKeyInput{KeySpec: types.KeySpecEccNistP256, KeyUsage: types.KeyUsageTypeSignVerify})
	must(t, err)
	d.Settings["DRIFTLEDGER_SEAL_KEY"], d.Settings["DRIFTLEDGER_SEAL_BUCKET"] = *key.KeyMetadata.KeyId, d.Bucket
	d.Settings["DRIFTLEDGER_INDEX_QUEUE"], d.Settings["DRIFTLEDGER_SWEEP_QUEUE"], d.Settings["DRIFTLEDGER_TRAIL"] = "unused", "unused", "s3://"+d.Bucket
	d.Settings["DRIFTLEDGER_INVENTORY"], d.Settings["DRIFTLEDGER_REPORT_BUCKET"] = "tagging", d.Bucket
	d.Put("AWSLogs/"+story.Account+"/CloudTrail/eu-west-1/2000/01/01/first.json.gz", []byte("{}"))
	configuration, _, _ := strings.Cut(story.Configuration, "states:")
	configuration += "escalation: {deadlines: {critical: 900d, high: 900d, medium: 900d, low: 900d}}\n"
	d.Put(events.ConfigFile, []byte(configuration))
	s := story.New(t, db)
	s.Configure(configuration)
	oneBucket := func(standin.Call, standin.Send) standin.Reply {
		return standin.JSON(http.StatusOK, jsontext.Value(`{"ResourceTagMappingList": [{"ResourceARN": "arn:aws:s3:::by-hand"}]}`))
	}
	handle := lambdaenv.Start(d, d.Cloud.Through(t, standin.On(oneBucket, "GetResources")), func(rt *lambda.Runtime) (lambda.Handler[jobsfn.Event, struct{}], error) {
		rt.Ledger, rt.Now = s.Ledger, s.Now
		return jobsfn.New(rt)
	})
	run := func(job string) {
		_, err := handle(t.Context(), jobsfn.Event{Job: job})
		must(t, err)
	}
	dana := story.Console("dana@example.com")

	for day := daysAgo + days; day > daysAgo; day-- {
		s.Clock = story.At(float64(-day * minutesADay))
		s.Past(day, 2)
		s.Play(dana.Assume(s.Clock, story.Pipeline("apps-apply", fmt.Sprint("ASIA", day))))
		if leaveOpen {
			s.Play(dana.Retain(s.Clock, fmt.Sprint("open-", day), 1))
		}
		run("seal")
	}
	// To post them all would take a second each.
	must(t, store.Clear(t.Context(), db, store.Query{Index: store.Pending, Partition: "alert"}))
	s.Clock = story.At(-3 * 60)
	for range 2 {
		for _, job := range jobs {
			run(job)
		}
		s.Clock = s.Clock.Add(90 * time.Minute)
	}

	s.Play(dana.Retain(s.Clock, "new", 1))
	reads := map[string]int{}
	for _, job := range jobs {
		if job == "report" { // and the digest, which follows it
			s.Clock = s.Clock.AddDate(0, 0, 7)
		}
		reads[job] = db.During(func() { run(job) }).Read
	}
	return reads
}

// The alerts job also ends the waits, and forgets the sessions, that have expired. The digest and the report show eight weeks,
// and so read what those hold. Coverage reads a short note for each resource whose finding is still open.
func TestNoJobReadsMoreAtTenTimesTheHistory(t *testing.T) {
	for name, c := range map[string]struct {
		jobs      []string
		daysAgo   int
		leaveOpen bool
	}{
		"up to yesterday":           {[]string{"escalate", "seal", "seal-backlog", "alerts", "states", "sweep"}, 1, true},
		"none left open":            {[]string{"coverage"}, 1, false},
		"before the digest's trend": {[]string{"report", "digest"}, 100, false},
	} {
		t.Run(name, func(t *testing.T) {
			short, long := readsAfterHistory(t, c.jobs, 2, c.daysAgo, c.leaveOpen), readsAfterHistory(t, c.jobs, 20, c.daysAgo, c.leaveOpen)
			for _, job := range c.jobs {
				t.Logf("%s read %d items, and %d", job, short[job], long[job])
				if long[job] > short[job] || short[job] == 0 {
					t.Errorf("%s read %d items after 2 days of history, and %d after 20", job, short[job], long[job])
				}
			}
		})
	}
}
