package finding

import (
	"cmp"
	"slices"
	"time"

	"github.com/driftledger/driftledger/internal/change/forecast"
	"github.com/driftledger/driftledger/internal/change/severity"
)

// maxEarlier is how many of a resource's past findings a new one knows of.
const maxEarlier = 4

// maxEarlierReviews is how many of its first emergency changes an episode knows of, beside its latest.
const maxEarlierReviews = 16

// Timeline is where one resource stands after a stretch of its history. Adding each of a history's Steps
// to the zero value defines its findings. A BoundedFold does the same within bounds.
type Timeline struct {
	// Open is the episode in progress. There is one just when a setting is drifted.
	Open     *Episode `json:"open,omitempty"`
	Settings Settings `json:"settings,omitzero"`
	// Dismissed is the last episode, while drift that a person closed by hand is not known to be gone.
	// Unrepaired is the finding that they closed, which may be of an earlier episode.
	Dismissed  *Episode `json:"dismissed,omitempty"`
	Unrepaired *Finding `json:"unrepaired,omitempty"`
	// Summarised is the change whose summary the latest finding has.
	Summarised Position `json:"told,omitempty"`
	// Closer is the evidence that ended the last episode. The next one's id derives from it.
	Closer  Position    `json:"closer,omitempty"`
	Earlier []time.Time `json:"earlier,omitempty"`
	// Exception is the last that was approved for the resource.
	Exception *Exception `json:"exception,omitempty"`
	// Last is the latest entry that it has taken in, and Entries counts those.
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
	// Reopened is the plan that last opened it again after a close by hand.
	Reopened Position `json:"reopened,omitempty"`
	// EarlierReviews are those that came before the finding's Review, which is stored as the latest.
	EarlierReviews []Review `json:"earlier_reviews,omitempty"`
}

// Spans reports whether a position falls within the episode.
func (e *Episode) Spans(p Position) bool { return e.First <= p && (e.End == "" || p <= e.End) }

// Announces reports whether an entry's alert is to be sent for the episode. What a plan finds is news only if it opens it.
func (e *Episode) Announces(entry *Entry) bool {
	if entry.IsCall() {
		return entry.Alert() != nil && e.Spans(entry.Position)
	}
	return entry.Alert() != nil && (entry.Position == e.First || entry.Position == e.Reopened)
}

// Held gives an alert of the episode as it is queued: held, if an exception covered the resource when the change was made.
func (e *Episode) Held(a *Alert) *Alert {
	x := e.Finding.Exception
	if x == nil || x.Scope != TheResource || !a.Time.Before(x.Until) || x.Renewals == 0 && a.Time.Before(x.ApprovedAt) {
		return a
	}
	held := *a
	held.Held = "an exception covers the resource"
	return &held
}

// CanReopen reports whether an episode is the last, and has drift that was closed by hand and is not known to be gone.
func (t Timeline) CanReopen(e *Episode) bool {
	return t.Dismissed != nil && t.Dismissed.First == e.First
}

// Idle reports that no evidence can alter the resource's findings until another alert comes.
func (t Timeline) Idle() bool { return t.Open == nil && t.Dismissed == nil }

// Add returns the timeline after the next step of its history, and the episode that the step bore on, if
// any. A step is the changes of one second, or any other one entry. Neither the receiver nor an episode
// returned earlier is modified.
func (t Timeline) Add(step []*Entry) (Timeline, *Episode) {
	next, episode := t.after(step)
	if was := cmp.Or(t.Open, t.Dismissed); was != nil && episode != nil && episode.First == was.First {
		episode.Finding.notePastStatus(&was.Finding, step[0].Time)
	}
	return next, episode
}

