package finding

import (
	"cmp"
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
	// ByState marks the alert of a resource that left every state.
	ByState bool `json:"by_state,omitzero"`
	// FormerOwner is the name that its owner had when it was first queued, if that is another. Its message is kept under that name.
	FormerOwner string `json:"former_owner,omitempty"`
	// Withdrawn means that a late fact took its cause away, or gave it to another owner or actor.
	Withdrawn bool `json:"withdrawn,omitzero"`
	// Held, if set, is a reason to keep it from Slack, however severe it is.
	Held string `json:"held,omitempty"`
}

// FirstOwner is the name that its owner had when it was first queued.
func (a *Alert) FirstOwner() string { return cmp.Or(a.FormerOwner, a.Resource.Owner) }
