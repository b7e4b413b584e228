package ledger

import (
	"time"

	"github.com/driftledger/driftledger/internal/base/fastjson"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/store"
)

// storedEntry is an entry as stored. One with no event is only a pointer to its change: the change
// has moved to another history, or a claim on this name could alter its verdict.
type storedEntry struct {
	finding.Entry
	Seq int64 // of the revision that it came from
	// Replaces is the alert of the entry that it replaced, for as long as the replay that will see to that is put off.
	Replaces *finding.Alert

	indexed store.IndexKeys
	key     store.Key // once it is ready
	body    []byte    // likewise
	// alerts reports that this entry, or one that it replaces, may have an alert.
	alerts bool
	// revision is set if this only stands for a timely one in a listing.
	revision *Revision
	// listed means that it only stands for a change in a list.
	listed bool
}

// entryBody is the JSON of a stored entry. It has one of the events at most.
type entryBody struct {
	Subject     finding.Subject  `json:"subject"`
	Position    finding.Position `json:"position"`
	Time        time.Time        `json:"time,omitzero"`
	Change      string           `json:"change,omitempty"`
	EventID     string           `json:"event_id,omitempty"`
	Owner       string           `json:"owner,omitempty"`
	State       string           `json:"state,omitempty"`
	BySightings bool             `json:"by_sightings,omitzero"`
	Seq         int64            `json:"seq,omitzero"`
	Replaces    *finding.Alert   `json:"replaces,omitzero"`

	Changed    *finding.ChangeEvent       `json:"changed,omitzero"`
	Failed     bool                       `json:"failed,omitzero"`
	Imported   *finding.ImportEvent       `json:"imported,omitzero"`
	Replaced   *finding.ReplacementEvent  `json:"replaced,omitzero"`
	PlanDrift  *finding.PlanDriftEvent    `json:"plan_drift,omitzero"`
	Dropped    *finding.DropEvent         `json:"dropped,omitzero"`
	Reassigned *finding.ReassignmentEvent `json:"reassigned,omitzero"`
	Decision   *finding.Decision          `json:"decision,omitzero"`
}

// UnmarshalJSON reads an entry of either format.
func (f *storedEntry) UnmarshalJSON(data []byte) error {
	var b struct {
		entryBody
		finding.Format1Event
	}
	if err := fastjson.Unmarshal(data, &b); err != nil {
		return err
	}
	f.Seq, f.Replaces = b.Seq, b.Replaces
	f.Entry = finding.Entry{
		Subject: b.Subject, Position: b.Position, Time: b.Time, Change: b.Change, EventID: b.EventID,
		Owner: b.Owner, State: b.State, BySightings: b.BySightings,
	}
	switch {
	case b.Changed != nil:
		f.Event = b.Changed
	case b.Failed:
		f.Event = &finding.FailedCallEvent{}
	case b.Imported != nil:
		f.Event = b.Imported
	case b.Replaced != nil:
		f.Event = b.Replaced
	case b.PlanDrift != nil:
		f.Event = b.PlanDrift
	case b.Dropped != nil:
		f.Event = b.Dropped
	case b.Reassigned != nil:
		f.Event = b.Reassigned
	case b.Decision != nil:
		f.Event = b.Decision
	default:
		f.Event = b.Event(&f.Entry)
	}
	return nil
}

// encoded works out the entry's key and body, once. A draft does so early, while other cores can help.
func (f *storedEntry) encoded() *storedEntry {
	if f.body == nil {
		f.key, f.body = entryKey(f.Subject, f.Position), f.encode(nil)
	}
	return f
}

func (f *storedEntry) encode(replaces *finding.Alert) []byte {
	b := entryBody{
		Subject: f.Subject, Position: f.Position, Time: f.Time, Change: f.Change, EventID: f.EventID,
		Owner: f.Owner, State: f.State, BySightings: f.BySightings, Seq: f.Seq, Replaces: replaces,
	}
	switch event := f.Event.(type) {
	case *finding.ChangeEvent:
		b.Changed = event
	case *finding.FailedCallEvent:
		b.Failed = true
	case *finding.ImportEvent:
		b.Imported = event
	case *finding.ReplacementEvent:
		b.Replaced = event
	case *finding.PlanDriftEvent:
		b.PlanDrift = event
	case *finding.DropEvent:
		b.Dropped = event
	case *finding.ReassignmentEvent:
		b.Reassigned = event
	case *finding.Decision:
		b.Decision = event
	}
	return store.Encode(&b)
}

// alteredBySightings reports whether the entry is of a change that no state settles, or points to one that may be.
func (f *storedEntry) alteredBySightings() bool {
	return f.Change != "" && (f.BySightings || f.Event == nil)
}

// decision gives the entry's event if it is one, or else nil.
func (f *storedEntry) decision() *finding.Decision {
	d, _ := f.Event.(*finding.Decision)
	return d
}

// firstEntryVersion is above the version of any entry of format 1, so that judging a change again
// replaces such an entry without amending the change.
const firstEntryVersion = 1 << 20

// An entry's version goes up by two with its revision's number, and by one once a timeline has taken it in.
func (f *storedEntry) version(folded bool) int64 {
	if folded {
		return firstEntryVersion + 2*f.Seq + 1
	}
	return firstEntryVersion + 2*f.Seq
}

func (f *storedEntry) write(folded bool) store.Write {
	f.encoded()
	return store.Write{Item: store.Item{Key: f.key, Version: f.version(folded), Body: f.body, Indexed: f.indexed}, If: store.IfHigher}
}

// writeReplacing stores the entry for a later replay, with the alert that it replaces, if any.
func (f *storedEntry) writeReplacing(alert *finding.Alert) store.Write {
	w := f.write(false)
	if alert != nil {
		w.Body = f.encode(alert)
	}
	return w
}

// awaitsTimeline reports whether the entry of a version was stored without a timeline taking it in.
func awaitsTimeline(version int64) bool { return version >= firstEntryVersion && version%2 == 0 }
