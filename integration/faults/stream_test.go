package faults_test

import (
	"encoding/json"
	"hash/crc32"
	"net/http"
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
	seen     map[outbox.Conversation]bool
	// handed holds what the notify function has invoked itself with, one sink at a time.
	handed []events.DynamoDBEvent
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
	s.seen[outbox.Conversation(partition)] = true
}

// handOver answers for Lambda, which queues the invocation.
func (s *stream) handOver(call standin.Call, send standin.Send) standin.Reply {
	if call.Service != "lambda" {
		return send(call)
	}
	var event events.DynamoDBEvent
	if err := json.Unmarshal(call.Body, &event); err != nil {
		return standin.Refuse("InvalidRequestContentException")(call, send)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.handed = append(s.handed, event)
	return standin.Reply{Status: http.StatusAccepted}
}

func (s *stream) empty() bool {
	return len(s.handed) == 0 && !slices.ContainsFunc(s.shards[:], func(shard []events.DynamoDBEventRecord) bool { return len(shard) > 0 })
}

// deliveries gives an invocation for each shard. As on Lambda, a shard resumes from its first failure.
// What was handed on is tried once, or lost, and so left to the alerts job.
func (s *stream) deliveries(f *function[events.DynamoDBEvent, events.DynamoDBEventResponse]) (work []func()) {
	for _, event := range s.handed {
		if f.turns.add(string(lostHandOver), 1)%10 == 0 {
			f.faults.add(lostHandOver, 1)
			continue
		}
		work = append(work, func() { _, _ = f.invoke(event) })
	}
	s.handed = nil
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
