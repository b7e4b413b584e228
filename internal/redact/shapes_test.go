package redact

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// Marks and byte sets only save time: they must never keep a pattern from a text that it would change.
func TestShortcutsHideNoShape(t *testing.T) {
	pieces := rapid.SampledFrom([]string{
		"Password", "pwd", "API_KEY", "api\u212Aey", "token", "--", "=", ":", " ", "\t", `"`, `\"`, "'", "x", "12345678", "é", "://", "u:p", "@", "/",
		"?", "sig", "&", "://hooks.slack.com", "Bearer ", "Authorization", "Basic ", "xoxb-1234567890", "-----BEGIN PRIVATE KEY-----",
		"String measured: ", "Value 'x' at '",
	})
	rapid.Check(t, func(t *rapid.T) {
		for _, parts := range rapid.SliceOfN(rapid.SliceOfN(pieces, 2, 7), 100, 100).Draw(t, "texts") {
			text := strings.Join(parts, "")
			want, lower := text, strings.ToLower(text)
			for _, s := range shapes() {
				if slices.ContainsFunc(s.hints, func(h hint) bool { return strings.Contains(lower, h.text) }) {
					want = s.pattern().ReplaceAllString(want, "${1}${quote}"+Placeholder+"${after}")
				}
			}
			if got := scrub(text); got != want {
				t.Fatalf("%q became %q, want %q", text, got, want)
			}
		}
	})
}

func TestAPasswordInAURLMayHoldASlash(t *testing.T) {
	for text, want := range map[string]string{
		"https://u:ab1/cd@example.com/in":     "https://" + Placeholder + "@example.com/in",
		"amqp://u:/abcd@example.com":          "amqp://" + Placeholder + "@example.com",
		"https://example.com:8443/@acme/tool": "https://example.com:8443/@acme/tool",
	} {
		if got := scrub(text); got != want {
			t.Errorf("%s became %s, want %s", text, got, want)
		}
	}
}

func TestASubjectWithNumericIDsIsNoLogin(t *testing.T) {
	for text, kept := range map[string]bool{
		"repo:acme@17/shop@42:environment:prod": true,
		"scott:tiger@db/orders":                 false,
		"scott:tiger@10.0.0.7:5432":             false,
	} {
		if Name.Keeps(text) != kept {
			t.Errorf("%s is kept: %t", text, !kept)
		}
	}
}
