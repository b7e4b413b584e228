// Package severity ranks changes.
package severity

import (
	"cmp"
	"slices"
	"strings"

	"github.com/driftledger/driftledger/internal/change/edit"
	"github.com/driftledger/driftledger/internal/change/origin"
)

// Of ranks one call on one resource, and gives the reason. The description must be edit.Describe's
// own, since the rules read the evidence beside its edits.
func Of(in edit.Input, d edit.Description, actor origin.Actor) (Level, string) {
	c := &change{Input: in, Description: d, actor: actor}
	c.Stated = underBothNames(d.Stated)
	if reason := cmp.Or(exposure(c), widerPrivileges(c), encryptionOff(c), loggingOff(c), dataDeleted(c), root(c)); reason != "" {
		return Critical, reason
	}
	// No higher rule can be about tags, and those below would take a role's tags for an IAM change.
	if reason := cosmetic(in.Call.Name, d.Stated); reason != "" {
		return Low, reason
	}
	if reason := cmp.Or(access(c), network(c), data(c), deleted(c)); reason != "" {
		return High, reason
	}
	return Medium, "changes configuration"
}

// CriticalAlone reports whether a call would be critical with just one of its edits, whoever made it.
func CriticalAlone(in edit.Input, e edit.Edit) bool {
	only := []edit.Edit{e}
	level, _ := Of(in, edit.Description{Edits: only, Stated: only}, origin.Actor{})
	return level == Critical
}

// change is what the rules judge.
type change struct {
	edit.Input
	edit.Description
	actor origin.Actor
}

// underBothNames repeats each setting under the API's name, where Terraform's is another.
// That differs from one type to the next, and a call ranks the same whichever type holds its resource.
func underBothNames(stated []edit.Edit) []edit.Edit {
	all := slices.Clip(stated)
	for _, e := range stated {
		if e.Input != "" && e.Input != e.Setting {
			e.Setting = e.Input
			all = append(all, e)
		}
	}
	return all
}

// resent reports whether a call only gave a setting the value that state holds.
func resent(e edit.Edit) bool { return e.Op == edit.Set && e.AsInState() }

// is reports whether the call is one of a service's named calls.
func (c *change) is(prefix string, names ...string) bool {
	return c.Call.Prefix == prefix && slices.Contains(names, c.Call.Name)
}

// states reports whether any stated setting fits. Values that state already holds are passed over:
// a console sends the whole form again.
func (c *change) states(fits func(edit.Edit) bool) bool {
	return slices.ContainsFunc(c.Stated, func(e edit.Edit) bool { return !resent(e) && fits(e) })
}

// complete reports whether the record holds the whole request, so that what it leaves out means something.
func (c *change) complete() bool {
	return !c.Record.FromCSV && !c.Record.Cut && c.Record.Request.Kind() == '{'
}

// whole reports whether the call created (Add) or deleted (Remove) the resource itself.
func (c *change) whole(op edit.Op) bool {
	return slices.ContainsFunc(c.Edits, func(e edit.Edit) bool { return e.Setting == edit.Whole && e.Op == op })
}

// name is a setting without its key, which users choose.
func name(e edit.Edit) string {
	base, _, _ := strings.Cut(e.Setting, "[")
	return base
}

func containsAny(s string, words ...string) bool {
	return slices.ContainsFunc(words, func(w string) bool { return strings.Contains(s, w) })
}

func root(c *change) string {
	if c.actor.Root {
		return "made by the root user"
	}
	return ""
}

// tagging reports whether a call is only about tags, however its service spells that. Lake Formation's
// LF-tags are permissions, and a call "WithTags" makes a resource.
func tagging(call string) bool {
	return strings.HasPrefix(call, "Tag") || strings.HasPrefix(call, "Untag") ||
		containsAny(call, "Tags", "Tagging") && !containsAny(call, "LFTag", "WithTags")
}

func cosmetic(call string, stated []edit.Edit) string {
	reason := ""
	for _, e := range stated {
		switch {
		case e.Attribute() == "tags" || tagging(call) && e.Setting == edit.Unlisted:
			if reason == "" {
				reason = "changes only tags"
			}
		case e.Setting == "description" || e.Setting == "comment" || strings.HasSuffix(e.Setting, ".description"):
			reason = "changes only a description or tags"
		case !resent(e):
			return ""
		}
	}
	return reason
}
