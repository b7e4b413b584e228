package main

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/driftledger/driftledger/internal/app"
	"github.com/driftledger/driftledger/internal/change/ownership"
	"github.com/driftledger/driftledger/internal/change/tenure"
	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/ingest"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/store/sqlite"
	"github.com/driftledger/driftledger/internal/terraform/state"
	"github.com/driftledger/driftledger/internal/testkit/counting"
	"github.com/driftledger/driftledger/internal/testkit/story"
)

// countedLedger is a SQLite ledger whose use is counted.
type countedLedger struct {
	*ingest.Ingester
	store *counting.Store
}

// withLedger lends a new ledger, in which one state holds some resources, and then removes it.
func (b *bench) withLedger(ctx context.Context, resources []story.Instance, use func(countedLedger) error) (err error) {
	cfg, err := config.Parse("driftledger.yaml", []byte(story.Configuration))
	if err != nil {
		return err
	}
	state, err := state.Read(strings.NewReader(story.StateFile(1, resources...)))
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp(b.dir, "ledger-")
	if err != nil {
		return err
	}
	file, err := sqlite.Open(ctx, filepath.Join(dir, "ledger.db"))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close(), os.RemoveAll(dir)) }()

	store, now := counting.New(file), func() time.Time { return story.At(365 * 24 * 60) }
	l := countedLedger{app.Service{Ledger: ledger.New(store, now), Config: cfg, Now: now}.Ingester(), store}
	_, err = l.Index(ctx, tenure.Version{
		Source: tenure.Source{State: cfg.States[0], Location: cfg.States[0].Source}, Time: story.At(-60), Serial: state.Serial,
		Claims: ownership.Claims(state, ownership.Scope{Account: story.Account, Region: story.Region}),
	})
	if err != nil {
		return err
	}
	return use(l)
}

// fill records the changes numbered from first up to end, in batches.
func (l countedLedger) fill(ctx context.Context, first, end int, change func(n int) *cloudtrail.Record) error {
	const batch = 2000
	for ; first < end; first += batch {
		var records []*cloudtrail.Record
		for n := first; n < min(first+batch, end); n++ {
			records = append(records, change(n))
		}
		if _, err := l.Record(ctx, records); err != nil {
			return err
		}
	}
	return nil
}
