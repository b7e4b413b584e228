package judge

import (
	"slices"
	"strings"

	"github.com/driftledger/driftledger/internal/change/edit"
	"github.com/driftledger/driftledger/internal/change/effect"
	"github.com/driftledger/driftledger/internal/change/forecast"
	"github.com/driftledger/driftledger/internal/change/ownership"
	"github.com/driftledger/driftledger/internal/change/target"
	"github.com/driftledger/driftledger/internal/change/tenure"
	"github.com/driftledger/driftledger/internal/finding"
)

// Position is the change's place in the history of each of its resources.
func (out *Verdict) Position() finding.Position {
	return finding.PositionOf(out.Change.Time, out.Observation.Record.Key())
}

// enter adds a touched resource to its history's entry. One call can touch several parts of a whole.
func (j Judge) enter(out *Verdict, subject finding.Subject, in edit.Input, t Touched, p place) {
	i := slices.IndexFunc(out.Entries, func(e finding.Entry) bool { return e.Subject == subject })
	if i < 0 {
		i = len(out.Entries)
		out.Entries = append(out.Entries, finding.Entry{
			Subject: subject, Position: out.Position(), Change: out.Observation.Record.Key(),
			Time: out.Change.Time, EventID: out.Change.EventID, Owner: t.Owner, State: t.State, Event: &finding.FailedCallEvent{},
		})
	}
	e := &out.Entries[i]
	e.BySightings = e.BySightings || p.bySightings
	if out.Change.Effect != effect.Change {
		return
	}
	change, ok := e.Event.(*finding.ChangeEvent)
	if !ok {
		change = &finding.ChangeEvent{}
		e.Event = change
	}
	var byOwnPipeline bool
	if t.State != "" {
		state, _ := j.Facts.State(t.State)
		byOwnPipeline = out.appliedBy(state)
		change.Applied = byOwnPipeline && !out.cutsTrail()
	}
	writes := p.writes(in, t, change.Applied)
	if byOwnPipeline && out.cutsTrail() { // an apply did this, so the next is not known to undo it
		for _, w := range writes {
			if w.Expected != nil {
				w.Expected.Forecast = forecast.Forecast{Next: forecast.Unknown, Step: forecast.Step{Action: forecast.RevertCode, Address: t.Address}}
			}
		}
	}
	addWrites(change, writes)
	if change.Applied {
		out.noteReplacement(subject, t, p)
	}
	switch {
	case t.Finding == "":
		return
	case change.Alert == nil:
		change.Alert = &finding.Alert{Kind: t.Finding, Resource: t.Resource, Match: t.Match, Summary: t.Summary, Severity: t.Severity}
	default:
		addPart(change.Alert, t, p)
	}
	out.noteImport(subject, t, p)
}

// addWrites keeps one write for each setting. Each instance that a call joined to is given all its edits.
func addWrites(c *finding.ChangeEvent, writes []finding.Write) {
	earlier := len(c.Writes)
	for _, w := range writes {
		i := slices.IndexFunc(c.Writes[:earlier], func(other finding.Write) bool { return other.Part == w.Part && other.Path == w.Path })
		switch {
		case i < 0:
			c.Writes = append(c.Writes, w)
		case c.Writes[i].Expected == nil:
			c.Writes[i] = w
		}
	}
}

// noteImport adds the later state version that takes over what a call made: the resource, or a part.
func (out *Verdict) noteImport(subject finding.Subject, t Touched, p place) {
	if !slices.ContainsFunc(t.Edits, func(e edit.Edit) bool { return e.Op != edit.Remove }) {
		return
	}
	h, ok := p.claimedLater()
	if !ok {
		return
	}
	key, imported := out.Observation.Record.Key(), &finding.ImportEvent{Evidence: h.Address + " in state " + h.State}
	if t.Match == ownership.ByParent {
		imported.Of = out.Position()
	}
	out.note(finding.Entry{Subject: subject, Position: finding.AfterCallsOf(h.From, key), Time: h.From, Change: key, Event: imported})
}

// noteReplacement tells the history of a resource that a pipeline's call has made another in its place.
func (out *Verdict) noteReplacement(subject finding.Subject, t Touched, p place) {
	creates := slices.ContainsFunc(t.Edits, func(e edit.Edit) bool { return e.Setting == edit.Whole && e.Op == edit.Add })
	i := slices.IndexFunc(p.later, func(h tenure.Holding) bool { return h.Replaced != nil && slices.Contains(p.Holders, h.Candidate) })
	if !creates || i < 0 {
		return
	}
	replaced := p.later[i].Replaced
	if old := subjectOf(replaced, target.Target{}); old != subject {
		event := &finding.ReplacementEvent{EventID: out.Change.EventID, Replaced: replaced.Identity()}
		out.note(finding.Entry{Subject: old, Position: out.Position(), Time: out.Change.Time, Change: out.Observation.Record.Key(), Event: event})
	}
}

func (out *Verdict) note(e finding.Entry) {
	if !slices.ContainsFunc(out.Consequences, func(other finding.Entry) bool { return other.Subject == e.Subject && other.Position == e.Position }) {
		out.Consequences = append(out.Consequences, e)
	}
}

// longestSummary bounds the joined summaries of several parts, in bytes.
const longestSummary = 240

// addPart adds another part of the same whole to an alert.
func addPart(a *finding.Alert, t Touched, p place) {
	a.Severity = max(a.Severity, t.Severity)
	if t.Address != a.Resource.Address && p.Whole.Claim != nil {
		a.Resource.Address = p.Whole.Address
	}
	switch {
	case strings.Contains(a.Summary, t.Summary), strings.HasSuffix(a.Summary, "; and more"):
	case len(a.Summary)+len(t.Summary) > longestSummary:
		a.Summary += "; and more"
	default:
		a.Summary += "; " + t.Summary
	}
}

// askForReview marks an emergency change. It is owed a review even if it opens no finding, as under an ignore rule.
func (j Judge) askForReview(out *Verdict) {
	c := &out.Change
	for _, e := range out.Entries {
		change, ok := e.Event.(*finding.ChangeEvent)
		if !ok || !c.OutOfBand && change.Alert == nil {
			continue
		}
		if name, due := j.Config.Review(c.Actor.Role, c.Account, c.Time); name != "" {
			c.Emergency = name
			change.Review = &finding.Review{Name: name, Of: c.Time, Due: due, EventID: c.EventID, Actor: c.Actor.Name}
		}
	}
}

// announce completes each entry's alert with who made the call, when and how.
func (j Judge) announce(out *Verdict) {
	c := &out.Change
	for i := range out.Entries {
		e := &out.Entries[i]
		if change, ok := e.Event.(*finding.ChangeEvent); ok && change.Alert != nil {
			a := change.Alert
			a.ID = finding.Fingerprint(e.Change, e.Subject.Name, e.Subject.Scope)
			a.EventID, a.Time, a.Account, a.Region = c.EventID, c.Time, c.Account, c.Region
			a.Service, a.Call = c.Service, c.Call
			a.Origin, a.Tool, a.Pipeline, a.Actor = c.Origin, c.Tool, c.Pipeline, c.Actor
			a.Subject, a.Position = e.Subject, e.Position
			if change.Review != nil && !out.blinding {
				a.Held = "it is to be reviewed afterwards, under " + change.Review.Name
			}
			if out.Observation.Backfilled {
				a.Held = "it came from a backfill"
			}
		}
	}
}
