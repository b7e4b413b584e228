package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/driftledger/driftledger/events"
	"github.com/driftledger/driftledger/internal/app"
	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/digest"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/ledger"
)

// showRepairs scans the afternoon's trail, and shows the findings that it closes.
func (a *application) showRepairs(ctx context.Context, l *ledger.Ledger, trail string) error {
	cfg, found, err := a.inputs(ctx, nil, []string{trail})
	if err != nil {
		return err
	}
	result, err := a.scanner().Scan(ctx, app.Service{Ledger: l, Config: cfg, Now: a.env.Now}, found)
	if err := errors.Join(err, result.Read.Err()); err != nil {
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
	line("%s, %d out of band. %s opened, %d reconciled.", text.Count(d.Changes, "change"), d.OutOfBand, text.Count(d.Opened, "finding"), d.Reconciled)
	for _, action := range d.Actions {
		line("Needs action from %s: %s (%s)", action.Owner, action.Resource, action.Severity)
	}
	return nil
}
