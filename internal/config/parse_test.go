package config_test

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"golang.org/x/text/encoding/unicode"

	"github.com/driftledger/driftledger/internal/config"
)

const clean = `version: 1
accounts: {"012345670123": prod}
pipelines:
  - name: ci
    roles: ["arn:aws:iam::*:role/ci/apply"]
    assumed_by: ["repo:acme/infra:*"]
owners:
  - {name: pay, slack: "#pay", tags: {tier: "1.10", live: "true"}, accounts: ["012345670123"]}
default_owner: pay
states:
  - {name: a, source: a.tfstate, owner: pay, pipeline: [ci], account: "012345670123"}
  - {name: b, source: b.tfstate, owner: pay, pipeline: [ci], account: "012345670123"}
`

const casual = `# Ours.
---
accounts:
  012345670123: prod   # no quotes
default_owner: &pay pay
pipelines:
- name: ci
  roles: arn:aws:iam::*:role/ci/apply
  sessions:
  assumed_by: [repo:acme/infra:*]
automation: []
owners:
  - name: *pay
    slack: '#pay'
    tags: {live: true, tier: 1.10}
    accounts:
      - 0123-4567-0123
states:
  - &first
    name: !!str a
    source: >-
      a.tfstate
    owner: *pay
    pipeline: ci
    account: 012345670123
  - name: b
    <<: *first
    source: b.tfstate
`

func parse(tb testing.TB, text string) *config.Config {
	tb.Helper()
	c, err := config.Parse("driftledger.yaml", []byte(text))
	if err != nil {
		tb.Fatal(err)
	}
	return c
}

