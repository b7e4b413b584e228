package faults_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-lambda-go/events"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/go-json-experiment/json"
	"golang.org/x/sync/errgroup"

	"github.com/driftledger/driftledger/internal/adapter/aws/awsclient"
	"github.com/driftledger/driftledger/internal/adapter/blob"
	"github.com/driftledger/driftledger/internal/adapter/statesource"
	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/deployment"
	"github.com/driftledger/driftledger/internal/gap"
	"github.com/driftledger/driftledger/internal/lambda/indexfn"
	"github.com/driftledger/driftledger/internal/lambda/ingestfn"
	"github.com/driftledger/driftledger/internal/lambda/jobsfn"
	"github.com/driftledger/driftledger/internal/lambda/notifyfn"
	"github.com/driftledger/driftledger/internal/testkit/sinktest"
	"github.com/driftledger/driftledger/internal/testkit/standin"
	"github.com/driftledger/driftledger/internal/testkit/story"
)

const (
	writers = 8
	// The clock stands still in a round, and moves between rounds by more than any lease.
	roundLength = 20 * time.Minute
	// maxRounds bounds a wait for queues to empty.
	maxRounds = 40
	// The table is out for as many rounds as make dead letters, from this one on.
	outageRound = 4
	// The configuration cannot be parsed in this round, and is another from the next.
	brokenRound = 9
)

type queueFunction = function[events.SQSEvent, events.SQSEventResponse]

// A run moves a history through a world's functions, a round at a time.
type run struct {
	*world
	*history
	events, states, readings, files *queue
	notify                          *function[events.DynamoDBEvent, events.DynamoDBEventResponse]
	jobs                            *function[jobsfn.Event, struct{}]
	decider                         *function[taken, struct{}]
	webhook, teams                  *sinktest.Server

	versions map[string]*version // by the message that tells of each
	indexing map[string]bool     // the states that have a version in this round
	withheld []*fact             // what has happened, and is late
	poison   []string
}

func newRun(t *testing.T, h *history) *run {
	w := newWorld(t, *seed, h)
	ingest := &queueFunction{world: w, build: ingestfn.New, killed: killedIngest, calls: 80}
	r := &run{
		world: w, history: h, versions: map[string]*version{}, indexing: map[string]bool{},
		events:   newQueue(ingest, deployment.Ingest, 10),
		files:    newQueue(ingest, deployment.Sweep, 1),
		states:   newQueue(&queueFunction{world: w, build: indexfn.New, killed: killedIndex, calls: 30}, deployment.Index, 1),
		readings: newQueue(&queueFunction{world: w, build: storeReadings, killed: killedReading, calls: 20}, deployment.Inspect, 1),
		notify:   &function[events.DynamoDBEvent, events.DynamoDBEventResponse]{world: w, build: notifyfn.New, killed: killedNotify, calls: 20},
		jobs:     &function[jobsfn.Event, struct{}]{world: w, build: jobsfn.New, killed: killedJobs, calls: 60},
		decider:  &function[taken, struct{}]{world: w, build: takeDecisions, killed: killedDecider, calls: 12},
	}
	r.states.admit = r.admitVersion
	w.Settings["DRIFTLEDGER_TRAIL"], w.Settings["DRIFTLEDGER_SWEEP_QUEUE"] = "s3://"+w.Bucket+"/trail/", r.files.url
	// Nothing reads what the states job asks for. It would date a version by the clock, which is hours ahead of the history.
	w.Settings["DRIFTLEDGER_INDEX_QUEUE"] = w.createQueue(standin.Name("polled"))
	r.connectSinks()
	r.connectGitHub()
	return r
}

// live gives the queues that a history reaches without the sweep.
func (r *run) live() []*queue { return []*queue{r.events, r.states, r.readings} }

