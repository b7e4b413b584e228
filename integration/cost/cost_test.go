package cost_test

import (
	"strings"
	"testing"
	"time"

	"github.com/driftledger/driftledger/integration/cost"
)

// A tenth of a second, in which 100 accounts are heard from. make bench plays 1,000 for longer.
func TestNoPartitionIsHot(t *testing.T) {
	t.Parallel()
	surge := cost.Surge{Accounts: 100, Steps: 1, Step: time.Second / 10}
	for _, peak := range surge.Play(t, cost.NewLocal(t, cost.QueueBatch)) {
		t.Logf("%5.0f  %-18s  %s", peak.Rate, peak.Kind(), peak.Key)
		if peak.Rate > cost.PartitionLimit {
			t.Errorf("partition %s takes %.0f write units a second", peak.Key, peak.Rate)
		}
	}
}

// BenchmarkCost gives the dollars for a million of each thing with 90 days of jobs, in full batches unless it says otherwise.
// "idle" is a month of those jobs with no changes, but for the sweep. That is given for one region of one
// account's trail: "folder" for listing it, and "files" for reading a file every five minutes.
func BenchmarkCost(b *testing.B) {
	price := func(mix cost.Mix, batch, n int) float64 {
		_, added := mix.PlayQuarter(b, batch)
		return added.Total().Bill(cost.MemoryMB).PerMillion(n)
	}
	applies, edits, sessions := cost.Mix{Applies: 5}, cost.Mix{Edits: 40}, cost.Mix{Sessions: 200}
	for b.Loop() {
		idle, added := cost.Everyday.PlayQuarter(b, cost.QueueBatch)
		b.ReportMetric(added.Total().Bill(cost.MemoryMB).PerMillion(cost.Everyday.Changes()), "whole")
		b.ReportMetric(monthly(idle.Total())-monthly(idle["sweep"])-monthly(idle[cost.TrailFiles]), "idle")
		b.ReportMetric(monthly(idle["sweep"])/cost.TrailFolders, "folder")
		b.ReportMetric(monthly(idle[cost.TrailFiles])/cost.TrailFolders, "files")
		b.ReportMetric(price(cost.Everyday, 1, cost.Everyday.Changes()), "unbatched")
		b.ReportMetric(price(applies, cost.QueueBatch, applies.Changes()), "applied")
		b.ReportMetric(price(edits, cost.QueueBatch, edits.Changes()), "edited")
		b.ReportMetric(price(sessions, cost.QueueBatch, sessions.Sessions), "sessions")
	}
}

// BenchmarkRate gives the changes a second that ingest and the sealer each sustain.
func BenchmarkRate(b *testing.B) {
	for b.Loop() {
		b.ReportMetric(cost.Everyday.IngestRate(b), "ingest")
		b.ReportMetric(cost.SealingRate(b, 1280), "sealer")
	}
}

// BenchmarkSurge gives the write units a second of the busiest partition of each kind.
func BenchmarkSurge(b *testing.B) {
	surge := cost.Surge{Accounts: 1000, Steps: 2, Step: time.Second}
	for b.Loop() {
		for _, peak := range surge.Play(b, cost.NewLocal(b, cost.QueueBatch)) {
			b.ReportMetric(peak.Rate, strings.ReplaceAll(peak.Kind(), " ", ":"))
		}
	}
}
