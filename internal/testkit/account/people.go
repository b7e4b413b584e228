package account

import "slices"

// byHand has a person, with some probability, do something to the resource.
func (h *History) byHand(probability float64) {
	if !h.chance(probability) || !h.exists() {
		return
	}
	s := pick(h.random, h.kind.settings...)
	drifted := h.drifted()
	if len(drifted) > 0 && h.chance(0.55) {
		h.undo(pick(h.random, drifted...))
		return
	}
	switch n := h.random.IntN(20); {
	case n < 10:
		h.write(person, s, h.another(s))
	case n < 12:
		h.write(unrecorded, s, h.another(s))
	case n < 14:
		h.rewrite(s)
	case n < 15:
		h.fail(person, "AccessDenied", h.kind.api.write(h, s, h.another(s)))
	case n < 17:
		h.twice(s)
	case n < 18:
		h.write(person, s, h.another(s))
		other := pick(h.random, h.kind.settings...)
		h.write(person, other, h.another(other))
	default:
		h.delete(pick(h.random, person, person, person, person, unrecorded))
	}
}

func (h *History) undo(s setting) {
	switch n := h.random.IntN(10); {
	case n < 6:
		h.write(person, s, h.want(s))
	case n < 7:
		h.write(unrecorded, s, h.want(s))
	case n < 8:
		h.twice(s)
	default:
		h.write(person, s, h.another(s, h.want(s)))
	}
}

// twice makes an edit and its opposite in one second.
func (h *History) twice(s setting) {
	was, next := h.live[s.name], h.want(s)
	if was == next {
		next = h.another(s)
	}
	h.write(person, s, next)
	h.write(person, s, was)
}

// rewrite sends the value that a setting has. AWS refuses that for a part that is not there.
func (h *History) rewrite(s setting) {
	if h.live[s.name] != "" {
		h.write(person, s, h.live[s.name])
	}
}

// another picks a value that a setting does not have and, where there is one, that is not to be avoided.
func (h *History) another(s setting, avoid ...string) string {
	choices := append(slices.Clone(s.choices), s.fallback)
	if s.name == defaultTag {
		if h.ignored == "tags" {
			// The provider reads another value into tags, where ignore_changes would hide it.
			choices = []string{s.fallback}
		}
		choices = append(choices, "")
	}
	choices = slices.DeleteFunc(choices, func(v string) bool { return v == h.live[s.name] })
	if rest := slices.DeleteFunc(slices.Clone(choices), func(v string) bool { return slices.Contains(avoid, v) }); len(rest) > 0 {
		choices = rest
	}
	return pick(h.random, choices...)
}

// delete removes the resource. A role's policies must be detached first, which takes under a second.
func (h *History) delete(by caller) {
	for _, s := range h.where(func(s setting) bool { return s.class == attachment && h.live[s.name] != "" }) {
		h.write(by, s, "")
	}
	recorded := h.emit(by, h.kind.api.delete(h), "", existence)
	h.live = values{}
	for _, s := range h.all() {
		h.wrote(s, recorded)
	}
	if recorded {
		h.shown[existence] = h.now
	}
	h.settle()
}

func (h *History) decide() {
	decides, closes := h.chance(0.3), h.chance(0.65)
	if !decides || h.now.Before(h.account.start.States) {
		return
	}
	if closes {
		h.closedByHand = h.now
		h.note("a person closes what is open")
	} else {
		h.note("a person acknowledges what is open")
	}
	h.account.Facts = append(h.account.Facts, Fact{Time: h.now, Decision: &Decision{History: h, Close: closes}})
}
