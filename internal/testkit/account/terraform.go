package account

import (
	"maps"
	"time"
)

// commit may alter the code before a run of Terraform. Only before an apply does it ask for a new value.
func (h *History) commit(applying bool) {
	if h.code == nil {
		return
	}
	drifted := h.drifted()
	switch n := h.random.IntN(20); {
	case !h.exists():
		if n < 8 {
			h.code = nil
			h.note("code: the resource is taken out")
		}
	case n < 5 && len(drifted) > 0:
		s := pick(h.random, drifted...)
		h.recode(s, h.live[s.name])
	case n < 9 && applying:
		s := pick(h.random, h.kind.settings...)
		h.former = values{s.name: h.want(s)}
		h.recode(s, pick(h.random, append([]string{""}, s.choices...)...))
	case n < 11 && h.label == h.name && h.state != nil:
		h.movedFrom, h.label = h.label, h.label+"_moved"
		h.note("code: moved to %s", h.address())
	}
	h.settle()
}

// recode gives a setting a value in the code, or takes it out, where the code can say that.
func (h *History) recode(s setting, value string) {
	required := s.name == fixedRule || s.name == defaultTag || s.class == document && h.live[s.name] != h.left[s.name]
	if h.ignores(s) || value == "" && required || s.name == defaultTag && (h.ignored == "tags" || value == s.fallback) {
		return
	}
	h.set(s, value)
	h.note("code: %s = %q", s.name, value)
}

func (h *History) set(s setting, value string) {
	h.code[s.name] = argument{value, pick(h.random, literal, literal, variable, tfvars)}
}

// refresh reads the live values into state, and drops the instances that are gone.
func (h *History) refresh() {
	h.stateLabel = h.label
	if h.state == nil {
		return
	}
	h.read()
	h.attached, h.listed = h.stillAttached(), h.only(attachment, h.live)
	h.settle()
}

func (h *History) read() {
	h.state = nil
	if h.exists() {
		h.state = maps.Clone(h.live)
	}
	h.glimpse(h.all()...)
}

func (h *History) stillAttached() values {
	still := maps.Clone(h.attached)
	maps.DeleteFunc(still, func(name, _ string) bool { return h.live[name] == "" })
	return still
}

// apply makes the calls that take the state to the code. It sees only the drift that state holds.
func (h *History) apply() {
	h.stateLabel = h.label
	h.tick()
	switch {
	case h.code == nil:
		if h.state != nil {
			h.fail(pipeline, h.kind.api.notFound(), h.kind.api.delete(h))
			h.state = nil
		}
	case h.state == nil:
		h.create()
	case h.exists():
		h.update()
		h.attach()
		for _, s := range h.where(func(s setting) bool { return h.sets(s) && h.enforces(s) && h.state[s.name] == h.want(s) }) {
			h.left[s.name] = h.want(s)
		}
	}
	h.former = nil
	h.tick()
	h.settle()
}

// update changes the resource's own arguments. The provider then reads all of it back, drift included.
func (h *History) update() {
	changes := h.where(func(s setting) bool { return s.class != attachment && h.enforces(s) && h.state[s.name] != h.want(s) })
	for _, s := range changes {
		if s.class == rule && h.live[s.name] == h.want(s) {
			continue
		}
		if s.class == rule && h.live[s.name] != "" && h.want(s) != "" {
			h.put(s, "")
		}
		h.put(s, h.want(s))
	}
	if len(changes) > 0 {
		h.read()
	}
}

// attach applies the attachments' instances, and then the *_exclusive one. The role's own
// managed_policy_arns stays as it was last read.
func (h *History) attach() {
	wanted := h.attachments()
	syncs := h.exclusive && !maps.Equal(h.listed, wanted)
	for _, s := range h.where(func(s setting) bool { return s.class == attachment }) {
		want, live := wanted[s.name], h.live[s.name]
		if h.attached[s.name] != want && (want != "" || live != "") || syncs && live != want {
			h.put(s, want)
		}
	}
	h.attached, h.listed = wanted, maps.Clone(wanted)
}

// attachments are those that the code has.
func (h *History) attachments() values {
	return h.only(attachment, h.configuration())
}

func (h *History) configuration() values {
	all := values{}
	for _, s := range h.all() {
		all[s.name] = h.configured(s)
	}
	return all
}

// create makes the resource. It counts as whole from its first call, though its parts take more.
func (h *History) create() {
	h.generation++
	h.live, h.left, h.stateLabel = h.configuration(), h.configuration(), h.label
	h.note("created with %s", h.live)
	recorded := h.emit(pipeline, h.kind.api.create(h), "", existence)
	clear(h.absorbable)
	for _, s := range h.all() {
		h.wrote(s, recorded)
	}
	h.settle()
	h.read()
	for _, s := range h.where(func(s setting) bool { return (s.class == rule || s.class == attachment) && h.sets(s) }) {
		h.tick()
		h.emit(pipeline, h.add(s), "", s.name)
		if s.class == attachment {
			delete(h.state, s.name)
		}
	}
	h.attached, h.listed = h.attachments(), h.attachments()
}

func (h *History) put(s setting, value string) {
	h.tick()
	h.left[s.name] = value
	h.write(pipeline, s, value)
}

func (h *History) tick() { h.now = h.now.Add(time.Second) }
