package cli

import (
	"context"
	"fmt"
	"iter"

	"golang.org/x/sync/errgroup"

	"github.com/driftledger/driftledger/internal/adapter/statesource"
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

func (a *app) loader() statesource.Loader {
	return statesource.Loader{Files: a.files(), HCP: a.hcp, Warn: a.log.warn}
}

// indexing is what indexStates did.
type indexing struct {
	tally             ingest.Tally
	states, resources int
}

// indexStates names every state that cannot be read, and then fails: without one, its resources
// would be judged unmanaged.
func (a *app) indexStates(ctx context.Context, in *ingest.Ingester, sources []tenure.Source) (indexing, error) {
	advance, done := a.log.progress("indexing states", int64(len(sources)), inItems)
	defer done()
	ctx, cancel := context.WithCancel(ctx)
	versions := a.loadStates(ctx, sources, advance)
	defer func() {
		cancel()
		for range versions { //nolint:revive // waits for the readers, which may still be writing warnings
		}
	}()
	var result indexing
	for first := range versions {
		err := in.Together(ctx, func(in *ingest.Ingester) error {
			return a.indexRun(ctx, in, runFrom(first, versions), &result, advance)
		})
		if err != nil {
			return result, err
		}
	}
	if err := ctx.Err(); err != nil {
		return result, err
	}
	if unread := len(sources) - result.states; unread > 0 {
		return result, fmt.Errorf("%s could not be read, so no record was judged: managed resources would look unmanaged", text.Count(unread, "state"))
	}
	return result, nil
}

// indexRun indexes a run of states, or enough of them for one transaction.
func (a *app) indexRun(ctx context.Context, in *ingest.Ingester, run iter.Seq[tenure.Version], x *indexing, advance func(int64)) error {
	before := x.resources
	for version := range run {
		if err := a.warnOfAnotherLineage(ctx, in.Ledger, version); err != nil {
			return err
		}
		tally, err := in.Index(ctx, version)
		if err != nil {
			return err
		}
		advance(1)
		x.tally.Add(tally)
		x.states++
		if x.resources += len(version.Claims); x.resources-before >= runResources {
			break
		}
	}
	return nil
}

// loadStates reads a few states at once. It reports those that it cannot, and closes the channel after the last.
func (a *app) loadStates(ctx context.Context, sources []tenure.Source, advance func(int64)) <-chan tenure.Version {
	versions := make(chan tenure.Version)
	load := func(source tenure.Source) error {
		version, err := a.loader().Load(ctx, source, "")
		switch {
		case ctx.Err() != nil:
		case err != nil:
			a.log.fail(err)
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
