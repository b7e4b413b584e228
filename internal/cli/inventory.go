package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/driftledger/driftledger/internal/adapter/aws/estate"
	"github.com/driftledger/driftledger/internal/app/snapshot"
	"github.com/driftledger/driftledger/internal/coverage/inventory"
)

// inventoryFlags adds --inventory and --live, of which readInventory takes one.
func (a *application) inventoryFlags(command *cobra.Command, files *[]string, source *string) {
	command.Flags().StringArrayVar(files, "inventory", nil, "read a saved inventory `FILE`; repeatable")
	command.Flags().StringVar(source, "live", "", "ask AWS's `SOURCE`: resource-explorer[:VIEW-ARN],\nconfig[:AGGREGATOR] or tagging[:REGION,...]")
}

// readInventory asks the live source, or reads files, folders and s3:// prefixes as pages of one inventory.
func (a *application) readInventory(ctx context.Context, files []string, source string) (*inventory.Inventory, error) {
	if (len(files) == 0) == (source == "") {
		return nil, errors.New("give either --inventory FILE or --live SOURCE, such as --live resource-explorer")
	}
	if source != "" {
		if err := estate.Check(source); err != nil {
			return nil, fmt.Errorf("--live: %w", err)
		}
		cfg, err := a.aws()
		if err != nil {
			return nil, err
		}
		return estate.List(ctx, cfg, source)
	}
	return snapshot.ReadInventory(ctx, a.files(), files)
}
