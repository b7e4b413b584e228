package packed_test

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/driftledger/driftledger/internal/coverage/packed"
)

func TestWhatIsPackedComesBack(t *testing.T) {
	texts := []string{"", "a", "\x00\xff", strings.Repeat("long", 10_000), ""}
	if got := slices.Collect(packed.Of(texts...).All()); !slices.Equal(got, texts) {
		t.Errorf("got %.20q, want %.20q", got, texts)
	}
	for _, want := range []map[string]string{nil, {}, {"": "", "team": "café"}} {
		m := packed.MapOf(want)
		if got := m.Unpack(); !maps.Equal(got, want) || (got == nil) != (want == nil) || m.Empty() != (len(want) == 0) {
			t.Errorf("got %#v, want %#v", got, want)
		}
	}
}

// With so many texts, about ten pairs of them share a hash.
func TestAnIndexFindsJustThePlacesOfAText(t *testing.T) {
	const distinct = 300_000
	texts := make([]string, distinct, distinct+2)
	for i := range texts {
		texts[i] = strconv.Itoa(i)
	}
	texts = append(texts, "", "0")
	index := packed.NewIndex(len(texts), func(place int) string { return texts[place] })
	for i := 1; i < distinct; i++ {
		if got := index.Find(texts[i]); !slices.Equal(got, []int{i}) {
			t.Fatalf("%q is at %v", texts[i], got)
		}
	}
	for text, want := range map[string][]int{"0": {0, distinct + 1}, "": nil, "absent": nil} {
		if got := index.Find(text); !slices.Equal(got, want) {
			t.Errorf("%q is at %v, want %v", text, got, want)
		}
	}
}
