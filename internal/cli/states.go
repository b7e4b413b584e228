package cli

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/driftledger/driftledger/internal/app"
	"github.com/driftledger/driftledger/internal/app/statelist"
	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/export"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/view"
	"github.com/driftledger/driftledger/internal/view/terminal"
)

func (a *application) statesCommand() *cobra.Command {
	var store storeFlags
	format := terminal.Table
	command := &cobra.Command{
		Use:   "states",
		Short: "List the states, with their owners, versions, code and errors",
		Long: `List each state that is configured or in the ledger, with its owner, its latest
version, its code, and why it could not be read if it could not. It stores
nothing, and needs no ledger. For a hub it reads only the table.`,
		Example: `  driftledger states

  # Which could not be read?
  driftledger states --format jsonl | jq 'select(.error != "")'`,
	}
	command.RunE = a.action(func(ctx context.Context, _ []string) error {
		return a.listStates(ctx, store.orScratch(command), format)
	})
	a.storeFlags(command, &store)
	choiceFlag(command, &format, "format", "write `FORMAT`", terminal.Formats()...)
	command.AddCommand(a.forgetStateCommand())
	return command
}

func (a *application) listStates(ctx context.Context, store storeFlags, format terminal.Format) error {
	cfg, l, err := a.configured(ctx, store)
	if err != nil {
		return err
	}
	states, err := a.states(ctx, app.Service{Ledger: l, Config: cfg, Now: a.env.Now})
	if err != nil {
		return err
	}
	if len(states) == 0 {
		a.log.note("there is no state; list yours under `states` in " + defaultConfig + ", or draft that with `driftledger init`")
	}
	_, err = terminal.States().WriteAll(a.out, format, states)
	return err
}

// states leaves a hub's buckets to its functions, as few people may read them.
func (a *application) states(ctx context.Context, service app.Service) ([]export.State, error) {
	if a.onHub {
		return statelist.Known(ctx, service)
	}
	loader := a.loader()
	loader.Warn = nil
	return statelist.All(ctx, service, loader)
}

func (a *application) forgetStateCommand() *cobra.Command {
	var store storeFlags
	command := &cobra.Command{
		Use:   "forget NAME",
		Short: "Stop joining changes to a state that is gone",
		Long: `End a state's hold on its resources, and take it off the list. Earlier changes
keep their addresses and owners, and open findings stay open. If its file has
moved, and is indexed under another name, changes since the move go to that one.

Take the state out of the configuration first, or add it to its entry's exclude.`,
		Example: `  driftledger states forget old-network`,
		Args:    oneArgument("state, NAME"),
		RunE:    a.action(func(ctx context.Context, args []string) error { return a.forgetState(ctx, store, args[0]) }),
	}
	a.writerFlags(command, &store)
	return command
}

func (a *application) forgetState(ctx context.Context, store storeFlags, name string) error {
	cfg, l, err := a.configured(ctx, store)
	if err != nil {
		return err
	}
	service := a.guardingService(ctx, l, store, cfg)
	if err := service.RefuseLostConfiguration(ctx); err != nil {
		return err
	}
	states, err := a.states(ctx, service)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(states, func(s export.State) bool { return s.Name == name && s.Configured }) {
		return fmt.Errorf("state %q is still configured, so it would come back\ntake out its entry, or add it to that entry's exclude", name)
	}
	if err := statelist.Forget(ctx, service, name); err != nil {
		return err
	}
	a.out.Print(text.Plain, "", "", fmt.Sprintf("Forgot state %s. Its earlier changes keep their addresses.", name))
	return nil
}

// warnOfUnreadStates says why some findings may be of the wrong kind.
func (a *application) warnOfUnreadStates(ctx context.Context, l *ledger.Ledger) error {
	unread, err := l.StatesLacking(ctx)
	if len(unread) == 0 {
		return err
	}
	a.log.warn(view.UnreadStates(len(unread), unread) + "; `driftledger states` says why")
	return nil
}
