package scan

import (
	"context"
	"fmt"
	"strings"

	"github.com/driftledger/driftledger/internal/adapter/aws/trail"
	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/gap"
	"github.com/driftledger/driftledger/internal/ingest"
)

// A batch is large enough for its changes to share reads and lists, and small enough for memory whatever its records hold.
const (
	batchRecords = 500
	batchBytes   = 4 << 20
	// batchSkipped keeps progress moving through files that hold little but reads.
	batchSkipped = 50000
	// batchesAhead keeps a core reading while another stores.
	batchesAhead = 2
)

// Reading counts the inputs that were read, and what was wrong with them.
type Reading struct {
	Files, Regions, Problems int
	skipped                  cloudtrail.Skipped
	watched                  map[gap.Watch]bool
	unread                   map[gap.SourceDay]bool
}

// Watches gives the days that were read, but for those of which one of a trail's files was broken.
func (r Reading) Watches() (watches []gap.Watch) {
	for w := range r.watched {
		if !r.unread[w.SourceDay] {
			watches = append(watches, w)
		}
	}
	return watches
}

func (r Reading) noteDays(batch trail.Chunk) {
	for _, w := range batch.Watches {
		r.watched[w] = true
	}
	for _, day := range batch.Unread {
		r.unread[day] = true
	}
}

// Sources says where the records came from. It is empty if nothing was to be read.
func (r Reading) Sources() string {
	var sources []string
	if r.Files > 0 {
		sources = append(sources, text.Count(r.Files, "file"))
	}
	if r.Regions > 0 {
		sources = append(sources, "the event history of "+text.Count(r.Regions, "region"))
	}
	return strings.Join(sources, " and ")
}

// Err is the error that ends a run in which some input was broken.
func (r Reading) Err() error {
	if r.Problems == 0 {
		return nil
	}
	return fmt.Errorf("%s in the input, named above; everything else was read", text.Count(r.Problems, "problem"))
}

// Each gives see every record but the plain reads. Broken inputs are reported, and do not stop it.
func (s Scanner) Each(ctx context.Context, found Inputs, see func(*cloudtrail.Record)) (Reading, error) {
	return s.read(ctx, found, ingest.SkipReads, func(records []*cloudtrail.Record) error {
		for _, r := range records {
			see(r)
		}
		return nil
	})
}

// read hands batches of records to take while reading goes on. It reports missed inputs and broken
// records and files, which do not stop it; an error from take does.
func (s Scanner) read(ctx context.Context, found Inputs, skip cloudtrail.Skip, take func([]*cloudtrail.Record) error) (Reading, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	in := s.newIntake(found, s.beginReading(ctx, found, skip))
	defer in.done()
	for records := in.next(ctx, nil); records != nil; records = in.next(ctx, nil) {
		if err := take(records); err != nil {
			return in.Reading, err
		}
	}
	return in.Reading, ctx.Err()
}

// beginReading reads ahead of an intake, until ctx ends.
func (s Scanner) beginReading(ctx context.Context, found Inputs, skip cloudtrail.Skip) <-chan trail.Chunk {
	batches := make(chan trail.Chunk, batchesAhead)
	go s.gather(ctx, found, skip, batches)
	return batches
}

// gather joins chunks into batches, and closes the channel after the last.
func (s Scanner) gather(ctx context.Context, found Inputs, skip cloudtrail.Skip, batches chan<- trail.Chunk) {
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
	for chunk := range trail.Read(ctx, s.Files, found.Files, skip) {
		batch.Records = append(batch.Records, chunk.Records...)
		batch.Problems = append(batch.Problems, chunk.Problems...)
		batch.Unnamed += chunk.Unnamed
		batch.Skipped.Add(chunk.Skipped)
		batch.Bytes += chunk.Bytes
		batch.Watches, batch.Unread = append(batch.Watches, chunk.Watches...), append(batch.Unread, chunk.Unread...)
		for _, r := range chunk.Records {
			held += len(r.Request) + len(r.Response) + len(r.ServiceDetails)
		}
		if len(batch.Records)+len(batch.Problems) >= batchRecords || held >= batchBytes || batch.Skipped.Total() >= batchSkipped {
			send()
		}
	}
	send()
	if found.History == nil {
		return
	}
	// Pages come slowly, so each is a batch: an interrupted lookup loses no more than its last transaction.
	for batch = range found.History.Read(ctx) {
		send()
	}
}
