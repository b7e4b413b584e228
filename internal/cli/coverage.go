package cli

import (
	"context"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/driftledger/driftledger/internal/coverage"
	"github.com/driftledger/driftledger/internal/coverage/inventory"
	"github.com/driftledger/driftledger/internal/export"
	"github.com/driftledger/driftledger/internal/view/terminal"
)

type coverageOptions struct {
	store               storeFlags
	states, inventories []string
	live, format        string
	all                 bool
}

func (a *application) coverageCommand() *cobra.Command {
	var o coverageOptions
	command := &cobra.Command{
		Use:   "coverage",
		Short: "Measure how much of the live estate Terraform manages",
		Long: `Index the states, and set them against an inventory of the live estate. Print
declared and effective coverage, the unmanaged resources by what is at stake,
and where the inventory, the states and the code disagree.

No ledger is needed. With one, coverage also knows open findings, creators and
exclusions, and stores the day's snapshot unless the inventory is partial.`,
		Example: `  # From a saved reply, with no configuration
  aws resource-explorer-2 list-resources > inventory.json
  driftledger coverage --inventory inventory.json --state terraform.tfstate

  # Every resource, with its class and the reason
  driftledger coverage --live resource-explorer --format json`,
		Args: onlyFlags,
	}
	command.RunE = a.action(func(ctx context.Context, _ []string) error {
		o.store = o.store.orScratch(command)
		return a.coverage(ctx, o)
	})
	a.writerFlags(command, &o.store)
	stateFlag(command, &o.states)
	a.inventoryFlags(command, &o.inventories, &o.live)
	reportFormatFlag(command, &o.format)
	command.Flags().BoolVar(&o.all, "all", false, "print every row, not the first ten of each list")
	return command
}

func (a *application) coverage(ctx context.Context, o coverageOptions) (err error) {
	remove, err := o.store.keepScratchOnDisk()
	if err != nil {
		return err
	}
	defer finish(&err, remove)
	defer a.limitMemory(coverage.MemoryLimit(0))()
	inv, err := a.readInventory(ctx, o.inventories, o.live)
	if err != nil {
		return err
	}
	defer a.limitMemory(coverage.MemoryLimit(inv.Len()))()
	result, err := a.measureCoverage(ctx, o, inv)
	if err != nil {
		return err
	}
	if o.format == "text" {
		return terminal.WriteCoverage(a.out, result, o.all, !o.store.scratch)
	}
	// The two headline figures come first, for a script that wants no more.
	return export.WriteJSON(a.out, struct {
		Coverage  *float64 `json:"coverage"`
		Effective *float64 `json:"effective_coverage"`
		coverage.Snapshot
		Resources     coverage.List[coverage.Item]         `json:"resources"`
		Disagreements coverage.List[coverage.Disagreement] `json:"disagreements"`
	}{result.Total.Coverage, result.Total.Effective, result.Snapshot, result.Resources(), result.Disagreements()})
}

// limitMemory gives Go a soft memory limit, unless the user has.
func (a *application) limitMemory(bytes int64) (restore func()) {
	if a.env.Getenv("GOMEMLIMIT") != "" {
		return func() {}
	}
	before := debug.SetMemoryLimit(bytes)
	return func() { debug.SetMemoryLimit(before) }
}

func (a *application) measureCoverage(ctx context.Context, o coverageOptions, inv *inventory.Inventory) (*coverage.Result, error) {
	cfg, found, err := a.inputs(ctx, o.states, nil)
	if err != nil {
		return nil, err
	}
	l, err := a.openLedger(ctx, o.store)
	if err != nil {
		return nil, err
	}
	return a.scanner().MeasureCoverage(ctx, a.service(ctx, l, o.store, cfg), found, inv)
}
