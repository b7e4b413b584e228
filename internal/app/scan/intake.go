package scan

import (
	"context"
	"iter"
	"slices"
	"time"

	"github.com/driftledger/driftledger/internal/adapter/aws/trail"
	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/gap"
)

// A commit writes every page that was touched, and each batch touches most pages of the indexes. So batches share a
// transaction, but only a few seconds' worth, which is all that an interruption undoes and another writer waits for.
const (
	longestTransaction = 5 * time.Second
	// transactionWait is the longest that a transaction stays open for input that has yet to come.
	transactionWait = 250 * time.Millisecond
)

// intake takes batches as they are read. It counts them, and tells of their problems.
type intake struct {
	Reading
	scanner Scanner
	batches <-chan trail.Chunk
	advance func(int64)
	done    func()
	sawCSV  bool
}

func (s Scanner) newIntake(found Inputs, batches <-chan trail.Chunk) *intake {
	for _, err := range found.missed {
		s.Fail(err)
	}
	var size int64
	for _, file := range found.Files {
		size += max(0, file.Size)
	}
	in := &intake{scanner: s, batches: batches, Reading: Reading{
		Files: len(found.Files), Problems: len(found.missed), watched: map[gap.Watch]bool{}, unread: map[gap.SourceDay]bool{},
	}}
	if found.History != nil {
		in.Regions, size = len(found.History.Regions), 0 // its length is not known
	}
	in.advance, in.done = s.Progress("reading records", size, Bytes)
	return in
}

// next gives the next batch that has records. It gives nil at the end of the input or of ctx, and once late, which may be nil, fires.
func (in *intake) next(ctx context.Context, late <-chan time.Time) []*cloudtrail.Record {
	for {
		select {
		case <-ctx.Done(): // the reader may be blocked on standard input, so it is not waited for
			return nil
		case <-late:
			return nil
		case batch, more := <-in.batches:
			if !more || ctx.Err() != nil {
				return nil
			}
			in.note(batch)
			if len(batch.Records) > 0 {
				return batch.Records
			}
		}
	}
}

// transaction gives a batch, and then those that are to share its transaction.
func (in *intake) transaction(ctx context.Context, records []*cloudtrail.Record) iter.Seq[[]*cloudtrail.Record] {
	return func(yield func([]*cloudtrail.Record) bool) {
		start := time.Now()
		for records != nil && yield(records) && time.Since(start) < longestTransaction {
			records = in.next(ctx, time.After(transactionWait))
		}
	}
}

func (in *intake) note(batch trail.Chunk) {
	for _, problem := range batch.Problems {
		in.scanner.Fail(problem)
	}
	in.Problems += len(batch.Problems) + batch.Unnamed
	in.skipped.Add(batch.Skipped)
	in.noteDays(batch)
	if !in.sawCSV && slices.ContainsFunc(batch.Records, func(r *cloudtrail.Record) bool { return r.FromCSV }) {
		in.sawCSV = true
		in.scanner.Hint(cloudtrail.CSVCaveat + ". Scan the JSON download, or use `scan --lookup`, to complete these records.")
	}
	in.advance(batch.Bytes)
}
