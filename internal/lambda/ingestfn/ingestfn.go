// Package ingestfn takes CloudTrail's events from one queue, and its files from two others, into the ledger.
package ingestfn

import (
	"context"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/aws/aws-lambda-go/events"

	"github.com/driftledger/driftledger/internal/adapter/aws/metrics"
	"github.com/driftledger/driftledger/internal/adapter/blob"
	"github.com/driftledger/driftledger/internal/app"
	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/deployment"
	"github.com/driftledger/driftledger/internal/gap"
	"github.com/driftledger/driftledger/internal/ingest"
	"github.com/driftledger/driftledger/internal/lambda"
	"github.com/driftledger/driftledger/internal/lambda/bucketenv"
)

type handler struct {
	*lambda.Runtime
	fileQueues []string // their names
	trail      string   // with no final slash; empty if there is none
	trailFiles blob.Finder
	regions    app.Regions
	// readNoted means that this instance has seen to it that the ledger knows a record was read.
	readNoted *atomic.Bool
	keeper    *watchKeeper
}

// New returns the handler of all three queues. A bad message fails alone.
func New(rt *lambda.Runtime) (lambda.QueueHandler, error) {
	table, err := rt.Setting("DRIFTLEDGER_TABLE")
	if err != nil {
		return nil, err
	}
	hub := deployment.Deployment{Name: table}
	return handler{
		Runtime:    rt,
		fileQueues: []string{hub.NameOf(deployment.Sweep), hub.NameOf(deployment.Backfill)},
		trailFiles: bucketenv.Files(rt),
		regions:    rt.List("DRIFTLEDGER_REGIONS"),
		trail:      strings.TrimRight(strings.TrimSpace(rt.Getenv("DRIFTLEDGER_TRAIL")), "/"),
		readNoted:  new(atomic.Bool),
		keeper:     new(watchKeeper),
	}.handle, nil
}

// invocation is the work on one batch of messages.
type invocation struct {
	handler
	service app.Service
	total   ingest.Tally
	reply   events.SQSEventResponse
	// tookRecords means that a record has been dealt with, whether or not it was stored.
	tookRecords bool
	// watches are those of the events that were stored, and the files that were read to their ends.
	watches []gap.Watch
	// heard has the places that the events came from.
	heard gap.Earliest
}

func (h handler) handle(ctx context.Context, batch events.SQSEvent) (events.SQSEventResponse, error) {
	service, err := h.Service(ctx)
	if err != nil {
		return events.SQSEventResponse{}, err
	}
	in := &invocation{handler: h, service: service, heard: gap.Earliest{}}
	if err := h.keeper.begin(ctx, h.Ledger); err != nil {
		h.Log.WarnContext(ctx, "could not begin to note the days watched", "error", err)
	}
	var ids []string
	var records []*cloudtrail.Record
	for i := range batch.Records {
		message := &batch.Records[i]
		err := lambda.Contain(func() error {
			// The queue decides, never the body: other accounts can reach the live queue through the bus.
			if h.holdsFiles(message.EventSourceARN) {
				return in.takeFile(ctx, message.Body)
			}
			record, err := cloudtrail.ParseEvent([]byte(message.Body))
			if err == nil {
				ids, records = append(ids, message.MessageId), append(records, record)
			}
			return err
		})
		if err != nil {
			h.Fail(ctx, &in.reply, message.MessageId, err)
		}
	}
	in.takeEvents(ctx, ids, records)
	in.noteRead(ctx)
	// A failure fails no message, as their records are in. The day's next record tries again.
	if err := h.keeper.note(ctx, h.Ledger, in.watches); err != nil {
		h.Log.WarnContext(ctx, "could not note the days watched", "error", err)
	}
	if err := h.keeper.noteHeard(ctx, h.Ledger, in.heard); err != nil {
		h.Log.WarnContext(ctx, "could not note which places forward", "error", err)
	}
	in.report(ctx, len(batch.Records))
	return in.reply, nil
}

func (h handler) holdsFiles(queueARN string) bool {
	return slices.ContainsFunc(h.fileQueues, func(name string) bool { return strings.HasSuffix(queueARN, ":"+name) })
}

func (in *invocation) takeEvents(ctx context.Context, ids []string, records []*cloudtrail.Record) {
	ingester, days := in.service.Ingester(), gap.NewInput(gap.Events)
	batchErr := in.record(ctx, ingester, records)
	if batchErr != nil {
		in.Log.WarnContext(ctx, "batch failed, trying each message alone", "error", batchErr)
	}
	for i, record := range records {
		if batchErr != nil {
			if err := in.record(ctx, ingester, records[i:i+1]); err != nil {
				in.Fail(ctx, &in.reply, ids[i], err)
				continue
			}
		}
		days.Add(record)
		in.heard.Add(gap.Place{Account: record.Account(), Region: record.Region}, record.Time)
	}
	in.watches = append(in.watches, days.Watches()...)
}

func (in *invocation) record(ctx context.Context, ingester *ingest.Ingester, records []*cloudtrail.Record) error {
	return lambda.Contain(func() error {
		tally, err := ingester.Record(ctx, records)
		in.total.Add(tally) // what a failed attempt stored will not be new to the next
		if err == nil && len(records) > 0 {
			in.tookRecords = true
		}
		return err
	})
}

// noteRead tells the ledger that records reach it, once in an instance's life. A failure fails no
// message, as their records are in: the next invocation that takes one tries again.
func (in *invocation) noteRead(ctx context.Context) {
	if !in.tookRecords || in.readNoted.Load() {
		return
	}
	if err := ingest.NoteRecordRead(ctx, in.Ledger); err != nil {
		in.Log.WarnContext(ctx, "could not note that records were read", "error", err)
		return
	}
	in.readNoted.Store(true)
}

func (in *invocation) report(ctx context.Context, messages int) {
	total := &in.total
	in.Log.InfoContext(ctx, "batch recorded", "messages", messages, "failed", len(in.reply.BatchItemFailures),
		"new", total.New, "repeated", total.Repeated, "amended", total.Amended, "unresolved", total.Unresolved, "findings_opened", total.Opened)
	for origin, n := range total.Origins {
		in.Metrics().PutByOrigin(ctx, metrics.Changes, string(origin), float64(n))
	}
	if len(total.Origins) > 0 {
		in.Metrics().Put(ctx, metrics.UnresolvedChanges, float64(total.Unresolved))
	}
}
