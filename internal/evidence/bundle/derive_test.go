package bundle

import (
	"fmt"
	"slices"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/evidence/seal"
)

func TestEachChangeIsListedOnceAsLastAmended(t *testing.T) {
	var got []string
	d := deriver{change: func(text jsontext.Value) error {
		got = append(got, gjson.GetBytes(text, "order").Str)
		return nil
	}}
	for _, e := range [][3]string{
		{seal.Change, "T1.000-a.1", "change"},
		{seal.Amendment, "T2.000-b.2", "change"}, // moved to an earlier time
		{seal.Amendment, "T2.000-b.3", "change"},
		{seal.Change, "T3.000-b.1", "change"},
		{seal.Change, "T4.000-c.1", "change"},
		{seal.Amendment, "T4.000-c.2", "read"},
	} {
		if err := d.add(entry{Kind: e[0], Order: e[1], Change: fmt.Appendf(nil, `{"order":%q,"effect":%q}`, e[1], e[2])}); err != nil {
			t.Fatal(err)
		}
	}
	if err := d.flush(); err != nil || !slices.Equal(got, []string{"T1.000-a.1", "T2.000-b.3"}) {
		t.Errorf("got %q, %v", got, err)
	}
}