// play feeds the history in, a stretch in each round.
func (r *run) play() {
	r.begin()
	for n := range int(historySpan/roundLength) + lateBy {
		r.Skip(roundLength)
		now := r.between(r.start.Add(roundLength*time.Duration(n)), r.start.Add(roundLength*time.Duration(n+1)))
		r.decide(now)
		r.happen(now)
		r.release(func(f *fact) bool { return f.at.Before(r.start.Add(roundLength * time.Duration(n+1-f.late))) })
		if n%4 == 0 {
			r.sendPoison(r.events, `{"source":"my.app","detail-type":"%s-%d"}`, n)
			r.sendPoison(r.states, `{"Records":[{"%s-%d`, n)
			r.sendPoison(r.files, `{"driftledger":{"file":"s3://elsewhere/%s-%d","mode":"sweep"}}`, n)
		}
		switch n {
		case brokenRound:
			r.faults.add(brokenConfig, 1)
			r.configure("pipelines: [")
		case brokenRound + 1:
			r.configure(r.configuration(trustedLast))
		}
		r.outage.Store(n >= outageRound && n < outageRound+maxReceives)
		r.round(r.live(), r.scheduled("sweep"), r.scheduled([]string{"alerts", "states", "trace"}[n%3]))
		r.outage.Store(false)
	}
}

// begin leaves the deployment as it would be after its first hour.
func (r *run) begin() {
	r.configure(r.configuration(trustedFirst))
	forwarded := gap.Earliest{}
	for _, record := range recordsOf(r.facts) {
		forwarded.Add(gap.Place{Account: record.Account(), Region: record.Region}, r.start.Add(-time.Hour))
	}
	r.check(gap.NoteHeard(r.t.Context(), r.ledger.Store, forwarded))
	r.logFile(nil)
	r.finish("sweep")  // the first one only sets the watermark
	r.finish("states") // and this one notes the configuration
}

func (r *run) configure(text string) { r.Put(configFile, []byte(text)) }

// happen writes what some facts leave in S3. The messages that tell of them are withheld.
func (r *run) happen(facts []*fact) {
	for _, f := range facts {
		switch {
		case f.dropped:
			r.faults.add(dropped, 1)
		case f.record != nil:
			f.queue, f.message = r.events, r.envelope(f.record)
		case f.version != nil:
			f.queue, f.message = r.states, r.save(f.version, f.at)
		case f.plan != nil:
			key := fmt.Sprintf("plans/%s/%d.json", f.plan.State, f.at.Unix())
			f.queue, f.message = r.states, r.upload(key, f.plan.JSON, f.at)
		case f.reading != nil:
			body, err := json.Marshal(readingRequest{Reading: *f.reading})
			r.check(err)
			f.queue, f.message = r.readings, string(body)
		}
		if f.queue != nil {
			r.withheld = append(r.withheld, f)
		}
	}
	r.logFile(recordsOf(facts))
}

// release sends the withheld messages that are due.
func (r *run) release(due func(*fact) bool) {
	r.withheld = slices.DeleteFunc(r.withheld, func(f *fact) bool {
		if !due(f) {
			return false
		}
		switch {
		case f.late > 0 && f.record == nil:
			r.faults.add(lateEvidence, 1)
		case f.late > 0 && isSession(f.record):
			r.faults.add(lateSession, 1)
		}
		f.queue.send(f.message)
		return true
	})
}

func (w *world) envelope(r *cloudtrail.Record) string {
	detail, err := json.Marshal(r)
	w.check(err)
	return fmt.Sprintf(`{"source":"aws.%s","detail-type":"AWS API Call via CloudTrail","detail":%s}`, strings.TrimSuffix(r.Source, ".amazonaws.com"), detail)
}

// upload writes an object as of a time, and gives the event that S3 sends.
func (r *run) upload(key string, data []byte, at time.Time) string {
	id := r.Put(key, data)
	r.written.Store(id, at)
	return fmt.Sprintf(`{"source":"aws.s3","detail-type":"Object Created","detail":{"bucket":{"name":%q},"object":{"key":%q,"version-id":%q}}}`, r.Bucket, key, id)
}

// save writes a state version, and reads it back for the clean run.
func (r *run) save(v *version, at time.Time) (message string) {
	key := v.state + ".tfstate"
	message = r.upload(key, v.file, at)
	r.versions[message] = v
	r.putCode(v)
	source, _ := statesource.At(r.finalConfiguration(), "s3://"+r.Bucket+"/"+key)
	client := func(context.Context) (*s3.Client, error) { return awsclient.S3(r.direct.Config()), nil }
	loaded, err := statesource.Loader{Files: blob.Finder{S3: client}}.Load(r.t.Context(), source, "")
	r.check(err)
	v.loaded, v.loaded.Time = loaded, at
	return message
}

