package drift

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"
	"time"

	"github.com/driftledger/driftledger/internal/drift/edit"
	"github.com/driftledger/driftledger/internal/drift/effect"
	"github.com/driftledger/driftledger/internal/drift/ownership"
	"github.com/driftledger/driftledger/internal/drift/target"
	"github.com/driftledger/driftledger/internal/drift/tenure"
)

// Subject identifies one resource's history. Scope tells apart the resources that share a Name.
type Subject struct {
	Name  string `json:"name"`
	Scope string `json:"scope,omitempty"`
}

func newSubject(name string, scope ...string) Subject {
	return Subject{Name: name, Scope: fingerprint(scope...)}
}

// fingerprint is a short stand-in for a list of strings, the same in every ledger.
func fingerprint(parts ...string) string {
	joined := make([]byte, 0, 256)
	for i, part := range parts {
		if i > 0 {
			joined = append(joined, 0)
		}
		joined = append(joined, part...)
	}
	sum := sha256.Sum256(joined)
	return string(hex.AppendEncode(joined[:0], sum[:8]))
}

// Position orders a history: by event time, and within one time by the fingerprint of the record's key.
// Positions compare as strings, and the empty one comes first.
type Position string

// At is the position before all others of a time.
func At(t time.Time) Position { return Position(t.UTC().Format("20060102T150405.000")) }

func positionOf(t time.Time, key string) Position { return At(t) + "-" + Position(fingerprint(key)) }

// afterCallsOf is a position that follows every call of a time.
func afterCallsOf(t time.Time, key string) Position { return At(t) + Position("~"+fingerprint(key)) }

// Second is the position before all others of the same second.
func (p Position) Second() Position { return p[:min(len(p), len("20060102T150405"))] }

// Time is the second that the position is in, or zero for the empty one.
func (p Position) Time() time.Time {
	t, _ := time.Parse("20060102T150405", string(p.Second()))
	return t
}

func (p Position) isCall() bool {
	return strings.Contains(string(p), "-") && !strings.Contains(string(p), "+")
}

// Entry is an event at its place in one resource's history.
type Entry struct {
	Subject  Subject
	Position Position
	Time     time.Time
	// Event is nil in an entry that only points to a change that is not in this history.
	Event Event
	// Change is the key of the record that it came from, if one did.
	Change, EventID string
	Owner, State    string
	// BySightings marks a verdict that earlier records of the resource can alter.
	BySightings bool
}

// Entry places a decision in an episode's history, after all that its timeline has seen, even if
// the clock is behind that.
func (d Decision) Entry(e *Episode, t Timeline) Entry {
	when := slices.MaxFunc([]time.Time{d.At, e.Finding.ChangedAt}, time.Time.Compare)
	return Entry{Subject: e.Subject, Position: max(At(d.At)+"+", t.Last+"+"), Time: when, Event: &d}
}

// Position is the change's place in the history of each of its resources.
func (out *Judgement) Position() Position {
	return positionOf(out.Change.Time, out.Observation.Record.Key())
}

// enter adds a touched resource to its history's entry. One call can touch several parts of a whole.
func (j Judge) enter(out *Judgement, subject Subject, in edit.Input, t Touched, p place) {
	i := slices.IndexFunc(out.Entries, func(e Entry) bool { return e.Subject == subject })
	if i < 0 {
		i = len(out.Entries)
		out.Entries = append(out.Entries, Entry{
			Subject: subject, Position: out.Position(), Change: out.Observation.Record.Key(),
			Time: out.Change.Time, EventID: out.Change.EventID, Owner: t.Owner, State: t.State, Event: &FailedCallEvent{},
		})
	}
	e := &out.Entries[i]
	e.BySightings = e.BySightings || p.bySightings
	if out.Change.Effect != effect.Change {
		return
	}
	change, ok := e.Event.(*ChangeEvent)
	if !ok {
		change = &ChangeEvent{}
		e.Event = change
	}
	if t.State != "" {
		state, _ := j.Facts.State(t.State)
		change.Applied = out.appliedBy(state)
	}
	change.add(p.writes(in, t, change.Applied))
	if change.Applied {
		out.noteReplacement(subject, t, p)
	}
	switch {
	case t.Finding == "":
		return
	case change.Alert == nil:
		change.Alert = &Alert{Kind: t.Finding, Resource: t.Resource, Match: t.Match, Summary: t.Summary, Severity: t.Severity}
	default:
		change.Alert.also(t, p)
	}
	out.noteImport(subject, t, p)
}

