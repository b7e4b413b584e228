package finding

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/driftledger/driftledger/internal/change/edit"
	"github.com/driftledger/driftledger/internal/change/forecast"
	"github.com/driftledger/driftledger/internal/terraform/setting"
)

// The bounds of a timeline. Going past one can keep a finding open for longer, but never closes one.
const (
	// maxOutOfLine is how many settings out of line are followed one by one. Past it, each attribute is
	// followed as a whole. If that is still too many, one setting stands for any.
	maxOutOfLine = 48
	// maxRemembered is how many settings in line keep what calls have shown of them.
	maxRemembered = 24
	// maxInOneSecond is how many settings there can be before the other bounds apply between the calls of one second.
	maxInOneSecond = 256
)

// Standing is whether a setting keeps a finding open.
type Standing string

// The standings.
const (
	InLine    Standing = ""
	Drifted   Standing = "drifted"
	Dismissed Standing = "dismissed" // it was out of line when a person closed its finding
)

// Setting is what is known of one attribute or part of a resource.
type Setting struct {
	Part     string        `json:"part,omitempty"`
	Path     string        `json:"path"`
	Alias    string        `json:"alias,omitempty"`
	Current  setting.Value `json:"current,omitempty"`
	Standing Standing      `json:"standing,omitempty"`
	// Written is the call or the plan that last showed it being changed.
	Written Position `json:"written"`
	// SeenDrifted is the last reading that found it out of line.
	SeenDrifted Position `json:"seen_drifted,omitempty"`
	// Excused means that this was a call that needs no finding, though no pipeline made it.
	Excused  bool `json:"excused,omitzero"`
	Unmapped bool `json:"unmapped,omitzero"`
	// Rewritten means that it has had more than one value since it drifted.
	Rewritten bool `json:"rewritten,omitzero"`
	// Coarse marks an attribute that stands for settings inside it, whose values are no longer followed.
	Coarse bool `json:"coarse,omitzero"`
	// A setting in line keeps only its Wanted and, while any other is out of line, its Holder.
	Expectation
}

// agrees is the one test of whether drift is gone: both values are known, they are equal, and no apply is due to make what is absent.
func (s *Setting) agrees() bool {
	return s.Wanted.Value.Equals(s.Current) && (!s.Awaited || s.Current != setting.Absent)
}

// deleted reports whether the setting is the existence of something that AWS no longer has.
func (s *Setting) deleted() bool { return s.Path == edit.Whole && s.Current == setting.Absent }

// Outlook is what the next apply will do to the setting.
func (s *Setting) Outlook() forecast.Forecast {
	switch {
	case s.Vacated:
		return forecast.Forecast{Next: forecast.Unknown, Step: forecast.Step{Action: forecast.RunPlan, Address: s.Holder.Address}}
	case s.Awaited && s.Current != setting.Absent && s.Forecast.Next == forecast.Blind:
		return forecast.Forecast{Next: forecast.Blind, Step: forecast.Step{Action: forecast.ConfirmPart, Address: s.Holder.Address}}
	}
	return s.Forecast
}

// settle notes that the setting is in line as of a time.
func (s *Setting) settle(at time.Time) {
	s.Standing, s.Rewritten, s.Coarse, s.Expectation = InLine, false, false, Expectation{Wanted: Wanted{s.Wanted.Value, at}, Holder: s.Holder}
}

// is reports whether a write is to this very setting. A security group's rule has two names: what it
// allows, and its id.
func (s *Setting) is(w *Write) bool {
	switch {
	case s.Part != w.Part:
		return false
	case s.Path == w.Path || s.Path == w.Alias || s.Alias == w.Path:
		return true
	}
	return w.Alias != "" && w.Alias == s.Alias && (keyOf(s.Path) == keyOf(s.Alias) || keyOf(w.Path) == keyOf(w.Alias))
}

