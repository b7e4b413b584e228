// Package hcltext writes values as HCL, so that whatever they hold stays text.
package hcltext

import (
	"fmt"
	"strings"
	"unicode"
)

// Quote gives a string literal whose value is s. It holds no template, control character or backtick,
// so it is also safe inside a Markdown code fence.
func Quote(s string) string {
	var b strings.Builder
	b.WriteByte('"')
	for i, r := range s {
		sign := r == '$' || r == '%'
		switch {
		case r == '"' || r == '\\':
			b.WriteString(`\` + string(r))
		case sign && strings.HasPrefix(s[i+1:], "{") && !strings.HasSuffix(s[:i], "$") && !strings.HasSuffix(s[:i], "%"):
			b.WriteString(string(r) + string(r))
		case sign && strings.HasPrefix(strings.TrimLeft(s[i:], "$%"), "{"), r == '`', r <= 0xffff && !unicode.IsPrint(r):
			fmt.Fprintf(&b, `\u%04x`, r) // doubling the sign would be ambiguous in a run such as $${
		case !unicode.IsPrint(r):
			fmt.Fprintf(&b, `\U%08x`, r)
		default:
			b.WriteRune(r)
		}
	}
	b.WriteByte('"')
	return b.String()
}

// Literal leaves a bool or a plain whole number bare, and quotes anything else.
func Literal(s string) string {
	digits := strings.TrimPrefix(s, "-")
	if s == "true" || s == "false" || s == "0" || digits != "" && digits[0] != '0' && strings.Trim(digits, "0123456789") == "" {
		return s
	}
	return Quote(s)
}

// Label makes a resource's name in code from any text.
func Label(s string) string {
	words := strings.FieldsFunc(strings.ToLower(s), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	label := strings.Join(words, "_")
	if label == "" || label[0] <= '9' {
		label = "imported_" + label
	}
	const longest = 60
	return strings.TrimSuffix(label[:min(len(label), longest)], "_")
}
