package html_test

import (
	"bytes"
	"fmt"
	"testing"

	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/testkit/storetest"
	"github.com/driftledger/driftledger/internal/testkit/story"
	"github.com/driftledger/driftledger/internal/view/html"
)

// BenchmarkWrite has ten out-of-band changes to each finding, all in the charted weeks.
func BenchmarkWrite(b *testing.B) {
	for _, changes := range []int{5_000, 50_000} {
		b.Run(fmt.Sprint(changes), func(b *testing.B) {
			s := story.New(b, storetest.SQLite(b))
			records := make([]*cloudtrail.Record, changes)
			for i := range records {
				records[i] = dana.Retain(story.At(float64(i)/10), fmt.Sprint("group-", i/10), 1+i%10)
			}
			s.Play(records...)
			var page bytes.Buffer
			for b.Loop() {
				page.Reset()
				if err := html.Write(b.Context(), &page, html.Input{Ledger: s.Ledger, Config: s.Config, Now: s.Clock}); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(page.Len()), "page-bytes")
		})
	}
}
