package scan

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/driftledger/driftledger/internal/change/tenure"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/ledger"
)

// An amendment stays on record for good, so these checks catch the mistakes that would cause many.

// RefuseLostConfiguration is for a run with no configuration file. It fails if the ledger's latest change was
// judged under one, as happens when a command is run from the wrong folder.
func RefuseLostConfiguration(ctx context.Context, l *ledger.Ledger) error {
	last, err := l.LastConfiguration(ctx)
	if err != nil || last == "" || last == config.Default().Hash {
		return err
	}
	return errors.New("the ledger's changes were judged under a configuration, and there is none here, so a pipeline's change would become drift\n" +
		"name yours with --config")
}

// warnOfAnotherLineage warns when a state's place has been taken by another stack's.
func (s Scanner) warnOfAnotherLineage(ctx context.Context, l *ledger.Ledger, v tenure.Version) error {
	last, _, err := l.LatestVersion(ctx, v.Name)
	if last.Lineage != "" && v.Lineage != "" && last.Lineage != v.Lineage {
		s.Warn(fmt.Sprintf("%s has another lineage than state %q had, and takes its place", v.Location, v.Name))
		s.Hint("if they are two stacks, save each under a name of its own, and scan both: the first one's resources now look unmanaged")
	}
	return err
}

// warnOfMovedStates warns when a state is new to the ledger and another's local file is gone.
func (s Scanner) warnOfMovedStates(ctx context.Context, l *ledger.Ledger, given []tenure.Source) error {
	known, err := l.States(ctx)
	if err != nil {
		return err
	}
	absent := map[string]bool{}
	for _, state := range known {
		absent[state.Name] = true
	}
	var anyNew bool
	for _, state := range given {
		anyNew = anyNew || !absent[state.Name]
		delete(absent, state.Name)
	}
	for _, state := range known {
		if !anyNew || !absent[state.Name] || strings.Contains(state.Location, "://") {
			continue
		}
		if _, err := os.Stat(state.Location); errors.Is(err, fs.ErrNotExist) {
			s.Warn(fmt.Sprintf("state %q was read from %s, which is gone", state.Name, state.Location))
			s.Hint("if it has moved, give its entry in the configuration that name, and scan again: under two names its resources are ambiguous")
		}
	}
	return nil
}

// RefuseEmptyConfiguration keeps stored changes from being judged again under no rules at all.
func RefuseEmptyConfiguration(cfg *config.Config) error {
	if cfg.Hash == config.Default().Hash {
		return errors.New("there is no configuration, or it is empty, so every pipeline's change would become drift\nname yours with --config")
	}
	return nil
}
