package cli

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/driftledger/driftledger/internal/export"
	"github.com/driftledger/driftledger/internal/view/terminal"
)

type modulesOptions struct {
	store  storeFlags
	format string
}

func (a *application) modulesCommand() *cobra.Command {
	var o modulesOptions
	command := &cobra.Command{
		Use:   "modules",
		Short: "Show how much comes through approved modules, and what to fix",
		Long: `Index the configured states, and count each state's and owner's resources by
where they are declared: an approved module, pinned or not, an unapproved or
local module, or directly. Then flag the modules that need attention.

It needs no ledger. With one, it also gives the share of new resources that
came through approved modules, and names the modules whose resources keep
being patched or keep needing the same exception.`,
		Example: `  # What needs attention?
  driftledger modules

  # The counts of each state
  driftledger modules --format json | jq .states`,
		Args:              onlyFlags,
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	command.RunE = a.action(func(ctx context.Context, _ []string) error {
		o.store = o.store.orScratch(command)
		return a.modules(ctx, o)
	})
	a.writerFlags(command, &o.store)
	reportFormatFlag(command, &o.format)
	return command
}

func (a *application) modules(ctx context.Context, o modulesOptions) (err error) {
	cfg, found, err := a.inputs(ctx, nil, nil)
	if err != nil {
		return err
	}
	remove, err := o.store.keepScratchOnDisk()
	if err != nil {
		return err
	}
	defer finish(&err, remove)
	l, err := a.openLedger(ctx, o.store)
	if err != nil {
		return err
	}
	report, unread := a.scanner().ReviewModules(ctx, a.service(ctx, l, o.store, cfg), found)
	if report == nil || unread != nil && len(report.States) == 0 {
		return unread
	}
	if len(report.States) == 0 {
		return fmt.Errorf("there is no state to review\nlist yours under `states` in %s, each with its `code`", defaultConfig)
	}
	if len(cfg.Modules.Approved) == 0 {
		a.log.note("no module is approved: list patterns for your sources under modules.approved")
	}
	if o.format == "text" {
		return cmp.Or(terminal.WriteModules(a.out, report), unread)
	}
	return cmp.Or(export.WriteJSON(a.out, report), unread)
}
