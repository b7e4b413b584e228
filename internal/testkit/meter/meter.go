// Package meter counts what AWS would bill for the calls that pass through it, and prices that.
//
// DynamoDB's units are worked out from the items, by the rules in its developer guide, because a
// stand-in's ConsumedCapacity is not what AWS would report.
package meter

import (
	"maps"
	"strings"
	"sync"
	"time"

	"github.com/driftledger/driftledger/internal/adapter/aws/awsclient"
	"github.com/driftledger/driftledger/internal/testkit/standin"
)

// A Partition is one partition key of the table, or of one of its indexes.
type Partition struct {
	Index string // empty for the table
	Key   string
}

// Kind names the partitions that hold the same sort of thing: "change", "index by_time".
func (p Partition) Kind() string {
	if p.Index != "" {
		return "index " + p.Index
	}
	kind, _, _ := strings.Cut(p.Key, "#")
	return kind
}

// Function is what one Lambda function used.
type Function struct {
	Invocations int
	Calls       int // to AWS
	SlackCalls  int
	// Rounds is the longest chain of calls of which each began after the last had ended.
	Rounds int
	// Waited is how long it had a call to AWS under way.
	Waited time.Duration
}

// Usage is all that a stretch of work used.
type Usage struct {
	Writes, Reads map[Partition]float64 // units
	// TableBytes and IndexBytes are the growth in storage.
	TableBytes, IndexBytes int
	// Stored is the same growth by partition, in bytes.
	Stored map[Partition]float64
	// Requests counts those to other services than DynamoDB.
	Requests  map[Request]float64
	Functions map[string]Function
	// Events were forwarded to the hub. Messages were queued by a rule or a job, and read in Batches.
	Events, Messages, Batches int
	LogBytes                  int
}

func newUsage() Usage {
	return Usage{
		Writes: map[Partition]float64{}, Reads: map[Partition]float64{}, Stored: map[Partition]float64{},
		Requests: map[Request]float64{}, Functions: map[string]Function{},
	}
}

// Add adds another usage so many times. A negative number takes it away.
func (u *Usage) Add(other Usage, times int) {
	if u.Functions == nil {
		*u = newUsage()
	}
	addEach(u.Writes, other.Writes, times)
	addEach(u.Reads, other.Reads, times)
	addEach(u.Stored, other.Stored, times)
	addEach(u.Requests, other.Requests, times)
	for name, g := range other.Functions {
		f := u.Functions[name]
		f.Invocations += times * g.Invocations
		f.Calls += times * g.Calls
		f.SlackCalls += times * g.SlackCalls
		f.Rounds += times * g.Rounds
		f.Waited += time.Duration(times) * g.Waited
		u.Functions[name] = f
	}
	u.TableBytes += times * other.TableBytes
	u.IndexBytes += times * other.IndexBytes
	u.Events += times * other.Events
	u.Messages += times * other.Messages
	u.Batches += times * other.Batches
	u.LogBytes += times * other.LogBytes
}

func addEach[K comparable](total, other map[K]float64, times int) {
	for key, n := range other {
		total[key] += float64(times) * n
	}
}

// ByKind sums units for each kind of partition.
func ByKind(units map[Partition]float64) map[string]float64 {
	kinds := map[string]float64{}
	for partition, n := range units {
		kinds[partition.Kind()] += n
	}
	return kinds
}

func sum[K comparable](units map[K]float64) (total float64) {
	for n := range maps.Values(units) {
		total += n
	}
	return total
}

// A Meter watches one ledger's table, and must see every write to it. It is safe for concurrent use.
type Meter struct {
	mu       sync.Mutex
	usage    Usage
	items    map[key]item
	progress map[string]*progress
}

// progress is how far one function has come since the meter was made.
type progress struct {
	waiting awsclient.Stopwatch
	waited  time.Duration
	rounds  int
}

// New returns a meter for an empty table.
func New() *Meter {
	return &Meter{usage: newUsage(), items: map[key]item{}, progress: map[string]*progress{}}
}

// Take gives the usage since the last Take.
func (m *Meter) Take() Usage {
	m.mu.Lock()
	defer m.mu.Unlock()
	taken := m.usage
	m.usage = newUsage()
	return taken
}

// Of meters the calls of one function.
func (m *Meter) Of(function string) standin.Layer {
	return func(call standin.Call, send standin.Send) standin.Reply {
		m.mu.Lock()
		if m.progress[function] == nil {
			m.progress[function] = &progress{}
		}
		p := m.progress[function]
		round := p.rounds + 1
		m.mu.Unlock()

		end := p.waiting.Begin()
		reply := send(call)
		m.count(function, func(f *Function) {
			if call.Service == "dynamodb" {
				m.charge(call, reply)
			} else {
				m.usage.Requests[requestOf(call)]++
			}
			end()
			rounds, waited := max(p.rounds, round), p.waiting.Elapsed()
			f.Calls, f.Rounds, f.Waited = f.Calls+1, f.Rounds+rounds-p.rounds, f.Waited+waited-p.waited
			p.rounds, p.waited = rounds, waited
		})
		return reply
	}
}

// Invoked counts invocations of a function, and the calls that they made to Slack.
func (m *Meter) Invoked(function string, times, slackCalls int) {
	m.count(function, func(f *Function) { f.Invocations, f.SlackCalls = f.Invocations+times, f.SlackCalls+slackCalls })
}

// Forwarded counts events that went from an account's bus to the hub's.
func (m *Meter) Forwarded(events int) { m.alter(func(u *Usage) { u.Events += events }) }

// Queued counts messages that went through a queue, and the batches in which they were read.
func (m *Meter) Queued(messages, batches int) {
	m.alter(func(u *Usage) { u.Messages, u.Batches = u.Messages+messages, u.Batches+batches })
}

// Write counts a function's log.
func (m *Meter) Write(log []byte) (int, error) {
	m.alter(func(u *Usage) { u.LogBytes += len(log) })
	return len(log), nil
}

func (m *Meter) alter(do func(*Usage)) {
	m.mu.Lock()
	defer m.mu.Unlock()
	do(&m.usage)
}

func (m *Meter) count(function string, do func(*Function)) {
	m.alter(func(u *Usage) {
		f := u.Functions[function]
		do(&f)
		u.Functions[function] = f
	})
}
