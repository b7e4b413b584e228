package state_test

import (
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/driftledger/driftledger/internal/terraform"
	"github.com/driftledger/driftledger/internal/terraform/state"
)

const (
	v4 = `{"version": 4, "serial": 7, "lineage": "l", "outputs": {"o": {"value": "HUSH"}}, "resources": [
	{"mode": "data", "type": "aws_vpc", "name": "seen", "instances": [{"attributes": {"id": "vpc-1"}}]},
	{"instances": [{"attributes": {"id": "x"}}], "mode": "managed", "name": "x", "type": "google_project"},
	{"instances": [
		{"index_key": "é\"${x}", "status": "tainted",
		 "attributes": {"id": "i-1", "none": null, "empty": "", "policy": "{}", "size": 8, "key": "HUSH", "vars": {"a": "HUSH"},
			"disk": [{"type": "gp3", "pass": "HUSH"}], "tags": {"a.b": "c", "s": "HUSH"}, "tags_all": {"s": "HUSH"}},
		 "sensitive_attributes": [[{"type": "get_attr", "value": "key"}],
			[{"type": "get_attr", "value": "disk"}, {"type": "index", "value": {"value": 0, "type": "number"}}, {"type": "get_attr", "value": "pass"}],
			[{"type": "get_attr", "value": "tags"}, {"type": "index", "value": {"value": "s", "type": "string"}}]]},
		{"index_key": 0, "deposed": "5c1e", "attributes_flat": {"id": "i-0"}}
	], "mode": "managed", "module": "module.a[0]", "name": "web", "type": "aws_instance"}]}`

	v3 = `{"version": 3, "modules": [{"resources": {
	"data.aws_vpc.seen": {"primary": {"id": "vpc-1"}},
	"aws_instance.web.1": {"primary": {"id": "i-1", "attributes": {"disk.#": "1", "disk.2541.size": "8",
		"env.0.vars.a": "HUSH", "tags.%": "1", "tags.a.b": "c"}}, "deposed": [{"id": "i-0"}]}
	}, "path": ["root", "a", "b"]}]}`

	shown = `{"format_version": "1.0", "values": {"root_module": {"child_modules": [{"resources": [
	{"address": "module.a.data.aws_vpc.seen", "mode": "data", "type": "aws_vpc", "values": {"id": "vpc-1"}},
	{"address": "module.a.aws_instance.web[0]", "mode": "managed", "type": "aws_instance", "index": 0,
	 "values": {"id": "i-1", "disk": [{"pass": "HUSH"}]}, "sensitive_values": {"disk": [{"pass": true}]}},
	{"address": "aws_instance.old", "mode": "managed", "type": "aws_instance", "index": 1, "values": {"id": "i-2"}}
	], "address": "module.a"}]}}}`
)

func describe(t *testing.T, in io.Reader) []string {
	t.Helper()
	state, err := state.Read(in)
	if err != nil {
		t.Fatal(err)
	}
	var lines []string
	for _, instance := range state.Instances {
		line := instance.Address
		for _, a := range instance.Attributes {
			line += " " + a.Path + "=" + a.Value
		}
		lines = append(lines, line)
	}
	return lines
}

func TestEveryFormatInEveryEncoding(t *testing.T) {
	encodings := map[string]encoding.Encoding{
		"UTF-8": unicode.UTF8, "BOM": unicode.UTF8BOM,
		"UTF-16LE": unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), "UTF-16BE": unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	}
	for _, test := range []struct {
		name, text string
		want       []string
	}{
		{"v4", v4, []string{
			`module.a[0].aws_instance.web["é\"$${x}"] id=i-1 size=8 disk.type=gp3 disk.#=1 tags.a.b=c`,
			`module.a[0].aws_instance.web[0] (deposed object 5c1e) id=i-0`,
		}},
		{"v3", v3, []string{
			`module.a.module.b.aws_instance.web[1] disk.#=1 disk.size=8 tags.a.b=c id=i-1`,
			`module.a.module.b.aws_instance.web[1] (deposed object 1) id=i-0`,
		}},
		{"show", shown, []string{`module.a.aws_instance.web[0] id=i-1 disk.#=1`, `module.a.aws_instance.old[1] id=i-2`}},
		{"no resources", `{"version": 4, "resources": []}`, nil},
	} {
		for name, e := range encodings {
			t.Run(test.name+"/"+name, func(t *testing.T) {
				saved, err := e.NewEncoder().String(strings.ReplaceAll(test.text, "\n", "\r\n"))
				if err != nil {
					t.Fatal(err)
				}
				if diff := cmp.Diff(test.want, describe(t, iotest.OneByteReader(strings.NewReader(saved)))); diff != "" {
					t.Errorf("(-want +got):\n%s", diff)
				}
			})
		}
	}
}

var refusals = []struct {
	text string
	want error
	says string
}{
	{"", state.ErrEmpty, "empty"},
	{" \r\n", state.ErrEmpty, "empty"},
	{`{"serial": 3, "encrypted_data": "AAAA", "encryption_version": "v0"}`, state.ErrEncrypted, "tofu show -json"},
	{`{"version": 5, "resources": []}`, state.ErrVersion, `"5"`},
	{`{"format_version": "2.0", "values": {}}`, state.ErrVersion, `"2.0"`},
	{`{"format_version": "1.0"}`, state.ErrNotState, "finds no state"},
	{`{"format_version": "1.2", "planned_values": {}}`, state.ErrNotState, "a plan"},
	{`{"version": 3, "backend": {"type": "s3"}, "modules": [{"path": ["root"], "resources": {}}]}`, state.ErrNotState, "backend"},
	{`{"Records": []}`, state.ErrNotState, "no version"},
	{`{"version": 4}`, state.ErrNotState, "resources"},
	{`{"version": 4, "resources": [{"name": "x"}]}`, state.ErrNotState, "lacks its mode"},
	{`{"version": 4, "resources": {}}`, state.ErrNotState, "expected a list at byte 29"},
	{`resource "aws_vpc" "main" {}`, state.ErrNotState, "invalid JSON at byte 0"},
	{v4[:300], state.ErrNotState, "cut short"},
	{v4 + v4, state.ErrNotState, "more JSON"},
	{`{"outputs": ` + strings.Repeat("[", terraform.MaxNesting), state.ErrTooDeep, "200"},
}

func TestWhatIsNotAStateIsNeverAnEmptyOne(t *testing.T) {
	for _, test := range refusals {
		if _, err := state.Read(strings.NewReader(test.text)); !errors.Is(err, test.want) || !strings.Contains(err.Error(), test.says) {
			t.Errorf("%.60q: got %v, want %v that says %q", test.text, err, test.want, test.says)
		}
	}
}

func TestAFailedReadKeepsItsCause(t *testing.T) {
	lost := errors.New("connection lost")
	if _, err := state.Read(io.MultiReader(strings.NewReader(v4[:300]), iotest.ErrReader(lost))); !errors.Is(err, lost) {
		t.Errorf("got %v, want %v", err, lost)
	}
}

func FuzzRead(f *testing.F) {
	for _, text := range []string{v4, v3, shown} {
		f.Add(text)
	}
	for _, test := range refusals {
		f.Add(test.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		state, err := state.Read(strings.NewReader(text))
		if (state == nil) == (err == nil) {
			t.Fatalf("got both or neither of %v and %v", state, err)
		}
		if err != nil {
			return
		}
		for _, in := range state.Instances {
			if !strings.HasPrefix(in.Type, "aws_") {
				t.Errorf("kept %s of type %q", in.Address, in.Type)
			}
		}
	})
}
