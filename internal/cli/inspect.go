package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/time/rate"

	"github.com/driftledger/driftledger/internal/adapter/provider"
	"github.com/driftledger/driftledger/internal/app/inspecting"
	"github.com/driftledger/driftledger/internal/app/scan"
	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/change/forecast"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/export"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/inspect"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/view/terminal"
)

type inspectOptions struct {
	store     storeFlags
	state     string
	provider  string
	role      string
	format    string
	perSecond float64
	maxReads  int
	timeout   time.Duration
	exitCode  bool
}

func (a *application) inspectCommand() *cobra.Command {
	o := inspectOptions{format: "text"}
	command := &cobra.Command{
		Use:   "inspect {FINDING | --name STATE [ADDRESS...]}",
		Short: "Read live values through the Terraform provider",
		Long: `Read a finding's resource, some addresses or a whole state through the Terraform
AWS provider. Give each difference, and what the next apply will do about it.
An ADDRESS may also name a block or a module.

The reading is evidence. It closes the findings whose settings have their wanted
values again, and opens one for drift with no record that an apply would undo.

It uses the provider that terraform init put in the state's code, and your own
AWS credentials, never the code's. It makes only read calls, and reads no type
that would fetch a secret. A read that is denied, throttled or too slow is
unchecked, and proves nothing.`,
		Example: `  driftledger inspect f-940bc8372ecdff69
  driftledger inspect --name network module.web aws_vpc.main

  # In the place of a nightly plan
  driftledger inspect --name network --role driftledger-read --exit-code`,
		Args: func(command *cobra.Command, args []string) error {
			if !command.Flag("name").Changed && (len(args) != 1 || strings.Contains(args[0], ".")) {
				return errors.New("inspect takes one FINDING, or --name and any addresses")
			}
			return nil
		},
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              a.action(func(ctx context.Context, args []string) error { return a.inspect(ctx, o, args) }),
	}
	a.writerFlags(command, &o.store)
	a.textFlag(command, &o.state, "name", "read the state named `STATE`", stateNames)
	command.Flags().StringVar(&o.provider, "provider", "", "run the provider's executable `FILE` (default: the one in the state's code)")
	a.textFlag(command, &o.role, "role", "assume the role named `NAME` in each resource's account", nil)
	choiceFlag(command, &o.format, "format", "write `FORMAT`", o.format, "jsonl")
	command.Flags().Float64Var(&o.perSecond, "rate", 20, "read at most `N` resources a second")
	command.Flags().IntVar(&o.maxReads, "max-reads", 5000, "read at most `N` resources, and leave the rest unchecked")
	command.Flags().DurationVar(&o.timeout, "timeout", 30*time.Second, "give up on a resource after `DURATION`")
	command.Flags().BoolVar(&o.exitCode, "exit-code", false, "exit with 2 if an apply may undo a difference, or else with 1 if a read failed")
	return command
}

func (o inspectOptions) check() error {
	switch {
	case !(o.perSecond > 0), o.maxReads <= 0, o.timeout <= 0:
		return errors.New("--rate, --max-reads and --timeout must be above 0")
	case strings.HasPrefix(o.role, "arn:"):
		return errors.New("--role takes a role's name, not its ARN: the account is each resource's own")
	}
	return nil
}

func (a *application) inspect(ctx context.Context, o inspectOptions, args []string) error {
	if err := o.check(); err != nil {
		return err
	}
	reader, err := a.liveReader(ctx, o)
	if err != nil {
		return err
	}
	choose := chooseAddresses
	if o.state == "" {
		choose = chooseFinding
	}
	state, addresses, err := choose(ctx, reader, o.state, args)
	if err != nil {
		return err
	}
	if _, err := reader.Service.IndexState(ctx, state.Version); err != nil {
		return err
	}
	if err := a.awaitSettling(ctx, reader, state.Version.Name); err != nil {
		return err
	}
	wasOpen, err := openIn(ctx, reader.Service.Ledger, state.Version.Name)
	if err != nil {
		return err
	}

	advance, done := a.log.progress("Reading", int64(len(addresses)), scan.Items)
	reader.Inspector.Progress = func() { advance(1) }
	found, err := reader.Read(ctx, state, addresses)
	done()
	if err != nil {
		return err
	}
	if err := a.writeInspection(o, state.Version.Name, found); err != nil {
		return err
	}
	if o.format == "text" && found.Tally.Closed+found.Tally.Opened > 0 {
		a.out.Line("")
		if err := a.listAltered(ctx, reader.Service.Ledger, state.Version.Name, wasOpen); err != nil {
			return err
		}
	}
	return a.inspectionStatus(o, found.Results)
}

