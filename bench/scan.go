package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/bench/load"
)

const (
	fullRecords   = 200_000
	fullResources = 10_000
	ledgerFile    = "ledger/ledger.db"
)

var loadStart = time.Date(2026, 3, 2, 0, 0, 0, 0, time.UTC)

// trail is a load on disk, with the program that scans it.
type trail struct {
	*load.Trail
	program string
}

// trail writes a load of a size, unless this run already has.
func (b *bench) trail(ctx context.Context, size load.Size) (trail, error) {
	if t, ok := b.trails[size]; ok {
		return t, nil
	}
	program, err := b.build(ctx, "cmd/driftledger")
	if err != nil {
		return trail{}, err
	}
	written, err := load.Write(ctx, filepath.Join(b.dir, fmt.Sprintf("load-%d-%d", size.Records, size.Resources)), size, loadStart)
	if err != nil {
		return trail{}, err
	}
	b.trails[size] = trail{written, program}
	return b.trails[size], nil
}

func (b *bench) standard() load.Size {
	return load.Size{Records: b.size(fullRecords), Resources: b.size(fullResources)}
}

func (t trail) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = t.Dir
	return cmd
}

// scan indexes the states and scans the trail, into a new ledger.
func (t trail) scan(ctx context.Context) (usage, error) {
	if err := t.emptyLedger(); err != nil {
		return usage{}, err
	}
	return t.timedScan(ctx, t.Logs)
}

// laterScan is scan into a ledger that an earlier run has made, and given the states.
func (t trail) laterScan(ctx context.Context) (usage, error) {
	if err := t.emptyLedger(); err != nil {
		return usage{}, err
	}
	if _, err := t.timedScan(ctx); err != nil {
		return usage{}, err
	}
	return t.timedScan(ctx, t.Logs)
}

// ledgerBytes is the size of the ledger, which is one file once a scan has ended.
func (t trail) ledgerBytes() (int64, error) {
	info, err := os.Stat(filepath.Join(t.Dir, ledgerFile))
	if err != nil {
		return 0, err
	}
	return info.Size(), nil
}

func (t trail) emptyLedger() error {
	folder := filepath.Join(t.Dir, "ledger")
	return errors.Join(os.RemoveAll(folder), os.Mkdir(folder, 0o700))
}

func (t trail) timedScan(ctx context.Context, inputs ...string) (usage, error) {
	return timed(t.command(ctx, t.program, append([]string{"scan", "--db", ledgerFile}, inputs...)...))
}

// check fails unless the last scan did the whole job: a quick scan that loses changes is no result.
func (t trail) check(ctx context.Context) error {
	cmd := t.command(ctx, t.program, "changes", "--db", ledgerFile, "--since", t.Start.Format(time.DateOnly), "--format", "jsonl")
	var joined, outOfBand int
	err := eachLine(cmd, func(line []byte) {
		if gjson.GetBytes(line, "resources.0.address").Str != "" {
			joined++
		}
		if gjson.GetBytes(line, "out_of_band").Bool() {
			outOfBand++
		}
	})
	if err == nil && (joined != t.Changes || outOfBand != t.OutOfBand) {
		err = fmt.Errorf("the scan stored %d changes with an address and %d out of band, of %d and %d", joined, outOfBand, t.Changes, t.OutOfBand)
	}
	return err
}

// race is a scan's times beside a rival's. They run in turn, so that a busy spell slows both.
type race struct {
	scan, rival time.Duration // medians
	ratio       float64       // the median of each turn's
	mib         float64       // the scan's highest peak
}

func (t trail) race(ctx context.Context, runs int, scan func(context.Context) (usage, error), rival func() (usage, error)) (race, error) {
	var scans, rivals []time.Duration
	var ratios, peaks []float64
	for range runs {
		ours, err := scan(ctx)
		if err != nil {
			return race{}, err
		}
		theirs, err := rival()
		if err != nil {
			return race{}, err
		}
		scans, rivals = append(scans, ours.wall), append(rivals, theirs.wall)
		ratios, peaks = append(ratios, ours.wall.Seconds()/theirs.wall.Seconds()), append(peaks, ours.mib)
	}
	return race{median(scans), median(rivals), median(ratios), slices.Max(peaks)}, t.check(ctx)
}

func (r race) measured() string { return fmt.Sprintf("%.2f s, %.2f×", r.scan.Seconds(), r.ratio) }

// raceSecondWeek scans the week before a trail, once, and races scans of the trail into copies of the ledger that this made.
// It also gives the bytes that a scan adds to that ledger.
func (t trail) raceSecondWeek(ctx context.Context, runs int, before *load.Trail, rival func() (usage, error)) (race, int64, error) {
	if _, err := (trail{before, t.program}).scan(ctx); err != nil {
		return race{}, 0, err
	}
	bytesBefore, err := t.ledgerBytes()
	if err != nil {
		return race{}, 0, err
	}
	ledger, kept := filepath.Join(t.Dir, ledgerFile), filepath.Join(t.Dir, "first-week.db")
	if err := os.Rename(ledger, kept); err != nil {
		return race{}, 0, err
	}
	r, err := t.race(ctx, runs, func(ctx context.Context) (usage, error) {
		if err := errors.Join(t.emptyLedger(), copyToDisk(ledger, kept)); err != nil {
			return usage{}, err
		}
		return t.timedScan(ctx, t.Logs)
	}, rival)
	if err != nil {
		return race{}, 0, err
	}
	bytesAfter, err := t.ledgerBytes()
	return r, bytesAfter - bytesBefore, err
}

