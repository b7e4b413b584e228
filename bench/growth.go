package main

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/driftledger/driftledger/bench/load"
)

const (
	// linear is the most that ten times the work may take: a fifth more for noise and deeper B-trees.
	linear = 12
	// flat is the most that memory may grow: a peak depends on when the collector happens to run.
	flat = 1.25
)

// growth holds time to its bound in a new ledger, and in one that already exists.
func growth(ctx context.Context, b *bench) ([]row, error) {
	size := b.standard()
	base, err := b.scansOf(ctx, size, b.runs)
	if err != nil {
		return nil, err
	}
	long, err := b.scansOf(ctx, load.Size{Records: 10 * size.Records, Resources: size.Resources}, 1)
	if err != nil {
		return nil, err
	}
	wide, err := b.scansOf(ctx, load.Size{Records: size.Records, Resources: 10 * size.Resources}, 1)
	if err != nil {
		return nil, err
	}
	memory := long.first.mib / base.first.mib
	return []row{
		slower(fmt.Sprintf("scan %s records into an older ledger", comma(10*size.Records)), base.later, long.later),
		slower("  into a new ledger", base.first, long.first),
		{
			work: "  its peak memory", baseline: fmt.Sprintf("a tenth: %.0f MiB", base.first.mib),
			measured: fmt.Sprintf("%.0f MiB, %.2f×", long.first.mib, memory), must: atMost(memory, flat, "%.2f×"),
		},
		slower(fmt.Sprintf("scan with %s resources", comma(10*size.Resources)), base.first, wide.first),
	}, nil
}

func slower(work string, tenth, whole usage) row {
	ratio := whole.wall.Seconds() / tenth.wall.Seconds()
	return row{
		work: work, baseline: fmt.Sprintf("a tenth: %.2f s", tenth.wall.Seconds()),
		measured: fmt.Sprintf("%.2f s, %.1f×", whole.wall.Seconds(), ratio), must: atMost(ratio, linear, "%.0f×"),
	}
}

// scans is what a load takes as a ledger's first scan, and as a later one.
type scans struct{ first, later usage }

func (b *bench) scansOf(ctx context.Context, size load.Size, runs int) (s scans, err error) {
	t, err := b.trail(ctx, size)
	if err != nil {
		return s, err
	}
	s.first, err = t.repeat(ctx, runs, t.scan)
	if err != nil {
		return s, err
	}
	s.later, err = t.repeat(ctx, runs, t.laterScan)
	if err != nil {
		return s, err
	}
	delete(b.trails, size)
	return s, os.RemoveAll(t.Dir)
}

// repeat gives the median time and the highest peak of several scans.
func (t trail) repeat(ctx context.Context, runs int, scan func(context.Context) (usage, error)) (usage, error) {
	var walls []time.Duration
	var peak float64
	for range runs {
		used, err := scan(ctx)
		if err != nil {
			return usage{}, err
		}
		walls, peak = append(walls, used.wall), max(peak, used.mib)
	}
	return usage{wall: median(walls), mib: peak}, t.check(ctx)
}