func (r *run) putCode(v *version) {
	for name, data := range v.code {
		r.Put("code/"+v.state+"/"+name, data)
	}
}

// admitVersion lets one version of each state into a round, as an indexer would wait in real time for the hold of one
// that was killed. It puts back the code that the version was written with.
func (r *run) admitVersion(message string) bool {
	v := r.versions[message]
	if v == nil {
		return true
	}
	if r.indexing[v.state] {
		return false
	}
	r.indexing[v.state] = true
	r.putCode(v)
	return true
}

func (r *run) sendPoison(q *queue, form string, n int) {
	body := fmt.Sprintf(form, poisonMark, n)
	r.faults.add(poisoned, 1)
	r.poison = append(r.poison, body)
	q.send(body)
}

// logFile delivers a trail file, as CloudTrail would now.
func (r *run) logFile(records []*cloudtrail.Record) {
	var file bytes.Buffer
	zipped, now := gzip.NewWriter(&file), r.Now().UTC()
	r.check(json.MarshalWrite(zipped, struct{ Records []*cloudtrail.Record }{records}))
	r.check(zipped.Close())
	key := fmt.Sprintf("trail/AWSLogs/%s/CloudTrail/%s/%s/%[1]s_CloudTrail_%[2]s_%[4]s_0123456789abcdef.json.gz",
		story.Account, story.Region, now.Format("2006/01/02"), now.Format("20060102T1504Z"))
	r.written.Store(key, now)
	r.Put(key, file.Bytes())
}

// round delivers what waits in some queues and in the stream, all among each other.
func (r *run) round(queues []*queue, work ...func()) {
	clear(r.indexing)
	for _, q := range queues {
		work = append(work, q.deliveries()...)
	}
	work = append(work, r.stream.deliveries(r.notify)...)
	if *changes > fewestChanges {
		r.t.Logf("a round of %d invocations", len(work))
	}
	r.random.Shuffle(len(work), func(i, j int) { work[i], work[j] = work[j], work[i] })
	var group errgroup.Group
	group.SetLimit(writers)
	for _, do := range work {
		group.Go(func() error {
			do()
			return nil
		})
	}
	r.check(group.Wait())
}

// settle goes on until some queues and the stream are empty.
func (r *run) settle(queues []*queue) {
	for range maxRounds {
		r.Skip(roundLength)
		if r.stream.empty() && !slices.ContainsFunc(queues, func(q *queue) bool { return !q.empty() }) {
			return
		}
		r.round(queues)
	}
	r.t.Fatalf("there is still work after %d rounds", maxRounds)
}

func (r *run) job(name string) error {
	_, err := r.jobs.invoke(jobsfn.Event{Job: name})
	return err
}

// scheduled gives one firing of a job's schedule. What a failure leaves undone is for the next.
func (r *run) scheduled(name string) func() {
	return func() { _ = r.job(name) }
}

// finish fires a job's schedule until it succeeds.
func (r *run) finish(name string) {
	err := r.job(name)
	for n := 0; err != nil && n < maxRounds; n++ {
		r.Skip(roundLength)
		err = r.job(name)
	}
	r.check(err)
}

// recover replays dead letters as an operator would: under faults, and again once nothing more is killed.
func (r *run) recover(queues ...*queue) {
	r.settle(queues)
	for _, calm := range []bool{false, true, true} { // a plan may be replayed before the state version that it needs
		r.calm.Store(calm)
		for _, q := range queues {
			q.redrive()
		}
		r.settle(queues)
	}
	// The wait before the jobs look at something again doubles each time, so it is at most as long as the run.
	r.Skip(r.Now().Sub(r.start))
	for _, job := range []string{"states", "alerts", "trace", "alerts"} {
		r.finish(job)
		r.settle(queues)
	}
}

// sweep lets through the files that the scheduled sweeps have queued.
func (r *run) sweep() {
	r.finish("sweep")
	r.calm.Store(false)
	r.recover(r.files)
}

func (r *run) checkDeadLetters() {
	var dead []string
	for _, q := range append(r.live(), r.files) {
		dead = append(dead, q.drain(q.dlq)...)
	}
	checkSame(r.world, "dead letters", slices.Sorted(slices.Values(r.poison)), slices.Compact(slices.Sorted(slices.Values(dead))))
}
