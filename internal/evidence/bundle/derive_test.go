package bundle

import (
	"crypto/sha256"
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

// The text here is the format: bundles that are out in the world verify only while it holds.
func TestAChangeTakesTheLastAnswerOfItsRunAndDay(t *testing.T) {
	var got []string
	d := deriver{answers: new(answers), change: func(text jsontext.Value) error {
		got = append(got, gjson.GetBytes(text, "run").Raw)
		return nil
	}}
	sum := sha256.Sum256([]byte("ci\x00acme/infra\x00\x007\x000\x00\x000"))
	answer := func(day, found string) entry {
		return entry{Kind: seal.Answer, Day: day, Answer: fmt.Appendf(nil,
			`{"key":{"day":%q,"run":"%x"},"found":%s,"spans":[{"since":"%[1]sT10:00:00Z","until":"%[1]sT11:00:00Z"}]}`, day, sum[:8], found)}
	}
	change := func(day, clock string) entry {
		return entry{Kind: seal.Change, Day: day, Order: day + clock + ".1", Change: fmt.Appendf(nil,
			`{"effect":"change","origin":"pipeline","pipeline":"ci","run":{"id":"7","repository":"acme/infra"},"time":"%sT%sZ"}`, day, clock)}
	}
	for _, e := range []entry{
		answer("2026-12-01", `{"review":"unapproved"}`), answer("2026-12-01", `{"review":"approved","approvers":["lee"]}`), change("2026-12-01", "11:01:00"),
		answer("2026-12-02", `{"review":"approved","approvers":["mei"]}`), change("2026-12-02", "11:01:01"),
		change("2026-12-03", "10:30:00"),
	} {
		if err := d.add(e); err != nil {
			t.Fatal(err)
		}
	}
	want := []string{
		`{"approvers":["lee"],"id":"7","repository":"acme/infra","review":"approved"}`,
		`{"approvers":[],"id":"7","repository":"acme/infra","review":"unknown","review_reason":"the call was not made in the time of the run, or the approval, that it names"}`,
		`{"approvers":[],"id":"7","repository":"acme/infra","review":"unknown"}`,
	}
	if err := d.flush(); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
}
