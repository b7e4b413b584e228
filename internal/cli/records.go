package cli

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/driftledger/driftledger/internal/adapter/aws/trail"
	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/cloudtrail"
)

// A batch is large enough to share a transaction's cost, and small enough for memory whatever its records hold.
const (
	batchRecords = 2000
	batchBytes   = 4 << 20
	// batchSkipped keeps progress moving through files that hold little but reads.
	batchSkipped = 50000
	// batchesAhead keeps a core reading while another indexes the states.
	batchesAhead = 3
)

// reading is what readRecords met besides records.
type reading struct {
	files, regions, problems int
	skipped                  cloudtrail.Skipped
}

// sources says where the records came from. It is empty if nothing was to be read.
func (r reading) sources() string {
	var sources []string
	if r.files > 0 {
		sources = append(sources, text.Count(r.files, "file"))
	}
	if r.regions > 0 {
		sources = append(sources, "the event history of "+text.Count(r.regions, "region"))
	}
	return strings.Join(sources, " and ")
}

// err is the error that ends a run in which some input was broken.
func (r reading) err() error {
	if r.problems == 0 {
		return nil
	}
	return fmt.Errorf("%s in the input, named above; everything else was read", text.Count(r.problems, "problem"))
}

// readRecords hands the files' records to take, a batch at a time, while reading goes on.
// It reports missed inputs and broken records and files, which do not stop it; an error from take does.
func (a *app) readRecords(ctx context.Context, found inputs, skip cloudtrail.Skip, take func([]*cloudtrail.Record) error) (reading, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	return a.takeRuns(ctx, found, a.readAhead(ctx, found, skip), func(batches run) error {
		for records := range batches {
			if err := take(records); err != nil {
				return err
			}
		}
		return nil
	})
}

// readAhead begins to read the files. It stops a few batches ahead of their taker, and ends with the context.
func (a *app) readAhead(ctx context.Context, found inputs, skip cloudtrail.Skip) <-chan trail.Chunk {
	batches := make(chan trail.Chunk, batchesAhead)
	go a.gather(ctx, found, skip, batches)
	return batches
}

// run is batches that may share a transaction: see runFrom.
type run = iter.Seq[[]*cloudtrail.Record]

// takeRuns is readRecords once reading has begun, for a taker that gains by several batches at once.
func (a *app) takeRuns(ctx context.Context, found inputs, batches <-chan trail.Chunk, take func(run) error) (reading, error) {
	for _, err := range found.missed {
		a.log.fail(err)
	}
	var size int64
	for _, file := range found.files {
		size += max(0, file.Size)
	}
	result := reading{files: len(found.files), problems: len(found.missed)}
	if found.history != nil {
		result.regions, size = len(found.history.Regions), 0 // its length is not known
	}
	advance, done := a.log.progress("reading records", size, inBytes)
	defer done()

	var sawCSV bool
	account := func(batch trail.Chunk) {
		for _, problem := range batch.Problems {
			a.log.fail(problem)
		}
		result.problems += len(batch.Problems)
		result.skipped.Add(batch.Skipped)
		if !sawCSV && slices.ContainsFunc(batch.Records, func(r *cloudtrail.Record) bool { return r.FromCSV }) {
			sawCSV = true
			a.log.hint(cloudtrail.CSVCaveat + ". Scan the JSON download, or use `scan --lookup`, to complete these records.")
		}
		advance(batch.Bytes)
	}
	for {
		select {
		case <-ctx.Done(): // the reader may be blocked on standard input, so it is not waited for
			return result, ctx.Err()
		case batch, more := <-batches:
			if !more || ctx.Err() != nil {
				return result, ctx.Err()
			}
			if len(batch.Records) == 0 {
				account(batch)
				continue
			}
			err := take(func(yield func([]*cloudtrail.Record) bool) {
				for batch := range runFrom(batch, batches) {
					if account(batch); !yield(batch.Records) {
						return
					}
				}
			})
			if err != nil {
				return result, err
			}
		}
	}
}

// gather joins chunks into batches, and closes the channel after the last.
func (a *app) gather(ctx context.Context, found inputs, skip cloudtrail.Skip, batches chan<- trail.Chunk) {
	defer close(batches)
	var (
		batch trail.Chunk
		held  int
	)
	send := func() {
		select {
		case batches <- batch:
		case <-ctx.Done():
		}
		batch, held = trail.Chunk{}, 0
	}
	for chunk := range trail.Read(ctx, a.files(), found.files, skip) {
		batch.Records = append(batch.Records, chunk.Records...)
		batch.Problems = append(batch.Problems, chunk.Problems...)
		batch.Skipped.Add(chunk.Skipped)
		batch.Bytes += chunk.Bytes
		for _, r := range chunk.Records {
			held += len(r.Request) + len(r.Response) + len(r.ServiceDetails)
		}
		if len(batch.Records)+len(batch.Problems) >= batchRecords || held >= batchBytes || batch.Skipped.Total() >= batchSkipped {
			send()
		}
	}
	send()
	if found.history == nil {
		return
	}
	// Pages come slowly, so each is a batch: an interrupted lookup keeps what it has read.
	for batch = range found.history.Read(ctx) {
		send()
	}
}
