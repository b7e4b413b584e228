package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/driftledger/driftledger/internal/change/tenure"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/ledger"
)

// What a scan amends stays on record, so it looks for the slips that would amend much.

// refuseStatesAsInput catches a glob after --state, of which the shell makes one state and some INPUTs.
func refuseStatesAsInput(paths []string) error {
	if i := slices.IndexFunc(paths, func(path string) bool { return strings.HasSuffix(path, ".tfstate") }); i >= 0 {
		return fmt.Errorf("a state is not an INPUT: give it as %s\nto give several by a glob, put that in quotes", shellLine("--state", paths[i]))
	}
	return nil
}

// refuseLostConfiguration catches a scan from a folder other than the configuration's.
func (a *app) refuseLostConfiguration(ctx context.Context, book *ledger.Ledger) error {
	if a.configName() != "" {
		return nil
	}
	last, err := book.LastConfiguration(ctx)
	if err != nil || last == "" || last == config.Default().Hash {
		return err
	}
	return errors.New("the ledger's changes were judged under a configuration, and there is none here, so a pipeline's change would become drift\n" +
		"name yours with --config")
}

// warnOfAnotherLineage speaks up when a state's place has been taken by another stack's.
func (a *app) warnOfAnotherLineage(ctx context.Context, book *ledger.Ledger, v tenure.Version) error {
	last, _, err := book.LatestVersion(ctx, v.Name)
	if last.Lineage != "" && v.Lineage != "" && last.Lineage != v.Lineage {
		a.log.warn(fmt.Sprintf("%s has another lineage than state %q had, and takes its place", v.Location, v.Name))
		a.log.hint("if they are two stacks, save each under a name of its own, and scan both: the first one's resources now look unmanaged")
	}
	return err
}

// warnOfMovedStates speaks up when a state is new to the ledger and another's local file is gone.
func (a *app) warnOfMovedStates(ctx context.Context, book *ledger.Ledger, given []tenure.Source) error {
	known, err := book.States(ctx)
	if err != nil {
		return err
	}
	absent := map[string]bool{}
	for _, s := range known {
		absent[s.Name] = true
	}
	var anyNew bool
	for _, s := range given {
		anyNew = anyNew || !absent[s.Name]
		delete(absent, s.Name)
	}
	for _, s := range known {
		if !anyNew || !absent[s.Name] || strings.Contains(s.Location, "://") {
			continue
		}
		if _, err := os.Stat(s.Location); errors.Is(err, fs.ErrNotExist) {
			a.log.warn(fmt.Sprintf("state %q was read from %s, which is gone", s.Name, s.Location))
			a.log.hint("if it has moved, give its entry in the configuration that name, and scan again: under two names its resources are ambiguous")
		}
	}
	return nil
}
