package finding

import (
	"cmp"
	"iter"
	"slices"
	"time"

	"github.com/driftledger/driftledger/internal/change/ownership"
	"github.com/driftledger/driftledger/internal/change/tenure"
	"github.com/driftledger/driftledger/internal/terraform/plan"
)

// Within one second, these follow the calls, the imports and the drift that a plan found, in this order.
const (
	versionMark Position = "~x"
	planMark    Position = "~y"
)

// Holders yields the holders of the settings that are out of line, or that some entries could put out of
// line. Their states' versions and plans are the evidence to read.
func (t Timeline) Holders(entries []*Entry) iter.Seq[Holder] {
	return func(yield func(Holder) bool) {
		for _, s := range t.Settings.List {
			if s.Holder.Identity != "" && !yield(s.Holder) {
				return
			}
		}
		for _, e := range entries {
			for _, w := range e.Writes() {
				if x := w.Expected; x != nil && x.Holder.Identity != "" && !yield(x.Holder) {
					return
				}
			}
		}
	}
}

// DatedDeparture is a departure, with the time of the first state version that shows it.
type DatedDeparture struct {
	Departure
	Time time.Time
}

// VersionEntries gives an entry for each time, from since on, at which some tenures changed or an address departed.
func VersionEntries(subject Subject, tenures []tenure.Tenure, owners map[string]string, departures []DatedDeparture, since time.Time) []*Entry {
	var times []time.Time
	for _, t := range tenures {
		for _, s := range t.Spans {
			times = append(times, s.From)
		}
	}
	for _, d := range departures {
		times = append(times, d.Time)
	}
	times = slices.DeleteFunc(times, func(t time.Time) bool { return t.IsZero() || t.Before(since) })
	slices.SortFunc(times, time.Time.Compare)
	var entries []*Entry
	for _, at := range slices.CompactFunc(times, time.Time.Equal) {
		v := versionAt(tenures, at)
		v.Owners = owners
		for _, d := range departures {
			if d.Time.Equal(at) {
				v.Departures = append(v.Departures, d.Departure)
			}
		}
		entries = append(entries, &Entry{Subject: subject, Position: At(at) + versionMark, Time: at, Event: v})
	}
	return entries
}

func versionAt(tenures []tenure.Tenure, at time.Time) *VersionEvent {
	v := &VersionEvent{byIdentity: map[ownership.Identity][]ownership.Candidate{}, altered: map[ownership.Candidate]bool{}}
	holdings, _ := tenure.AsOf(tenures, at.Add(time.Nanosecond))
	for _, h := range holdings {
		if h.From.After(at) {
			continue // a state's first version also covers the past, but is no evidence until it is written
		}
		identity := h.Identity()
		v.candidates = append(v.candidates, h.Candidate)
		v.byIdentity[identity] = append(v.byIdentity[identity], h.Candidate)
		if h.From.Equal(at) {
			v.altered[h.Candidate] = true
		}
	}
	return v
}

// PlannedInstance is an instance as its state last had it, with what a plan says of it.
type PlannedInstance struct {
	ownership.Candidate
	Observation *plan.Observation
}

// PlanEntry gives the entry for a plan, given the observations that it has of the tenures' addresses.
func PlanEntry(subject Subject, p plan.Summary, tenures []tenure.Tenure, observations map[string]*plan.Observation) *Entry {
	event, byID := &PlanEvent{Plan: p}, tenure.IndexByID(tenures)
	for _, t := range tenures {
		claim, o := t.Last(p.Time).Claim, observations[t.Address]
		if o != nil && o.Action == plan.Lapse {
			o = nil // the code does not have it
		}
		switch {
		case claim == nil:
		case t.State != p.State:
			if t.At(p.Time) != nil && !t.Last(p.Time).From.After(p.Time) {
				event.Elsewhere = append(event.Elsewhere, ownership.Candidate{State: t.State, Claim: claim})
			}
		case o != nil && Observed{o}.IsOf(claim):
			event.Instances = append(event.Instances, PlannedInstance{ownership.Candidate{State: t.State, Claim: asPlanned(claim, t, o)}, o})
		case p.IsReading():
			event.Partial = event.Partial || t.At(p.Time) != nil
		case o == nil && p.Exhaustive:
			departure := Departure{State: t.State, Address: t.Address, Identity: claim.Identity()}
			departure.MayHaveMoved = slices.Contains(p.Creates, claim.Type) || byID.HeldElsewhere(t, claim, p.Time)
			event.Departures = append(event.Departures, departure)
		}
	}
	return &Entry{Subject: subject, Position: At(p.Time) + planMark + Position(Fingerprint(p.State)+p.Reading), Time: p.Time, Event: event}
}

// asPlanned gives a claim with the values that the plan would leave, so that it holds the parts that the
// code wants. A version from format 1 of the ledger has no evaluated code, so the latest stands in.
func asPlanned(claim *ownership.Claim, t tenure.Tenure, o *plan.Observation) *ownership.Claim {
	planned := *claim
	if latest := t.Spans[len(t.Spans)-1].Claim; o.Valueless && latest.Identity() == claim.Identity() {
		planned.Code = cmp.Or(claim.Code, latest.Code)
	}
	switch {
	case o.After != nil:
		planned.Values = o.After
	case o.Before != nil:
		planned.Values = o.Before
	}
	return &planned
}
