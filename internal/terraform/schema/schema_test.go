package schema_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/driftledger/driftledger/internal/terraform/schema"
)

var (
	rule = schema.Block{Attributes: map[string]schema.Attribute{
		"port": {Type: cty.Number, Required: true},
		"mode": {Type: cty.String, Optional: true, Computed: true},
	}}
	server = schema.Block{
		Attributes: map[string]schema.Attribute{
			"arn":      {Type: cty.String, Computed: true},
			"size":     {Type: cty.Number, Optional: true},
			"tags":     {Type: cty.Map(cty.String), Optional: true},
			"password": {Type: cty.String, Optional: true, WriteOnly: true},
			"token":    {Type: cty.String, Computed: true, Sensitive: true},
		},
		Blocks: map[string]schema.Nested{"check": {Block: rule, Nesting: schema.List}, "rule": {Block: rule, Nesting: schema.Set}},
	}
)

const inAWS = `{"arn":"a","size":2,"tags":{"team":"x","by":"hand"},"check":[{"port":81,"mode":"fast"}],"rule":[{"port":1,"mode":"m"},{"port":2,"mode":"n"}]}`

func live(t *testing.T) cty.Value {
	t.Helper()
	value, err := ctyjson.Unmarshal([]byte(inAWS), server.Type())
	if err != nil {
		t.Fatal(err)
	}
	return value
}

func config(t *testing.T, code string) cty.Value {
	t.Helper()
	value, err := server.Config(code)
	if err != nil {
		t.Fatal(err)
	}
	return value
}

// expect checks the JSON at some paths of a value.
func expect(t *testing.T, value cty.Value, want map[string]string) {
	t.Helper()
	text, err := ctyjson.Marshal(value, server.Type())
	if err != nil {
		t.Fatal(err)
	}
	for path, raw := range want {
		if got := gjson.GetBytes(text, path).Raw; got != raw {
			t.Errorf("%s is %s, want %s", path, got, raw)
		}
	}
}

func TestConfigIsWhatTerraformWouldSend(t *testing.T) {
	expect(t, config(t, `{"size":"3","arn":"a","password":"p","check":[{"port":80}]}`),
		map[string]string{"size": "3", "arn": "null", "password": "null", "check": `[{"mode":null,"port":80}]`, "rule": "[]"})
}

func TestAValueOfTheWrongTypeIsNamedAndNotQuoted(t *testing.T) {
	_, err := server.Config(`{"check":[{"port":"hunter2"}]}`)
	if err == nil || !strings.HasPrefix(err.Error(), "check.port ") || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("got %v", err)
	}
}

func TestAProposalHasTheLiveValuesOfWhatIsComputed(t *testing.T) {
	expect(t, server.Propose(live(t), config(t, `{"check":[{"port":80},{"port":90}],"rule":[{"port":2},{"port":3}]}`)), map[string]string{
		"arn": `"a"`, "size": "null", "check.#.mode": `["fast",null]`, "rule.#(port=2).mode": `"n"`, "rule.#(port=3).mode": "null",
	})
}

func TestKeepTakesOnePathFromAWS(t *testing.T) {
	code := config(t, `{"size":1,"tags":{"team":"y","lost":"z"},"check":[{"port":80}],"rule":[{"port":1}]}`)
	for _, c := range []struct {
		path, spelt string
		paired      bool
		want        map[string]string
	}{
		{"size", "size", true, map[string]string{"size": "2", "tags.team": `"y"`}},
		{"tags.by", "tags[by]", true, map[string]string{"tags": `{"by":"hand","lost":"z","team":"y"}`}},
		{"tags[lost]", "tags[lost]", true, map[string]string{"tags": `{"team":"y"}`}},
		{"check.port", "check.port", true, map[string]string{"check": `[{"mode":null,"port":81}]`}},
		{"rule.port", "rule", false, map[string]string{"rule.#.port": "[1]"}},
		{"", "", true, map[string]string{"size": "2", "arn": "null"}},
	} {
		kept, spelt, paired := schema.Keep(code, server.AsConfig(live(t)), c.path)
		if spelt != c.spelt || paired != c.paired {
			t.Errorf("%q: got %q, %t", c.path, spelt, paired)
		}
		expect(t, kept, c.want)
	}
}

func TestCompareListsWhatOnlyOneSideHas(t *testing.T) {
	onlyState, onlySchema := server.Compare(`{"arn":"a","size":null,"tags":{},"password":null,"zone":"b","check":[{"port":1,"path":"/"}],"rule":[]}`)
	if !slices.Equal(onlyState, []string{"check.path", "zone"}) || !slices.Equal(onlySchema, []string{"check.mode", "token"}) {
		t.Errorf("got %v and %v", onlyState, onlySchema)
	}
}

func TestOnlyAnInstanceThatWasGivenASecretHoldsOne(t *testing.T) {
	for attributes, want := range map[string]bool{`{"token":"t"}`: true, `{"token":""}`: false, `{"token":null,"arn":"a"}`: false} {
		if server.HoldsComputedSecret(attributes) != want {
			t.Errorf("%s: want %t", attributes, want)
		}
	}
}
