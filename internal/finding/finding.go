// Package finding holds the events of a resource's history, and the fold that makes findings of them. It does no I/O.
package finding

import (
	"time"

	"github.com/driftledger/driftledger/internal/change/forecast"
	"github.com/driftledger/driftledger/internal/change/origin"
	"github.com/driftledger/driftledger/internal/change/severity"
)

// Kind is the way in which a resource is out of line.
type Kind string

// The kinds.
const (
	Drift     Kind = "drift"     // managed, and changed out of band
	Unmanaged Kind = "unmanaged" // in no state, and created or changed out of band
	Foreign   Kind = "foreign"   // changed by a pipeline other than its state's
)

// Status is where a finding stands.
type Status string

// The statuses.
const (
	Open         Status = "open"
	Acknowledged Status = "acknowledged"
	Excepted     Status = "excepted"
	Reconciled   Status = "reconciled"
)

// UnreconciledStatuses lists every status but Reconciled.
func UnreconciledStatuses() []Status { return []Status{Open, Acknowledged, Excepted} }

// How is the sort of evidence that reconciled a finding.
type How string

// The ways to close.
const (
	Reapplied How = "reapplied"  // its pipeline wrote the wanted value, or made the resource again
	Reverted  How = "reverted"   // someone else put the wanted value back
	Adopted   How = "adopted"    // the code came to want what AWS has
	Imported  How = "imported"   // the resource, or the added part, appeared in a state
	Deleted   How = "deleted"    // the unmanaged resource was removed
	PlanClean How = "plan_clean" // a plan found the wanted value in AWS
	Manual    How = "manual"     // a named person closed it
)

// Finding is one resource's episode of being out of line: a line of `findings`.
type Finding struct {
	ID       string   `json:"id"`
	Kind     Kind     `json:"kind"`
	Status   Status   `json:"status"`
	Resource Resource `json:"resource"`
	// EventIDs are those of its latest changes, oldest first. Changes counts them all.
	// Drift that only a plan showed has none.
	EventIDs  []string       `json:"event_ids"`
	Changes   int            `json:"changes"`
	Severity  severity.Level `json:"severity"` // the highest of its changes
	Summary   string         `json:"summary"`  // of the latest change of that severity
	Actor     string         `json:"actor"`    // who made that change, and how
	Origin    origin.Origin  `json:"origin"`
	Tool      string         `json:"tool,omitempty"`
	OpenedAt  time.Time      `json:"opened_at"`
	ChangedAt time.Time      `json:"changed_at"`

	ClosedAt *time.Time `json:"closed_at"`
	How      How        `json:"how"`
	// Evidence is what closed it: an event's id, or words that name a plan, a state version or a person.
	Evidence string `json:"evidence,omitempty"`

	// NextApply is the forecast of most concern among the settings that are out of line, and Step what to
	// do about that one. NextStep is the Step in words: Worded adds it to a stored finding.
	NextApply forecast.NextApply `json:"next_apply"`
	Step      forecast.Step      `json:"step,omitzero"`
	NextStep  string             `json:"next_step,omitempty"`
	// Reading is set if the provider has read the resource since its latest change.
	Reading *Reading `json:"reading,omitempty"`

	AcknowledgedBy string `json:"acknowledged_by,omitempty"`
	Assignee       string `json:"assignee,omitempty"`
	// Undo is set while someone's choice to undo the changes stands. A new change, or a Keep, takes it back.
	Undo *UndoChoice `json:"undo,omitempty"`
	// PullRequest is the URL of the pull request that makes the code keep the changes.
	PullRequest string `json:"pull_request,omitempty"`
	// Exception is the one last approved, which may have expired. Request is one that awaits approval.
	Exception *Exception `json:"exception,omitempty"`
	Request   *Exception `json:"exception_request,omitempty"`
	// Review is set if a change came under a break-glass role or in an incident window. It is the
	// first that is still owed, or else the last.
	Review *Review `json:"review,omitempty"`
	// PastStatuses holds the exceptions that have ended, and the closes by hand that were taken back, oldest first.
	PastStatuses []StatusSpan `json:"past_statuses,omitempty"`
	// Earlier holds when the resource's last few findings opened, oldest first.
	Earlier []time.Time `json:"earlier,omitempty"`
}

// UndoChoice says who chose to let an apply overwrite a finding's changes, and when.
type UndoChoice struct {
	By string    `json:"by"`
	At time.Time `json:"at"`
}

// Review is the look that an emergency change is owed afterwards.
type Review struct {
	Name string    `json:"name"` // of the break-glass entry or the incident
	Of   time.Time `json:"of"`   // when the change was made
	Due  time.Time `json:"due"`
	By   string    `json:"by,omitempty"` // empty until it is done
	// EventID and Actor tell which change it is of, and who made that. Format 1 of the ledger has neither.
	EventID string `json:"event_id,omitempty"`
	Actor   string `json:"actor,omitempty"`
}

// IsDue reports whether the review is still owed at or after its time. r may be nil.
func (r *Review) IsDue(now time.Time) bool { return r != nil && r.By == "" && !now.Before(r.Due) }

// AsOf returns the finding as it stands at a time: an exception that has expired has reopened it.
func (f Finding) AsOf(now time.Time) Finding {
	if f.Status == Excepted && !now.Before(f.Exception.Until) {
		f.Status = Open
	}
	return f
}

// Worded returns a stored finding with its next step in words.
func (f Finding) Worded() Finding {
	if f.Step.Action == "" {
		f.Step = format1Step(f.NextStep)
	}
	f.NextStep = f.Step.String()
	return f
}

// Resource is an AWS resource and its ownership. State and Address are empty where no state holds it.
type Resource struct {
	ID      string `json:"id"`
	ARN     string `json:"arn"`
	State   string `json:"state"`
	Address string `json:"address"`
	Owner   string `json:"owner"`
	Account string `json:"account,omitempty"`
	Region  string `json:"region,omitempty"`
	Service string `json:"service,omitempty"` // the IAM and ARN namespace
	Type    string `json:"type,omitempty"`    // the IAM resource type: "role", "security-group"
}

// Outstanding reports whether the finding still needs work. An acknowledged one does: seeing drift
// does not deal with it.
func (f Finding) Outstanding() bool { return f.Status == Open || f.Status == Acknowledged }

// Overdue reports whether the finding is outstanding at or after its deadline, which is the allowed
// time after it opened. If none is allowed, there is no deadline.
func (f Finding) Overdue(allowed time.Duration, now time.Time) bool {
	return allowed > 0 && f.Outstanding() && !now.Before(f.OpenedAt.Add(allowed))
}

// ReopenedByExpiry reports whether the finding is outstanding because its exception ran out. It is
// not if the exception ended before the finding opened, or a further change had already reopened it.
func (f Finding) ReopenedByExpiry(now time.Time) bool {
	e := f.Exception
	if e == nil || !f.Outstanding() || now.Before(e.Until) || !f.OpenedAt.Before(e.Until) {
		return false
	}
	exceeded := e.Scope == TheseChanges && f.ChangedAt.After(e.ApprovedAt) && f.ChangedAt.Before(e.Until)
	return !exceeded
}

// ReviewDue reports whether the finding's emergency change should have been reviewed by now.
func (f Finding) ReviewDue(now time.Time) bool { return f.Review.IsDue(now) }
