package outbox

import (
	"time"

	"github.com/driftledger/driftledger/internal/finding"
)

// EventType says how a finding differs from what a sink last knew of it.
type EventType string

// The types. Where several fit, an event has the first.
const (
	Withdrawn EventType = "finding.withdrawn"
	Closed    EventType = "finding.closed"
	Opened    EventType = "finding.opened"
	Reopened  EventType = "finding.reopened"
	Moved     EventType = "finding.moved"   // to another address, state or owner
	Changed   EventType = "finding.changed" // in its changes, or their severity
	Updated   EventType = "finding.updated" // by a decision, or in its forecast
)

// Event is what a sink is told of an update.
type Event struct {
	ID   string // the same at each try
	Type EventType
	Time time.Time
	// Sequence counts, from 1, the finding's events to this sink.
	Sequence int
	Finding  *finding.Finding
	// Previous is the finding as the sink knew it, or nil.
	Previous *finding.Finding
	// Alert is of one of the finding's changes, and gives the account and the links.
	Alert        *finding.Alert
	SupersededBy string
}