func TestAFileMeansTheSameHoweverItWasSaved(t *testing.T) {
	want := parse(t, clean)
	if want.AccountName("012345670123") != "prod" || want.States[1].Pipeline[0] != "ci" || want.Owners[0].Tags["tier"] != "1.10" {
		t.Fatalf("misread the clean file: %+v", want)
	}
	utf16 := func(order unicode.Endianness) string {
		text, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(clean, "\n", "\r\n"))
		if err != nil {
			t.Fatal(err)
		}
		return text
	}
	for name, text := range map[string]string{
		"BOM":              "\uFEFF" + clean,
		"CRLF":             strings.ReplaceAll(casual, "\n", "\r\n"),
		"CR":               strings.ReplaceAll(casual, "\n", "\r"),
		"UTF-16LE":         utf16(unicode.LittleEndian),
		"UTF-16BE":         utf16(unicode.BigEndian),
		"Latin-1 comment":  "# caf\xe9\n" + clean,
		"no final newline": strings.TrimSpace(clean),
		"trailing space":   strings.ReplaceAll(casual, "\n", "  \n"),
		"document markers": "%YAML 1.2\n---\n" + clean + "...\n",
		"repeated ---":     "---\n# Ours.\n---\n" + clean,
		"closing ---":      clean + "---\n",
		"casual":           casual,
	} {
		t.Run(name, func(t *testing.T) {
			if diff := cmp.Diff(want, parse(t, text), cmpopts.IgnoreFields(config.Config{}, "Text")); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestAnEmptyFileIsTheDefault(t *testing.T) {
	for _, text := range []string{"", "\n\n", "# later\n", "---\n", "{}", "version: 1", "\uFEFF", "owners:\nmodules:\n"} {
		if diff := cmp.Diff(config.Default(), parse(t, text), cmpopts.IgnoreFields(config.Config{}, "Text", "Blank")); diff != "" {
			t.Errorf("%q: %s", text, diff)
		}
		if got, want := parse(t, text).Blank, strings.Trim(text, "\n\uFEFF") == ""; got != want {
			t.Errorf("%q: Blank is %t", text, got)
		}
	}
}

func TestTheHashFollowsTheMeaning(t *testing.T) {
	if parse(t, clean).Hash == parse(t, strings.Replace(clean, "ci/apply", "ci/*", 1)).Hash {
		t.Error("another role gave the same hash")
	}
	moved, err := config.Parse("s3://bucket/team/config.yaml", []byte(clean))
	if err != nil || moved.Hash != parse(t, clean).Hash {
		t.Errorf("moving the file altered its hash: %v", err)
	}
}

func TestCapturesStandForOwnersPipelinesAndAccounts(t *testing.T) {
	c := parse(t, `states:
  - source: s3://states/{account}/{team}/*.tfstate
    name: "{team}"
    owner: "{team}"
    pipeline: ["{team}-ci"]
    account: "{account}"
    code: code/{team}
`)
	if got := c.States[0]; got.Owner != "{team}" || got.Account != "{account}" {
		t.Errorf("got %+v", got)
	}
}

func TestRolePatternsThatAreAccepted(t *testing.T) {
	for _, pattern := range []string{
		"arn:aws-us-gov:iam::*:role/a", "arn:*:iam::111111111111:role/a/*", "arn:aws:iam::1111*:*", "arn:aws:iam::*", "*:role/a",
	} {
		if _, err := config.Parse("f", fmt.Appendf(nil, "automation: [{name: a, roles: [%q]}]", pattern)); err != nil {
			t.Error(err)
		}
	}
}

func TestEveryMistakeNamesItsLine(t *testing.T) {
	role := func(pattern string) string {
		return fmt.Sprintf("pipelines:\n  - name: ci\n    roles:\n      - %q\n", pattern)
	}
	for _, tc := range []struct{ text, want string }{
		{"version: 1\npiplines: []", `2: unknown key "piplines"; did you mean "pipelines"?`},
		{"pipelines:\n  - name: a\n    assumedBy: x", `3: unknown key "assumedBy"; did you mean "assumed_by"?`},
		{"# a  \r\n\r\nowners:  # b\r\n  - name: >-\r\n      a\r\n\r\n    slak: 'x'  \r\n", `7: unknown key "slak"; did you mean "slack"?`},
		{"Owners: []", `1: unknown key "Owners"; did you mean "owners"?`},
		{"modules:\n  zebra: 1", `2: unknown key "zebra"; the keys here are approved`},
		{"\nversion: one", `2: version takes a whole number, not "one"`},
		{"widgets: 1\nversion: 2", "2: version 2 is newer than this driftledger"},
		{"version: -1", "1: there is no version -1"},
		{"- a", "1: the file takes keys with values, not a list"},
		{"owners:\n  name: a", `2: owners takes a list, with "- " before each entry, not keys with values`},
		{"default_owner: [a]", "1: default_owner takes one value, not a list"},
		{"states:\n  - source: a\n    owner: {team}", `3: states[0].owner takes one value, not keys with values; put a capture in quotes`},
		{"owners:\n  - name: a\n  - name: a", `3: owner "a" is already defined on line 2`},
		{"owners:\n  - slack: a", "2: this owner has no name"},
		{"version: 1\nversion: 1", `2: not valid YAML: mapping key "version" already defined`},
		{"owners: [{name: payments}]\ndefault_owner: payment", `2: unknown owner "payment"; did you mean "payments"?`},
		{"states:\n  - source: a\n    pipeline: ci", `3: unknown pipeline "ci"; define it under pipelines`},
		{"states:\n  - name: a", "2: this state has no source"},
		{"states:\n  - source: gs://a/b", `2: source "gs://a/b" is not a path`},
		{"states:\n  - source: a/{team}\n    owner: '{teams}'", `3: the source has no capture "{teams}"; did you mean "{team}"?`},
		{"states:\n  - source: a\n    region: eu-west-1a", `3: "eu-west-1a" is not a region code`},
		{"accounts:\n  111111111111: a\n  12345678901: b", `3: "12345678901" is not an account id`},
		{"accounts:\n  111111111111: a\n  1111-1111-1111: b", "3: account 111111111111 is named twice"},
		{"modules:\n  approved: ['']", "2: an empty pattern"},
		{role("apply"), `4: "apply" is not a role ARN pattern; did you mean "arn:aws:iam::*:role/apply"?`},
		{role("arn:aws:sts::*:assumed-role/a/*"), "4: \"arn:aws:sts::*:assumed-role/a/*\" is not a role ARN pattern; that is a session's ARN"},
		{role("arn:aws:iam::*:user/ci"), "4: \"arn:aws:iam::*:user/ci\" is not a role ARN pattern; only a role earns trust"},
		{role("arn:aws:iam::123:role/a"), "4: \"arn:aws:iam::123:role/a\" is not a role ARN pattern; its account"},
		{role("arn:aws:iam:eu-west-1:*:role/a"), "4: \"arn:aws:iam:eu-west-1:*:role/a\" is not a role ARN pattern"},
		{role("arn:aws:iam:111111111111:role/a"), "4: \"arn:aws:iam:111111111111:role/a\" is not a role ARN pattern"},
		{"owners:\n  - name: a\n    slack: #pay-infra\n", `3: YAML reads an unquoted # as a comment; write slack: "#pay-infra"`},
		{"owners:\n  - {name: a, slack: #pay, tags: {a: b}}\n", `2: YAML reads an unquoted # as a comment; write slack: "#pay"`},
		{"pipelines:\n  - name: a\n    sessions: [*-ci]", `3: YAML reads "*-ci" as an alias`},
		{"owners: &a [*a]", `1: YAML reads "*a" as an alias`},
		{"version:\u00a01\nowners: []", "1: not valid YAML: unexpected key name; the line has a no-break space, so type its spaces again"},
		{"owners:\n\t- name: a", "2: not valid YAML: found character ' ' that cannot start any token; indent with spaces, not tabs"},
		{"version: 1\n---\nowners: []", "3: a second YAML document"},
		{"v\x00e\x00r\x00", "1: not a text file"},
		{"\nowners: " + strings.Repeat("[", 10_000), "2: nested deeper than the limit"},
		{strings.Repeat("- ", 10_000) + "a", "1: nested deeper than the limit"},
		{"accounts:\n" + strings.Repeat("  a: b\n", 10_001), "10002: over the limit of 10000 entries"},
		{"owners: " + strings.Repeat("&a !b ", 10_000), "1: nested deeper than the limit"},
		{"owners: [" + strings.Repeat("a,", 50_000), "1: over the limit of 100000 YAML tokens"},
		{strings.Repeat("k", 600) + ": 1", "1: a key is over the limit"},
		{strings.Repeat("#", config.MaxSize+1), " over the limit of 1 MiB"},
	} {
		_, err := config.Parse("f.yaml", []byte(tc.text))
		if err == nil || !strings.HasPrefix(err.Error(), "f.yaml:"+tc.want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("%.80q\n got %v\nwant f.yaml:%s", tc.text, err, tc.want)
		}
	}
}

func TestMistakesAreReportedTogether(t *testing.T) {
	_, err := config.Parse("f", []byte("default_owner: x\naccounts: {1: a}"))
	first, ok := errors.AsType[*config.Mistake](err)
	if !ok || first.Line != 1 || !strings.Contains(err.Error(), "\nf:2: ") {
		t.Errorf("got %v", err)
	}
	_, err = config.Parse("f", []byte("owners:\n"+strings.Repeat("  - zebra: 1\n", 500)))
	if err == nil || !strings.HasSuffix(err.Error(), "f: stopped after 20 mistakes") {
		t.Errorf("got %v", err)
	}
}

func TestAliasesCannotExpandWithoutBound(t *testing.T) {
	text := "owners:\n  - &o0 {name: a}\n"
	for i := range 40 {
		text += fmt.Sprintf("  - &o%d {<<: [*o%d, *o%d]}\n", i+1, i, i)
	}
	if _, err := config.Parse("f", []byte(text)); err == nil || !strings.Contains(err.Error(), "aliases expand past the limit") {
		t.Errorf("got %v", err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(clean))
	f.Add([]byte(casual))
	f.Add([]byte("? a\n: &b !!map {<<: [*b], c: |\n}"))
	f.Fuzz(func(t *testing.T, data []byte) {
		c, err := config.Parse("f.yaml", data)
		if err != nil {
			if !strings.HasPrefix(err.Error(), "f.yaml:") {
				t.Fatalf("the error does not name the file: %v", err)
			}
			return
		}
		if again, err := config.Parse("f.yaml", data); err != nil || !reflect.DeepEqual(c, again) {
			t.Fatalf("a second reading differs: %v", err)
		}
	})
}

func BenchmarkParse(b *testing.B) {
	for _, n := range []int{1000, 8000} {
		var text strings.Builder
		text.WriteString("accounts:\n")
		for i := range n {
			fmt.Fprintf(&text, "  %012d: a%d\n", i, i)
		}
		text.WriteString("states:\n")
		for i := range n {
			fmt.Fprintf(&text, "  - name: s%d\n    source: s3://states/s%d.tfstate\n", i, i)
		}
		b.Run(fmt.Sprintf("%d accounts and states", n), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				parse(b, text.String())
			}
		})
	}
}
