package tenure_test

import (
	"reflect"
	"testing"

	"pgregory.net/rapid"

	"github.com/driftledger/driftledger/internal/change/ownership"
	"github.com/driftledger/driftledger/internal/change/tenure"
	"github.com/driftledger/driftledger/internal/terraform/setting"
)

func TestARestatementLeavesThePastAsItWas(t *testing.T) {
	claim := rapid.Custom(func(t *rapid.T) *ownership.Claim {
		c := group(rapid.SampledFrom([]string{"", "sg-1", "sg-1", "sg-2"}).Draw(t, "id"))
		if c != nil {
			c.Values = setting.Values{"description": setting.Of(rapid.SampledFrom([]string{"a", "b"}).Draw(t, "description"))}
		}
		return c
	})
	restated := 0
	rapid.Check(t, func(t *rapid.T) {
		claims := rapid.SliceOfN(claim, 2, 6).Draw(t, "versions")
		old, next := inOrder(claims[:len(claims)-1]...), inOrder(claims...)
		if !next.Restates(old) {
			return
		}
		restated++
		for n := -1; n < len(claims); n++ {
			was, wasLater := tenure.AsOf([]tenure.Tenure{old}, day(n))
			is, isLater := tenure.AsOf([]tenure.Tenure{next}, day(n))
			if !reflect.DeepEqual(was, is) || !reflect.DeepEqual(wasLater, isLater) {
				t.Fatalf("on day %d it held %v, later %v, and now holds %v, later %v", n, was, wasLater, is, isLater)
			}
		}
	})
	if restated == 0 {
		t.Error("no version restated another")
	}
}
