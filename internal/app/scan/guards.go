package scan

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/driftledger/driftledger/internal/app/statepoll"
	"github.com/driftledger/driftledger/internal/change/tenure"
	"github.com/driftledger/driftledger/internal/ledger"
)

// An amendment stays on record for good, so these warnings name the mistakes that would cause many.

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
		poll, err := statepoll.Polls(l.Store).Get(ctx, state.Name)
		if err != nil {
			return err
		}
		if _, err := os.Stat(state.Location); errors.Is(err, fs.ErrNotExist) && !poll.Gone {
			s.Warn(fmt.Sprintf("state %q was read from %s, which is gone", state.Name, state.Location))
			s.Hint("if it has moved, give its entry in the configuration that name, and scan again: under two names its resources are ambiguous. " +
				"Otherwise, `driftledger states forget` ends its hold on them")
		}
	}
	return nil
}
