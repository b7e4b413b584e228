package cost_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/driftledger/driftledger/integration/cost"
	"github.com/driftledger/driftledger/internal/testkit/meter"
)

func TestAMillionChangesAreWithinTheBudget(t *testing.T) {
	t.Parallel()
	idle, added := cost.Everyday.PlayQuarter(t, cost.QueueBatch)
	total, changes := added.Total(), cost.Everyday.Changes()
	bill := total.Bill(cost.MemoryMB)
	t.Logf("\n%s\n%s", bill.Table(changes), total.Profile(changes))
	for _, job := range slices.Sorted(maps.Keys(added)) {
		t.Logf("%-12s  $%5.2f a million changes, and $%.3f a month when idle", job, added[job].Bill(cost.MemoryMB).PerMillion(changes), monthly(idle[job]))
	}
	if price := bill.PerMillion(changes); price > cost.Budget {
		t.Errorf("a million changes cost $%.2f, and may cost $%v", price, cost.Budget)
	}
}

// monthly gives the dollars for a month of 730 hours, of what was used in 90 days.
func monthly(u meter.Usage) float64 { return u.Bill(cost.MemoryMB).Dollars() * 730 / (cost.Days * 24) }
