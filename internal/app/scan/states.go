package scan

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/driftledger/driftledger/internal/adapter/statesource"
	"github.com/driftledger/driftledger/internal/app"
	"github.com/driftledger/driftledger/internal/app/statepoll"
	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/change/tenure"
	"github.com/driftledger/driftledger/internal/ingest"
	"github.com/driftledger/driftledger/internal/ledger"
)

// stateReaders hides S3's latency, and bounds how many states wait in memory.
const stateReaders = 4

// Indexed is what Index did.
type Indexed struct {
	Tally             ingest.Tally
	States, Resources int
	Unread            int
	// WithoutCode counts those of States whose code could not be read.
	WithoutCode int
}

// Err is the error that ends a run in which some state could not be read.
func (i Indexed) Err() error {
	switch {
	case i.Unread > 0:
		return fmt.Errorf("%s could not be read, named above; meanwhile, resources that no earlier version holds look unmanaged", text.Count(i.Unread, "state"))
	case i.WithoutCode > 0:
		return fmt.Errorf("the code of %s could not be read, named above; meanwhile, a new version lacks its ignore_changes and wanted values",
			text.Count(i.WithoutCode, "state"))
	}
	return nil
}

// Index takes states into the ledger. One that cannot be read is reported and noted there, and stops no other.
func (s Scanner) Index(ctx context.Context, service app.Service, found Inputs) (Indexed, error) {
	advance, done := s.Progress("indexing states", int64(len(found.States)), Items)
	defer done()
	var (
		result Indexed
		turn   sync.Mutex // states are read side by side, and indexed one at a time
	)
	sought := map[string]bool{}
	unread := func(name, location string, why error) error {
		s.Fail(why)
		result.Unread++
		return service.Ledger.NoteUnread(ctx, ledger.Unread{State: name, Location: location, Error: why.Error()})
	}
	for _, m := range found.Missing {
		sought[m.Name] = true
		if err := unread(m.Name, m.Location, m.Err); err != nil {
			return result, err
		}
	}
	readers, reading := errgroup.WithContext(ctx)
	readers.SetLimit(stateReaders)
	for _, source := range found.States {
		sought[source.Name] = true
		readers.Go(func() error {
			if err := reading.Err(); err != nil {
				return err
			}
			defer advance(1)
			version, err := s.Loader.Load(reading, source, "")
			turn.Lock()
			defer turn.Unlock()
			switch _, onlyCode := errors.AsType[statesource.CodeError](err); {
			case reading.Err() != nil:
				return reading.Err()
			case onlyCode:
				s.Fail(err)
				result.WithoutCode++
			case err != nil:
				return unread(source.Name, source.Location, err)
			}
			return s.indexOne(reading, service, version, err, &result)
		})
	}
	if err := readers.Wait(); err != nil || len(sought) == 0 {
		return result, err
	}
	return result, service.Ledger.ClearUnreadExcept(ctx, func(state string) bool { return sought[state] })
}

func (s Scanner) indexOne(ctx context.Context, service app.Service, version tenure.Version, codeErr error, result *Indexed) error {
	if err := s.warnOfAnotherLineage(ctx, service.Ledger, version); err != nil {
		return err
	}
	indexTime, err := statepoll.IndexTime(ctx, service.Ledger.Store, version)
	if err != nil {
		return err
	}
	version.Time = indexTime
	tally, err := service.IndexLoaded(ctx, version, codeErr)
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