// copyToDisk waits until the copy is written, which the program that next syncs the file would otherwise be timed for.
func copyToDisk(to, from string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	copied, err := os.Create(to)
	if err != nil {
		return errors.Join(err, source.Close())
	}
	_, err = io.Copy(copied, source)
	return errors.Join(err, copied.Sync(), copied.Close(), source.Close())
}

func scanBesideGzip(ctx context.Context, b *bench) ([]row, error) {
	t, err := b.trail(ctx, b.standard())
	if err != nil {
		return nil, err
	}
	released, err := b.releasedProgram(ctx)
	if err != nil {
		return nil, err
	}
	before, err := t.WriteWeekBefore(ctx)
	if err != nil {
		return nil, err
	}
	gzip := func() (usage, error) { return timed(t.command(ctx, "gzip", append([]string{"-dc"}, t.Files...)...)) }
	later, added, err := t.raceSecondWeek(ctx, b.runs, before, gzip)
	if err != nil {
		return nil, err
	}
	theirs, theyAdded, err := trail{t.Trail, released}.raceSecondWeek(ctx, b.runs, before, gzip)
	if err != nil {
		return nil, fmt.Errorf("the last release: %w", err)
	}
	first, err := t.race(ctx, b.runs, t.scan, gzip)
	if err != nil {
		return nil, err
	}
	baseline := func(r race) string { return fmt.Sprintf("gzip -dc %.2f s", r.rival.Seconds()) }
	kbEach := func(bytes int64) float64 { return float64(bytes) / float64(t.Changes) / 1000 }
	mib := max(later.mib, first.mib)
	return []row{{
		work:     fmt.Sprintf("scan %s records, %s resources, after the week before", comma(t.Records), comma(t.Resources)),
		baseline: baseline(later), measured: later.measured(),
		must: atMost(later.ratio, 2, "%.1f×"), aim: atMost(later.ratio, 1, "%.1f×"),
	}, {
		work: "  the same by the last release", baseline: baseline(theirs), measured: theirs.measured(),
	}, {
		work: "  into a new ledger", baseline: baseline(first), measured: first.measured(),
	}, {
		work: "  peak memory, into either ledger", baseline: fmt.Sprintf("the last release: %.0f MiB", theirs.mib),
		measured: fmt.Sprintf("%.0f MiB", mib), must: atMost(mib, 200, "%.0f MiB"),
	}, {
		work: "  ledger bytes for each change", baseline: fmt.Sprintf("the last release: %.2f KB", kbEach(theyAdded)),
		measured: fmt.Sprintf("%.2f KB", kbEach(added)), must: atMost(kbEach(added), 3, "%.0f KB"),
	}}, nil
}

// DuckDB may fetch no extension.
const offline = "SET autoinstall_known_extensions = false; SET autoload_known_extensions = false; "

const (
	// filterQuery gives each write as a line of JSON, and stores nothing.
	filterQuery = `COPY (
		SELECT record.* FROM (SELECT unnest(Records) AS record FROM read_json('AWSLogs/**/*.json.gz')) WHERE NOT record.readOnly
	) TO '/dev/stdout' (FORMAT json)`
	// countQuery is the least that DuckDB can do: it is told the shape of the files, and keeps one field of each record.
	countQuery = `SELECT count(*) FROM (
		SELECT unnest(Records) AS record
		FROM read_json('AWSLogs/**/*.json.gz', format = 'unstructured', columns = {Records: 'STRUCT(readOnly BOOLEAN)[]'})
	) WHERE NOT record.readOnly`
)

func scanBesideDuckDB(ctx context.Context, b *bench) ([]row, error) {
	duckdb, err := exec.LookPath("duckdb")
	if err != nil {
		return nil, fmt.Errorf("%w: `make bench` installs it", err)
	}
	t, err := b.trail(ctx, b.standard())
	if err != nil {
		return nil, err
	}
	beside := func(query string, writes func(output []byte) string) (race, error) {
		var out bytes.Buffer
		return t.race(ctx, b.runs, t.scan, func() (usage, error) {
			out.Reset()
			cmd := t.command(ctx, duckdb, "-init", os.DevNull, "-csv", "-noheader", "-c", offline+query)
			cmd.Stdout = &out
			used, err := timed(cmd)
			if found := writes(out.Bytes()); err == nil && found != strconv.Itoa(t.Writes) {
				err = fmt.Errorf("duckdb found %q writes, of %d", found, t.Writes)
			}
			return used, err
		})
	}
	filter, err := beside(filterQuery, func(lines []byte) string { return strconv.Itoa(bytes.Count(lines, []byte("\n"))) })
	if err != nil {
		return nil, err
	}
	count, err := beside(countQuery, func(number []byte) string { return strings.TrimSpace(string(number)) })
	if err != nil {
		return nil, err
	}
	return []row{{
		work: "scan beside a filter for writes", baseline: fmt.Sprintf("DuckDB %.2f s", filter.rival.Seconds()), measured: filter.measured(),
		must: target{"< 1.0×", filter.ratio < 1}, aim: atMost(filter.ratio, 0.5, "%.1f×"),
	}, {
		work: "  beside a mere count of them", baseline: fmt.Sprintf("DuckDB %.2f s", count.rival.Seconds()), measured: count.measured(),
	}}, nil
}
