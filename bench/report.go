package main

import (
	"context"
	"fmt"
	"path/filepath"
	"time"

	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/bench/load"
)

// reportBesideTheRelease takes an everyday mix, and one in which every change is out of band, ten to each resource.
func reportBesideTheRelease(ctx context.Context, b *bench) ([]row, error) {
	changes := b.size(50_000)
	everyday, err := b.reportRows(ctx, fmt.Sprintf("report on %s changes", comma(changes)),
		load.Size{Records: changes, Resources: b.size(fullResources), Mix: load.OnlyChanges})
	if err != nil {
		return nil, err
	}
	byHand, err := b.reportRows(ctx, fmt.Sprintf("report on %s changes by hand", comma(changes)),
		load.Size{Records: changes, Resources: b.size(5_000), Mix: load.OnlyByHand})
	return append(everyday, byHand...), err
}

// reportRows has each program scan the same changes into a ledger of its own, and then write reports in turn.
// The changes are of the last seven days, so that every part of the report takes them in. A report stores nothing.
func (b *bench) reportRows(ctx context.Context, work string, size load.Size) ([]row, error) {
	program, err := b.build(ctx, "cmd/driftledger")
	if err != nil {
		return nil, err
	}
	released, err := b.releasedProgram(ctx)
	if err != nil {
		return nil, err
	}
	start := time.Now().UTC().Truncate(24 * time.Hour).Add(-load.Week)
	var trails [2]trail
	for i, program := range []string{program, released} {
		written, err := load.Write(ctx, filepath.Join(b.dir, fmt.Sprintf("report-%d-%d", size.Mix, i)), size, start)
		if err != nil {
			return nil, err
		}
		trails[i] = trail{written, program}
		if _, err := trails[i].scan(ctx); err != nil {
			return nil, err
		}
	}
	var ours, theirs []time.Duration
	var ratios, wallRatios []float64
	for range b.runs {
		var used [2]usage
		for i, t := range trails {
			used[i], err = timed(t.command(ctx, t.program, "report", "--db", ledgerFile, "--out", "report.html"))
			if err != nil {
				return nil, err
			}
		}
		ours, theirs = append(ours, used[0].cpu), append(theirs, used[1].cpu)
		ratios = append(ratios, used[0].cpu.Seconds()/used[1].cpu.Seconds())
		wallRatios = append(wallRatios, used[0].wall.Seconds()/used[1].wall.Seconds())
	}
	ratio := median(ratios)
	return []row{{
		work:     work + ", processor time",
		baseline: fmt.Sprintf("the last release: %.2f s", median(theirs).Seconds()),
		measured: fmt.Sprintf("%.2f s, %.2f×", median(ours).Seconds(), ratio), must: atMost(ratio, 0.2, "%.1f×"),
	}, {
		work: "  by the clock", measured: fmt.Sprintf("%.2f×", median(wallRatios)),
	}}, trails[0].checkReport(ctx)
}

// checkReport fails unless the report counts every change.
func (t trail) checkReport(ctx context.Context) error {
	figures, err := t.command(ctx, t.program, "report", "--db", ledgerFile, "--format", "json", "--out", "-").Output()
	var changes, outOfBand int
	for _, week := range gjson.GetBytes(figures, "trend").Array() {
		changes += int(week.Get("changes").Int())
		outOfBand += int(week.Get("out_of_band").Int())
	}
	if err == nil && (changes != t.Changes || outOfBand != t.OutOfBand) {
		err = fmt.Errorf("the report counts %d changes and %d out of band, of %d and %d", changes, outOfBand, t.Changes, t.OutOfBand)
	}
	return err
}
