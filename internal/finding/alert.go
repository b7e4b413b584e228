package finding

import (
	"time"

	"github.com/driftledger/driftledger/internal/change/origin"
	"github.com/driftledger/driftledger/internal/change/ownership"
	"github.com/driftledger/driftledger/internal/change/severity"
)

// Alert is what an owner is told of one change to one resource. It is enough to write the message from.
type Alert struct {
	// ID is unique to the change and the resource, and the same in every ledger.
	ID string `json:"id"`
	// Subject and Position lead to its finding.
	Subject  Subject  `json:"subject,omitzero"`
	Position Position `json:"position,omitempty"`
	// EventID is empty, as is Actor, for drift that only a plan or a reading showed.
	EventID  string          `json:"event_id"`
	Time     time.Time       `json:"time"`
	Account  string          `json:"account"`
	Region   string          `json:"region"` // where the record was logged
	Service  string          `json:"service"`
	Call     string          `json:"call"`
	Origin   origin.Origin   `json:"origin"`
	Tool     string          `json:"tool,omitempty"`
	Pipeline string          `json:"pipeline,omitempty"`
	Actor    origin.Actor    `json:"actor"`
	Kind     Kind            `json:"kind"`
	Resource Resource        `json:"resource"` // with no ID, the write is unresolved
	Match    ownership.Match `json:"match,omitempty"`
	Summary  string          `json:"summary"`
	Severity severity.Level  `json:"severity"`
	// ByReading tells a reading's alert from a plan's.
	ByReading bool `json:"by_reading,omitzero"`
	// Withdrawn means that a late fact took its cause away, or gave it to another owner or actor.
	Withdrawn bool `json:"withdrawn,omitzero"`
	// Held, if set, is a reason to keep it from Slack, however severe it is.
	Held string `json:"held,omitempty"`
}
