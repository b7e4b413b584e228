package ingestfn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/driftledger/driftledger/internal/adapter/aws/metrics"
	"github.com/driftledger/driftledger/internal/adapter/aws/trailqueue"
	"github.com/driftledger/driftledger/internal/catalog"
	"github.com/driftledger/driftledger/internal/change/effect"
	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/gap"
	"github.com/driftledger/driftledger/internal/ingest"
)

const (
	// batchSize bounds the records in memory. Batches must fall the same way on every attempt at a file.
	batchSize = 500
	// alertAge is the age up to which any backfilled change alerts.
	alertAge = time.Hour
	// queueAge is how long an event may wait on a queue, or among its dead letters.
	queueAge = 14 * 24 * time.Hour
	// maxLogged bounds the log lines about one file's broken records.
	maxLogged = 10
)

func (in *invocation) takeFile(ctx context.Context, body string) (err error) {
	message, err := trailqueue.Parse(body)
	if err != nil {
		return err
	}
	if err := in.admit(message.File); err != nil {
		return err
	}
	file, _, err := in.trailFiles.Open(ctx, message.File)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()

	var (
		days            = gap.NewFile(message.File)
		reader          = cloudtrail.Reader{Skip: ingest.SkipReads, OnSkip: days.AddSkipped}
		batch           []*cloudtrail.Record
		batches, broken int
		firstBroken     error
	)
	for record, err := range reader.Records(file) {
		if err != nil {
			broken++
			if broken <= maxLogged {
				in.Log.ErrorContext(ctx, "broken record", "file", message.File, "error", err)
			}
			firstBroken = cmp.Or(firstBroken, err)
			continue
		}
		days.Add(record)
		batch = append(batch, record)
		if len(batch) == batchSize {
			if err := in.takeBatch(ctx, message, batches, batch); err != nil {
				return fmt.Errorf("%s: %w", message.File, err)
			}
			batch, batches = nil, batches+1
		}
	}
	if err := in.takeBatch(ctx, message, batches, batch); err != nil {
		return fmt.Errorf("%s: %w", message.File, err)
	}
	records := batches*batchSize + len(batch) + reader.Skipped.Total()
	if records > 0 {
		in.tookRecords = true
	}
	in.Log.InfoContext(ctx, "file read", "file", message.File, "mode", message.Mode, "run", message.Run, "records", records, "broken", broken)
	if broken > 0 {
		in.Metrics().Put(ctx, metrics.BrokenRecords, float64(broken))
		return fmt.Errorf("%s: the readable records are stored, but not %d more: %w", message.File, broken, firstBroken)
	}
	in.watches = append(in.watches, days.Watches()...)
	return nil
}

// admit refuses a file that CloudTrail may not have written.
func (h handler) admit(file string) error {
	if h.trail == "" {
		return fmt.Errorf("%s is not read: the deployment has no trail", file)
	}
	if rest, ok := strings.CutPrefix(file, h.trail+"/"); !ok || slices.Contains(strings.Split(rest, "/"), "..") {
		return fmt.Errorf("%s is not read: it is outside the trail, %s/", file, h.trail)
	}
	return nil
}

// takeBatch takes the calls from before their place was forwarded as backfill, whichever queue brought them.
func (in *invocation) takeBatch(ctx context.Context, message trailqueue.Message, number int, records []*cloudtrail.Record) error {
	batch, err := in.service.Divide(ctx, in.regions, records)
	if err != nil {
		return err
	}
	before := in.holding(alertAge)
	before.Unforwarded = true
	if err := in.record(ctx, before, batch.Before); err != nil {
		return err
	}
	if message.Mode == trailqueue.Backfill {
		return in.takeBackfilled(ctx, batch.After)
	}
	if err := gap.NoteSwept(ctx, in.Ledger.Store, batch.Unheard); err != nil {
		return err
	}
	unstored, err := in.service.Unstored(ctx, in.regions, message.File, number, batch.After, func(part gap.SweptPart, dropped int) {
		in.Log.WarnContext(ctx, "events were dropped", "account", part.Account, "region", part.Region, "count", dropped, "file", part.File)
		in.Metrics().Put(ctx, metrics.DroppedEvents, float64(dropped))
	})
	if err != nil {
		return err
	}
	return in.record(ctx, in.service.Ingester(), unstored)
}

// takeBackfilled takes calls of forwarded places. One that the ledger lacks may be on its way by the live route or the
// sweep, and an alert that is held stays held, so it alerts as it would from there. That does not go for an operation
// that the configuration makes a change: those routes may have passed it over, under an earlier configuration.
func (in *invocation) takeBackfilled(ctx context.Context, records []*cloudtrail.Record) error {
	var changes, others []*cloudtrail.Record
	for _, r := range records {
		if outcome, _ := effect.Of(r, catalog.Lookup(r.Source, r.Name)); outcome.Stored() {
			changes = append(changes, r)
		} else {
			others = append(others, r)
		}
	}
	if err := in.record(ctx, in.holding(alertAge), others); err != nil {
		return err
	}
	return in.record(ctx, in.holding(queueAge), changes)
}

// holding gives an ingester that holds the alerts of changes above some age.
func (in *invocation) holding(age time.Duration) *ingest.Ingester {
	ingester := in.service.Ingester()
	ingester.HoldBefore = in.Now().Add(-age)
	return ingester
}
