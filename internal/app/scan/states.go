package scan

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/driftledger/driftledger/internal/app"
	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/change/tenure"
	"github.com/driftledger/driftledger/internal/ingest"
)

// stateReaders hides S3's latency, and bounds how many states wait in memory.
const stateReaders = 4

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
	var (
		result Indexed
		turn   sync.Mutex // states are read side by side, and indexed one at a time
	)
	readers, ctx := errgroup.WithContext(ctx)
	readers.SetLimit(stateReaders)
	for _, source := range sources {
		readers.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			defer advance(1)
			version, err := s.Loader.Load(ctx, source, "")
			if err != nil {
				if ctx.Err() == nil {
					s.Fail(err)
				}
				return ctx.Err()
			}
			turn.Lock()
			defer turn.Unlock()
			return s.indexOne(ctx, service, version, &result)
		})
	}
	if err := readers.Wait(); err != nil {
		return result, err
	}
	if unread := len(sources) - result.States; unread > 0 {
		return result, fmt.Errorf("%s could not be read, so no record was judged: managed resources would look unmanaged", text.Count(unread, "state"))
	}
	return result, nil
}

func (s Scanner) indexOne(ctx context.Context, service app.Service, version tenure.Version, result *Indexed) error {
	if err := s.warnOfAnotherLineage(ctx, service.Ledger, version); err != nil {
		return err
	}
	tally, err := service.IndexState(ctx, version)
	if err != nil {
		return err
	}
	result.Tally.Add(tally)
	result.States++
	result.Resources += len(version.Claims)
	return nil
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
