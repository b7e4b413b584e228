package faults_test

import (
	"hash/crc32"
	"slices"
	"sync"

	"github.com/aws/aws-lambda-go/events"

	"github.com/driftledger/driftledger/internal/outbox"
	"github.com/driftledger/driftledger/internal/testkit/standin"
)

const streamShards = 4

// A stream is the table's stream, behind the mapping's filter.
type stream struct {
	mu       sync.Mutex
	sequence int
	shards   [streamShards][]events.DynamoDBEventRecord
	seen     []outbox.Conversation
}

// watch adds a record for each alert that a write queues.
func (s *stream) watch(call standin.Call, send standin.Send) standin.Reply {
	return standin.Alerts(s.add)(call, send)
}

func (s *stream) add(partition string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sequence++
	shard := &s.shards[crc32.ChecksumIEEE([]byte(partition))%streamShards]
	*shard = append(*shard, standin.AlertRecord(s.sequence, partition))
	if c := outbox.Conversation(partition); !slices.Contains(s.seen, c) {
		s.seen = append(s.seen, c)
	}
}

func (s *stream) empty() bool {
	return !slices.ContainsFunc(s.shards[:], func(shard []events.DynamoDBEventRecord) bool { return len(shard) > 0 })
}

// deliveries gives an invocation for each shard. As on Lambda, a shard resumes from its first failure.
func (s *stream) deliveries(f *function[events.DynamoDBEvent, events.DynamoDBEventResponse]) (work []func()) {
	for n := range s.shards {
		work = append(work, func() {
			s.mu.Lock()
			batch := slices.Clone(s.shards[n])
			s.mu.Unlock()
			if len(batch) == 0 {
				return
			}
			reply, err := f.invoke(events.DynamoDBEvent{Records: batch})
			if err != nil {
				return
			}
			done := len(batch)
			if failed := reply.BatchItemFailures; len(failed) > 0 {
				done = slices.IndexFunc(batch, func(r events.DynamoDBEventRecord) bool { return r.Change.SequenceNumber == failed[0].ItemIdentifier })
			}
			s.mu.Lock()
			defer s.mu.Unlock()
			s.shards[n] = s.shards[n][done:]
		})
	}
	return work
}
