package cloudtrail

import (
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"pgregory.net/rapid"
)

// soundJSON draws a value in every spelling that JSON allows.
func soundJSON(t *rapid.T, levels int) string {
	pick := func(from ...string) string { return rapid.SampledFrom(from).Draw(t, "piece") }
	gap := func() string { return pick("", "", "", " ", "\r\n\t") }
	text := func() string {
		pieces := rapid.SampledFrom([]string{"a", "b", "!# ", "1234567", "é", "\xff", "\x7f", "\xa2\xdc", `\"`, `\\`, `\/`, `\n`, `\u00eF`, `\ud800`, `\ud83d\ude00`})
		return `"` + strings.Join(rapid.SliceOfN(pieces, 0, 6).Draw(t, "text"), "") + `"`
	}
	kind := pick("text", "other", "{", "[")
	if kind == "text" || levels == 0 {
		return text()
	}
	if kind == "other" {
		return pick("true", "false", "null", "0", "-0", "10", "-1.50", "2e9", "0.1E-07", "1e+2")
	}
	items := make([]string, rapid.IntRange(0, 4).Draw(t, "items"))
	for i := range items {
		if kind == "{" {
			items[i] = gap() + text() + gap() + ":"
		}
		items[i] += gap() + soundJSON(t, levels-1) + gap()
	}
	return kind + strings.Join(items, ",") + gap() + string(closerOf(kind[0]))
}

// earlierCallers lasts from one check to the next, so that a damaged text meets the memory of its sound self.
var earlierCallers callers

// checkSyntax holds each of the package's three ways through JSON to jsontext.
func checkSyntax(t interface{ Fatalf(string, ...any) }, text string) {
	d, want := lenientDecoder(text), broken
	value, err := d.ReadValue()
	if err == nil {
		want = int(d.InputOffset())
	}
	if got := skipValue(text, skipSpace(text, 0), maxNesting); got != want {
		t.Fatalf("%q: skipped to %d, want %d", text, got, want)
	}
	if head := new(header); strings.HasPrefix(text, "{") {
		if got := head.read(text, &earlierCallers); got != want && !head.list {
			t.Fatalf("%q: the header ends at %d, want %d", text, got, want)
		}
	}
	root, got := new(trees).first(text, maxNesting)
	if got != want {
		t.Fatalf("%q: parsed to %d, want %d", text, got, want)
	}
	if err == nil && !slices.Equal(root.tokens(nil), tokensOf(value)) {
		t.Fatalf("%q: parsed as %q, want %q", text, root.tokens(nil), tokensOf(value))
	}
}

func (n *node) tokens(out []string) []string {
	if n.kind != '{' && n.kind != '[' {
		return append(out, string(n.kind)+n.text)
	}
	out = append(out, string(n.kind)+string(n.kind))
	for _, kid := range n.kids {
		if n.kind == '{' {
			out = append(out, `"`+kid.name)
		}
		out = kid.tokens(out)
	}
	return append(out, strings.Repeat(string(closerOf(byte(n.kind))), 2))
}

func tokensOf(value jsontext.Value) (out []string) {
	for d := lenientDecoder(string(value)); ; {
		token, err := d.ReadToken()
		if err != nil {
			return out
		}
		out = append(out, string(token.Kind())+token.String())
	}
}

func TestSyntaxAgreesWithJSONText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := `{"userIdentity":` + soundJSON(t, 2) + `,"b":` + soundJSON(t, 1) + `}`
		stray := rapid.SampledFrom(strings.Split("{}[]\",:\\-+.0eux \n\f\x00\x1f", "")).Draw(t, "stray")
		checkSyntax(t, text)
		for i := range len(text) {
			for _, damaged := range []string{text[:i], text[i:], text[:i] + text[i+1:], text[:i] + stray + text[i:], text[:i] + stray + text[i+1:]} {
				checkSyntax(t, damaged)
			}
		}
	})
}

func TestARememberedCallerHidesNoDamage(t *testing.T) {
	text := `{"userIdentity":{"arn":"` + strings.Repeat("x", 150) + `","sessionContext":{"attributes":{}}},"readOnly":true}`
	for i := range len(text) {
		for _, damaged := range []string{text[:i], text[:i] + text[i+1:], text[:i] + `"` + text[i+1:]} {
			checkSyntax(t, text)
			checkSyntax(t, damaged)
		}
	}
}

func TestEveryByteInEveryPlaceOfAString(t *testing.T) {
	for c := range 256 {
		for before := range 18 {
			text := `"` + strings.Repeat("x", before) + string([]byte{byte(c)})
			checkSyntax(t, text+`"`)
			checkSyntax(t, text+`12345678"`)
		}
	}
}

func TestNestingLimitIsJSONTexts(t *testing.T) {
	for _, depth := range []int{maxNesting - 1, maxNesting} {
		checkSyntax(t, `{"a":`+strings.Repeat("[", depth)+strings.Repeat("]", depth)+"}")
	}
}

func FuzzSyntax(f *testing.F) {
	f.Add(`{"a":[1,-2.5e3,true,null],"b\u0041":{"c":"a longer text\n"}}`)
	f.Fuzz(func(t *testing.T, text string) { checkSyntax(t, text) })
}
