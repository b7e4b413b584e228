package finding

import (
	"slices"
	"time"

	"github.com/driftledger/driftledger/internal/terraform/setting"
)

// UsualApply is about how long before it writes its state an apply may have read a resource. Where the code
// has come to say what AWS has, the apply makes no call, and only that state shows the new wanted value.
// A call in between that puts back the old value is therefore no repair.
const UsualApply = 30 * time.Minute

// withImminentVersion gives a change whose writes know what the next state version wants, if that came so
// soon that its apply may have been running. versions are the entries of the versions after it, in order.
func withImminentVersion(e *Entry, change *ChangeEvent, versions []*Entry) *Entry {
	if change.Alert == nil || len(versions) == 0 || versions[0].Time.Sub(e.Time) > UsualApply {
		return e
	}
	informed, entry := *change, *e
	informed.Writes, entry.Event = slices.Clone(change.Writes), &informed
	for i, w := range informed.Writes {
		if w.Expected == nil || w.Expected.Later != setting.Unknown {
			continue
		}
		x := *w.Expected
		x.Later, x.departing = imminentlyWanted(&Setting{Path: w.Path, Expectation: x}, e.Time, versions)
		informed.Writes[i].Expected = &x
	}
	return &entry
}

// imminentlyWanted gives what the versions soon after a time want of a setting or, if they do not say, what they drop.
func imminentlyWanted(s *Setting, after time.Time, versions []*Entry) (setting.Value, []Departure) {
	var departing []Departure
	for _, e := range versions {
		v, ok := e.Event.(*VersionEvent)
		if !ok || e.Time.Sub(after) > UsualApply {
			break
		}
		if m, ok := s.manager(v.familyOf(s.Holder)); ok && v.altered[m.Candidate] && m.Agreed() {
			return m.Value(), nil
		}
		departing = append(departing, v.Departures...)
	}
	return setting.Unknown, departing
}

// supersedes reports whether an apply that may have been under way wants another value of a holder's setting.
func (x *Expectation) supersedes(wanted Wanted, h Holder) bool {
	later := x.Later
	if h.IsSetting && slices.ContainsFunc(x.departing, func(d Departure) bool { return d.isOf(h) && !d.Replaced }) {
		later = setting.Absent
	}
	return later.Differs(wanted.Value)
}
