package input_test

import (
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/driftledger/driftledger/internal/base/input"
)

func TestTextFollowsTheByteOrderMark(t *testing.T) {
	for file, want := range map[string]string{
		"":                      "",
		"aé":                    "aé",
		"\xef\xbb\xbfaé":        "aé",
		"\xff\xfea\x00\xe9\x00": "aé",
		"\xfe\xff\x00a\x00\xe9": "aé",
		"a\xe9":                 "a\xe9",
	} {
		got, err := input.ReadText(iotest.OneByteReader(strings.NewReader(file)), input.Unlimited)
		if err != nil || string(got) != want {
			t.Errorf("%q: got %q, %v", file, got, err)
		}
	}
}

func TestTextOverItsLimitFails(t *testing.T) {
	if got, err := input.ReadText(strings.NewReader("12345"), 5); err != nil || string(got) != "12345" {
		t.Errorf("at the limit: got %q, %v", got, err)
	}
	if _, err := input.ReadText(strings.NewReader("123456"), 5); !errors.Is(err, input.ErrTooLarge) {
		t.Errorf("over the limit: got %v", err)
	}
}

func TestNesting(t *testing.T) {
	for json, want := range map[string]bool{
		`[{"a":1}]`: false, `[[],[],{}]`: false, `["[[[","\"[[["]`: false,
		`[{"a":[]}]`: true, `[[[`: true, `["\\",[[]]]`: true,
	} {
		_, err := io.ReadAll(input.LimitNesting(iotest.OneByteReader(strings.NewReader(json)), 2))
		if got := input.TooDeep(json, 2); got != want || errors.Is(err, input.ErrTooDeep) != want {
			t.Errorf("%s: got %v and %v, want %v", json, got, err, want)
		}
	}
}

func TestMatch(t *testing.T) {
	for _, test := range []struct {
		glob, text string
		want       bool
	}{
		{"", "", true}, {"", "a", false}, {"*", "", true}, {"a*z", "a/b\n/z", true}, {"a*a", "a", false},
		{"*b*b", "abab", true}, {"web[0]", "web[0]", true}, {"web[0]", "web0", false}, {"a?", "ab", false},
	} {
		if got := input.Match(test.glob, test.text); got != test.want {
			t.Errorf("%q on %q: got %v", test.glob, test.text, got)
		}
	}
}

func TestParseTime(t *testing.T) {
	want := time.Date(2026, time.July, 1, 14, 0, 0, 0, time.UTC)
	for _, text := range []string{
		"2026-07-01T16:00:00+02:00", "20260701T140000Z", "2026-07-01 14:00:00,000", "2026-07-01 16:00:00 +0200 UTC",
		"Wed, 01 Jul 2026 14:00:00 GMT", "July 1, 2026 10 am america/new_york",
	} {
		if start, end, err := input.ParseTime(text); err != nil || !start.Equal(want) || !end.Equal(want) {
			t.Errorf("%q: got %v to %v, %v", text, start, end, err)
		}
	}
}

func TestADateAloneIsAllOfItsDay(t *testing.T) {
	start, end, err := input.ParseTime("2026-03-29 Europe/Berlin") // when summer time begins
	if err != nil || start.Format(time.RFC3339) != "2026-03-28T23:00:00Z" || end.Sub(start) != 23*time.Hour {
		t.Errorf("got %v to %v, %v", start, end, err)
	}
}

func TestParseTimeSaysWhatToWrite(t *testing.T) {
	for text, want := range map[string]string{
		"01/02/2026":                "put the year first",
		"2026-07-01 14:00 EST":      "write an offset",
		"2026-02-30":                "write it as",
		"9999-12-31T23:00:00-05:00": "write it as",
		"":                          "write it as",
	} {
		if _, _, err := input.ParseTime(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}
