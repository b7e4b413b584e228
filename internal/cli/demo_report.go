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
	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/ingest"
	"github.com/driftledger/driftledger/internal/modules"
	"github.com/driftledger/driftledger/internal/store/sqlite"
	"github.com/driftledger/driftledger/internal/terraform/code"
	"github.com/driftledger/driftledger/internal/view/report"
)

// showReport writes the report on the estate in dir, there if it is kept and otherwise to a temporary file.
func (a *app) showReport(ctx context.Context, dir string, kept bool) (err error) {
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
func (a *app) writeSampleReport(ctx context.Context, w io.Writer, dir string) (err error) {
	estate, err := a.readEstate(ctx, dir)
	if err != nil {
		return err
	}
	store, err := sqlite.Open(ctx, ":memory:")
	if err != nil {
		return err
	}
	defer finish(&err, store.Close)
	book, err := history.Play(ctx, store, estate)
	if err != nil {
		return err
	}
	noCode := func(string) *code.Code { return nil }
	modules, err := modules.Review(ctx, book, estate.Config, noCode, history.End())
	if err != nil {
		return err
	}
	return report.Write(ctx, w, report.Input{Ledger: book, Config: estate.Config, Now: history.End(), Modules: modules})
}

func (a *app) readEstate(ctx context.Context, dir string) (history.Estate, error) {
	found, err := a.findInputs(ctx, nil, []string{filepath.Join(dir, events.TrailFile), filepath.Join(dir, events.RepairsFile)})
	if err != nil {
		return history.Estate{}, err
	}
	estate := history.Estate{Config: found.config}
	for _, source := range found.states {
		version, err := a.loader().Load(ctx, source, "")
		if err != nil {
			return estate, err
		}
		estate.States = append(estate.States, version)
	}
	read, err := a.readRecords(ctx, found, ingest.SkipReads, func(records []*cloudtrail.Record) error {
		estate.Records = append(estate.Records, records...)
		return nil
	})
	if err = errors.Join(err, read.err()); err != nil {
		return estate, err
	}
	estate.Inventory, err = a.readInventory(ctx, []string{filepath.Join(dir, events.InventoryFile)}, "")
	return estate, err
}
