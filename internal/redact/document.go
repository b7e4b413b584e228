package redact

import (
	"strings"

	"github.com/tidwall/gjson"
)

// maxDepth bounds the nesting of a document that is kept.
const maxDepth = 32

// Document reads a text if it is a policy: a JSON object with a Statement, or any in a place that is named for one.
func (p Place) Document(text string) (gjson.Result, bool) {
	text = unescaped(strings.TrimSpace(text))
	if p.hides() || !strings.HasPrefix(text, "{") || !gjson.Valid(text) {
		return gjson.Result{}, false
	}
	document := gjson.Parse(text)
	return document, p == Policy || document.Get("Statement").Exists()
}

// keepsAll reports whether a document has nothing that must go.
func (p Place) keepsAll(value gjson.Result, levels int) bool {
	switch {
	case value.Type == gjson.String, value.Type == gjson.Number:
		_, nested := p.Document(value.Str)
		return !nested && p.Keeps(value.String())
	case value.Type != gjson.JSON:
		return true
	case levels == 0:
		return false
	}
	for name, member := range value.ForEach {
		inner := p
		if value.IsObject() {
			inner = p.Member(name.Str)
		}
		if ReadName(name.Str).Secret || !inner.keepsAll(member, levels-1) {
			return false
		}
	}
	return true
}