// after is Add without the note of a status that has ended.
func (t Timeline) after(step []*Entry) (Timeline, *Episode) {
	first, last, before := step[0], step[len(step)-1], t.Settings
	t.Last, t.Entries = last.Position, t.Entries+len(step)
	if list := t.Settings.List; list != nil { // a copy, with room for the setting that most steps add
		t.Settings.List = append(make([]Setting, 0, len(list)+1), list...)
	}
	var out outcome
	switch event := first.Event.(type) {
	case *ChangeEvent:
		out = t.Settings.applyCalls(step)
	case *VersionEvent:
		out = t.Settings.applyVersion(first, event)
	case *ImportEvent:
		out = t.Settings.applyImport(first, event)
	case *ReplacementEvent:
		out = t.Settings.applyReplacement(first, event)
	case *PlanEvent:
		out = t.Settings.applyPlan(first, event)
	case *PlanDriftEvent:
		out = t.Settings.applyPlanDrift(first, event)
	case *DropEvent:
		out = t.Settings.applyDrop(first, event)
	case *Format1Proof:
		out = t.Settings.applyFormat1Proof(first, event)
	}

	news := t.Open == nil
	episode := t.episodeAfter(step, out)
	if episode == nil {
		t.Settings.endEpisode()
		return t, nil
	}
	f := &episode.Finding
	*f = f.AsOf(first.Time)
	f.follow(out.moves)
	if t.Open == nil {
		return t, episode
	}
	if d, ok := first.Event.(*Decision); ok {
		t.decide(first, d)
		if t.Open != nil {
			f.foresee(t.Settings.outlook(t.Summarised))
		}
		return t, episode
	}
	for _, e := range step {
		if e.Alert() == nil || !e.IsCall() && !news {
			continue
		}
		episode.Latest = e.Position
		episode.noteReview(e)
		_, drifted := slices.BinarySearch(out.drifted, e.Position)
		if (e.IsCall() || e.Position == episode.First) && f.add(e, drifted) {
			t.Summarised = e.Position
		}
	}
	switch event := first.Event.(type) {
	case *ChangeEvent:
		f.Reading = nil
	case *PlanEvent:
		f.noteReading(first, event)
	case *ReassignmentEvent:
		if f.Resource.Owner == event.From {
			f.Resource.Owner = event.To
		}
	}
	if !t.Settings.any(Drifted) {
		t.close(last, out.closing)
		if t.Settings.any(Dismissed) {
			t.Dismissed = episode
		}
		return t, episode
	}
	if len(out.drifted) > 0 {
		f.reopen()
	}
	if f.Undo != nil && !first.IsCall() && t.Settings.driftedBeyond(before.Drift()) {
		f.Undo = nil
	}
	f.foresee(t.Settings.outlook(t.Summarised))
	return t, episode
}

// episodeAfter makes the timeline's own copy of the episode that a step bears on, or gives nil. It
// opens one if the step has left a setting drifted.
func (t *Timeline) episodeAfter(step []*Entry, out outcome) *Episode {
	drifted, first := t.Settings.any(Drifted), step[0]
	_, byPlan := first.Event.(*PlanEvent)
	_, byPlanDrift := first.Event.(*PlanDriftEvent)
	decision, _ := first.Event.(*Decision)
	switch {
	case t.Open != nil:
		t.Open = new(*t.Open)
	case t.Dismissed != nil && decision != nil && decision.Verb == Reopen:
		t.reopenDismissed()
		t.Open.Finding.foresee(t.Settings.outlook(t.Summarised))
	case drifted && t.Dismissed != nil && (byPlan || byPlanDrift):
		t.reopenDismissed()
		t.Open.Reopened = first.Position
	case drifted:
		i := slices.IndexFunc(step, func(e *Entry) bool { return e.Alert() != nil })
		t.Open, t.Dismissed = t.begin(step[i]), nil
	case t.Dismissed != nil && !t.Settings.any(Dismissed):
		t.Dismissed, t.Unrepaired = nil, nil
	case t.Dismissed != nil && len(out.moves) > 0:
		t.Dismissed = new(*t.Dismissed)
		return t.Dismissed
	}
	return t.Open
}

func (t *Timeline) begin(e *Entry) *Episode {
	f := Finding{
		ID: "f-" + Fingerprint(e.Subject.Name, e.Subject.Scope, string(t.Closer)), Status: Open, OpenedAt: e.Time,
		Kind: e.Alert().Kind, Resource: e.Alert().Resource, NextApply: forecast.Unknown, Earlier: t.Earlier,
	}
	if x := t.Exception; x != nil && x.Scope == TheResource && e.Time.Before(x.Until) {
		f.Status, f.Exception = Excepted, x
	}
	return &Episode{Subject: e.Subject, First: e.Position, Finding: f}
}

// reopenDismissed takes back a close by hand, for all that it covered: evidence must now show each setting to be in line.
func (t *Timeline) reopenDismissed() {
	t.Settings.restand(Dismissed, Drifted)
	t.Open, t.Dismissed = new(*t.Dismissed), nil
	t.Open.End = ""
	f := &t.Open.Finding
	f.Status, f.How, f.Evidence, f.ClosedAt, f.AcknowledgedBy, f.Assignee = Open, "", "", nil, "", ""
	if was := t.Unrepaired; was.ID != f.ID {
		f.Severity, f.Summary, f.Actor, f.Origin, f.Tool = was.Severity, was.Summary, was.Actor, was.Origin, was.Tool
	}
	t.Earlier = f.Earlier
}