func (a *application) liveReader(ctx context.Context, o inspectOptions) (inspecting.Reader, error) {
	cfg, err := a.config(ctx)
	if err != nil {
		return inspecting.Reader{}, err
	}
	open := a.openOrCreateLedger
	if o.state == "" || o.store.db != defaultDB { // a mistyped --db would put the findings in a new ledger
		open = a.openLedger
	}
	l, err := open(ctx, o.store)
	if err != nil {
		return inspecting.Reader{}, err
	}
	executable := provider.Executable{Path: o.provider, Env: os.Environ(), Timeout: o.timeout}
	if cache, err := os.UserCacheDir(); err == nil {
		executable.Cache = filepath.Join(cache, "driftledger")
	}
	return inspecting.Reader{
		Service: a.service(ctx, l, o.store, cfg), Loader: a.loader(), Provider: executable,
		Inspector: inspect.Inspector{Role: strings.TrimPrefix(o.role, "/"), PerSecond: rate.Limit(o.perSecond), MaxReads: o.maxReads},
	}, nil
}

func chooseAddresses(ctx context.Context, reader inspecting.Reader, name string, asked []string) (*inspecting.State, []string, error) {
	state, err := reader.Open(ctx, name)
	if err != nil {
		return nil, nil, err
	}
	if len(asked) == 0 {
		return state, state.Addresses(), nil
	}
	var addresses []string
	for _, address := range asked {
		matching := state.Matching(strings.TrimSpace(address))
		if len(matching) == 0 {
			advice := config.Suggest(address, state.Addresses(), "`terraform state list` gives those that it has")
			return nil, nil, fmt.Errorf("state %s has no AWS resource at %q\n%s", name, address, advice)
		}
		addresses = append(addresses, matching...)
	}
	slices.Sort(addresses)
	return state, slices.Compact(addresses), nil
}

func chooseFinding(ctx context.Context, reader inspecting.Reader, _ string, ids []string) (*inspecting.State, []string, error) {
	if len(ids) != 1 {
		return nil, nil, errors.New("--name is empty")
	}
	f, err := reader.Service.Ledger.Finding(ctx, ids[0])
	if errors.Is(err, ledger.ErrNoFinding) {
		return nil, nil, fmt.Errorf("%w\nto read a state, name it with --name", err)
	}
	if err != nil {
		return nil, nil, err
	}
	if f.Resource.State == "" {
		return nil, nil, fmt.Errorf("no one state holds the resource of %s, so there is nothing to compare it with", f.ID)
	}
	state, err := reader.Open(ctx, f.Resource.State)
	if err != nil {
		return nil, nil, err
	}
	addresses, err := reader.AddressesOf(ctx, state, f)
	if err == nil && len(addresses) == 0 {
		err = fmt.Errorf("state %s no longer has %s", f.Resource.State, f.Resource.Address)
	}
	return state, addresses, err
}

// awaitSettling waits out a change of the last few seconds, since a reading that comes sooner proves nothing of it.
func (a *application) awaitSettling(ctx context.Context, reader inspecting.Reader, state string) error {
	settled, err := reader.Settled(ctx, state)
	wait := settled.Sub(a.env.Now())
	if err != nil || wait <= 0 {
		return err
	}
	a.log.note(fmt.Sprintf("waiting %s for AWS to show the latest change", wait.Truncate(time.Second)+time.Second))
	select {
	case <-time.After(wait):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (a *application) writeInspection(o inspectOptions, state string, found inspecting.Inspection) error {
	if o.format == "text" {
		terminal.WriteInspection(a.out, state, found.Results, found.Tally.Closed, found.Tally.Opened)
		return nil
	}
	for _, result := range found.Results {
		if err := export.WriteJSONLine(a.out, result); err != nil {
			return err
		}
	}
	return nil
}

func (a *application) inspectionStatus(o inspectOptions, results []inspect.Result) error {
	failed, undone := 0, false
	for _, r := range results {
		if r.Failed {
			failed++
		}
		undone = undone || slices.ContainsFunc(r.Edits, func(d finding.Difference) bool { return d.NextApply != forecast.Blind })
	}
	complaint := text.Count(failed, "resource") + " could not be read"
	switch {
	case inspect.NoneStarted(results):
		return errors.New("no read could start\nit needs credentials for the resources' own account, or --role to assume a role there")
	case o.exitCode && !undone && failed > 0:
		return errors.New(complaint)
	case failed > 0:
		a.log.warn(complaint)
	}
	if o.exitCode && undone {
		return errOpenFindings
	}
	return nil
}
