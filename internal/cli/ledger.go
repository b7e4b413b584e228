package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/store/dynamo"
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
		Args:    onlyFlags,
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
