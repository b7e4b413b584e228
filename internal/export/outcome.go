package export

import (
	"time"

	"github.com/driftledger/driftledger/internal/finding"
)

// Timeliness is how a finding fared against its deadline.
type Timeliness string

// The ways to fare. All but Missed say what happened before the deadline.
const (
	Met          Timeliness = "met" // evidence showed it repaired
	ClosedByHand Timeliness = "closed_by_hand"
	Deferred     Timeliness = "excepted" // an exception was approved, and lasted
	NotDue       Timeliness = "not_due"
	Missed       Timeliness = "missed"
)

// Outcome is how a finding stood at the end of a period.
type Outcome struct {
	// Status is never Acknowledged: that counts as Open, since it leaves the drift in place.
	Status finding.Status
	// How and Took are set if it had been reconciled.
	How        finding.How
	Took       time.Duration
	Due        time.Time
	Timeliness Timeliness
}

// OutcomeOf works back from a finding as it is now, with the help of the period's decisions on it, oldest first.
// If they do not show that an exception held at the end, the finding counts as open.
func OutcomeOf(f *finding.Finding, decisions []*finding.Decision, allowed time.Duration, end time.Time) Outcome {
	o := Outcome{Status: finding.Open, Due: f.OpenedAt.Add(allowed)}
	closed := f.ClosedAt != nil && f.ClosedAt.Before(end)
	if closed {
		end = *f.ClosedAt
	}
	since, excepted := exceptedSince(f, decisions, end)
	switch {
	case closed:
		o.Status, o.How, o.Took = finding.Reconciled, f.How, end.Sub(f.OpenedAt)
	case excepted:
		o.Status = finding.Excepted
	}
	switch inTime := end.Before(o.Due); {
	case inTime && o.How == finding.Manual:
		o.Timeliness = ClosedByHand
	case inTime && closed:
		o.Timeliness = Met
	case excepted && since.Before(o.Due):
		o.Timeliness = Deferred
	case inTime:
		o.Timeliness = NotDue
	default:
		o.Timeliness = Missed
	}
	return o
}

// exceptedSince reports whether an exception held just before a time, and since when one had without a break.
func exceptedSince(f *finding.Finding, decisions []*finding.Decision, end time.Time) (since time.Time, held bool) {
	var asked, last finding.Exception
	grant := func(e finding.Exception) {
		if !e.ApprovedAt.Before(end) {
			return
		}
		if e.ApprovedAt.After(last.Until) {
			since = e.ApprovedAt
		}
		last = e
	}
	for _, d := range decisions {
		if d.Verb == finding.RequestException {
			asked = finding.Exception{Scope: d.Scope, Until: d.Until}
		}
		if d.Verb == finding.Approve {
			asked.ApprovedAt = d.At
			grant(asked)
		}
	}
	if f.Exception != nil {
		grant(*f.Exception)
	}
	exceeded := last.Scope != finding.TheResource && f.ChangedAt.After(last.ApprovedAt) && f.ChangedAt.Before(end)
	return since, !last.Until.Before(end) && !exceeded
}
