// Package scan reads trail files, event history and states on one machine, and takes them into a ledger.
package scan

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/driftledger/driftledger/internal/adapter/aws/eventhistory"
	"github.com/driftledger/driftledger/internal/adapter/aws/trail"
	"github.com/driftledger/driftledger/internal/adapter/blob"
	"github.com/driftledger/driftledger/internal/adapter/statesource"
	"github.com/driftledger/driftledger/internal/app"
	"github.com/driftledger/driftledger/internal/change/tenure"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/gap"
	"github.com/driftledger/driftledger/internal/ingest"
	"github.com/driftledger/driftledger/internal/ledger"
)

// Unit is what a piece of work is counted in.
type Unit int

// The units.
const (
	Items Unit = iota
	Bytes
)

// Scanner reads inputs, and tells of what it meets. Its functions must be safe for concurrent use.
type Scanner struct {
	Files  blob.Finder
	Loader statesource.Loader
	// Fail is given each input that could not be read, Warn each fault that was worked around, and Hint advice.
	Fail       func(error)
	Warn, Hint func(string)
	// Progress begins a piece of work. A total of 0 means unknown.
	Progress func(label string, total int64, unit Unit) (advance func(int64), done func())
}

// Inputs are the states and trail files of one run, found but not yet read.
type Inputs struct {
	States []tenure.Source
	// Missing are the configured states that were not found.
	Missing []statesource.Missing
	Files   []blob.File
	// History is the event history to read after the files, if any.
	History *eventhistory.Query
	// missed says why each path that gave no files did not.
	missed []error
}

// Find finds the configuration's states, those at statePaths, and the trail files at paths. It fails, naming
// every bad path, if one of statePaths cannot be found or no trail file can. Otherwise indexing and reading report the bad paths.
func (s Scanner) Find(ctx context.Context, cfg *config.Config, statePaths, paths []string) (Inputs, error) {
	states, missing, err := s.Loader.Search(ctx, cfg, statePaths)
	found := Inputs{States: states, Missing: missing}
	for _, path := range paths {
		files, err := s.Files.Walk(ctx, path)
		if err != nil {
			found.missed = append(found.missed, err)
		}
		found.Files = append(found.Files, files...)
	}
	if err != nil || len(found.Files) == 0 {
		return found, errors.Join(err, errors.Join(found.missed...))
	}
	return found, nil
}

// Result is what one scan did.
type Result struct {
	Indexed Indexed
	Read    Reading
	Tally   ingest.Tally // of the states and the records
}

// Err is the error that ends a scan in which some state or input was broken.
func (r Result) Err() error { return errors.Join(r.Indexed.Err(), r.Read.Err()) }

// Records is how many records were read, stored or not.
func (r Result) Records() int {
	total := 0
	for _, n := range r.Tally.Effects {
		total += n
	}
	return total
}

// Scan takes the states, and then the records, into the ledger.
func (s Scanner) Scan(ctx context.Context, service app.Service, found Inputs) (result Result, err error) {
	began := service.Ledger.Now()
	if err := s.warnOfMovedStates(ctx, service.Ledger, found.States); err != nil {
		return result, err
	}
	reading, stop := context.WithCancel(ctx)
	defer stop()
	batches := s.beginReading(reading, found, ingest.SkipUnstored(service.Config))
	result.Indexed, err = s.Index(ctx, service, found)
	if err != nil {
		return result, err
	}
	result.Tally.Add(result.Indexed.Tally)

	if len(found.Files) > 0 || found.History != nil {
		if err := gap.Begin(ctx, service.Ledger); err != nil {
			return result, err
		}
	}
	result.Read, err = s.record(ctx, service.Ingester(), found, batches, &result.Tally)
	if err != nil {
		return result, fmt.Errorf("record changes: %w", err)
	}
	result.Tally.Add(ingest.TallyOf(result.Read.skipped))
	if result.Records() > 0 {
		if err := ingest.NoteRecordRead(ctx, service.Ledger); err != nil {
			return result, err
		}
	}
	// Only now, so that a scan that did not finish covers nothing.
	watches := gap.Scanned(result.Read.Watches(), began)
	err = service.Ledger.Batch(ctx, func(l *ledger.Ledger) error { return gap.Note(ctx, l, watches...) })
	if err != nil {
		return result, err
	}

	resumed, err := service.Ingester().Resume(ctx)
	if err != nil {
		return result, fmt.Errorf("judge the changes that were waiting: %w", err)
	}
	result.Tally.Add(resumed)
	if service.Forced {
		return result, nil
	}
	settled, err := service.Ingester().Settle(ctx, ctx, true)
	result.Tally.Add(settled)
	return result, err
}

// record takes every batch into the ledger.
func (s Scanner) record(ctx context.Context, ingester *ingest.Ingester, found Inputs, batches <-chan trail.Chunk, total *ingest.Tally) (Reading, error) {
	in := s.newIntake(found, batches)
	defer in.done()
	for first := in.next(ctx, nil); first != nil; first = in.next(ctx, nil) {
		tally, err := ingester.RecordAll(ctx, in.transaction(ctx, first))
		total.Add(tally)
		if err != nil {
			return in.Reading, err
		}
	}
	return in.Reading, ctx.Err()
}

// Reclassified is what Reclassify did.
type Reclassified struct {
	Indexed Indexed
	Judged  int
	Tally   ingest.Tally
}

// Reclassify indexes the states, and judges the stored changes from a time on again.
func (s Scanner) Reclassify(ctx context.Context, service app.Service, found Inputs, since time.Time) (result Reclassified, err error) {
	result.Indexed, err = s.Index(ctx, service, found)
	if err != nil {
		return result, err
	}
	advance, done := s.Progress("judging changes", 0, Items)
	defer done()
	result.Tally, err = service.Ingester().Reclassify(ctx, since, func(n int) {
		result.Judged += n
		advance(int64(n))
	})
	result.Tally.Add(result.Indexed.Tally)
	return result, err
}
