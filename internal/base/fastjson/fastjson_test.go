package fastjson_test

import (
	"bytes"
	"reflect"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"pgregory.net/rapid"

	"github.com/driftledger/driftledger/internal/base/fastjson"
)

var reference = json.JoinOptions(json.Deterministic(true), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

type Inner struct {
	Name  string            `json:"name,omitempty"`
	Count int64             `json:"count,omitzero"`
	Tags  map[string]string `json:"tags,omitzero"`
}

// outer has each kind of field that a stored value does.
type outer struct {
	Inner
	Text  string         `json:"text"`
	At    time.Time      `json:"at,omitzero"`
	Flag  *bool          `json:"flag,omitempty"`
	List  []Inner        `json:"list"`
	Child *Inner         `json:"child,omitempty"`
	Part  Inner          `json:"part,omitzero"`
	Raw   jsontext.Value `json:"raw,omitzero"`
}

func outers() *rapid.Generator[outer] {
	text := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{"", "<a&b>\u2028", "\xff\xc3", "\"\\\x00\x7f", "\U0001F600", "\uFB33"}))
	inner := rapid.Custom(func(t *rapid.T) Inner {
		if rapid.Bool().Draw(t, "empty") {
			return Inner{}
		}
		return Inner{text.Draw(t, "name"), rapid.Int64().Draw(t, "count"), rapid.MapOfN(rapid.String(), text, 0, 4).Draw(t, "tags")}
	})
	raw := rapid.SampledFrom([]string{
		`null`, `{}`, `{"b":1.0,"a":[1e21,-0,0.000001,12345678901234567890]}`, `{"\ufb33":1,"\ud83d\ude00":"\u0041\/<"}`, `{"a":1,"a":2}`, "\"\xff\"", `"\udead"`,
	})
	return rapid.Custom(func(t *rapid.T) outer {
		o := outer{
			Inner: inner.Draw(t, "inner"), Text: text.Draw(t, "text"), Flag: rapid.Ptr(rapid.Bool(), true).Draw(t, "flag"),
			List: rapid.SliceOfN(inner, 0, 3).Draw(t, "list"), Child: rapid.Ptr(inner, true).Draw(t, "child"), Part: inner.Draw(t, "part"),
		}
		if rapid.Bool().Draw(t, "whole") {
			o.At, o.Raw = time.Unix(0, rapid.Int64Min(0).Draw(t, "at")).UTC(), jsontext.Value(raw.Draw(t, "raw"))
		}
		return o
	})
}

func TestAgreesWithTheUsualPackage(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := outers().Draw(t, "value")
		want, err := json.Marshal(value, reference)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := fastjson.Marshal(value); err != nil || !bytes.Equal(got, want) {
			t.Fatalf("Marshal gives %q, %v\nwant %q", got, err, want)
		}

		var read, wantRead outer
		if err := json.Unmarshal(want, &wantRead, reference); err != nil {
			t.Fatal(err)
		}
		data := bytes.Clone(want)
		err = fastjson.Unmarshal(data, &read)
		clear(data)
		if err != nil || !reflect.DeepEqual(read, wantRead) {
			t.Fatalf("Unmarshal gives %+v, %v\nwant %+v", read, err, wantRead)
		}

		canonical := jsontext.Value(want)
		if err := canonical.Canonicalize(reference); err != nil {
			t.Fatal(err)
		}
		if got, err := fastjson.Canonical(value); err != nil || !bytes.Equal(got, canonical) {
			t.Fatalf("Canonical gives %q, %v\nwant %q", got, err, canonical)
		}
	})
}

func TestUnmarshalRefusesWhatIsNotOneValue(t *testing.T) {
	const sound = `{"text":"a\u00e9","unknown":{"list":[1.5e3,true,null,"x\n"],"a long name, to fill a vector":{}}} `
	for at := range len(sound) {
		for c := range 256 {
			text := []byte(sound)
			text[at] = byte(c)
			want := json.Unmarshal(text, new(outer), reference)
			if got := fastjson.Unmarshal(text, new(outer)); (got == nil) != (want == nil) {
				t.Fatalf("%q gives %v, want %v", text, got, want)
			}
		}
	}
}
