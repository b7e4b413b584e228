package cli_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/events"
	"github.com/driftledger/driftledger/internal/cli"
	"github.com/driftledger/driftledger/internal/testkit/story"
)

// stalled is standard input from a program that never writes. The first read is the cue to interrupt.
type stalled struct {
	interrupt func()
	over      <-chan struct{}
}

func (s stalled) Read([]byte) (int, error) {
	s.interrupt()
	<-s.over
	return 0, io.EOF
}

func TestInterruptEndsAWaitOnStandardInput(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, command := range []string{"scan", "explain"} {
		ctx, interrupt := context.WithCancel(t.Context())
		var stdout, stderr strings.Builder
		env := plainEnv(&stdout, &stderr)
		env.Stdin = stalled{interrupt, t.Context().Done()}
		status := cli.Run(ctx, []string{command, "-"}, env)
		if status != 1 || stdout.Len() > 0 || !strings.HasPrefix(stderr.String(), "error: interrupted") {
			t.Errorf("%s: status %d, stdout %q, stderr %q", command, status, &stdout, &stderr)
		}
	}
}

// interrupter is a stream whose every write is the cue to interrupt.
type interrupter struct {
	interrupt func()
	writes    *atomic.Int64
}

func (w interrupter) Write(p []byte) (int, error) {
	w.interrupt()
	w.writes.Add(1)
	return len(p), nil
}

func TestInterruptEndsTheReadingOfStates(t *testing.T) {
	t.Chdir(t.TempDir())
	const states = 100
	files := map[string]string{"driftledger.yaml": `states: [{name: "{s}", source: "{s}.tfstate", code: "missing/{s}"}]`}
	for n := range states {
		files[fmt.Sprint("s", n, ".tfstate")] = story.StateFile(1, story.Group("web", fmt.Sprintf("sg-%08d", n)))
	}
	for name, text := range files {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	ctx, interrupt := context.WithCancel(t.Context())
	warnings := interrupter{interrupt, new(atomic.Int64)} // each state that is read has one, of its missing code
	status := cli.Run(ctx, []string{"scan"}, plainEnv(io.Discard, warnings))
	before := warnings.writes.Load()
	time.Sleep(100 * time.Millisecond)
	if after := warnings.writes.Load(); status != 1 || before > states/4 || after != before {
		t.Errorf("status %d, with %d messages, and %d more after the end", status, before, after-before)
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, errors.New("no space left") }

func TestUndeliveredOutputFails(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	scannedEstate(t)
	for _, line := range []string{"changes", "changes --format csv", "findings --format jsonl --exit-code", "explain trail.json", "scan", "demo"} {
		var stderr strings.Builder
		if status := cli.Run(t.Context(), strings.Fields(line), plainEnv(fullDisk{}, &stderr)); status != 1 || !strings.Contains(stderr.String(), "no space left") {
			t.Errorf("%s: status %d, stderr %q", line, status, &stderr)
		}
	}
}

func TestRelativeDaysAreUTCDays(t *testing.T) {
	scannedEstate(t)
	// Here it is already the 17th; in UTC it is the 16th, the day after the trail.
	now := time.Date(2026, time.September, 17, 8, 0, 0, 0, time.FixedZone("", 12*60*60))
	for since, want := range map[string]int{"today": 0, "Yesterday": 10, "0d": 0, "1d": 10} {
		var stdout strings.Builder
		env := plainEnv(&stdout, io.Discard)
		env.Now = func() time.Time { return now }
		status := cli.Run(t.Context(), []string{"changes", "--format", "jsonl", "--since", since}, env)
		if got := strings.Count(stdout.String(), "\n"); status != 0 || got != want {
			t.Errorf("--since %s: status %d, %d changes, want %d", since, status, got, want)
		}
	}
}

// The trail's records are given far apart and backwards, so that the proof of the borrowed role
// comes batches after the change that it bears on.
func TestLongInputIsJudgedAsAWhole(t *testing.T) {
	scannedEstate(t)
	const between = 4500
	read, err := events.Sample("console-read")
	if err != nil {
		t.Fatal(err)
	}
	records := trailRecords(t)
	last := len(records) - 1
	input := records[last] + strings.Repeat(string(read), between) + strings.Join(records[:last], "\n")
	for _, c := range []struct{ line, want string }{
		{"explain --format jsonl -", `"origin":"iac"`},
		{"scan --db long.db -", "4,513 records"},
		{"changes --db long.db --origin iac", "lee@example.com"},
	} {
		var stdout, stderr strings.Builder
		env := plainEnv(&stdout, &stderr)
		env.Stdin = strings.NewReader(input)
		if status := cli.Run(t.Context(), strings.Fields(c.line), env); status != 0 || !strings.Contains(stdout.String(), c.want) {
			t.Errorf("%s: status %d, or no %s in its output; stderr: %s", c.line, status, c.want, &stderr)
		}
	}
}

func trailRecords(t *testing.T) []string {
	t.Helper()
	trail, err := os.ReadFile(events.TrailFile)
	if err != nil {
		t.Fatal(err)
	}
	var records []string
	for _, record := range gjson.GetBytes(trail, "Records").Array() {
		records = append(records, record.Raw)
	}
	return records
}

// scannedEstate moves the test into a copy of the demo estate and its ledger.
func scannedEstate(t *testing.T) {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "estate")
	var stderr strings.Builder
	if status := cli.Run(t.Context(), []string{"demo", "--out", dir}, plainEnv(io.Discard, &stderr)); status != 0 {
		t.Fatalf("demo exited with %d: %s", status, &stderr)
	}
	t.Chdir(dir)
}
