package finding

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"
	"time"
)

// Subject identifies one resource's history. Scope tells apart the resources that share a Name.
type Subject struct {
	Name  string `json:"name"`
	Scope string `json:"scope,omitempty"`
}

// NewSubject gives the subject of a name within a scope, such as a type, an account and a region.
func NewSubject(name string, scope ...string) Subject {
	return Subject{Name: name, Scope: Fingerprint(scope...)}
}

// Fingerprint is a short stand-in for a list of strings, the same in every ledger.
func Fingerprint(parts ...string) string {
	joined := make([]byte, 0, 1024)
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

// PositionOf gives the position of the call of a record, by its key.
func PositionOf(t time.Time, key string) Position { return At(t) + "-" + Position(Fingerprint(key)) }

// AfterCallsOf is a position that follows every call of a time.
func AfterCallsOf(t time.Time, key string) Position { return At(t) + Position("~"+Fingerprint(key)) }

// Second is the position before all others of the same second.
func (p Position) Second() Position { return p[:min(len(p), len("20060102T150405"))] }

// Time is the second that the position is in, or zero for the empty one.
func (p Position) Time() time.Time {
	t, _ := time.Parse("20060102T150405", string(p.Second()))
	return t
}

// IsEvidence reports whether the position is that of a state version, a plan or a reading.
func (p Position) IsEvidence() bool {
	return strings.Contains(string(p), "~") && !strings.Contains(string(p), "+")
}

func (p Position) isCall() bool {
	return strings.Contains(string(p), "-") && !strings.Contains(string(p), "+")
}

// Entry is an event at its place in one resource's history.
type Entry struct {
	Subject  Subject
	Position Position
	Time     time.Time
	// Event is nil in an entry that only points to a change that is not in this history. It is also nil where a plan's
	// drift has been taken out.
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
	return t.Append(e, &d, d.At)
}

// Append places an event that happens now in an episode's history, after all that the timeline has seen.
func (t Timeline) Append(e *Episode, event Event, now time.Time) Entry {
	when := slices.MaxFunc([]time.Time{now, e.Finding.ChangedAt}, time.Time.Compare)
	return Entry{Subject: e.Subject, Position: max(At(now)+"+", t.Last+"+"), Time: when, Event: event}
}
