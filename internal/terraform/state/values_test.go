package state_test

import (
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/driftledger/driftledger/internal/terraform/state"
)

func TestValuesAreKeptWholeAndOthersApart(t *testing.T) {
	values := `{"id": "a", "policy": "` + strings.Repeat("x", 100_000) + `", "a": [{"b": [{"c": [{"d": "secret"}]}]}]}`
	for format, text := range map[string]string{
		"v4": `{"version": 4, "resources": [
			{"instances": [{"attributes": {"json": "{}"}}], "module": "module.m", "mode": "data", "type": "aws_x", "name": "d"},
			{"mode": "managed", "type": "aws_x", "name": "r", "instances": [{"attributes" : ` + values + `,
				"sensitive_attributes": [[{"value": "a"}, {"value": {"value": 0}}, {"value": "b"}, {"value": "c"}, {"value": "d"}]]}]}]}`,
		"shown": `{"format_version": "1.0", "values": {"root_module": {
			"child_modules": [{"address": "module.m", "resources": [{"address": "data.aws_x.d", "mode": "data", "type": "aws_x", "values": {"json": "{}"}}]}],
			"resources": [{"address": "aws_x.r", "mode": "managed", "type": "aws_x", "values": ` + values + `,
				"sensitive_values": {"a": [{"b": [{"c": [{"d": true}]}]}]}}]}}}`,
	} {
		state, err := state.Read(iotest.HalfReader(strings.NewReader(text)))
		if err != nil || len(state.Instances) != 1 || len(state.Others) != 1 {
			t.Fatalf("%s: want one instance and one other, got the error %v", format, err)
		}
		if in := state.Instances[0]; in.Values != values || !slices.Equal(in.Sensitive, []string{"a.b.c.d"}) {
			t.Errorf("%s: values %.40q, sensitive %q", format, in.Values, in.Sensitive)
		}
		if in := state.Others[0]; in.Address != "module.m.data.aws_x.d" || in.Values != `{"json": "{}"}` {
			t.Errorf("%s: got %+v", format, in)
		}
	}
}
