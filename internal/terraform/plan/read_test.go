package plan_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/driftledger/driftledger/internal/terraform/plan"
)

const stamp = `"timestamp":"2026-12-01T10:00:00+01:00"`

func planOf(members ...string) string {
	return `{"format_version":"1.2","planned_values":{},` + strings.Join(members, ",") + "}"
}

func list(name string, entries ...string) string {
	return fmt.Sprintf("%q:[%s]", name, strings.Join(entries, ","))
}

func entry(address, action, before, after string, more ...string) string {
	return fmt.Sprintf(`{"address":%q,"mode":"managed","change":{"actions":[%q],"before":%s,"after":%s%s}}`, address, action, before, after, strings.Join(more, ""))
}

func read(text string) (plan.Plan, error) {
	return plan.Read(strings.NewReader(text), "network", time.Time{})
}

func TestOnlyDriftThatWouldBeUndoneCounts(t *testing.T) {
	const (
		clean                     = `module.m["a\"]"].aws_lambda_function.clean[0]`
		undone, other, gone, hush = "aws_lambda_function.undone", "aws_lambda_function.other", "aws_lambda_function.gone", "aws_lambda_function.hush"
	)
	environment := func(value string) string { return `{"environment":[{"variables":{"A":"` + value + `"}}]}` }
	text := planOf(stamp,
		list("resource_drift",
			entry(clean, "update", `{"timeout":1}`, `{"timeout":2}`),
			entry(undone, "update", `{"timeout":1,"version":1}`, `{"timeout":2,"version":2}`),
			entry(other, "update", `{"timeout":1,"tags":null}`, `{"timeout":2,"tags":{}}`),
			entry(hush, "update", environment("one"), environment("hunter2")),
			entry(gone, "delete", `{"id":"gone"}`, `null`),
			entry("aws_lambda_function.dropped", "delete", `{"timeout":1}`, `null`)),
		list("resource_changes",
			entry(clean, "no-op", `{"timeout":2}`, `{"timeout":2}`),
			entry(undone, "update", `{"timeout":2,"version":2}`, `{"timeout":1}`, `,"after_unknown":{"version":true}`),
			entry(other, "update", `{"timeout":2,"tags":{}}`, `{"timeout":2,"tags":{"new":"x"}}`),
			entry(hush, "update", environment("hunter2"), environment("one")),
			entry(gone, "create", `null`, `{"timeout":1}`),
			entry("cloudflare_zone.site", "no-op", `{}`, `{}`)),
		`"configuration":{"root_module":{"module_calls":{"m":{"module":{"resources":[{"address":"aws_lambda_function.clean",
		"expressions":{"vpc_config":[{}],"timeout":{"references":["var.a"]},"handler":{"constant_value":null}}}]}}}}}`)
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	if err != nil {
		t.Fatal(err)
	}
	for _, saved := range []string{text, "\uFEFF" + text + "\r\n", wide} {
		got, err := read(saved)
		if err != nil || !got.Time.Equal(time.Date(2026, 12, 1, 9, 0, 0, 0, time.UTC)) || len(got.Diffs) != 4 {
			t.Fatalf("got %+v, %v", got, err)
		}
		seen := map[string]string{}
		for address, o := range got.Observations {
			seen[address] = fmt.Sprint(o.Action, o.Sets, o.Undoes, o.Gone)
			if strings.Contains(fmt.Sprint(*o), "hunter2") {
				t.Errorf("%s holds a secret: %+v", address, *o)
			}
		}
		want := map[string]string{
			clean: "no-op[timeout vpc_config] [] false", undone: "update[] [timeout] false", other: "update[] [] false",
			hush: "update[] [environment] false", gone: "create[] [] true",
		}
		if diff := cmp.Diff(want, seen); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
	}
}

func TestDigestsFollowTheDiffButNoSecret(t *testing.T) {
	digest := func(after string) string {
		got, err := read(planOf(stamp, list("resource_changes", entry("aws_ssm_parameter.b", "update", `{"tier":"Standard","value":"x"}`, after))))
		if err != nil {
			t.Fatal(err)
		}
		return got.Diffs["aws_ssm_parameter.b"]
	}
	first := digest(`{"tags":{"x":"1","y":"2"},"value":"one"}`)
	if first != digest(`{"value":"two", "tags":{"y":"2", "x":"1"}}`) || first == digest(`{"tags":{"x":"3"},"value":"one"}`) {
		t.Error("the digest depends on layout or a secret, or not on the diff")
	}
}

func TestInconclusivePlans(t *testing.T) {
	prior := `"prior_state":{"values":{"root_module":{"resources":[{"address":"a.b","mode":"managed"},{"address":"data.a.b","mode":"data"}],
		"child_modules":[{"address":"module.m","resources":[{"address":"a.c","index":0,"mode":"managed"}]}]}}}`
	one, two := entry("a.b", "no-op", "{}", "{}"), entry("module.m.a.c[0]", "no-op", "{}", "{}")
	whole := list("resource_changes", one, two)
	for _, c := range []struct {
		text string
		want error
	}{
		{planOf(stamp, prior, whole), nil},
		{planOf(stamp, prior, whole, `"errored":true`), plan.Errored},
		{planOf(stamp, prior, whole, `"complete":false`), plan.Partial},
		{planOf(stamp, prior, list("resource_changes", one)), plan.Partial},
		{planOf(stamp, prior, `"complete":true`), plan.RefreshOnly},
		{planOf(stamp, list("resource_changes", entry("a.b", "delete", "{}", "null"))), plan.DestroysAll},
		{planOf(prior, whole), plan.Undated},
	} {
		if _, err := read(c.text); !errors.Is(err, c.want) {
			t.Errorf("got %v, want %v, for %s", err, c.want, c.text)
		}
	}
}

func TestRefusalsNameTheCauseAndNoValue(t *testing.T) {
	for text, want := range map[string]string{
		"":                                                 "it is empty",
		"PK\x03\x04":                                       "binary plan",
		`{"version":4,"lineage":"l"}`:                      "it is a state",
		`{"format_version":"1.0","values":{}}`:             "it is a state",
		`{"@level":"info"}` + "\n{}":                       "the log of",
		`{"format_version":"1.2","planned_value`:           "cut short",
		"No changes.":                                      "invalid JSON at byte 0",
		planOf(stamp) + planOf(stamp):                      "invalid JSON",
		planOf(`"resource_changes":"hunter2"`):             "unexpected value",
		planOf(`"timestamp":"soon"`):                       "its timestamp",
		planOf(`"resource_drift":[{"address":"aws_a.b"}]`): "at byte",
		planOf(`"x":` + strings.Repeat("[", 300)):          "nests deeper",
	} {
		if _, err := read(text); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%.50q: got %v, want %q", text, err, want)
		}
	}
}
