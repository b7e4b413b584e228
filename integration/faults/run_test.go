package faults_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-lambda-go/events"
	"github.com/go-json-experiment/json"
	"golang.org/x/sync/errgroup"

	"github.com/driftledger/driftledger/internal/app/redrive"
	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/deployment"
	"github.com/driftledger/driftledger/internal/gap"
	"github.com/driftledger/driftledger/internal/lambda/indexfn"
	"github.com/driftledger/driftledger/internal/lambda/ingestfn"
	"github.com/driftledger/driftledger/internal/lambda/jobsfn"
	"github.com/driftledger/driftledger/internal/lambda/notifyfn"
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
	dropEvery   = 47
)

type queueFunction = function[events.SQSEvent, events.SQSEventResponse]

// A run moves a history through a world's functions, a round at a time.
type run struct {
	*world
	events, states, files *queue
	notify                *function[events.DynamoDBEvent, events.DynamoDBEventResponse]
	jobs                  *function[jobsfn.Event, struct{}]

	delivered []*cloudtrail.Record // by EventBridge, which dropped the rest
	poison    []string
}

func newRun(w *world) *run {
	ingest := &queueFunction{world: w, build: ingestfn.New, killed: killedIngest, calls: 80}
	r := &run{
		world:  w,
		events: newQueue(ingest, deployment.Ingest, 10),
		files:  newQueue(ingest, deployment.Sweep, 1),
		states: newQueue(&queueFunction{world: w, build: indexfn.New, killed: killedIndex, calls: 30}, deployment.Index, 1),
		notify: &function[events.DynamoDBEvent, events.DynamoDBEventResponse]{world: w, build: notifyfn.New, killed: killedNotify, calls: 20},
		jobs:   &function[jobsfn.Event, struct{}]{world: w, build: jobsfn.New, killed: killedJobs, calls: 12},
	}
	w.Settings["DRIFTLEDGER_TRAIL"] = "s3://" + w.Bucket + "/trail/"
	w.Settings["DRIFTLEDGER_SWEEP_QUEUE"], w.Settings["DRIFTLEDGER_INDEX_QUEUE"] = r.files.url, r.states.url
	return r
}

// play feeds a history in as it happens. Sessions and every other state version come late.
func (r *run) play(h history) {
	const rounds, lateBy = int(historySpan / roundLength), 2
	roundOf := func(at time.Time) int { return int(at.Sub(h.start) / roundLength) }
	forwarded := gap.Earliest{}
	for _, record := range h.records {
		forwarded.Add(gap.Place{Account: record.Account(), Region: record.Region}, h.start.Add(-time.Hour))
	}
	r.check(gap.NoteHeard(r.t.Context(), r.ledger.Store, forwarded))
	r.logFile(nil)
	r.finish("sweep") // the first one only sets the watermark
	for n := range rounds + lateBy {
		r.Skip(roundLength)
		var logged []*cloudtrail.Record
		for i, record := range h.records {
			due := roundOf(record.Time)
			if due == n {
				logged = append(logged, record)
			}
			if isSession(record) {
				due += lateBy
			}
			if due == n {
				r.forward(record, i%dropEvery == dropEvery-1)
			}
		}
		for i, v := range h.versions {
			if roundOf(v.at)+i%3*lateBy == n {
				r.save(v)
			}
		}
		if n%4 == 0 {
			r.sendPoison(r.events, `{"source":"my.app","detail-type":"%s-%d"}`, n)
			r.sendPoison(r.states, `{"Records":[{"%s-%d`, n)
			r.sendPoison(r.files, `{"driftledger":{"file":"s3://elsewhere/%s-%d","mode":"sweep"}}`, n)
		}
		r.logFile(logged)
		r.outage.Store(n >= outageRound && n < outageRound+maxReceives)
		r.round([]*queue{r.events, r.states}, func() {
			if err := r.job("sweep"); err != nil {
				r.t.Logf("round %d leaves its sweep to the next: %.60s", n, err)
			}
		})
	}
}

func (r *run) forward(record *cloudtrail.Record, drop bool) {
	switch {
	case drop && !isSession(record):
		r.faults.add(dropped, 1)
		return
	case drop:
		return
	case isSession(record):
		r.faults.add(lateSession, 1)
	}
	r.delivered = append(r.delivered, record)
	r.events.send(r.envelope(record))
}

func (w *world) envelope(r *cloudtrail.Record) string {
	detail, err := json.Marshal(r)
	w.check(err)
	return fmt.Sprintf(`{"source":"aws.%s","detail-type":"AWS API Call via CloudTrail","detail":%s}`, strings.TrimSuffix(r.Source, ".amazonaws.com"), detail)
}

func (r *run) save(v version) {
	key := v.state + ".tfstate"
	id := r.Put(key, []byte(v.file))
	r.written.Store(id, v.at)
	r.states.send(fmt.Sprintf(`{"source":"aws.s3","detail-type":"Object Created","detail":{"bucket":{"name":%q},"object":{"key":%q,"version-id":%q}}}`, r.Bucket, key, id))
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
	for _, q := range queues {
		work = append(work, q.deliveries()...)
	}
	work = append(work, r.stream.deliveries(r.notify)...)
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
	for _, calm := range []bool{false, true} {
		r.calm.Store(calm)
		r.finish("alerts")
		for _, q := range queues {
			redriver := redrive.Redriver{Hub: r.hub(), SQS: q.sqs}
			letters, err := redriver.Find(r.t.Context(), q.part)
			r.check(err)
			r.check(redriver.Replay(r.t.Context(), letters, func() {}))
		}
		r.settle(queues)
	}
	// A replayed record is late, so on a busy resource its replay is left to the next run of this job.
	r.finish("alerts")
	r.settle(queues)
}

// sweep lets through the files that the scheduled sweeps have queued.
func (r *run) sweep() {
	r.finish("sweep")
	r.calm.Store(false)
	r.recover(r.files)
}

func (r *run) checkDeadLetters() {
	var dead []string
	for _, q := range []*queue{r.events, r.states, r.files} {
		dead = append(dead, q.drain(q.dlq)...)
	}
	checkSame(r.world, "dead letters", slices.Sorted(slices.Values(r.poison)), slices.Compact(slices.Sorted(slices.Values(dead))))
}
