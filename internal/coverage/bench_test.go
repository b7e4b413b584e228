package coverage

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"testing"
	"time"

	"github.com/driftledger/driftledger/internal/change/ownership"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/coverage/inventory"
	"github.com/driftledger/driftledger/internal/judge"
)

// BenchmarkMeasure indexes and classes a tagged estate, of which states of 1,000 resources hold 70%.
// The peak is all that the heap has taken from the system, the inventory included.
func BenchmarkMeasure(b *testing.B) {
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(MemoryLimit)) // as the CLI does
	kinds := []struct{ terraform, arn string }{
		{"aws_security_group", "arn:aws:ec2:eu-west-1:%s:security-group/%s"},
		{"aws_iam_role", "arn:aws:iam::%s:role/%s"},
		{"aws_sqs_queue", "arn:aws:sqs:eu-west-1:%s:%s"},
	}
	for _, n := range []int{100_000, 1_000_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			inv := &inventory.Inventory{Source: inventory.ResourceExplorer, Resources: make([]inventory.Resource, n)}
			for i := range n {
				account, id := fmt.Sprintf("%012d", i/5000), fmt.Sprintf("sg-%017x", i)
				inv.Resources[i] = inventory.Resource{
					ARN: fmt.Sprintf(kinds[i%3].arn, account, id), ID: id, Account: account,
					Tags: map[string]string{"owner": "payments", "environment": "production"},
				}
			}
			for b.Loop() {
				f := newFacts()
				for first := 0; first < n; first += 1000 {
					var claims []*ownership.Claim
					for i := first; i < first+700; i++ {
						r, kind := &inv.Resources[i], kinds[i%3].terraform
						claims = append(claims, &ownership.Claim{Address: kind + "." + r.ID, Type: kind, ARN: r.ARN, Account: r.Account, Names: []string{r.ID}})
					}
					f.held.add(&state{State: judge.State{Name: fmt.Sprint(first)}}, claims)
				}
				if got := measure(f, config.Default(), inv, time.Time{}).Total.Managed; got != n*7/10 {
					b.Fatalf("%d of %d are managed", got, n)
				}
			}
			var stats runtime.MemStats
			runtime.ReadMemStats(&stats)
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*n), "ns/resource")
			b.ReportMetric(float64(stats.HeapSys>>20), "peak-MiB")
			if stats.HeapSys > 2<<30 {
				b.Errorf("the heap reached %d MiB, over 2 GiB", stats.HeapSys>>20)
			}
		})
	}
}
