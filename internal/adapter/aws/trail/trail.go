// Package trail reads many trail files in parallel, in bounded memory.
package trail

import (
	"context"
	"fmt"
	"io"
	"iter"
	"runtime"
	"slices"

	"github.com/driftledger/driftledger/internal/adapter/blob"
	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/gap"
)

const (
	// A chunk is handed over at whichever of these it reaches first.
	chunkRecords = 512
	chunkBytes   = 1 << 20
	chunkSkipped = 20_000 // so that progress moves through a file of nothing but reads

	// maxNamed keeps a wrong file from getting a problem for each of its lines.
	maxNamed = 4
)

// Chunk is a run of one file's records.
type Chunk struct {
	Records  []*cloudtrail.Record
	Skipped  cloudtrail.Skipped
	Problems []error // each names its file and place
	Unnamed  int     // further problems, of which the last of the file's Problems tells
	Bytes    int64   // of the file as stored, for progress
	// A file's last chunk has its Watches if all of it was read. If not, Unread has the day in its name, if any.
	Watches []gap.Watch
	Unread  []gap.SourceDay
}

// Read yields the files' chunks in the files' order. skip may be nil;
// it is called from several goroutines at once. If ctx ends first, the last chunk holds that as its problem.
func Read(ctx context.Context, finder blob.Finder, files []blob.File, skip cloudtrail.Skip) iter.Seq[Chunk] {
	return func(yield func(Chunk) bool) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		files := stdinOnce(files)
		ahead := openAtOnce(files)
		var started []chan Chunk
		for i, file := range files {
			for next := i + len(started); next < min(i+ahead, len(files)); next++ {
				r := &fileReader{file: files[next], reader: cloudtrail.Reader{Skip: skip}, out: make(chan Chunk, 1)}
				started = append(started, r.out)
				go r.run(ctx, finder)
			}
			if !forward(ctx, started[0], yield) {
				return
			}
			if err := context.Cause(ctx); err != nil {
				yield(Chunk{Problems: []error{fmt.Errorf("%s: stopped reading: %w", label(file), err)}})
				return
			}
			started = started[1:]
		}
	}
}

// openAtOnce is a file for each core, as more readers would crowd out their consumer. Those of remote
// files spend their time waiting, so there are more of them.
func openAtOnce(files []blob.File) int {
	const most = 32
	if slices.ContainsFunc(files, blob.File.Remote) {
		return min(4*runtime.GOMAXPROCS(0), most)
	}
	return min(runtime.GOMAXPROCS(0), most)
}

// forward yields one file's chunks, and reports whether the consumer wants more.
// It does not wait for a reader once ctx has ended, since standard input may never answer.
func forward(ctx context.Context, chunks <-chan Chunk, yield func(Chunk) bool) bool {
	for {
		select {
		case <-ctx.Done():
			return true
		case chunk, ok := <-chunks:
			if !ok {
				return true
			}
			if !yield(chunk) {
				return false
			}
		}
	}
}

// stdinOnce drops any repeat of standard input, which two readers would tear apart.
func stdinOnce(files []blob.File) []blob.File {
	var seen bool
	return slices.DeleteFunc(slices.Clone(files), func(file blob.File) bool {
		repeat := seen && file.Name == blob.Stdin
		seen = seen || file.Name == blob.Stdin
		return repeat
	})
}

func label(file blob.File) string {
	if file.Name == blob.Stdin {
		return "standard input"
	}
	return file.Name
}

// fileReader turns one file into chunks.
type fileReader struct {
	file   blob.File
	reader cloudtrail.Reader
	out    chan Chunk

	chunk    Chunk
	held     int   // bytes of JSON in the chunk's records
	reported int64 // bytes of the file in earlier chunks

	problems int
	last     error // of the problems past maxNamed
}

func (r *fileReader) run(ctx context.Context, finder blob.Finder) {
	defer close(r.out)
	days := gap.NewFile(r.file.Name)
	body, _, openErr := finder.Open(ctx, r.file.Name)
	if openErr != nil {
		r.chunk.Problems = append(r.chunk.Problems, openErr)
	} else {
		r.read(ctx, body, days)
		if err := body.Close(); err != nil {
			r.problem(err)
		}
	}
	r.sumUpProblems()
	if openErr == nil && r.problems == 0 {
		r.chunk.Watches = days.Watches()
	} else if day, named := days.Named(); named {
		r.chunk.Unread = []gap.SourceDay{day}
	}
	// Progress must add up to the file's size, even if the file could not be read to its end.
	r.chunk.Bytes = max(r.chunk.Bytes, r.file.Size-r.reported)
	r.flush(ctx)
}

func (r *fileReader) read(ctx context.Context, body io.Reader, days *gap.Input) {
	r.reader.OnSkip = days.AddSkipped
	metered := readerFunc(func(p []byte) (int, error) {
		if r.reader.Skipped.Total() >= chunkSkipped {
			r.flush(ctx)
		}
		if err := ctx.Err(); err != nil {
			return 0, err
		}
		n, err := body.Read(p)
		r.chunk.Bytes += int64(n)
		return n, err
	})
	for record, err := range r.reader.Records(metered) {
		if err != nil {
			r.problem(err)
		} else {
			days.Add(record)
			r.chunk.Records = append(r.chunk.Records, record)
			r.held += len(record.Request) + len(record.Response) + len(record.ServiceDetails)
		}
		if len(r.chunk.Records)+len(r.chunk.Problems) >= chunkRecords || r.held >= chunkBytes {
			r.flush(ctx)
		}
	}
}

func (r *fileReader) problem(err error) {
	r.problems++
	if r.problems > maxNamed {
		r.last = err
		return
	}
	r.name(err)
}

func (r *fileReader) name(problem error) {
	r.chunk.Problems = append(r.chunk.Problems, fmt.Errorf("%s: %w", label(r.file), problem))
}

// sumUpProblems counts the problems past maxNamed, and names the last, which may be why reading stopped.
func (r *fileReader) sumUpProblems() {
	switch unnamed := r.problems - maxNamed - 1; {
	case unnamed == 0:
		r.name(r.last)
	case unnamed > 0:
		r.chunk.Unnamed = unnamed
		r.name(fmt.Errorf("%s, and then: %w", text.Count(unnamed, "more problem"), r.last))
	}
}

func (r *fileReader) flush(ctx context.Context) {
	r.chunk.Skipped, r.reader.Skipped = r.reader.Skipped, cloudtrail.Skipped{}
	r.reported += r.chunk.Bytes
	select {
	case r.out <- r.chunk:
	case <-ctx.Done():
	}
	r.chunk, r.held = Chunk{}, 0
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }
