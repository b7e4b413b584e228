package finding

import (
	"time"

	"github.com/driftledger/driftledger/internal/change/edit"
	"github.com/driftledger/driftledger/internal/change/forecast"
	"github.com/driftledger/driftledger/internal/change/ownership"
	"github.com/driftledger/driftledger/internal/terraform/plan"
	"github.com/driftledger/driftledger/internal/terraform/setting"
)

// Event is one thing in a resource's history. The resource's findings depend on nothing else.
//
// A VersionEvent and a PlanEvent are not stored in the history: they are read from the state's versions
// and plans whenever it is folded, so they cannot be missing from it whichever came first.
type Event interface{ isEvent() }

// ChangeEvent is a call that altered the resource.
type ChangeEvent struct {
	Writes []Write `json:"writes"`
	// Applied means that the state's own pipeline made it.
	Applied bool `json:"applied,omitzero"`
	// Alert is set if it came out of band, or from another state's pipeline, and no rule ignores it.
	Alert *Alert `json:"alert,omitempty"`
	// Review is set if it is an emergency change, whether or not it is in a finding.
	Review *Review `json:"review,omitempty"`
}

// FailedCallEvent is a call that would have altered the resource. It bears on no finding.
type FailedCallEvent struct{}

// VersionEvent is a state version that altered what is held under the resource's names.
type VersionEvent struct {
	// candidates are the claims in force once it was written, in any state. byIdentity indexes them, since a
	// whole may have thousands of parts, and altered holds those that are new in this version.
	candidates []ownership.Candidate
	byIdentity map[ownership.Identity][]ownership.Candidate
	altered    map[ownership.Candidate]bool
	// Owners gives those states' owners.
	Owners map[string]string
	// Departures are the addresses that, from this version on, neither hold nor want what they had.
	Departures []Departure
}

// Departure is an address that has given up a resource, in both its state and its code.
type Departure struct {
	State, Address string
	Identity       ownership.Identity // of what it had
	// Replaced means that the address holds another resource in its place.
	Replaced bool
	// MayHaveMoved means that the code has a new instance of the same type, which may be this one under another name.
	MayHaveMoved bool
}

// ImportEvent is a state version that first holds what a change made outside any state.
type ImportEvent struct {
	Evidence string `json:"evidence"`
	// Of, if set, is the change whose parts were imported. Otherwise the resource was.
	Of Position `json:"of,omitempty"`
}

// ReplacementEvent is a pipeline's making, under a new id and so in a new history, what the resource's address is for.
type ReplacementEvent struct {
	EventID  string             `json:"event_id"`
	Replaced ownership.Identity `json:"replaced"`
}

// PlanEvent is what one plan, or one reading, observed of the instances under the resource's names.
type PlanEvent struct {
	Plan      plan.Summary
	Instances []PlannedInstance
	// Departures are the addresses that the plan shows the code no longer to have, and Elsewhere the claims
	// that other states then had.
	Departures []Departure
	Elsewhere  []ownership.Candidate
	// Partial means that a reading left out one of those instances, which may be the one that decides a setting.
	Partial bool
}

// PlanDriftEvent is what a plan or a reading found changed outside Terraform.
type PlanDriftEvent struct {
	// Writes are what it means to undo, which opens a finding unless a record explains it. Alert is set if there are any.
	Writes []Write `json:"writes,omitempty"`
	Alert  *Alert  `json:"alert,omitempty"`
	// Adopted is what the code has come to want, though no state version shows that yet with its code.
	Adopted []Write `json:"adopted,omitempty"`
	// Since is the earliest time of a call that can explain it, as a plan finds only what its state lacks.
	Since time.Time `json:"since,omitzero"`
	// ReadAgainst is set only for a reading. It is the time of the state version that AWS was compared with.
	ReadAgainst time.Time `json:"read_against,omitzero"`
}

// DropEvent is a state version that let go of a resource which no record shows to have been deleted. It is
// empty once a late record or state has explained that.
type DropEvent struct {
	Writes []Write `json:"writes,omitempty"`
	Alert  *Alert  `json:"alert,omitempty"`
}

// ReassignmentEvent is the configuration's giving the resource to another team, or its team another name.
type ReassignmentEvent struct {
	From string `json:"from"`
	To   string `json:"to"`
}

func (*DropEvent) isEvent()         {}
func (*ReassignmentEvent) isEvent() {}
func (*ChangeEvent) isEvent()       {}
func (*FailedCallEvent) isEvent()   {}
func (*VersionEvent) isEvent()      {}
func (*ImportEvent) isEvent()       {}
func (*ReplacementEvent) isEvent()  {}
func (*PlanEvent) isEvent()         {}
func (*PlanDriftEvent) isEvent()    {}
func (*Decision) isEvent()          {}

// Write is a value that one setting was given.
type Write struct {
	// Part tells a part with settings of its own from the resource itself, for which it is empty.
	Part string `json:"part,omitempty"`
	// Path is edit.Whole for the existence of the resource or the part: it is then Present or Absent.
	Path  string        `json:"path"`
	Alias string        `json:"alias,omitempty"`
	Value setting.Value `json:"value,omitempty"`
	// All means that it replaced everything under Path, and Upsert that it would also have made the Part.
	All    bool `json:"all,omitzero"`
	Upsert bool `json:"upsert,omitzero"`
	// Unmapped means that no instance has an argument of this name, so a plan may call it something else.
	Unmapped bool `json:"unmapped,omitzero"`
	// Pending means that AWS has taken a value, but will not use it until a maintenance window. Value is then unknown.
	Pending bool `json:"pending,omitzero"`
	// Absorbed marks what a plan would undo though the state has it too. A pipeline may have written it.
	Absorbed bool `json:"absorbed,omitzero"`
	// Expected is set only on a write that can put the resource out of line.
	Expected *Expectation `json:"expected,omitempty"`
}

// Expectation is what the states and their code said of a setting when it was written.
type Expectation struct {
	Wanted   Wanted            `json:"wanted,omitzero"`
	Intent   setting.Intent    `json:"intent,omitzero"`
	Holder   Holder            `json:"holder,omitzero"`
	Forecast forecast.Forecast `json:"forecast"`
	// Later is what a state written after the call shows to be wanted, if that may have been so
	// at the time of the call: no earlier state is known, or an apply was under way.
	Later setting.Value `json:"later,omitempty"`
	// Awaited means that the code has an instance for this part, which no apply has made yet. Its absence is then no repair.
	Awaited bool `json:"awaited,omitzero"`
	// Unheld means that no state holds what the setting is of, so deleting that ends its drift.
	Unheld bool `json:"unheld,omitzero"`
	// ByHandOnly means that only a person can close it: it is a deletion that no state can account for.
	ByHandOnly bool `json:"by_hand_only,omitzero"`
	// Dropped means that the setting is the existence of a resource that has left every state. Holder has only its identity and keys.
	Dropped bool `json:"dropped,omitzero"`
	// Vacated means that Holder's state has since let go of the resource, so Forecast does not hold.
	Vacated bool `json:"vacated,omitzero"`
	// Deferred means that the write takes effect in a maintenance window.
	Deferred bool `json:"deferred,omitzero"`
	// Format1 marks what was read from format 1 of the ledger.
	Format1 bool `json:"format1,omitzero"`

	// departing holds what a state version, written while an apply may have been under way, shows the code to have dropped.
	departing []Departure
}

// Wanted is the value that the code and the pipeline gave a setting, and when that was last known to be so.
// With a time and no value, it says that any value from before then is out of date.
type Wanted struct {
	Value setting.Value `json:"value,omitempty"`
	Since time.Time     `json:"since,omitzero"`
}

// Holder is the instance that has a setting.
type Holder struct {
	State    string             `json:"state,omitempty"`
	Address  string             `json:"address,omitempty"`
	Identity ownership.Identity `json:"identity,omitempty"`
	Whole    ownership.Identity `json:"whole,omitempty"` // of what it is a part of, or its own
	// IsSetting means that the instance is there only for this setting, or that the setting is its existence.
	IsSetting bool `json:"is_setting,omitzero"`
	// Keys are where its claims, its whole's and its whole's other parts' are filed.
	Keys []ownership.Key `json:"keys,omitempty"`
}

func (w *Write) creates() bool { return w.Path == edit.Whole && w.Value != setting.Absent }

// Deletes reports whether the write removes the resource, or its part.
func (w *Write) Deletes() bool { return w.Path == edit.Whole && w.Value == setting.Absent }

// Alert gives the alert of a change, a plan's drift or a drop, or nil.
func (e *Entry) Alert() *Alert {
	switch event := e.Event.(type) {
	case *ChangeEvent:
		return event.Alert
	case *PlanDriftEvent:
		return event.Alert
	case *DropEvent:
		return event.Alert
	}
	return nil
}

// Review gives the one that an emergency change is owed, or nil.
func (e *Entry) Review() *Review {
	if change, ok := e.Event.(*ChangeEvent); ok {
		return change.Review
	}
	return nil
}

// Writes gives those of a change, a plan's drift or a drop.
func (e *Entry) Writes() []Write {
	switch event := e.Event.(type) {
	case *ChangeEvent:
		return event.Writes
	case *PlanDriftEvent:
		return event.Writes
	case *DropEvent:
		return event.Writes
	}
	return nil
}

// Informs reports whether the entry can show what is wanted, even while its resource has no finding.
func (e *Entry) Informs() bool {
	switch e.Event.(type) {
	case *ChangeEvent, *PlanDriftEvent:
		return true
	}
	return false
}

// IsCall reports whether the entry is a change or a failed call.
func (e *Entry) IsCall() bool {
	switch e.Event.(type) {
	case *ChangeEvent, *FailedCallEvent:
		return true
	}
	return false
}
