package edit

import (
	"cmp"
	"slices"
	"strings"

	"github.com/driftledger/driftledger/internal/catalog"
	"github.com/driftledger/driftledger/internal/change/target"
	"github.com/driftledger/driftledger/internal/terraform/setting"
)

// generic describes any call from its verb, its noun and its request.
func (c *call) generic() {
	if c.removedVersions() {
		return
	}
	if c.Action == target.Delete {
		c.note(Edit{Setting: Whole, Op: Remove, Result: setting.Absent}, c.did(), c.subject())
		return
	}
	f := c.flatten()
	if c.registersAgain() {
		f.settings("")
		return
	}
	// A Put of a managed resource may have found it there, and then proves nothing of its other settings.
	if c.Action == target.Create && (c.verb != "put" || c.Holder == nil && c.param("overwrite") != "true") {
		f.created()
		return
	}
	facet := f.facet()
	if facet != "" && slices.ContainsFunc(f.fields, masked) {
		return // there is no telling which part
	}
	switch c.verb {
	case "enable", "start", "activate", "resume":
		f.toggle(facet, "state", true)
	case "disable", "stop", "deactivate", "suspend", "pause":
		f.toggle(facet, "state", false)
	case "monitor", "unmonitor":
		f.toggle(facet, "monitoring", c.verb == "monitor")
	case "lock", "unlock":
		f.toggle(facet, "lock", c.verb == "lock")
	case "connect", "disconnect":
		f.toggle(facet, "connection", c.verb == "connect")
	case "create", "add", "attach", "associate", "register", "authorize", "assign", "grant", "allocate":
		f.parts(facet, Add)
	case "delete", "remove", "detach", "disassociate", "deregister", "revoke", "unassign", "release":
		f.parts(facet, Remove)
	case "put", "set", "apply", "replace":
		if facet == "" {
			f.settings("")
		} else {
			f.replace(facet)
		}
	case "update", "modify", "change", "configure", "increase", "decrease", "upgrade", "resize", "rename", "scale":
		f.settings(facet)
	default:
		f.act(facet)
	}
}

// registersAgain reports whether the call registers a managed resource that the provider also updates that way.
func (c *call) registersAgain() bool {
	return c.verb == "register" && c.Action == target.Create && c.Holder != nil &&
		slices.ContainsFunc(c.Call.TerraformTypes, func(t catalog.Caller) bool { return t.Type == c.Holder.Type && t.Create && t.Update })
}

// subject names the target in the call's own words: "log group audit".
func (c *call) subject() string {
	noun := strings.TrimSuffix(c.noun, "_with_tags")
	if !strings.HasSuffix(noun, "ss") && !strings.HasSuffix(noun, "as") && !strings.HasSuffix(noun, "us") {
		noun = strings.TrimSuffix(noun, "s")
	}
	return join(prose(cmp.Or(noun, c.Target.Kind)), brief(c.Target.ID))
}

func (f *flattener) created() {
	var details []string
	for _, fl := range f.fields {
		f.state(fl)
		switch fl.name {
		case "instance_type", "db_instance_class", "cache_node_type", "engine", "runtime", "cidr_block", "group_name", "protocol":
			if fl.value != "" {
				details = append(details, fl.value)
			}
		}
	}
	object := f.subject()
	if len(details) > 0 {
		object += " (" + strings.Join(details, ", ") + ")"
	}
	if gist := allows(f.grants); gist != "" {
		object += ": " + gist
	}
	verb := f.did()
	switch f.verb {
	case "run":
		verb = "launched"
	case "put":
		verb = "created"
	}
	f.note(Edit{Setting: Whole, Op: Add, Result: setting.Present}, verb, object)
}

// state keeps a setting as evidence, although it is no edit of its own.
func (f *flattener) state(fl field) {
	name := catalog.UsualName(f.Call.Prefix, fl.name)
	e := Edit{Setting: name, Op: cmp.Or(fl.op, Set), Value: fl.value, Input: fl.name}
	if a, rest, ok := f.argument(fl.name); ok && rest == "" && f.makes {
		e.Old, e.Before, e.Result = f.old(a.Name), f.held(a.Name), fl.result(a)
	}
	f.inner = append(f.inner, e)
}

// facet gives the side of the target that the call's noun names: "policy" for PutBucketPolicy,
// "instances" for RegisterInstancesWithLoadBalancer, and "" for the target itself.
func (f *flattener) facet() string {
	words := strings.Split(f.noun, "_")
	if i := slices.IndexFunc(words, preposition); i > 0 {
		words = f.withoutSelf(words[:i])
		if len(words) == 0 {
			words = f.withoutSelf(strings.Split(f.noun, "_")[i+1:])
		}
	} else {
		words = f.withoutSelf(words)
	}
	switch facet := strings.Join(words, "_"); facet {
	case "attribute", "attributes", "configuration", "config", "settings", "properties", "metric":
		return ""
	default:
		return facet
	}
}

func preposition(word string) bool {
	return word == "to" || word == "from" || word == "with" || word == "for"
}

// withoutSelf removes the longest run of words that names the target.
func (f *flattener) withoutSelf(words []string) []string {
	kind, _, _ := strings.Cut(f.Target.Kind, "/")
	if kind == "" && slices.Contains(f.selves, "") && (f.verb == "update" || f.verb == "modify") {
		return nil // known only by a bare "name" or "id", which belongs to the noun
	}
	kind = squash(kind)
	for n := len(words); n > 0; n-- {
		for i := 0; i+n <= len(words); i++ {
			run := strings.TrimSuffix(strings.Join(words[i:i+n], ""), "s")
			if run != "" && (run == kind || slices.Contains(f.selves, run)) {
				return slices.Delete(words, i, i+n)
			}
		}
	}
	return words
}

// act describes a verb with no opposite, such as Rotate or Reboot. Only the same call covers it.
func (f *flattener) act(facet string) {
	object := prose(f.noun)
	if facet == "" {
		object = f.subject()
	}
	verb, object := f.did(), object+f.details()
	for _, key := range f.keys(cmp.Or(facet, f.verb), anyValue) {
		f.note(Edit{Setting: part(snake(f.Call.Name), key), Op: Set}, verb, object)
		verb, object = "", ""
	}
}
