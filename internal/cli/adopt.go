package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/spf13/cobra"

	"github.com/driftledger/driftledger/internal/adapter/wholefile"
	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/coverage"
	"github.com/driftledger/driftledger/internal/coverage/adopt"
)

type adopting struct {
	adopt.Filter
	store     storeFlags
	files     []string
	live, out string
}

func (a *application) adoptCommand() *cobra.Command {
	var o adopting
	command := &cobra.Command{
		Use:   "adopt [ARN...]",
		Short: "Write import blocks for unmanaged resources",
		Long: `Write an import block for each unmanaged resource, or for those named, ready for
terraform plan -generate-config-out. Blocks are grouped by account and region,
with IAM, network and data first. A resource whose type or id is not known gets
a comment instead. One that is to be rebuilt, retired or excluded is left out.

If the resources lie in several accounts or regions, each block names a provider
alias, which you define.`,
		Example: `  driftledger adopt --inventory resources.json --owner payments --out imports.tf
  terraform plan -generate-config-out=generated.tf`,
		ValidArgsFunction: cobra.NoFileCompletions,
		Args:              cobra.ArbitraryArgs,
		RunE: a.action(func(ctx context.Context, args []string) error {
			for _, arn := range args {
				o.ARNs = append(o.ARNs, strings.TrimSpace(arn))
			}
			return a.adopt(ctx, o)
		}),
	}
	a.storeFlags(command, &o.store)
	a.inventoryFlags(command, &o.files, &o.live)
	a.textFlag(command, &o.Owner, "owner", "only resources of the owner `NAME`", ownerNames)
	a.textFlag(command, &o.Account, "account", "only resources in `ACCOUNT`, an id or a configured name", accountNames)
	a.textFlag(command, &o.Region, "region", "only resources in `REGION`, which may be "+adopt.Global, nil)
	takeOnce(command, "owner", "account", "region")
	command.Flags().StringVar(&o.out, "out", "", "write to `FILE`, which must not exist (default: standard output)")
	return command
}

func (a *application) adopt(ctx context.Context, o adopting) (err error) {
	cfg, l, err := a.configured(ctx, o.store)
	if err != nil {
		return err
	}
	if _, known := cfg.Owner(o.Owner); o.Owner != "" && !known {
		return fmt.Errorf("the configuration has no owner named %q", o.Owner)
	}
	o.Account, err = accountID(cfg, o.Account)
	if err != nil {
		return err
	}
	listed, err := a.readInventory(ctx, o.files, o.live)
	if err != nil {
		return err
	}
	measured, err := coverage.Preview(ctx, l, cfg, listed, a.env.Now())
	if err != nil {
		return err
	}
	chosen, otherwise, err := adopt.Choose(measured, o.Filter, a.env.Now())
	if err != nil {
		return err
	}
	if otherwise > 0 {
		a.log.note("left out " + text.Count(otherwise, "resource") + " to be rebuilt, retired or excluded")
	}
	if len(chosen) == 0 {
		a.log.note("no unmanaged resources to adopt")
		return nil
	}
	file := adopt.Write(chosen)
	if o.out == "" || o.out == "-" {
		a.out.Line(strings.TrimSuffix(file.Code, "\n"))
	} else if err := writeImports(o.out, file.Code); err != nil {
		return err
	}
	a.log.note("wrote " + text.Count(file.Blocks, "import block"))
	if file.Unknown > 0 {
		a.log.warn("the type or id of " + text.Count(file.Unknown, "resource") + " is not known: see the comments")
	}
	if len(file.Aliases) > 0 {
		a.log.hint("define the provider aliases that the comments name, or give --account and --region")
	}
	return nil
}

// writeImports never replaces a file, which may hold code that someone wrote.
func writeImports(path, code string) error {
	err := wholefile.Create(path, 0o644, wholefile.Bytes([]byte(code)))
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists: remove it, or give --out another name", path)
	}
	if err != nil {
		return fmt.Errorf("write the import blocks: %w", err)
	}
	return nil
}
