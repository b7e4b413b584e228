package judge_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/judge"
)

// BenchmarkJudge judges one call that tags more and more instances.
func BenchmarkJudge(b *testing.B) {
	now := time.Date(2026, 12, 1, 9, 0, 0, 0, time.UTC)
	owners := []config.Owner{{Name: "platform", Tags: map[string]string{"team": "platform"}}}
	j := judge.Judge{Config: &config.Config{Owners: owners}, Facts: emptyLedger{}, Now: now}
	for _, n := range []int{1, 10, 100, 1000} {
		items := make([]string, n)
		for i := range items {
			items[i] = fmt.Sprintf(`{"resourceId":"i-%017x"}`, i)
		}
		record := &cloudtrail.Record{
			ID: "e", Time: now, Source: "ec2.amazonaws.com", Name: "CreateTags", Region: "eu-west-1", Recipient: "111111111111",
			Request: jsontext.Value(`{"resourcesSet":{"items":[` + strings.Join(items, ",") + `]},"tagSet":{"items":[{"key":"team","value":"platform"}]}}`),
		}
		b.Run(fmt.Sprint(n, " targets"), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				o := judge.Observe(record)
				if seen, touched := j.Sightings(o), j.Of(o).Change.Resources; len(seen) != n || len(touched) != n {
					b.Fatalf("%d sightings and %d resources", len(seen), len(touched))
				}
			}
		})
	}
}
