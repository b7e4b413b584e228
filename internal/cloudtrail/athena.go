package cloudtrail

import (
	"strings"

	"github.com/driftledger/driftledger/internal/base/memo"
)

// Athena prints a struct as {type=Role, attributes={a=b}, username=null}, and a list as [{…}, {…}].
// It quotes nothing, so a value runs up to the next member or to a closing brace.
// No role or session name can pass for a member, since neither may hold a space.
var (
	structMember   = memo.Pattern(`^([\w.:/-]+)=`)
	structValueEnd = memo.Pattern(`, [\w.:/-]+=|\}+(, [\w.:/-]+=|, \{|\]?$)`)
)

// maxStructDepth is twice that of an identity, the deepest struct.
const maxStructDepth = 8

// expandStruct replaces a string with the struct or list that Athena printed in it, and reports whether it is one.
func expandStruct(part *node) bool {
	printed := printedStruct{unread: strings.TrimSpace(part.text)}
	value, ok := printed.value(maxStructDepth)
	if !ok || printed.unread != "" {
		return false
	}
	value.name = part.name
	*part = value
	return true
}

type printedStruct struct{ unread string }

// take moves past a prefix, and reports whether it was there.
func (p *printedStruct) take(prefix string) (found bool) {
	p.unread, found = strings.CutPrefix(p.unread, prefix)
	return found
}

func (p *printedStruct) value(levels int) (node, bool) {
	switch {
	case levels == 0:
		return node{}, false
	case p.take("{"):
		return p.members(levels - 1)
	case p.take("["):
		return p.items(levels - 1)
	}
	end := structValueEnd().FindStringIndex(p.unread)
	if end == nil {
		return node{}, false
	}
	text := p.unread[:end[0]]
	p.unread = p.unread[end[0]:]
	if text == "null" {
		return node{kind: 'n', text: text}, true
	}
	return node{kind: '"', text: text}, true
}

// members refuses a name that comes twice: one of the two is part of a value, and nothing shows which.
func (p *printedStruct) members(levels int) (node, bool) {
	object, seen := node{kind: '{'}, map[string]bool{}
	for !p.take("}") {
		p.take(", ")
		member := structMember().FindStringSubmatch(p.unread)
		if member == nil || seen[member[1]] {
			return node{}, false
		}
		p.take(member[0])
		kid, ok := p.value(levels)
		if !ok {
			return node{}, false
		}
		kid.name, seen[member[1]] = member[1], true
		object.kids = append(object.kids, kid)
	}
	return object, true
}

func (p *printedStruct) items(levels int) (node, bool) {
	list := node{kind: '['}
	for !p.take("]") {
		p.take(", ")
		item, ok := p.value(levels)
		if !ok || item.kind != '{' {
			return node{}, false
		}
		list.kids = append(list.kids, item)
	}
	return list, true
}
