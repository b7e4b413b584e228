package cloudtrail

import (
	"io"
	"iter"
	"time"
)

// Reader streams the records of one input, whatever its container, compression and encoding:
// trail files, the console's JSON and CSV downloads, arrays, JSON Lines and concatenated JSON; EventBridge events,
// bare or in SNS and SQS messages; CloudWatch Logs subscriptions, exports and `logs tail` output; the output of
// lookup-events; and the results of queries in Athena, CloudTrail Lake and Logs Insights.
// Digests and Insights hold no calls, and are passed over.
type Reader struct {
	Skip    Skip // may be nil
	Skipped Skipped
	// OnSkip, if set, is told where and when each skipped call was made. It must copy the strings to keep them.
	OnSkip func(account, region string, at time.Time)
}

// Records yields redacted records. An error names the place, and reading goes on after it where it can.
// Memory is bounded by the limit on one record, however long the input.
func (r *Reader) Records(in io.Reader) iter.Seq2[*Record, error] {
	return func(yield func(*Record, error) bool) {
		b := newBuffers()
		defer b.release()
		text, err := b.unpack(in)
		if err != nil {
			yield(nil, err)
			return
		}
		if isWriteTest(text) {
			return
		}
		j := &job{reader: r, yield: yield}
		if sheet, ok := findSheet(text); ok {
			sheet.read(text, j)
			return
		}
		s := &scanner{window: streamWindow(text, b.window), job: j}
		s.run()
	}
}

// job is what the scanner of an input shares with the scanners of the messages inside it.
type job struct {
	reader  *Reader
	yield   func(*Record, error) bool
	stopped bool // the consumer wants no more
	found   int  // records so far, skipped ones included
	decoder decoder
}

func (j *job) emit(record *Record, err error) {
	j.stopped = j.stopped || !j.yield(record, err)
}

// offer emits a record that has been parsed, unless Skip chooses it.
func (j *job) offer(record *Record) {
	if record.ReadOnly == nil || !j.reader.skips(record.Source, record.Name, *record.ReadOnly) {
		j.emit(record, nil)
		return
	}
	j.reader.tellSkipped(record.Account(), record.Region, record.Time)
}

// Skip chooses records that are only to be counted, which takes a tenth of the time of parsing them.
// It is asked about each that says whether it is read-only.
type Skip func(source, name string, readOnly bool) bool

// Skipped counts the records that a Skip chose, by whether they say that they are read-only.
type Skipped struct{ Reads, Writes int }

// Total counts both kinds.
func (s Skipped) Total() int { return s.Reads + s.Writes }

// Add adds another count to this one.
func (s *Skipped) Add(other Skipped) {
	s.Reads += other.Reads
	s.Writes += other.Writes
}

// skips counts a record if Skip chooses it.
func (r *Reader) skips(source, name string, readOnly bool) bool {
	switch {
	case r.Skip == nil || !r.Skip(source, name, readOnly):
		return false
	case readOnly:
		r.Skipped.Reads++
	default:
		r.Skipped.Writes++
	}
	return true
}

func (r *Reader) tellSkipped(account, region string, at time.Time) {
	if r.OnSkip != nil {
		r.OnSkip(account, region, at)
	}
}
