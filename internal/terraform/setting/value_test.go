package setting_test

import (
	"net/url"
	"strings"
	"testing"

	"github.com/driftledger/driftledger/internal/terraform/setting"
)

func TestDocumentsAreComparedByMeaning(t *testing.T) {
	statement := func(members string) string { return `{"Statement":[{` + members + `}]}` }
	for _, tc := range []struct {
		a, b string
		same bool
	}{
		{`{"a":1,"b":[1,2]}`, "{\n \"b\": [1, 2], \"a\": 1}", true},
		{`{"b":[1,2]}`, `{"b":[2,1]}`, false},
		{`{"b":[1]}`, `{"b":1}`, false},
		{`{"b":"1"}`, `{"b":1}`, false},
		{statement(`"Action":["a","b"]`), `{"Statement":{"Sid":"","Action":["b","a","a"]}}`, true},
		{statement(`"Action":"a b"`), url.QueryEscape(statement(`"Action":["a b"]`)), true},
		{statement(`"Condition":{"Bool":{"k":false}}`), statement(`"Condition":{"Bool":{"k":"false"}}`), true},
		{statement(`"Principal":{"AWS":"111111111111"}`), statement(`"Principal":{"AWS":["arn:aws:iam::111111111111:root"]}`), true},
		{statement(`"Principal":{"AWS":"111111111111"}`), statement(`"Principal":{"AWS":"arn:aws:iam::111111111111:user/root"}`), false},
		{statement(`"Action":"a"`), statement(`"NotAction":"a"`), false},
		{statement(`"Sid":"a"`), statement(`"Sid":"b"`), false},
		{`{"Statement":[{"Action":"a","Resource":"x"},{"Action":"b","Resource":"y"}]}`, `{"Statement":[{"Action":"a","Resource":"y"},{"Action":"b","Resource":"x"}]}`, false},
	} {
		if a, b := setting.Of(tc.a), setting.Of(tc.b); a.Equals(b) != tc.same || a.Differs(b) == tc.same {
			t.Errorf("%s and %s give %q and %q, want the same: %t", tc.a, tc.b, a, b, tc.same)
		}
	}
	if got := setting.OfPolicy(`{"Statement":[{"Act`); got != unknown {
		t.Errorf("a policy that was cut gives %q", got)
	}
}

func TestWhatIsNotKnownNeitherEqualsNorDiffers(t *testing.T) {
	for _, v := range []setting.Value{unknown, setting.Opaque("a")} {
		for _, other := range []setting.Value{unknown, absent, setting.Of("a"), setting.Opaque("b")} {
			if v.Equals(other) || v.Differs(other) {
				t.Errorf("%q can be compared with %q", v, other)
			}
		}
	}
}

func TestKeysThatCannotBeShownStayDistinct(t *testing.T) {
	long := strings.Repeat("é", 300)
	for _, keys := range [][2]string{{long + "a", long + "b"}, {"a\nb", "a\tb"}} {
		if a, b := setting.Key("tags", keys[0]), setting.Key("tags", keys[1]); a == b || strings.Contains(a, keys[0]) || !setting.Under(a, "tags") {
			t.Errorf("%q give %q and %q", keys, a, b)
		}
	}
}
