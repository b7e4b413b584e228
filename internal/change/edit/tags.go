package edit

import (
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/change/target"
	"github.com/driftledger/driftledger/internal/redact"
	"github.com/driftledger/driftledger/internal/terraform/setting"
)

// Tags gives the tags that a call put on its target, at creation or later. A removed tag has the value "".
func Tags(in Input) map[string]string {
	c := newCall(in)
	put, removed := c.tags()
	if len(put)+len(removed) == 0 {
		return nil
	}
	// The tags in any other call belong to a part that it adds.
	if !c.tagging() && in.Action != target.Create && (in.Action == target.Delete || c.flatten().facet() != "") {
		return nil
	}
	tags := make(map[string]string, len(put)+len(removed))
	for _, t := range removed {
		tags[t.key] = ""
	}
	for _, t := range put {
		tags[t.key] = t.value
	}
	return tags
}

type tag struct {
	key, value string
	propagates string // "true" or "false" in Auto Scaling, where a tag says whether new instances get it
}

// tagging reports whether the call is only about tags. Lake Formation's LF-tags are permissions,
// and CreateDistributionWithTags makes a distribution.
func (c *call) tagging() bool {
	if c.verb == "tag" || c.verb == "untag" {
		return true
	}
	if !strings.Contains(c.noun, "tag") {
		return false
	}
	words := strings.Split(strings.TrimSuffix(c.noun, "_with_tags"), "_")
	return (slices.Contains(words, "tags") || slices.Contains(words, "tagging")) && !slices.Contains(words, "lf")
}

func (c *call) untagging() bool {
	return c.tagging() && (c.verb == "untag" || c.verb == "delete" || c.verb == "remove")
}

func (c *call) tags() (put, removed []tag) {
	for _, m := range c.Request.object {
		switch value := m.value; lowered.Get(m.key, strings.ToLower) {
		case "tags", "tag", "tagset", "taglist", "tagging", "addtags", "tagstoadd", "resourcetags", "tagsmap", "userpooltags":
			put = c.readTags(put, value, 0)
		case "tagkeys", "tagkey", "tagkeylist", "removetagkeys", "tagstoremove", "resourcetagkeys", "tagnames":
			removed = c.readTags(removed, value, 0)
		case "keys":
			if c.tagging() {
				removed = c.readTags(removed, value, 0)
			}
		case "createbucketconfiguration", "distributionconfigwithtags":
			put = c.readTags(put, get(value, "tags"), 0)
		case "tagspecificationset", "tagspecification", "tagspecifications":
			for _, spec := range items(value) {
				if kind := get(spec, "resourceType").Str; c.Target.Kind == "" || squash(kind) == squash(c.Target.Kind) {
					put = c.readTags(put, get(spec, "tags", "tag"), 0)
					put = c.readTags(put, spec.Get("Tag"), 0)
				}
			}
		}
	}
	if c.untagging() {
		return nil, append(removed, put...)
	}
	return slices.Compact(put), removed
}

// readTags reads a map, a pair, a bare key, or a list of these in any of its wrappers.
func (c *call) readTags(tags []tag, r gjson.Result, depth int) []tag {
	o := open(r)
	key, value, inner := o.get("key", "tagKey"), o.get("value", "tagValue"), o.get("items", "tagSet", "tag", "tags", "member")
	switch {
	case depth > maxDepth:
	case r.Type == gjson.String && r.Str != "" && !redact.Hidden(r.Str):
		tags = append(tags, tag{key: r.Str})
	case r.IsArray():
		for _, item := range r.Array() {
			tags = c.readTags(tags, item, depth+1)
		}
	case key.Type == gjson.String && (depth > 0 || value.Exists()):
		// Auto Scaling tags several groups in one call, each tag naming its own.
		if on := o.get("resourceId").Str; !redact.Hidden(key.Str) && (on == "" || c.Target.Name == "" || c.isTarget(on)) {
			tags = append(tags, tag{key.Str, value.String(), o.get("propagateAtLaunch").String()})
		}
	case inner.Type == gjson.JSON:
		tags = c.readTags(tags, inner, depth+1)
	default:
		for _, m := range o {
			if m.key != "xmlns" && m.value.Type != gjson.JSON {
				tags = append(tags, tag{key: m.key, value: m.value.String()})
			}
		}
	}
	return tags
}

