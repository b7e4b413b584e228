package packed_test

import (
	"maps"
	"slices"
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