// close ends the open episode, which must be the caller's own copy.
func (t *Timeline) close(e *Entry, why closing) {
	f := &t.Open.Finding
	f.Status, f.How, f.Evidence, f.ClosedAt, f.Request = Reconciled, why.how, why.evidence, new(e.Time), nil
	f.Step, f.NextStep, f.Reading = forecast.Step{}, "", nil
	t.Open.End, t.Closer = e.Position, why.position
	t.Earlier = append(slices.Clone(t.Earlier[max(0, len(t.Earlier)-maxEarlier+1):]), f.OpenedAt)
	t.Open = nil
	t.Settings.endEpisode()
}

// foresee takes a forecast. Once someone has chosen to undo a change that the code has, the step is no longer to apply that code.
func (f *Finding) foresee(outlook forecast.Forecast) {
	f.NextApply, f.Step = outlook.Next, outlook.Step
	if f.Undo != nil && f.Step.Action.Adopts() {
		f.Step = forecast.Step{Action: forecast.RevertCode, Address: f.Step.Address}
	}
}

// decide applies a decision, which was checked when it was taken, to the caller's own copy of the open episode.
func (t *Timeline) decide(e *Entry, d *Decision) {
	f := &t.Open.Finding
	switch d.Verb {
	case Acknowledge, Take:
		f.AcknowledgedBy = cmp.Or(f.AcknowledgedBy, d.By)
		if f.Status == Open {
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
		if f.Request.Scope == TheseChanges && f.Severity >= severity.High && d.missed(f) {
			return
		}
		approved := *f.Request
		approved.ApprovedBy, approved.ApprovedAt = d.By, d.At
		if t.Exception != nil {
			approved.Renewals = t.Exception.Renewals + 1
		}
		f.Status, f.Exception, f.Request, t.Exception = Excepted, &approved, nil, &approved
		f.Undo = nil
	case Undo:
		if d.missed(f) || d.Covers != nil && t.Settings.driftedBeyond(d.Covers) {
			return
		}
		f.Undo, f.PullRequest = &UndoChoice{By: d.By, At: d.At}, ""
	case Keep:
		f.Undo, f.PullRequest = nil, cmp.Or(d.Link, f.PullRequest)
	case Close:
		if f.Severity >= severity.High && d.missed(f) { // which may be the grave one, or the closer's own
			return
		}
		episode := t.Open
		t.close(e, closing{Manual, d.By + ": " + d.Reason, e.Position})
		t.Settings.restand(Drifted, Dismissed)
		t.Dismissed, t.Unrepaired = episode, new(*f)
	case MarkReviewed, Reopen:
	}
}

// add counts a change, and reports whether the finding now has its summary.
func (f *Finding) add(e *Entry, drifted bool) (summarises bool) {
	a := e.Alert()
	f.ChangedAt = a.Time
	if a.EventID != "" {
		f.Changes++
		f.EventIDs = []string{a.EventID}
	}
	if a.Kind == Drift {
		f.Kind = Drift
	}
	// The summary is that of the most severe change, whose address may be one part's. Of changes that
	// are as severe, the latest wins unless it only undid something.
	summarises = a.Severity > f.Severity || a.Severity == f.Severity && drifted
	if summarises || a.Resource.State != f.Resource.State {
		f.Resource = a.Resource
	}
	if summarises {
		f.Severity, f.Summary = a.Severity, a.Summary
		f.Actor, f.Origin, f.Tool = a.Actor.Name, a.Origin, a.Tool
	}
	f.Resource.Owner = a.Resource.Owner
	return summarises
}

// noteReview takes in the review that an entry is owed, if any. The episode must be the caller's own copy.
func (e *Episode) noteReview(entry *Entry) {
	review := entry.Review()
	if review == nil {
		return
	}
	if last := e.Finding.Review; last != nil && last.EventID != "" && len(e.EarlierReviews) < maxEarlierReviews {
		e.EarlierReviews = append(slices.Clip(e.EarlierReviews), *last)
	}
	e.Finding.Review = review
}

// FirstOwed gives the review that the finding shows, given who has done each. The finding must have one.
func (e *Episode) FirstOwed(reviewer func(*Review) string) *Review {
	for _, r := range e.EarlierReviews {
		if reviewer(&r) == "" {
			return &r
		}
	}
	latest := *e.Finding.Review
	latest.By = reviewer(&latest)
	return &latest
}

// follow takes the finding to its resource's new address, state and owner.
func (f *Finding) follow(moves []move) {
	r := &f.Resource
	for _, m := range moves {
		if r.State != m.from.State || r.Address != m.from.Address && m.to.State == m.from.State {
			continue
		}
		if r.State != m.to.State {
			r.Owner = cmp.Or(m.owner, r.Owner)
		}
		r.State, r.Address = m.to.State, m.to.Address
	}
}

// reopen takes back what people decided before a new change, unless it was meant to cover that too.
func (f *Finding) reopen() {
	f.Undo, f.PullRequest = nil, ""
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
