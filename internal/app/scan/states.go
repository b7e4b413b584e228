package scan

import (
	"context"
	"errors"
	"fmt"
	"iter"

	"golang.org/x/sync/errgroup"

	"github.com/driftledger/driftledger/internal/app"
	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/change/tenure"
	"github.com/driftledger/driftledger/internal/ingest"
)

const (
	// stateReaders hides S3's latency, and bounds how many states wait in memory.
	stateReaders = 4
	// runResources ends a run of states, since readers of a new ledger wait for its transaction.
	runResources = 25_000
)

// Indexed is what Index did.
type Indexed struct {
	Tally             ingest.Tally
	States, Resources int
}

// Index takes states into the ledger. It names every one that cannot be read, and then fails:
// without it, its resources would be judged unmanaged.
func (s Scanner) Index(ctx context.Context, service app.Service, sources []tenure.Source) (Indexed, error) {
	advance, done := s.Progress("indexing states", int64(len(sources)), Items)
	defer done()
	ctx, cancel := context.WithCancel(ctx)
	versions := s.loadStates(ctx, sources, advance)
	defer func() {
		cancel()
		for range versions { //nolint:revive // waits for the readers, which may still be writing warnings
		}
	}()
	var result Indexed
	for first := range versions {
		err := service.Batch(ctx, func(service app.Service) error {
			return s.indexRun(ctx, service, runFrom(first, versions), &result, advance)
		})
		if err != nil {
			return result, err
		}
	}
	if err := ctx.Err(); err != nil {
		return result, err
	}
	if unread := len(sources) - result.States; unread > 0 {
		return result, fmt.Errorf("%s could not be read, so no record was judged: managed resources would look unmanaged", text.Count(unread, "state"))
	}
	return result, nil
}

// indexRun indexes a run of states, or enough of them for one transaction.
func (s Scanner) indexRun(ctx context.Context, service app.Service, run iter.Seq[tenure.Version], result *Indexed, advance func(int64)) error {
	before := result.Resources
	for version := range run {
		if err := s.warnOfAnotherLineage(ctx, service.Ledger, version); err != nil {
			return err
		}
		tally, err := service.IndexState(ctx, version)
		if err != nil {
			return err
		}
		advance(1)
		result.Tally.Add(tally)
		result.States++
		result.Resources += len(version.Claims)
		if result.Resources-before >= runResources {
			break
		}
	}
	return nil
}

// loadStates reads a few states at once. It reports those that it cannot, and closes the channel after the last.
func (s Scanner) loadStates(ctx context.Context, sources []tenure.Source, advance func(int64)) <-chan tenure.Version {
	versions := make(chan tenure.Version)
	load := func(source tenure.Source) error {
		version, err := s.Loader.Load(ctx, source, "")
		switch {
		case ctx.Err() != nil:
		case err != nil:
			s.Fail(err)
			advance(1)
		default:
			select {
			case versions <- version:
			case <-ctx.Done():
			}
		}
		return nil
	}
	go func() {
		defer close(versions)
		var readers errgroup.Group
		readers.SetLimit(stateReaders)
		for _, source := range sources {
			if ctx.Err() != nil {
				break
			}
			readers.Go(func() error { return load(source) })
		}
		_ = readers.Wait()
	}()
	return versions
}

// EachState gives take the states in order, one in memory at a time. Its error names every one that could not be read.
func (s Scanner) EachState(ctx context.Context, sources []tenure.Source, take func(tenure.Version)) error {
	advance, done := s.Progress("reading states", int64(len(sources)), Items)
	defer done()
	var errs []error
	for _, source := range sources {
		version, err := s.Loader.Load(ctx, source, "")
		if ctx.Err() != nil {
			return ctx.Err()
		}
		errs = append(errs, err)
		if err == nil {
			take(version)
		}
		advance(1)
	}
	return errors.Join(errs...)
}
