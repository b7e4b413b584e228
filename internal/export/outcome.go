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

// OutcomeOf works back from a finding as it is now.
func OutcomeOf(f *finding.Finding, allowed time.Duration, end time.Time) Outcome {
	o := Outcome{Status: finding.Open, Due: f.OpenedAt.Add(allowed)}
	closedAt, how, closed := f.ClosedJustBefore(end)
	if closed {
		end = closedAt
	}
	since, excepted := exceptedSince(f, end)
	switch {
	case closed:
		o.Status, o.How, o.Took = finding.Reconciled, how, end.Sub(f.OpenedAt)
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
func exceptedSince(f *finding.Finding, end time.Time) (since time.Time, held bool) {
	var until time.Time
	for _, span := range f.Exceptions() {
		if !span.Since.Before(end) {
			break
		}
		if span.Since.After(until) {
			since = span.Since
		}
		until = span.Until
	}
	return since, !until.Before(end)
}
