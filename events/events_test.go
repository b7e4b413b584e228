package events_test

import (
	"bytes"
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/driftledger/driftledger/events"
	"github.com/driftledger/driftledger/internal/change/effect"
	"github.com/driftledger/driftledger/internal/cli"
	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/judge"
)

func TestEstateHasItsDocumentedOutcomes(t *testing.T) {
	trail, err := os.ReadFile(filepath.Join("estate", events.TrailFile))
	check(t, err)
	got := map[string]string{}
	for change, outcome := range outcomes(t, trail) {
		if change.Effect != effect.Read {
			got[change.Time.Format(time.TimeOnly)] = outcome
		}
	}
	compare(t, got, documented(t, "Time"))
}

func TestEverySampleHasItsDocumentedOutcome(t *testing.T) {
	files, err := os.ReadDir("samples")
	check(t, err)
	got := map[string]string{}
	for _, file := range files {
		name := strings.TrimSuffix(file.Name(), ".json")
		event, err := events.Sample(name)
		check(t, err)
		if _, err := cloudtrail.ParseEvent(event); err != nil {
			t.Errorf("the ingest function would refuse %s: %v", name, err)
		}
		got[name] = strings.Join(slices.Collect(maps.Values(outcomes(t, event))), "\n")
	}
	compare(t, got, documented(t, "Sample"))
}

func TestRepairsCloseTheDocumentedFindings(t *testing.T) {
	run, db := newEstate(t, nil)
	run("scan", "--db", db, filepath.Join("estate", events.TrailFile), filepath.Join("estate", events.RepairsFile))
	got := map[string]string{}
	for _, f := range decode[finding.Finding](t, run("findings", "--db", db, "--status", "reconciled", "--format", "jsonl")) {
		got[f.ClosedAt.Format(time.TimeOnly)] = "`" + f.Resource.Address + "` | " + string(f.How)
	}
	compare(t, got, documented(t, "Closed"))
}

// newEstate makes a fresh copy of the estate. run gives a command stdin, and returns its output.
func newEstate(t *testing.T, stdin []byte) (run func(args ...string) string, db string) {
	t.Helper()
	dir := t.TempDir()
	check(t, events.WriteEstate(dir))
	return func(args ...string) string {
		var stdout, stderr strings.Builder
		env := cli.Env{Stdin: bytes.NewReader(stdin), Stdout: &stdout, Stderr: &stderr, Getenv: func(string) string { return "" }, Now: time.Now}
		if status := cli.Run(t.Context(), append(args, "--config", filepath.Join(dir, events.ConfigFile)), env); status != 0 {
			t.Fatalf("%s exited with %d: %s", args[0], status, &stderr)
		}
		return stdout.String()
	}, filepath.Join(dir, "ledger.db")
}

// outcomes scans records in a fresh copy of the estate, and words each one's outcome as README.md does.
func outcomes(t *testing.T, records []byte) map[*judge.Change]string {
	t.Helper()
	run, db := newEstate(t, records)
	run("scan", "--db", db, "-")
	kinds := map[string]finding.Kind{}
	for _, f := range decode[finding.Finding](t, run("findings", "--db", db, "--format", "jsonl")) {
		for _, id := range f.EventIDs {
			kinds[id] = f.Kind
		}
	}
	worded := map[*judge.Change]string{}
	for _, c := range decode[judge.Change](t, run("explain", "--format", "jsonl", "-")) {
		var names, owners []string
		for _, r := range c.Resources {
			names, owners = append(names, "`"+cmp.Or(r.Address, r.ID)+"`"), append(owners, r.Owner)
		}
		cells := []string{string(c.Effect), string(c.Origin), c.Actor.Name, strings.Join(names, ", "), strings.Join(owners, ", "), string(kinds[c.EventID])}
		for i := range cells {
			cells[i] = cmp.Or(cells[i], "none")
		}
		worded[c] = strings.Join(cells, " | ")
	}
	return worded
}

// documented reads the README.md table with the given first column: each row's outcome, by that column.
func documented(t *testing.T, column string) map[string]string {
	t.Helper()
	readme, err := os.ReadFile("README.md")
	check(t, err)
	_, table, found := strings.Cut(string(readme), "\n| "+column+" |")
	if !found {
		t.Fatalf("README.md has no table that starts with %s", column)
	}
	table, _, _ = strings.Cut(table, "\n\n")
	rows := map[string]string{}
	for _, line := range strings.Split(strings.TrimSpace(table), "\n")[2:] {
		cells := strings.SplitN(strings.Trim(line, "| "), " | ", 3)
		rows[cells[0]] = cells[2]
	}
	return rows
}

func compare(t *testing.T, got, want map[string]string) {
	t.Helper()
	all := maps.Clone(got)
	maps.Copy(all, want)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if got[name] != want[name] || got[name] == "" {
			t.Errorf("%s:\n      got %s\nREADME.md %s", name, got[name], want[name])
		}
	}
}

func decode[T any](t *testing.T, lines string) []*T {
	t.Helper()
	var values []*T
	for line := range strings.Lines(lines) {
		value := new(T)
		check(t, json.Unmarshal([]byte(line), value))
		values = append(values, value)
	}
	return values
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