// tagEdits describes a tagging call.
func (c *call) tagEdits() {
	named := c.setTags()
	replaces := c.verb == "put" && strings.HasSuffix(c.noun, "tagging")
	switch {
	case replaces:
		c.note(Edit{Setting: "tags", Op: Set, All: true, Result: c.allTags()}, "", "")
		c.droppedTags("removed tag")
		if len(c.notes) == 1 {
			c.notes[0].verb, c.notes[0].object = "replaced", "all tags"
		}
	case named:
	case c.verb == "delete" && (strings.HasSuffix(c.noun, "tagging") || c.Call.Prefix == "ec2" && len(items(c.Request.get("tagSet"))) == 0):
		c.note(Edit{Setting: "tags", Op: Remove, All: true, Result: setting.Absent}, "removed", "all tags")
		c.droppedTags("")
	case c.untagging():
		c.note(Edit{Setting: Unlisted, Op: Remove}, "removed", "tags")
	default:
		c.note(Edit{Setting: Unlisted, Op: Set}, "changed", "tags")
	}
}

// setTags notes each tag that the request names, and reports whether there was one.
func (c *call) setTags() bool {
	put, removed := c.tags()
	for _, t := range removed {
		path := part("tags", t.key)
		e := Edit{Setting: path, Op: Remove, Old: c.old(path), Result: setting.Absent}
		if c.Call.Prefix == "ec2" && t.value != "" && t.value != e.Old { // given a value, EC2 removes the tag only if it has that one
			e.Result = setting.Unknown
		}
		c.note(e, "removed tag", t.key)
	}
	for _, t := range put {
		path := part("tags", t.key)
		old := c.old(path)
		e := Edit{Setting: path, Op: Set, Value: t.value, Old: old, Result: c.tagValue(t)}
		if c.lackedTag(t.key) { // only state can tell that removing it again undoes this
			e.Op = Add
		}
		switch {
		case redact.Hidden(t.value):
			e.Op, e.Value = Set, ""
			c.note(e, "tagged", t.key)
		case old != "" && old != t.value:
			c.note(e, "changed tag", transition(t.key, old, t.value))
		default:
			c.note(e, "tagged", t.key+"="+clip(t.value, maxValue))
		}
	}
	return len(put)+len(removed) > 0
}

func (c *call) tagValue(t tag) setting.Value {
	switch {
	case c.Call.Prefix != "autoscaling":
		return setting.OfEntry(t.key, t.value)
	case t.propagates == "":
		return setting.Unknown
	}
	return setting.OfGroupTag(t.key, t.value, t.propagates == "true")
}

// allTags gives one value for the tags noted so far. A replacement that names none has hidden them.
func (c *call) allTags() setting.Value {
	if len(c.notes) == 0 {
		return setting.Unknown
	}
	tags := make(setting.Values, len(c.notes))
	for _, n := range c.notes {
		tags[n.Setting] = n.Result
	}
	return tags.Digest("tags")
}

// droppedTags notes the tags in state that a replacement leaves out. With no verb, they go unmentioned.
func (c *call) droppedTags(verb string) {
	if c.Holder == nil || c.Later || c.Record.Cut {
		return
	}
	kept := make(map[string]bool, len(c.notes))
	for _, n := range c.notes {
		kept[n.Setting] = true
	}
	for _, key := range slices.Sorted(maps.Keys(c.Holder.Tags)) {
		path, object := part("tags", key), key
		if verb == "" {
			object = ""
		}
		if !kept[path] {
			c.note(Edit{Setting: path, Op: Remove, Old: c.old(path), Result: setting.Absent}, verb, object)
		}
	}
}

// lackedTag reports whether the state before the call shows no tag with a key.
func (c *call) lackedTag(key string) bool {
	if c.Holder == nil || c.Later {
		return false
	}
	_, tagged := c.Holder.Tags[key]
	_, listed := c.Holder.Values[part("tags", key)]
	return !tagged && !listed
}
