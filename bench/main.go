// Command bench measures driftledger beside baselines taken in the same run, and prints one table.
// It exits with status 1 if a figure misses what it must reach, or could not be measured.
//
//	go run ./bench [-scale 0.1] [BENCHMARK...]
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"time"

	"github.com/driftledger/driftledger/bench/load"
)

// A benchmark is what can be run alone. Each has a file of its own, and gives one or more rows.
type benchmark struct {
	name, about string
	run         func(context.Context, *bench) ([]row, error)
}

// benchmarks are run, and printed, in this order. Those that report memory come first: see peakMiB.
var benchmarks = []benchmark{
	{"scan", "a week's scan beside gzip -dc, and the bytes that it stores", scanBesideGzip},
	{"duckdb", "a scan beside DuckDB filtering the same files", scanBesideDuckDB},
	{"growth", "ten times the records, and ten times the resources", growth},
	{"coverage", "the memory that coverage of a million resources takes", coverageOfAMillion},
	{"report", "the report on 50,000 changes beside the last release's", reportBesideTheRelease},
	{"hot", "one more change on a resource with a long history", hotResource},
	{"query", "the changes of one resource, one actor and one day, among many", queries},
	{"cost", "the price of a million changes on AWS", costPerMillion},
	{"surge", "the busiest partition, with 1,000 accounts at 2,000 changes a second", busiestPartitions},
	{"cold", "ingest's cold start beside an empty function", coldStart},
	{"inspect", "the processor time of inspect beside that of terraform plan", inspectBesidePlan},
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, os.Args[1:], os.Stdout, os.Stderr)
	stop()
	if err != nil && !errors.Is(err, flag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string, stdout, stderr io.Writer) (err error) {
	b := &bench{log: stderr, trails: map[load.Size]trail{}}
	chosen, err := b.parse(args)
	if err != nil {
		return err
	}
	b.dir, err = os.MkdirTemp("", "driftledger-bench-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(b.dir)) }()

	var rows []row
	var failures []error
	for _, c := range chosen {
		b.logf("%s: %s", c.name, c.about)
		start := time.Now()
		measured, err := c.run(ctx, b)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			failures = append(failures, fmt.Errorf("%s could not be measured: %w", c.name, err))
		}
		b.logf("%s: took %s", c.name, time.Since(start).Round(time.Second))
		rows = append(rows, measured...)
	}
	if slices.ContainsFunc(rows, row.missed) {
		failures = append(failures, errors.New("a figure misses what it must reach"))
	}
	return errors.Join(append(failures, printRows(stdout, rows, b.scale))...)
}

// parse takes the flags, and gives the benchmarks that the arguments name, or else all.
func (b *bench) parse(args []string) ([]benchmark, error) {
	flags := flag.NewFlagSet("bench", flag.ContinueOnError)
	flags.SetOutput(b.log)
	flags.Float64Var(&b.scale, "scale", 1, "multiply every size by this; the targets are meant for 1")
	flags.IntVar(&b.runs, "runs", 5, "time each program so often, and take the median")
	flags.StringVar(&b.released, "released", "", "take this `program` for the last release, and do not build that from git")
	flags.Usage = func() {
		b.logf("usage: go run ./bench [flags] [benchmark...]\n\nbenchmarks:")
		for _, c := range benchmarks {
			b.logf("  %-8s %s", c.name, c.about)
		}
		b.logf("\nflags:")
		flags.PrintDefaults()
	}
	if err := flags.Parse(args); err != nil {
		return nil, err
	}
	if !(b.scale > 0) || b.runs < 1 {
		return nil, errors.New("-scale and -runs must be above 0")
	}
	if flags.NArg() == 0 {
		return benchmarks, nil
	}
	for _, name := range flags.Args() {
		if !slices.ContainsFunc(benchmarks, func(c benchmark) bool { return c.name == name }) {
			return nil, fmt.Errorf("no benchmark is called %q: -help lists them, and flags go first", name)
		}
	}
	return slices.DeleteFunc(slices.Clone(benchmarks), func(c benchmark) bool { return !slices.Contains(flags.Args(), c.name) }), nil
}
