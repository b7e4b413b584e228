package drift

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"
	"time"

	"github.com/driftledger/driftledger/internal/drift/edit"
	"github.com/driftledger/driftledger/internal/drift/effect"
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

// Entry is one event in one resource's history: a change, a proof or a decision. The resource's
// findings depend on nothing else.
type Entry struct {
	Subject  Subject   `json:"subject"`
	Position Position  `json:"position"`
	Time     time.Time `json:"time"`
	// Change is the key of the record that it came from, if one did.
	Change  string `json:"change,omitempty"`
	EventID string `json:"event_id,omitempty"`
	Owner   string `json:"owner,omitempty"`
	State   string `json:"state,omitempty"`
	// Moves is empty for a failed call. Applied means that the state's own pipeline made them.
	Moves   []Move `json:"moves,omitempty"`
	Applied bool   `json:"applied,omitzero"`
	// Alert is set if it put the resource out of line.
	Alert    *Alert    `json:"alert,omitempty"`
	Review   *Review   `json:"review,omitempty"`
	Proof    *Proof    `json:"proof,omitempty"`
	Decision *Decision `json:"decision,omitempty"`
	// BySightings marks a verdict that earlier records of the resource can alter.
	BySightings bool `json:"by_sightings,omitzero"`
}

// Void reports whether the entry is only a pointer to a change that is not in this history.
func (e *Entry) Void() bool { return e.Time.IsZero() }

// Entry places a decision in an episode's history, after all that its timeline has seen, even if
// the clock is behind that.
func (d Decision) Entry(e *Episode, t Timeline) Entry {
	when := slices.MaxFunc([]time.Time{d.At, e.Finding.ChangedAt}, time.Time.Compare)
	return Entry{Subject: e.Subject, Position: max(At(d.At)+"+", t.Last+"+"), Time: when, Decision: &d}
}

// Position is the change's place in the history of each of its resources.
func (out *Judgement) Position() Position {
	return positionOf(out.Change.Time, out.Observation.Record.Key())
}

// enter adds a touched resource to its history's entry. One call can touch several parts of a whole.
func (j Judge) enter(out *Judgement, subject Subject, in edit.Input, t Touched, p place) {
	i := 0
	for i < len(out.Entries) && out.Entries[i].Subject != subject {
		i++
	}
	if i == len(out.Entries) {
		out.Entries = append(out.Entries, Entry{
			Subject: subject, Position: out.Position(), Change: out.Observation.Record.Key(),
			Time: out.Change.Time, EventID: out.Change.EventID, Owner: t.Owner, State: t.State,
		})
	}
	e := &out.Entries[i]
	e.BySightings = e.BySightings || p.bySightings
	if out.Change.Effect == effect.Change {
		if t.State != "" {
			state, _ := j.Facts.State(t.State)
			e.Applied = out.appliedBy(state)
		}
		e.Moves = append(e.Moves, movesOf(in, t, p)...)
		out.prove(subject, t, p, e.Applied)
	}
	switch {
	case t.Finding == "":
	case e.Alert == nil:
		e.Alert = &Alert{Kind: t.Finding, Resource: t.Resource, Match: t.Match, Summary: t.Summary, Severity: t.Severity}
	default:
		e.Alert.also(t, p)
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
		if a := e.Alert; a != nil {
			a.ID = fingerprint(e.Change, e.Subject.Name, e.Subject.Scope)
			a.EventID, a.Time, a.Account, a.Region = c.EventID, c.Time, c.Account, c.Region
			a.Service, a.Call = c.Service, c.Call
			a.Origin, a.Tool, a.Pipeline, a.Actor = c.Origin, c.Tool, c.Pipeline, c.Actor
			a.Subject, a.Position = e.Subject, e.Position
			if name, due := j.Config.Review(c.Actor.Role, c.Account, c.Time); name != "" {
				e.Review = &Review{Name: name, Of: c.Time, Due: due}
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
