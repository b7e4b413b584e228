package text_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/driftledger/driftledger/internal/base/text"
)

func TestClean(t *testing.T) {
	for given, want := range map[string]string{
		`aws_s3_bucket.b["naïve 名"]`: `aws_s3_bucket.b["naïve 名"]`,
		"a\x1b[31mb\r\n\t\x7f":       `a\x1b[31mb\r\n\t\x7f`,
		"\u009b\u202e\u2066\u2028":   `\u009b\u202e\u2066\u2028`,
		"cut\x9b":                    "cut\uFFFD",
	} {
		if got := text.Clean(given); got != want {
			t.Errorf("Clean(%q) = %q, want %q", given, got, want)
		}
	}
}

func TestClipAndOneLine(t *testing.T) {
	for given, want := range map[string][2]string{
		"naïve":       {"naïve", "naïve"},
		"naïver":      {"naïv…", "naïv…"},
		"a\nb":        {`a\nb`, "a b"},
		"a\u202e\xff": {`a\u2…`, "a \uFFFD"},
	} {
		if got := [2]string{text.Clip(given, 5), text.OneLine(given, 5)}; got != want {
			t.Errorf("%q gave %q, want %q", given, got, want)
		}
	}
}

func TestWrap(t *testing.T) {
	for given, want := range map[string][]string{
		"":                               {"- "},
		"one two three four":             {"- one two", "  three four"},
		"名前 名前 名前":                       {"- 名前 名前", "  名前"},
		"in module.long.address.this ok": {"- in", "  module.long.address.this", "  ok"},
		`a.b["two  more words"] ok`:      {`- a.b["two  more words"]`, "  ok"},
		`stray [" bracket`:               {`- stray ["`, "  bracket"},
	} {
		if got := text.Wrap(given, 12, "- ", "  "); !slices.Equal(got, want) {
			t.Errorf("Wrap(%q) = %q, want %q", given, got, want)
		}
	}
}

func TestOnlyATerminalGetsColour(t *testing.T) {
	screen := text.Open(new(strings.Builder), func(string) string { return "" })
	if got := screen.Paint(text.Red, "x"); got != "x" || screen.Live {
		t.Errorf("a pipe got %q, live %v", got, screen.Live)
	}
	screen.Colour = true
	if got := screen.Paint(text.Red, "x"); got != "\x1b[31mx\x1b[0m" {
		t.Errorf("a terminal got %q", got)
	}
}

func TestPercent(t *testing.T) {
	for share, want := range map[float64]string{0: "0%", 0.0004: "<0.1%", 0.5: "50%", 2.0 / 3: "66.7%", 0.9996: ">99.9%", 1: "100%"} {
		if got := text.Percent(share); got != want {
			t.Errorf("%v: got %s, want %s", share, got, want)
		}
	}
}
