package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/driftledger/driftledger/internal/adapter/wholefile"
	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/store/dump"
	"github.com/driftledger/driftledger/internal/store/dynamo"
	"github.com/driftledger/driftledger/internal/store/sqlite"
)

func (a *application) ledgerCommand() *cobra.Command {
	return commandGroup("ledger", "Manage the ledger's store", a.ledgerCreateCommand(), a.ledgerExportCommand(), a.ledgerImportCommand())
}

func (a *application) ledgerCreateCommand() *cobra.Command {
	var table string
	command := &cobra.Command{
		Use:   "create --table NAME",
		Short: "Make the DynamoDB table",
		Long: `Make the ledger's DynamoDB table, for use without the Terraform module. The
account and region come from the AWS SDK's usual settings. A SQLite ledger needs
no such step: scan makes it.`,
		Example: `  AWS_REGION=eu-west-1 driftledger ledger create --table driftledger`,
		RunE: a.action(func(ctx context.Context, _ []string) error {
			client, err := a.dynamoDB()
			if err != nil {
				return err
			}
			if err := dynamo.Create(ctx, client, table); err != nil {
				return err
			}
			a.out.Print(text.Plain, "", "", "Table "+table+" is ready in "+client.Options().Region+".")
			a.suggest("driftledger", "scan", "--table", table, "INPUT")
			return nil
		}),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	a.textFlag(command, &table, "table", "the table's `NAME`", nil)
	must(command.MarkFlagRequired("table"))
	return command
}

func (a *application) ledgerExportCommand() *cobra.Command {
	var where storeFlags
	var out string
	command := &cobra.Command{
		Use:   "export --out FILE",
		Short: "Write the whole ledger to a file",
		Long: `Write the whole ledger to a new file that only you can read, as a backup or to
move it between SQLite and DynamoDB. Unsent alerts travel with it.

An export of SQLite is a snapshot. One of DynamoDB is not, unless the deployment
is paused; it scans the table, and so needs dynamodb:Scan.`,
		Example: `  driftledger ledger export --table driftledger --out ledger.jsonl.gz`,
		RunE:    a.action(func(ctx context.Context, _ []string) error { return a.exportLedger(ctx, where, out) }),
	}
	a.storeFlags(command, &where)
	command.Flags().StringVar(&out, "out", "", "write the dump to `FILE`, which must not exist")
	must(command.MarkFlagRequired("out"))
	return command
}

func (a *application) exportLedger(ctx context.Context, where storeFlags, out string) (err error) {
	if out == "" || out == "-" {
		return errors.New("--out needs a file's name, such as ledger.jsonl.gz")
	}
	if _, err := os.Lstat(out); err == nil {
		return fmt.Errorf("%s already exists: name a new file with --out", out)
	}
	store, err := a.openWholeStore(ctx, where, sqlite.OpenExisting)
	if err != nil {
		return err
	}
	var items int
	err = wholefile.Create(out, 0o600, func(w io.Writer) (err error) {
		items, err = dump.Write(ctx, w, store, a.env.Now())
		return err
	})
	if err != nil {
		return fmt.Errorf("export to %s: %w", out, err)
	}
	a.out.Print(text.Plain, "", "", "Exported "+text.Count(items, "item")+" to "+out+".")
	if where.table != "" {
		a.out.Print(text.Plain, "", "", "It is a snapshot only if nothing wrote to the table meanwhile.")
	}
	return nil
}

func (a *application) ledgerImportCommand() *cobra.Command {
	var where storeFlags
	command := &cobra.Command{
		Use:   "import FILE",
		Short: "Fill a new ledger from an exported file",
		Long: `Fill a new SQLite file or an empty table from what ledger export wrote. The
whole file is checked first, and a ledger that holds other data is refused. If
an import is interrupted, run it again before anything else uses the ledger.

Keep a deployment paused until its import ends. It then sends the alerts that
were unsent at the export.`,
		Example: `  driftledger ledger import ledger.jsonl.gz --db restored.db`,
		Args:    oneArgument("file, which ledger export wrote"),
		RunE: a.action(func(ctx context.Context, args []string) error {
			if err := a.importLedger(ctx, where, args[0]); err != nil {
				return fmt.Errorf("import %s: %w", args[0], err)
			}
			return nil
		}),
	}
	a.storeFlags(command, &where)
	return command
}

func (a *application) importLedger(ctx context.Context, where storeFlags, path string) (err error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return errors.New("it must be a file, not a folder or a pipe")
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer finish(&err, file.Close)
	checked, err := dump.Check(ctx, file)
	if err != nil {
		return err
	}
	store, err := a.openStore(ctx, where, sqlite.Open)
	if err != nil {
		return err
	}
	held, err := checked.Load(ctx, store)
	if errors.Is(err, dump.ErrOtherData) {
		return fmt.Errorf("%w\nnothing was written: name a new file with --db, or an empty table with --table", err)
	}
	if err != nil {
		return fmt.Errorf("%w\nthe import is unfinished: run it again before anything uses the ledger", err)
	}
	done := "Imported " + text.Count(checked.Items()-held, "item")
	if held > 0 {
		done += "; the ledger already had the other " + text.Count(held, "item")
	}
	a.out.Print(text.Plain, "", "", done+".")
	a.suggest(append([]string{"driftledger", "findings"}, where.args()...)...)
	return nil
}
