package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/driftledger/driftledger/events"
	"github.com/driftledger/driftledger/events/history"
	"github.com/driftledger/driftledger/internal/app"
	"github.com/driftledger/driftledger/internal/app/reporting"
	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/change/tenure"
	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/store/sqlite"
)

// showReport writes the report on the estate in dir, there if it is kept and otherwise to a temporary file.
func (a *application) showReport(ctx context.Context, dir string, kept bool) (err error) {
	var file *os.File
	if kept {
		file, err = os.Create(filepath.Join(dir, "report.html"))
	} else {
		file, err = os.CreateTemp("", "driftledger-*.html")
	}
	if err != nil {
		return fmt.Errorf("create the report: %w", err)
	}
	if err := errors.Join(a.writeSampleReport(ctx, file, dir), file.Close()); err != nil {
		return errors.Join(fmt.Errorf("write the report: %w", err), os.Remove(file.Name()))
	}
	a.out.Line("")
	a.out.Print(text.Bold, "", "", "The report on this week and the eight before it, to open in a browser:")
	a.out.Line("")
	a.out.Line("  " + shellLine(file.Name()))
	return nil
}

// writeSampleReport uses a ledger of its own, so that the estate's holds only what its files explain.
func (a *application) writeSampleReport(ctx context.Context, w io.Writer, dir string) (err error) {
	estate, err := a.readEstate(ctx, dir)
	if err != nil {
		return err
	}
	store, err := sqlite.Open(ctx, ":memory:")
	if err != nil {
		return err
	}
	defer finish(&err, store.Close)
	l, err := history.Play(ctx, store, estate)
	if err != nil {
		return err
	}
	page, err := reporting.Page(ctx, app.Service{Ledger: l, Config: estate.Config, Now: history.End}, a.loader(), nil)
	if err != nil {
		return err
	}
	_, err = w.Write(page)
	return err
}

func (a *application) readEstate(ctx context.Context, dir string) (history.Estate, error) {
	cfg, found, err := a.inputs(ctx, nil, []string{filepath.Join(dir, events.TrailFile), filepath.Join(dir, events.RepairsFile)})
	if err != nil {
		return history.Estate{}, err
	}
	estate := history.Estate{Config: cfg}
	err = a.scanner().EachState(ctx, found.States, func(v tenure.Version) { estate.States = append(estate.States, v) })
	if err != nil {
		return estate, err
	}
	read, err := a.scanner().Each(ctx, found, func(r *cloudtrail.Record) { estate.Records = append(estate.Records, r) })
	if err := errors.Join(err, read.Err()); err != nil {
		return estate, err
	}
	estate.Inventory, err = a.readInventory(ctx, []string{filepath.Join(dir, events.InventoryFile)}, "")
	return estate, err
}
