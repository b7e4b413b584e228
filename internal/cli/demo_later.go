package cli

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/driftledger/driftledger/events"
	"github.com/driftledger/driftledger/events/history"
	"github.com/driftledger/driftledger/internal/adapter/wholefile"
	"github.com/driftledger/driftledger/internal/app"
	"github.com/driftledger/driftledger/internal/app/reporting"
	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/change/tenure"
	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/digest"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/store/sqlite"
)

// showRepairs scans the afternoon's trail, and shows the findings that it closes.
func (a *application) showRepairs(ctx context.Context, l *ledger.Ledger, trail string) error {
	cfg, found, err := a.inputs(ctx, nil, []string{trail})
	if err != nil {
		return err
	}
	if _, err := a.scanSample(ctx, app.Service{Ledger: l, Config: cfg, Now: a.env.Now}, found); err != nil {
		return err
	}
	a.out.Line("")
	a.out.Print(text.Bold, "", "", "That afternoon, repairs show up in the trail and close their own findings:")
	a.out.Line("")
	for f, err := range l.Findings(ctx, ledger.FindingFilter{Statuses: []finding.Status{finding.Reconciled}}) {
		if err != nil {
			return err
		}
		open := f.ClosedAt.Sub(f.OpenedAt).Round(time.Minute)
		a.out.Print(text.Green, "  ", "    ", fmt.Sprintf("%s %s: %s after %d h %d min",
			f.ClosedAt.UTC().Format("15:04"), cmp.Or(f.Resource.Address, f.Resource.ID), f.How, open/time.Hour, open%time.Hour/time.Minute))
	}
	return nil
}

// showWeek shows the top of the sample week's digest, as it stands when that week ends.
func (a *application) showWeek(ctx context.Context, l *ledger.Ledger, cfg *config.Config) error {
	week := digest.WeekOf(events.Applied(), cfg.Zone())
	set, err := digest.Compute(ctx, l, cfg, week, week.Add(1).Start(cfg.Zone()))
	if err != nil {
		return err
	}
	d := set[""]
	a.out.Line("")
	a.out.Print(text.Bold, "", "", "On Monday, from the digest of "+week.String()+":")
	a.out.Line("")
	line := func(format string, args ...any) {
		a.out.Print(text.Plain, "  │ ", "  │   ", fmt.Sprintf(format, args...))
	}
	line("%s, %d out of band. %s opened, %d repaired.", text.Count(d.Changes, "change"), d.OutOfBand, text.Count(d.Opened, "finding"), d.Repaired())
	line("Of %s, %d approved, %d not, %d unknown.", text.Count(d.Pipeline, "pipeline change"), d.Approved, d.Unapproved, d.Unknown)
	for _, action := range d.Actions {
		line("Needs action from %s: %s (%s)", action.Owner, action.Resource, action.Severity)
	}
	return nil
}

// showReport writes the report on the estate in dir, there if it is kept and otherwise to a temporary file.
func (a *application) showReport(ctx context.Context, dir string, kept bool) error {
	name := filepath.Join(os.TempDir(), "driftledger-"+strings.ToLower(rand.Text()[:10])+".html")
	if kept {
		name = filepath.Join(dir, "report.html")
	}
	if err := wholefile.Create(name, 0o600, func(w io.Writer) error { return a.writeSampleReport(ctx, w, dir) }); err != nil {
		return fmt.Errorf("write the report: %w", err)
	}
	a.out.Line("")
	a.out.Print(text.Bold, "", "", "The report on this week and the eight before it, to open in a browser:")
	a.out.Line("")
	a.out.Line("  " + shellLine(name))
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
	page, err := reporting.Page(ctx, app.Service{Ledger: l, Config: estate.Config, Now: history.End}, a.loader())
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
