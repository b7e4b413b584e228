package edit

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/catalog"
	"github.com/driftledger/driftledger/internal/change/ownership"
	"github.com/driftledger/driftledger/internal/change/target"
	"github.com/driftledger/driftledger/internal/terraform/setting"
)

// Describe never fails: at worst it describes the call by its name. It reads only the request, the
// response and the holder, so a failed call is described as what it would have done.
func Describe(in Input) Description {
	c := newCall(in)
	if in.Record.FromCSV && in.Action == target.Update {
		// A family would take the missing request for an empty one, which often clears a setting.
		c.note(Edit{Setting: Unlisted, Op: Set}, c.did(), prose(c.noun))
		edits := c.edits()
		summary, _ := summarise(c.notes)
		return Description{Edits: edits, Stated: edits, Summary: summary}
	}
	if family := families[in.Call.Prefix+":"+in.Call.Name]; family != nil {
		family(c)
	} else if c.tagging() {
		c.tagEdits()
	}
	if len(c.notes) == 0 {
		c.generic()
	}
	if len(c.notes) == 0 {
		c.note(Edit{Setting: Unlisted, Op: Set}, c.did(), prose(c.noun))
	}
	edits := c.edits()
	d := Description{Edits: edits, Rules: c.rules, Grants: c.grants}
	d.Summary, d.Abridged = summarise(c.notes)
	d.Stated = append(slices.Clip(edits), c.inner...)
	whole := len(edits) == 1 && edits[0].Setting == Whole
	if len(edits) > MaxEdits || in.Record.Cut && !whole {
		d.Edits = slices.Clone(edits[:min(len(edits), MaxEdits-1)])
		if !slices.ContainsFunc(d.Edits, func(e Edit) bool { return e.Setting == Unlisted }) {
			d.Edits = append(d.Edits, Edit{Setting: Unlisted, Op: Set})
			slices.SortFunc(d.Edits, bySetting)
		}
	}
	return d
}

// call is one Input while it is being described.
type call struct {
	Input
	verb string // the verb of the call's name, in lower case
	noun string // the rest, in snake case

	// maker is the instance that AWS made the target for. The target then has no Holder.
	maker *ownership.Claim

	notes  []note
	inner  []Edit
	rules  []Rule
	grants []Grant
}

func newCall(in Input) *call {
	if in.Request == nil {
		in.Request = ReadRequest(in.Record)
	}
	c := &call{Input: in}
	if in.Holder.Made(in.Target.Ref) { // an instance's tags are not its volume's
		c.Holder, c.maker = nil, in.Holder
	}
	verb, noun := catalog.Split(in.Call.Name)
	c.verb, c.noun, _ = strings.Cut(snake(verb+noun), "_")
	return c
}

func (c *call) response() gjson.Result { return body(c.Record.Response, "Response") }

// param gives a top-level request parameter as text.
func (c *call) param(names ...string) string { return c.Request.get(names...).String() }

// note records an edit, and the words for it. With no object, the edit goes unmentioned.
func (c *call) note(e Edit, verb, object string) *note {
	e = c.vouched(e)
	e.Before = c.held(e.Setting)
	e = c.inMakersTerms(e)
	if c.Holder != nil && setting.Same(c.Holder.Type, e.Setting, e.Result, e.Before) {
		e.Before = e.Result
	}
	if c.Later {
		e.Old = ""
	}
	if short := clip(e.Value, maxValue); short != e.Value {
		e.Value, e.Old = short, ""
	}
	e.Old = clip(e.Old, maxValue)
	c.notes = append(c.notes, note{Edit: e, verb: verb, object: object, leads: c.Leads != nil && c.Leads(e)})
	return &c.notes[len(c.notes)-1]
}

// edits gives the noted edits in order, one for each Setting.
func (c *call) edits() []Edit {
	all := make([]Edit, len(c.notes))
	for i, n := range c.notes {
		all[i] = n.Edit
	}
	slices.SortStableFunc(all, bySetting)
	out := all[:1]
	for _, e := range all[1:] {
		last := &out[len(out)-1]
		if e.Setting != last.Setting {
			out = append(out, e)
			continue
		}
		if last.Op != e.Op && e.Op == Add { // removed and added in one call: replaced
			e.Op, e.Fresh = Set, false
		}
		*last = e
	}
	return out
}

func bySetting(a, b Edit) int { return strings.Compare(a.Setting, b.Setting) }

// old gives the value that state holds for a setting.
func (c *call) old(path string) string {
	text, _ := c.held(path).Text()
	return text
}

// isTarget reports whether a value names the target.
func (c *call) isTarget(value string) bool { return names(&c.Target.Ref, value) }

// isOwn reports whether a value names the target, or what the target lies in.
func (c *call) isOwn(value string) bool {
	if c.isTarget(value) || c.Target.Parent != nil && names(c.Target.Parent, value) {
		return true
	}
	return c.Target.Within != "" && lastSegment(value) == c.Target.Within
}

func names(ref *target.Ref, value string) bool {
	if value == "" || ref.Name == "" {
		return false
	}
	if value == ref.ID || value == ref.ARN || value == ref.Name {
		return true
	}
	if len(value) > maxIdentifier || target.ShortName(value) != ref.Name {
		return false
	}
	kind := catalog.KindOf(value) // a task definition may have the name of its service
	return kind == "" || ref.Kind == "" || kind == ref.Kind
}

// maxIdentifier is the length of the longest ARN.
const maxIdentifier = 2048
