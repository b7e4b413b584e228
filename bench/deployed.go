package main

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"os/exec"
	"slices"
	"strconv"
	"strings"
)

// coldStarts is how many times more than -runs each function is started: a start is short, and noisy.
const coldStarts = 9

// sustainedRate is how many changes a second a hub must keep up with.
const sustainedRate = 2000

func costPerMillion(ctx context.Context, b *bench) ([]row, error) {
	dollars, err := reported(ctx, "BenchmarkCost", 1)
	if err != nil {
		return nil, err
	}
	b.logf("  a month of the same hub's jobs with no changes: $%.2f; and of each region of an account's trail: $%.3f to list, $%.3f to read",
		dollars["idle"], dollars["folder"], dollars["files"])
	b.logf("  a million changes with one record to a batch: $%.2f", dollars["unbatched"])
	b.logf("  a million changes by applies: $%.2f; by hand: $%.2f; a million AssumeRole records: $%.2f", dollars["applied"], dollars["edited"], dollars["sessions"])
	rates, err := reported(ctx, "BenchmarkRate", 1)
	if err != nil {
		return nil, err
	}
	b.logf("  changes a second through ingest: %.0f; through the sealer: %.0f", rates["ingest"], rates["sealer"])
	whole, rate := dollars["whole"], min(rates["ingest"], rates["sealer"])
	return []row{{
		work: "a million changes on AWS, with 90 days of every job", baseline: "AWS Config: about $3,000", measured: fmt.Sprintf("$%.2f", whole),
		must: atMost(whole, 15, "$%.0f"), aim: atMost(whole, 5, "$%.0f"),
	}, {
		work: "changes sustained through ingest and the sealer", measured: fmt.Sprintf("%.0f a second", rate),
		must: target{fmt.Sprint("≥ ", sustainedRate), rate >= sustainedRate},
	}}, nil
}

func busiestPartitions(ctx context.Context, b *bench) ([]row, error) {
	rates, err := reported(ctx, "BenchmarkSurge", 1)
	if err != nil {
		return nil, err
	}
	kinds := slices.SortedFunc(maps.Keys(rates), func(x, y string) int { return cmp.Compare(rates[y], rates[x]) })
	for _, kind := range kinds {
		b.logf("  %4.0f  %s", rates[kind], kind)
	}
	return []row{{
		work: "busiest partition at 2,000 changes a second", measured: fmt.Sprintf("%.0f write units/s, %s", rates[kinds[0]], kinds[0]),
		must: atMost(rates[kinds[0]], 1000, "%.0f"),
	}}, nil
}

func coldStart(ctx context.Context, b *bench) ([]row, error) {
	ms, err := reported(ctx, "BenchmarkColdStart", coldStarts*b.runs)
	if err != nil {
		return nil, err
	}
	empty, ingest, stored, withSDK := ms["empty-ms"], ms["verdict-ms"], ms["stored-ms"], ms["with-sdk-ms"]
	b.logf("  until the change is stored: %.1f ms, %.2f×; with the SDK's part in the calls: %.1f ms, %.2f×", stored, stored/empty, withSDK, withSDK/empty)
	return []row{{
		work: "ingest from start to first verdict, calls to AWS aside", baseline: fmt.Sprintf("an empty function: %.1f ms", empty),
		measured: fmt.Sprintf("%.1f ms, %.2f×", ingest, ingest/empty),
		must:     atMost(ingest/empty, 2, "%.1f×"), aim: atMost(ingest/empty, 1.3, "%.1f×"),
	}}, nil
}

// reported runs one of the Go benchmarks in integration/cost, where the stand-ins for AWS are, and
// gives the figures that it reports, by unit.
func reported(ctx context.Context, name string, times int) (map[string]float64, error) {
	cmd := exec.CommandContext(ctx, "go", "test", "-run", "^$", "-bench", "^"+name+"$", "-timeout", "1h", "-benchtime", fmt.Sprint(times, "x"), module+"/integration/cost")
	output, err := cmd.CombinedOutput()
	if err != nil {
		return nil, fmt.Errorf("run %s: %w\n%s", name, err, bytes.TrimSpace(output))
	}
	figures := map[string]float64{}
	for line := range strings.Lines(string(output)) {
		// A result is the name, the count and the time, then each figure and its unit.
		if fields := strings.Fields(line); len(fields) > 4 && strings.HasPrefix(fields[0], name) {
			for pair := range slices.Chunk(fields[4:], 2) {
				figures[pair[1]], err = strconv.ParseFloat(pair[0], 64)
				if err != nil {
					return nil, fmt.Errorf("read what %s reported: %w", name, err)
				}
			}
		}
	}
	if len(figures) == 0 {
		return nil, fmt.Errorf("%s reported nothing:\n%s", name, output)
	}
	return figures, nil
}