// rewrittenBy reports whether a write gives other content to the rule that this setting was.
func (s *Setting) rewrittenBy(w *Write) bool {
	return s.Part == w.Part && w.Alias != "" && w.Alias == s.Alias && !s.is(w)
}

func keyOf(path string) string { return path[strings.IndexByte(path, '[')+1:] }

// overlaps reports whether a write is to this setting, to something inside it, or to what it is inside.
func (s *Setting) overlaps(w *Write) bool {
	return s.is(w) || s.Part == w.Part && (setting.Under(s.Path, w.Path) || setting.Under(w.Path, s.Path))
}

// within reports whether the setting is of a part, or of anything if that is the resource itself.
func (s *Setting) within(part string) bool { return part == "" || s.Part == part }

// Settings is what is known of a resource's settings. Its methods alter it, so a timeline clones it first.
type Settings struct {
	List []Setting `json:"list,omitempty"`
	// Forgotten is the time of the latest call that was left out to keep within the bounds. A wanted
	// value from before then may be out of date.
	Forgotten time.Time `json:"forgotten,omitzero"`
	// Applied is the time of the latest call by the state's own pipeline.
	Applied time.Time `json:"applied,omitzero"`
}

func (ss *Settings) find(w *Write) *Setting {
	for i := range ss.List {
		if ss.List[i].is(w) {
			return &ss.List[i]
		}
	}
	return nil
}

// findOrAdd gives a pointer that holds until the next is added.
func (ss *Settings) findOrAdd(w *Write) *Setting {
	if s := ss.find(w); s != nil {
		s.Alias = cmp.Or(w.Alias, s.Alias)
		return s
	}
	ss.List = append(ss.List, Setting{Part: w.Part, Path: w.Path, Alias: w.Alias})
	return &ss.List[len(ss.List)-1]
}

// forget drops settings, and reports whether one of them was drifted.
func (ss *Settings) forget(gone func(*Setting) bool) (drifted bool) {
	ss.List = slices.DeleteFunc(ss.List, func(s Setting) bool {
		forgotten := gone(&s)
		drifted = drifted || forgotten && s.Standing == Drifted
		return forgotten
	})
	return drifted
}

// outOfLine yields the settings that are drifted or dismissed.
func (ss *Settings) outOfLine(yield func(*Setting) bool) {
	for i := range ss.List {
		if ss.List[i].Standing != InLine && !yield(&ss.List[i]) {
			return
		}
	}
}

func (ss *Settings) any(standing Standing) bool {
	return slices.ContainsFunc(ss.List, func(s Setting) bool { return s.Standing == standing })
}

// endEpisode stops following the settings that are in line, unless drift that was closed by hand can open their finding again.
func (ss *Settings) endEpisode() {
	if ss.any(Drifted) || ss.any(Dismissed) {
		return
	}
	for i := range ss.List {
		if ss.List[i].Standing == InLine {
			ss.List[i].Holder = Holder{}
		}
	}
}

func (ss *Settings) restand(from, to Standing) {
	for i := range ss.List {
		if ss.List[i].Standing == from {
			ss.List[i].Standing = to
		}
	}
}

