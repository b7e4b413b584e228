package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/driftledger/driftledger/internal/export"
	"github.com/driftledger/driftledger/internal/lookup"
	"github.com/driftledger/driftledger/internal/view/terminal"
)

// asJSON is the --format that writes a report on one subject as one JSON value.
const asJSON = "json"

func reportFormatFlag(command *cobra.Command, format *string) {
	*format = "text"
	choiceFlag(command, format, "format", "write `FORMAT`", "text", asJSON)
}

type showOptions struct {
	store  storeFlags
	format string
	on     day
}

func (a *application) showCommand() *cobra.Command {
	var o showOptions
	command := &cobra.Command{
		Use:   "show ID",
		Short: "Give one change or finding in full",
		Long: `Give one change or finding in full: the reasons, each amendment with its cause,
the decisions, the alerts sent, held or queued, and a change's redacted record.
In JSON, a finding has the records of its latest 100 changes too.

ID is a finding's, even one since merged into another, or a change's event id.
A call that crossed accounts is filed under its sharedEventID. To find it by its
event id, add --on.`,
		Example: `  driftledger show f-940bc8372ecdff69
  driftledger show 6f1c2a9e-3b7d-4e58-9a10-2c4d6e8f0a1b --format json`,
		Args:              oneArgument("ID: a finding's, or a change's event id"),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              a.action(func(ctx context.Context, args []string) error { return a.show(ctx, o, strings.TrimSpace(args[0])) }),
	}
	a.storeFlags(command, &o.store)
	reportFormatFlag(command, &o.format)
	a.dayFlag(command, &o.on, "on", "also look for the event id among the changes of `DATE`")
	return command
}

func (a *application) show(ctx context.Context, o showOptions, id string) error {
	cfg, l, err := a.configured(ctx, o.store)
	if err != nil {
		return err
	}
	details, err := lookup.ByID(ctx, l.Under(cfg), id, o.on.first(), o.on.last().Add(wholeDay))
	switch {
	case errors.Is(err, lookup.ErrNoChange):
		return fmt.Errorf("%w\nreads are not stored; for a call that crossed accounts, give its sharedEventID or add --on DATE", err)
	case err != nil:
		return err
	case o.format == asJSON:
		return export.WriteJSONLine(a.out, details)
	}
	return terminal.WriteDetails(a.out, cfg, details)
}
