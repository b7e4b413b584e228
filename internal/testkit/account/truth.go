package account

import (
	"slices"
	"time"
)

// truth is what the oracle keeps in order to judge: what was so at each moment, and what evidence could tell of it.
type truth struct {
	moments []moment
	touched map[string][]string // settings, by the id of a call
	plans   []time.Time
	first   *firstVersion

	former     values               // what the code wanted before the apply that is running
	told       values               // by the last record that wrote a setting, or plan that enforces it
	glimpsed   values               // by any evidence since, such as a refreshed state
	absorbable map[[2]string]bool   // the settings and values that edits with no record gave
	shown      map[string]time.Time // when a record or a plan last showed the drift that a setting has now

	closedByHand time.Time
}

// moment is a resource from one time until the next moment's.
type moment struct {
	time       time.Time
	generation int
	drifts     map[string]drift // by setting
}

// drift is a setting that is out of line.
type drift struct {
	live, want string
	evident    bool // whether evidence could tell
	ignored    bool
}

// firstVersion is the earliest state version read that holds the resource.
type firstVersion struct {
	time       time.Time
	generation int
	wants      values
}

func newTruth() truth {
	return truth{
		touched: map[string][]string{}, told: values{}, glimpsed: values{},
		absorbable: map[[2]string]bool{}, shown: map[string]time.Time{},
	}
}

func (h *History) wrote(s setting, recorded bool) {
	value := h.live[s.name]
	if !recorded {
		h.absorbable[[2]string{s.name, value}] = true
		return
	}
	h.told[s.name], h.glimpsed[s.name] = value, value
}

func (h *History) glimpse(settings ...setting) {
	for _, s := range settings {
		h.glimpsed[s.name] = h.live[s.name]
	}
}

// planned takes note of what a plan shows. Drift that state has absorbed looks like a change to the
// code, so a plan alone does not show that.
func (h *History) planned() {
	h.note("plan")
	h.plans = append(h.plans, h.now)
	h.glimpse(h.all()...)
	for _, s := range h.all() {
		if !h.enforces(s) {
			continue
		}
		h.told[s.name] = h.live[s.name]
		_, known := h.shown[s.name]
		if known || h.state != nil && h.stored(s) != h.live[s.name] {
			h.shown[s.name] = h.now
		}
	}
	h.settle()
}

// stored is a setting's value in the instance that enforces it.
func (h *History) stored(s setting) string {
	switch {
	case s.class != attachment:
		return h.state[s.name]
	case h.exclusive:
		return h.listed[s.name]
	}
	return h.attached[s.name]
}

func (h *History) saved(at time.Time) {
	h.now = at
	h.note("state %s is written", h.stack)
	if h.first != nil || h.state == nil {
		return
	}
	h.first = &firstVersion{at, h.generation, values{}}
	for _, s := range h.all() {
		h.first.wants[s.name] = h.want(s)
	}
}

// settle records the present moment.
func (h *History) settle() {
	m := moment{h.now, h.generation, map[string]drift{}}
	for _, s := range h.all() {
		live, want := h.live[s.name], h.want(s)
		former, changing := h.former[s.name]
		if live == want || changing && live == former {
			delete(h.shown, s.name)
			continue
		}
		told, wasTold := h.told[s.name]
		seenInLine := func(value string) bool { return value == want || changing && value == former }
		absorbed := !h.enforces(s) && h.absorbable[[2]string{s.name, live}]
		evident := wasTold && !seenInLine(told) && !seenInLine(h.glimpsed[s.name]) && !absorbed
		m.drifts[s.name] = drift{live, want, evident, h.ignores(s)}
	}
	h.moments = append(h.moments, m)
}

// at gives the resource as it stood at the end of a second.
func (h *History) at(t time.Time) moment {
	for _, m := range slices.Backward(h.moments) {
		if !m.time.After(t) {
			return m
		}
	}
	return moment{}
}

// knowable reports whether evidence could tell of a setting's drift at a time.
func (h *History) knowable(name string, t time.Time) (drift, bool) {
	m := h.at(t)
	d := m.drifts[name]
	if h.first == nil || t.Before(h.first.time) && (m.generation != h.first.generation || d.live == h.first.wants[name]) {
		return d, false
	}
	return d, d.evident
}
