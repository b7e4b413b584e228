package drift

import (
	"cmp"
	"slices"
	"time"

	"github.com/driftledger/driftledger/internal/drift/forecast"
)

// mostEarlier is how many of a resource's past findings a new one knows of.
const mostEarlier = 4

// Timeline is where one resource stands after a stretch of its history. Its size is bounded, so
// adding a change costs the same however many came before. The zero value has seen nothing.
type Timeline struct {
	// Open is the episode in progress, if the resource is out of line, and Deviations are why.
	Open       *Episode   `json:"open,omitempty"`
	Deviations deviations `json:"deviations,omitempty"`
	// Told is the change whose summary the open finding has, unless that is its first.
	Told Position `json:"told,omitempty"`
	// Closer is the evidence that ended the last episode. The next one's id derives from it.
	Closer  Position    `json:"closer,omitempty"`
	Earlier []time.Time `json:"earlier,omitempty"`
	// Exception is the last that was approved for the resource.
	Exception *Exception `json:"exception,omitempty"`
	// Last is the latest entry that mattered, and Entries counts those.
	Last    Position `json:"last,omitzero"`
	Entries int      `json:"entries,omitzero"`
}

// Episode is a finding, with its place in its resource's history.
type Episode struct {
	Finding Finding `json:"finding"`
	Subject Subject `json:"subject"`
	// First and Latest bound its changes. End is the entry that closed it, if one has.
	First  Position `json:"first"`
	Latest Position `json:"latest"`
	End    Position `json:"end,omitempty"`
}

// Spans reports whether a position falls within the episode.
func (e *Episode) Spans(p Position) bool { return e.First <= p && (e.End == "" || p <= e.End) }

// Moved reports whether a proof, coming next, would settle anything.
func (t Timeline) Moved(p *Proof) bool {
	return slices.ContainsFunc(t.Deviations, func(d Deviation) bool { return p.Settles(d.Move, d.At) })
}

// Add returns the timeline after the next entry in position order, and the episode that the entry
// bore on, if any. Neither the receiver nor an episode returned earlier is modified.
func (t Timeline) Add(e *Entry) (Timeline, *Episode) {
	if t.Open == nil && e.Alert == nil {
		return t, nil
	}
	t.Last = e.Position
	t.Entries++
	var episode Episode
	switch {
	case t.Open == nil:
		episode = t.begin(e)
	case e.Alert != nil && e.Change == "":
		return t, nil // what a plan found is taken to be the drift that is already known
	default:
		episode = *t.Open
	}
	f := &episode.Finding
	*f = f.AsOf(e.Time)
	t.Open = &episode

	if e.Decision != nil {
		t.decide(e)
		return t, &episode
	}
	left, how, grew := t.Deviations.after(e, f.Kind)
	if e.Alert != nil {
		episode.Latest = e.Position
		if tells := f.add(e, grew); tells && e.Position != episode.First {
			t.Told = e.Position
		}
	}
	if t.Deviations = left; len(left) == 0 {
		evidence := e.EventID
		if e.Proof != nil {
			evidence = e.Proof.Evidence
		}
		t.close(e, how, evidence)
		return t, &episode
	}
	if grew {
		f.reopen()
	}
	f.NextApply, f.NextStep = left.outlook(t.Told)
	return t, &episode
}

func (t Timeline) begin(e *Entry) Episode {
	f := Finding{
		ID: "f-" + fingerprint(e.Subject.Name, e.Subject.Scope, string(t.Closer)), Status: Open, OpenedAt: e.Time,
		Kind: e.Alert.Kind, Resource: e.Alert.Resource, NextApply: forecast.Unknown, Earlier: t.Earlier,
	}
	if x := t.Exception; x != nil && x.Scope == TheResource && e.Time.Before(x.Until) {
		f.Status, f.Exception = Excepted, x
	}
	return Episode{Subject: e.Subject, First: e.Position, Finding: f}
}

// close ends the open episode, which must be the caller's own copy.
func (t *Timeline) close(e *Entry, how How, evidence string) {
	f := &t.Open.Finding
	f.Status, f.How, f.Evidence, f.ClosedAt, f.NextStep, f.Request = Reconciled, how, evidence, new(e.Time), "", nil
	t.Open.End, t.Closer = e.Position, e.Position
	t.Earlier = append(slices.Clone(t.Earlier[max(0, len(t.Earlier)-mostEarlier+1):]), f.OpenedAt)
	t.Open, t.Deviations, t.Told = nil, nil, ""
}

// decide applies a decision, which was checked when it was taken, to the caller's own copy of the open episode.
func (t *Timeline) decide(e *Entry) {
	f, d := &t.Open.Finding, e.Decision
	switch d.Verb {
	case Acknowledge, Take:
		if f.AcknowledgedBy = cmp.Or(f.AcknowledgedBy, d.By); f.Status == Open {
			f.Status = Acknowledged
		}
		if d.Verb == Take {
			f.Assignee = d.By
		}
	case RequestException:
		f.Request = new(d.terms())
	case Approve:
		if f.Request == nil {
			return // a late change came between the request and its approval
		}
		approved := *f.Request
		approved.ApprovedBy, approved.ApprovedAt = d.By, d.At
		if t.Exception != nil {
			approved.Renewals = t.Exception.Renewals + 1
		}
		f.Status, f.Exception, f.Request, t.Exception = Excepted, &approved, nil, &approved
	case Close:
		t.close(e, Manual, d.By+": "+d.Reason)
	case MarkReviewed:
	}
}

// add counts a change, and reports whether the finding is now told by it.
func (f *Finding) add(e *Entry, grew bool) (tells bool) {
	a := e.Alert
	f.ChangedAt = a.Time
	if a.EventID != "" {
		f.Changes++
		f.EventIDs = []string{a.EventID}
	}
	if a.Kind == Drift {
		f.Kind = Drift
	}
	// The finding is told by its gravest change, whose address may be that of one part. A repair loses a tie.
	tells = a.Severity > f.Severity || a.Severity == f.Severity && grew
	if tells || a.Resource.State != f.Resource.State {
		f.Resource = a.Resource
	}
	if tells {
		f.Severity, f.Summary = a.Severity, a.Summary
		f.Actor, f.Origin, f.Tool = a.Actor.Name, a.Origin, a.Tool
	}
	f.Resource.Owner = a.Resource.Owner
	if e.Review != nil {
		f.Review = e.Review
	}
	return tells
}

// reopen takes back what people decided before a new change, unless it was meant to cover that too.
func (f *Finding) reopen() {
	if f.Request != nil && f.Request.Scope == TheseChanges {
		f.Request = nil
	}
	switch {
	case f.Status == Excepted && f.Exception.Scope == TheseChanges:
		f.Status = Open // it keeps the exception, as a record of what was approved
	case f.Status == Acknowledged && f.Assignee == "":
		f.Status, f.AcknowledgedBy = Open, ""
	}
}
