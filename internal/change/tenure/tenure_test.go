package tenure_test

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/driftledger/driftledger/internal/change/ownership"
	"github.com/driftledger/driftledger/internal/change/tenure"
	"github.com/driftledger/driftledger/internal/terraform/setting"
)

func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func day(n int) time.Time { return time.Date(2026, 3, 1+n, 0, 0, 0, 0, time.UTC) }

func group(id string) *ownership.Claim {
	if id == "" {
		return nil
	}
	return &ownership.Claim{Address: "aws_security_group.web", Type: "aws_security_group", ID: id}
}

// indexed takes in one version a day, in the given order of days.
func indexed(claims []*ownership.Claim, order []int) tenure.Tenure {
	t := tenure.Tenure{State: "app"}
	for i, n := range order {
		slot := tenure.Slot{Time: day(n)}
		for _, other := range slices.Sorted(slices.Values(order[:i])) {
			if other < n {
				slot.Previous = day(other)
			} else if other > n && slot.Next.IsZero() {
				slot.Next = day(other)
			}
		}
		t = t.With(slot, claims[n])
	}
	return t
}

func inOrder(claims ...*ownership.Claim) tenure.Tenure {
	order := make([]int, len(claims))
	for i := range order {
		order[i] = i
	}
	return indexed(claims, order)
}

func ids(held []tenure.Holding) string {
	var all []string
	for _, h := range held {
		all = append(all, h.ID)
	}
	return fmt.Sprint(all)
}

func TestVersionsInAnyOrderGiveTheSameTenure(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var claims []*ownership.Claim
		var days []int
		for n, id := range rapid.SliceOfN(rapid.SampledFrom([]string{"", "sg-a", "sg-b"}), 1, 7).Draw(t, "versions") {
			claims, days = append(claims, group(id)), append(days, n)
		}
		order := rapid.Permutation(slices.Concat(days, days)).Draw(t, "order")
		if got, want := indexed(claims, order), inOrder(claims...); !got.Equal(want) {
			t.Fatalf("got %+v, want %+v", got, want)
		}
	})
}

func TestAsOf(t *testing.T) {
	history := inOrder(group("sg-a"), group("sg-a"), group("sg-b"), nil, group("sg-c"))
	for _, c := range []struct {
		name           string
		when           time.Time
		current, later string
	}{
		{"the earliest version covers the past", day(-30), "[sg-a]", "[sg-b sg-c]"},
		{"a version of the same second is the call's result", day(2), "[sg-a]", "[sg-b sg-c]"},
		{"a deleted resource keeps its holder", day(2).Add(time.Hour), "[sg-b]", "[sg-c]"},
		{"nothing is held between", day(3).Add(time.Hour), "[]", "[sg-c]"},
		{"the latest version covers the future", day(30), "[sg-c]", "[]"},
	} {
		current, later := tenure.AsOf([]tenure.Tenure{history, history}, c.when)
		if ids(current) != c.current || ids(later) != c.later {
			t.Errorf("%s: got %s then %s, want %s then %s", c.name, ids(current), ids(later), c.current, c.later)
		}
	}
}

func TestAResourceBeingMovedHasOneHolder(t *testing.T) {
	moved := group("sg-a")
	moved.Address = "module.web.aws_security_group.this"
	current, _ := tenure.AsOf([]tenure.Tenure{inOrder(group("sg-a")), inOrder(nil, moved)}, day(2))
	if len(current) != 1 || current[0].Address != moved.Address {
		t.Fatalf("got %+v", current)
	}
}

func TestPruningForgetsSettingsBeforeResources(t *testing.T) {
	claims := []*ownership.Claim{group("sg-first")}
	for n := range 200 {
		c := group("sg-a")
		c.Values = setting.Values{"description": setting.Of(fmt.Sprint(n))}
		claims = append(claims, c)
	}
	pruned := inOrder(claims...).Pruned()
	if len(pruned.Spans) > 64 {
		t.Errorf("%d spans are left", len(pruned.Spans))
	}
	for when, want := range map[time.Time]string{day(1): "[sg-first]", day(5): "[sg-a]", day(300): "[sg-a]"} {
		if current, _ := tenure.AsOf([]tenure.Tenure{pruned}, when); ids(current) != want {
			t.Errorf("on %s: got %s, want %s", when, ids(current), want)
		}
	}
}
