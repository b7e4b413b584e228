// Package outbox keeps what is to be sent to a sink, and what has been. An alert is queued in the same
// transaction as its finding, so a sink that is down blocks and loses nothing.
package outbox

import (
	"time"

	"github.com/driftledger/driftledger/internal/store"
)

// Sink names a place that messages go to. Each has its own queue, leases and record of what was sent.
type Sink string

// Slack is the first sink, whose keys do not carry its name.
const Slack Sink = "slack"

// named gives the start of the sink's partitions of one kind.
func (s Sink) named(kind string) string {
	if s == Slack {
		return kind
	}
	return kind + ":" + string(s)
}

// Outbox is one sink's part of a store.
type Outbox struct {
	Store store.Store
	Now   func() time.Time
	Sink  Sink
}
