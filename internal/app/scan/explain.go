package scan

import (
	"cmp"
	"context"
	"errors"
	"iter"

	"github.com/driftledger/driftledger/internal/app"
	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/ingest"
	"github.com/driftledger/driftledger/internal/judge"
)

// Explain gives show the verdict on every record, reads included. The service's ledger should be a
// scratch one: it is given the states, and what the records tell about each other.
func (s Scanner) Explain(ctx context.Context, service app.Service, found Inputs, show func(iter.Seq2[*judge.Change, error]) error) (Reading, error) {
	indexed, err := s.Index(ctx, service, found)
	if err != nil {
		return Reading{}, err
	}
	// The record that tells who held a session may come after the session's calls: learn first, then judge.
	ingester := service.Ingester()
	learn := func(records []*cloudtrail.Record) ([]*cloudtrail.Record, error) {
		return records, ingester.Learn(ctx, records)
	}
	read, err := s.ReadTwice(ctx, found, nil, learn, func(again Pass) error { return show(verdicts(ctx, ingester, again)) })
	return read, cmp.Or(err, indexed.Err())
}

var errStopped = errors.New("no more verdicts are wanted")

func verdicts(ctx context.Context, ingester *ingest.Ingester, pass Pass) iter.Seq2[*judge.Change, error] {
	return func(yield func(*judge.Change, error) bool) {
		err := pass(func(records []*cloudtrail.Record) error {
			changes, err := ingester.Explain(ctx, records)
			if err != nil {
				return err
			}
			for _, change := range changes {
				if !yield(change, nil) {
					return errStopped
				}
			}
			return nil
		})
		if err != nil && !errors.Is(err, errStopped) {
			yield(nil, err)
		}
	}
}
