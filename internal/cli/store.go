package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/spf13/cobra"

	"github.com/driftledger/driftledger/internal/app"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/store/dump"
	"github.com/driftledger/driftledger/internal/store/dynamo"
	"github.com/driftledger/driftledger/internal/store/sqlite"
)

const defaultDB = "driftledger.db"

// storeFlags say where the ledger is.
type storeFlags struct {
	db, table string
	// scratch means that the command makes do with an empty ledger that it does not keep.
	scratch bool
}

func (a *application) storeFlags(command *cobra.Command, s *storeFlags) {
	command.Flags().StringVar(&s.db, "db", defaultDB, "keep the ledger in the SQLite `FILE`")
	a.textFlag(command, &s.table, "table", "keep the ledger in the DynamoDB table `NAME`", nil)
	command.PreRunE = func(command *cobra.Command, _ []string) error {
		if command.Flag("db").Changed && command.Flag("table").Changed {
			return errors.New("give --db or --table, not both")
		}
		// An unset shell variable must not send the work to another ledger.
		for _, name := range []string{"db", "table"} {
			if flag := command.Flag(name); flag.Changed && flag.Value.String() == "" {
				return fmt.Errorf("--%s is empty", name)
			}
		}
		a.table = s.table
		return nil
	}
}

// args gives the flags that lead another command to the same ledger.
func (s storeFlags) args() []string {
	switch {
	case s.table != "":
		return []string{"--table", s.table}
	case s.db != defaultDB:
		return []string{"--db", s.db}
	default:
		return nil
	}
}

// openLedger opens a ledger that must exist: to a reader, a mistyped path would look like a clean estate.
func (a *application) openLedger(ctx context.Context, s storeFlags) (*ledger.Ledger, error) {
	if s.scratch {
		return a.openOrCreateLedger(ctx, s)
	}
	if _, err := os.Stat(s.db); s.table == "" && errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no ledger at %s\nrun `driftledger scan` to make one, or name yours with --db or --table", s.db)
	}
	opened, err := a.openWholeStore(ctx, s, sqlite.OpenExisting)
	return ledger.New(opened, a.env.Now), err
}

// openOrCreateLedger makes a missing SQLite file, but never a table.
func (a *application) openOrCreateLedger(ctx context.Context, s storeFlags) (*ledger.Ledger, error) {
	opened, err := a.openWholeStore(ctx, s, sqlite.Open)
	return ledger.New(opened, a.env.Now), err
}

// orScratch gives the flags of a ledger in memory if the default file is missing. One that a flag
// names must exist: a mistyped one would look like no drift.
func (s storeFlags) orScratch(command *cobra.Command) storeFlags {
	if _, err := os.Stat(s.db); errors.Is(err, fs.ErrNotExist) && s.table == "" && !command.Flag("db").Changed {
		return storeFlags{db: inMemory, scratch: true}
	}
	return s
}

// configured gives the configuration, and a ledger that must exist.
func (a *application) configured(ctx context.Context, s storeFlags) (*config.Config, *ledger.Ledger, error) {
	cfg, err := a.config(ctx)
	if err != nil {
		return nil, nil, err
	}
	l, err := a.openLedger(ctx, s)
	return cfg, l, err
}

func (a *application) openStore(ctx context.Context, s storeFlags, open opener) (dump.Store, error) {
	if s.table == "" {
		file, err := open(ctx, s.db, sqlite.OnWait(func() { a.log.note("waiting for another process that is writing to " + s.db) }))
		if err == nil {
			a.opened = append(a.opened, file)
		}
		return file, err
	}
	client, err := a.dynamoDB()
	if err != nil {
		return nil, err
	}
	return dynamo.Open(ctx, client, s.table)
}

// openWholeStore is openStore for all but an import. SQLite's is one transaction, so only a table can hold part of one.
func (a *application) openWholeStore(ctx context.Context, s storeFlags, open opener) (dump.Store, error) {
	opened, err := a.openStore(ctx, s, open)
	if err != nil || s.table == "" {
		return opened, err
	}
	return opened, dump.RefuseUnfinished(ctx, opened)
}

// opener is sqlite.Open or sqlite.OpenExisting.
type opener func(context.Context, string, ...sqlite.Option) (*sqlite.Store, error)

func (a *application) dynamoDB() (*dynamodb.Client, error) {
	cfg, err := a.aws()
	if err != nil {
		return nil, err
	}
	return dynamodb.NewFromConfig(cfg), nil
}

// inMemory is the --db of a ledger that lasts for one command.
const inMemory = ":memory:"

// service judges changes to the deployment that a table belongs to as its own functions would.
func (a *application) service(ctx context.Context, l *ledger.Ledger, s storeFlags, cfg *config.Config) app.Service {
	service := app.Service{Ledger: l, Config: cfg, Now: a.env.Now, Forced: a.onHub && a.forceConfig}
	service.Waiting = func(state string) { a.log.note("waiting for another writer that is indexing the state " + state) }
	if s.table == "" {
		return service
	}
	var err error
	service.Self, err = a.deploymentOf(ctx, s.table)
	if err != nil {
		a.log.warn("changes to driftledger's own deployment will not be made critical; allow dynamodb:DescribeTable: " + err.Error())
	}
	return service
}

// guardingService is service for a command that judges records. It also knows the deployment's signing key.
func (a *application) guardingService(ctx context.Context, l *ledger.Ledger, s storeFlags, cfg *config.Config) app.Service {
	service := a.service(ctx, l, s, cfg)
	if service.Self.Name == "" {
		return service
	}
	manifest, err := a.manifestOf(ctx, service.Self)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		a.log.warn("changes to driftledger's signing key will not be made critical: " + err.Error())
	}
	service.Self.SigningKey, service.Self.Rules = manifest.SigningKey, manifest.Rules
	return service
}

// checkState refuses a --state filter that the ledger has never indexed: a gate must not pass on a typo.
func checkState(ctx context.Context, l *ledger.Ledger, name string) error {
	if name == "" {
		return nil
	}
	return app.RequireState(ctx, l, name, "\n--state takes a state's name here, not its path; `driftledger scan` indexes new ones")
}