// add keeps one write for each setting. Each instance that a call joined to is given all its edits.
func (c *ChangeEvent) add(writes []Write) {
	earlier := len(c.Writes)
	for _, w := range writes {
		i := slices.IndexFunc(c.Writes[:earlier], func(other Write) bool { return other.Part == w.Part && other.Path == w.Path })
		switch {
		case i < 0:
			c.Writes = append(c.Writes, w)
		case c.Writes[i].Expected == nil:
			c.Writes[i] = w
		}
	}
}

// noteImport adds the later state version that takes over what a call made: the resource, or a part.
func (out *Judgement) noteImport(subject Subject, t Touched, p place) {
	if !slices.ContainsFunc(t.Edits, func(e edit.Edit) bool { return e.Op != edit.Remove }) {
		return
	}
	h, ok := p.claimedLater()
	if !ok {
		return
	}
	key, imported := out.Observation.Record.Key(), &ImportEvent{Evidence: h.Address + " in state " + h.State}
	if t.Match == ownership.ByParent {
		imported.Of = out.Position()
	}
	out.note(Entry{Subject: subject, Position: afterCallsOf(h.From, key), Time: h.From, Change: key, Event: imported})
}

// noteReplacement tells the history of a resource that a pipeline's call has made another in its place.
func (out *Judgement) noteReplacement(subject Subject, t Touched, p place) {
	creates := slices.ContainsFunc(t.Edits, func(e edit.Edit) bool { return e.Setting == edit.Whole && e.Op == edit.Add })
	i := slices.IndexFunc(p.later, func(h tenure.Holding) bool { return h.Replaced != nil && slices.Contains(p.Holders, h.Candidate) })
	if !creates || i < 0 {
		return
	}
	replaced := p.later[i].Replaced
	if old := subjectOf(replaced, target.Target{}); old != subject {
		event := &ReplacementEvent{EventID: out.Change.EventID, Replaced: replaced.Identity()}
		out.note(Entry{Subject: old, Position: out.Position(), Time: out.Change.Time, Change: out.Observation.Record.Key(), Event: event})
	}
}

func (out *Judgement) note(e Entry) {
	if !slices.ContainsFunc(out.Consequences, func(other Entry) bool { return other.Subject == e.Subject && other.Position == e.Position }) {
		out.Consequences = append(out.Consequences, e)
	}
}

// longestSummary bounds the joined summaries of several parts, in bytes.
const longestSummary = 240

// also adds another part of the same whole to an alert.
func (a *Alert) also(t Touched, p place) {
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

// announce completes each entry's alert with who made the call, when and how.
func (j Judge) announce(out *Judgement) {
	c := &out.Change
	for i := range out.Entries {
		e := &out.Entries[i]
		if change, ok := e.Event.(*ChangeEvent); ok && change.Alert != nil {
			a := change.Alert
			a.ID = fingerprint(e.Change, e.Subject.Name, e.Subject.Scope)
			a.EventID, a.Time, a.Account, a.Region = c.EventID, c.Time, c.Account, c.Region
			a.Service, a.Call = c.Service, c.Call
			a.Origin, a.Tool, a.Pipeline, a.Actor = c.Origin, c.Tool, c.Pipeline, c.Actor
			a.Subject, a.Position = e.Subject, e.Position
			if name, due := j.Config.Review(c.Actor.Role, c.Account, c.Time); name != "" {
				change.Review = &Review{Name: name, Of: c.Time, Due: due}
				if !out.blinding {
					a.Held = "it is to be reviewed afterwards, under " + name
				}
			}
			if out.Observation.Backfilled {
				a.Held = "it came from a backfill"
			}
		}
	}
}