// bound brings the list within its bounds.
func (ss *Settings) bound() {
	if len(ss.List) <= maxRemembered && !slices.ContainsFunc(ss.List, func(s Setting) bool { return s.Coarse }) {
		return
	}
	var outOfLine, remembered []Setting
	for _, s := range ss.List {
		if s.Standing == InLine {
			remembered = append(remembered, s)
		} else {
			outOfLine = append(outOfLine, s)
		}
	}
	overflows := len(outOfLine) > maxOutOfLine
	outOfLine = coarsened(outOfLine, func(s *Setting) bool {
		return overflows && s.Path != edit.Whole || slices.ContainsFunc(ss.List, func(other Setting) bool {
			return other.Coarse && other.Part == s.Part && other.Path == setting.Attribute(s.Path)
		})
	})
	if len(outOfLine) > maxOutOfLine {
		for i := maxOutOfLine - 1; i < len(outOfLine); i++ {
			outOfLine[i].Part, outOfLine[i].Path, outOfLine[i].Holder = "", edit.Unlisted, Holder{}
		}
		outOfLine = coarsened(outOfLine, func(s *Setting) bool { return s.Path == edit.Unlisted })
	}
	slices.SortStableFunc(remembered, func(a, b Setting) int { return cmp.Compare(b.Written, a.Written) })
	kept := min(len(remembered), maxRemembered)
	for _, s := range remembered[kept:] {
		if s.Wanted.Since.After(ss.Forgotten) {
			ss.Forgotten = s.Wanted.Since
		}
	}
	ss.List = slices.Concat(outOfLine, remembered[:kept])
}

// coarsened puts one setting in the place of the chosen ones of each attribute.
func coarsened(settings []Setting, chosen func(*Setting) bool) []Setting {
	var kept []Setting
	for _, s := range settings {
		if !chosen(&s) {
			kept = append(kept, s)
			continue
		}
		if setting.Shared(s.Path) { // the attribute is the whole's, whichever instance has the part
			s.Holder.Identity, s.Holder.IsSetting = s.Holder.Whole, false
		}
		s.Path, s.Alias, s.Current, s.Wanted, s.Coarse = setting.Attribute(s.Path), "", setting.Unknown, Wanted{}, true
		i := slices.IndexFunc(kept, func(other Setting) bool { return other.Part == s.Part && other.Path == s.Path })
		if i < 0 {
			kept = append(kept, s)
			continue
		}
		first := kept[i]
		if first.Forecast.Next.Concern() >= s.Forecast.Next.Concern() {
			s.Forecast = first.Forecast
		}
		if first.Standing == Drifted {
			s.Standing = Drifted
		}
		s.Written, s.Deferred, s.Unheld = max(s.Written, first.Written), s.Deferred || first.Deferred, s.Unheld && first.Unheld
		kept[i] = s
	}
	return kept
}

// outlook gives the forecast that the owner most needs to hear of. There must be a drifted setting.
// Of forecasts that are alike, it gives that of the change whose summary the finding has.
func (ss *Settings) outlook(summarised Position) forecast.Forecast {
	var worst *Setting
	for s := range ss.outOfLine {
		switch {
		case s.Standing != Drifted:
		case s.Part == "" && s.deleted() && (s.Forecast.Next == forecast.Recreates || s.Forecast.Step.Action == forecast.ConfirmRemoval):
			return s.Forecast // whatever else was done to it went with it
		case worst == nil, s.Outlook().Concern() > worst.Outlook().Concern(),
			s.Outlook().Concern() == worst.Outlook().Concern() && s.Written == summarised && worst.Written != summarised:
			worst = s
		}
	}
	return worst.Outlook()
}

// DriftedValue is a setting that is drifted, and the value that it has.
type DriftedValue struct {
	Part  string        `json:"part,omitempty"`
	Path  string        `json:"path"`
	Value setting.Value `json:"value,omitempty"`
}

// Drift lists the settings that keep a finding open.
func (ss *Settings) Drift() (drift []DriftedValue) {
	for s := range ss.outOfLine {
		if s.Standing == Drifted {
			drift = append(drift, DriftedValue{s.Part, s.Path, s.Current})
		}
	}
	return drift
}

// driftedBeyond reports whether a setting is drifted that some earlier drift lacks, or has with another value.
func (ss *Settings) driftedBeyond(earlier []DriftedValue) bool {
	return slices.ContainsFunc(ss.List, func(s Setting) bool {
		return s.Standing == Drifted && !slices.ContainsFunc(earlier, func(was DriftedValue) bool {
			return s.is(&Write{Part: was.Part, Path: was.Path}) && !was.Value.Differs(s.Current)
		})
	})
}
