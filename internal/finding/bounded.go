package finding

import (
	"iter"
	"reflect"
	"slices"
	"time"
)

// While a resource has no finding, its changes matter only for what they show to be wanted, and a state
// soon shows that too. So an alert looks back over a bounded stretch of them, however long the history is.
const (
	MaxLookback    = 64
	LookbackPeriod = 31 * 24 * time.Hour
)

// Steps groups entries, which are in position order, as a timeline takes them: the changes of one second
// together, and any other event alone. It leaves out what bears on no finding.
func Steps(entries []*Entry) iter.Seq[[]*Entry] {
	return func(yield func([]*Entry) bool) {
		var second []*Entry
		versions := slices.DeleteFunc(slices.Clone(entries), func(e *Entry) bool {
			_, isVersion := e.Event.(*VersionEvent)
			return !isVersion
		})
		for _, e := range entries {
			if len(versions) > 0 && versions[0] == e {
				versions = versions[1:]
			}
			change, isChange := e.Event.(*ChangeEvent)
			if e.Event == nil || e.IsCall() && !isChange {
				continue
			}
			if len(second) > 0 && (!isChange || e.Position.Second() != second[0].Position.Second()) {
				if !yield(second) {
					return
				}
				second = nil
			}
			if isChange {
				second = append(second, withImminentVersion(e, change, versions))
			} else if !yield([]*Entry{e}) {
				return
			}
		}
		if len(second) > 0 {
			yield(second)
		}
	}
}

// BoundedFold takes the steps of one resource's history into a timeline, and keeps that small, so that a change
// costs the same however many came before. It puts off the changes that come while the timeline is idle,
// so that the timeline need not be stored again for each of them.
type BoundedFold struct {
	Timeline Timeline
	putOff   []*Entry
}

// Add takes the next step, and gives the episode that it bore on, if any.
func (f *BoundedFold) Add(step []*Entry) *Episode {
	if f.Timeline.Idle() {
		if !slices.ContainsFunc(step, func(e *Entry) bool { return e.Alert() != nil }) {
			if step[0].Informs() {
				f.putOff = append(f.putOff[max(0, len(f.putOff)-MaxLookback):], step...)
			}
			return nil
		}
		f.lookBack(step[0].Time)
	}
	return f.take(step)
}

func (f *BoundedFold) take(step []*Entry) *Episode {
	next, episode := f.Timeline.Add(step)
	// A version that alters no setting is passed over. A scan reads a state before the calls that led to it, which would each
	// be late, and replay the history. And a replay meets more such versions than a fold from a later timeline does.
	if _, isVersion := step[0].Event.(*VersionEvent); isVersion && reflect.DeepEqual(next.Settings, f.Timeline.Settings) {
		return nil
	}
	f.Timeline = next
	f.Timeline.Settings.bound()
	return episode
}

// lookBack takes in the latest of the changes that were put off.
func (f *BoundedFold) lookBack(from time.Time) {
	recent := slices.DeleteFunc(f.putOff, func(e *Entry) bool { return e.Time.Before(from.Add(-LookbackPeriod)) })
	if over := len(recent) - MaxLookback; over > 0 {
		f.Timeline.Settings.Forgotten, recent = recent[over-1].Time, recent[over:]
	}
	for step := range Steps(recent) {
		f.take(step)
	}
	f.putOff = nil
}
