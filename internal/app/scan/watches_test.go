package scan_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/driftledger/driftledger/internal/app"
	"github.com/driftledger/driftledger/internal/app/scan"
	"github.com/driftledger/driftledger/internal/gap"
	"github.com/driftledger/driftledger/internal/testkit/storetest"
	"github.com/driftledger/driftledger/internal/testkit/story"
)

func named(day int, suffix string) string {
	return fmt.Sprintf("111111111111_CloudTrail_eu-west-1_202603%02dT0805Z_%s.json", day, suffix)
}

func scanFiles(t *testing.T, stage *story.Stage, contents map[string]string) {
	t.Helper()
	dir := t.TempDir()
	for name, content := range contents {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	scanner := scan.Scanner{Fail: func(error) {}, Progress: func(string, int64, scan.Unit) (func(int64), func()) { return func(int64) {}, func() {} }}
	files, err := scanner.Files.Walk(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := scanner.Scan(t.Context(), app.Service{Ledger: stage.Ledger, Config: stage.Config, Now: stage.Now}, scan.Inputs{Files: files}); err != nil {
		t.Fatal(err)
	}
}

func TestTheDaysThatAScanCovers(t *testing.T) {
	const read = `{"eventID":"r","eventTime":"2026-03-04T10:00:00Z","eventSource":"sts.amazonaws.com","eventName":"GetCallerIdentity",
		"readOnly":true,"awsRegion":"eu-west-1","recipientAccountId":"111111111111"}`
	stage := story.New(t, storetest.SQLite(t))
	scanFiles(t, stage, map[string]string{
		named(2, "empty"):  `{"Records":[]}`,
		named(3, "sound"):  `{"Records":[]}`,
		named(3, "broken"): `{"Records":[{"eventName":`,
		"download.json":    `{"Records":[` + read + `]}`,
	})

	known, err := gap.Read(t.Context(), stage.Ledger, stage.Config, story.At(0), stage.Clock)
	var days []string
	for _, w := range known.Watches {
		days = append(days, w.Day)
	}
	if want := []string{"2026-03-02", "2026-03-04"}; err != nil || !slices.Equal(days, want) {
		t.Errorf("got %v and error %v, want %v", days, err, want)
	}
}

func TestAScanCoversNothingAfterItsOwnTime(t *testing.T) {
	march := func(day, hour, minute int) time.Time { return time.Date(2026, 3, day, hour, minute, 0, 0, time.UTC) }
	stage := story.New(t, storetest.SQLite(t))
	scanAt := func(at time.Time) {
		stage.Clock = at
		scanFiles(t, stage, map[string]string{named(9, "empty"): `{"Records":[]}`})
	}
	expectAt := func(at time.Time, want ...gap.Gap) {
		t.Helper()
		stage.Clock = at
		if got, err := gap.Find(t.Context(), stage.Ledger, stage.Config, march(9, 0, 0), at); err != nil || !slices.Equal(got, want) {
			t.Errorf("at %s: got %v and error %v, want %v", at, got, err, want)
		}
	}

	scanAt(march(9, 9, 0))
	expectAt(march(9, 12, 0))
	scanAt(march(9, 14, 20))
	expectAt(march(10, 8, 0), gap.Gap{Account: story.Account, Since: march(9, 14, 0), Until: march(10, 0, 0).Add(-time.Second), Cause: gap.Unread})
	scanAt(march(10, 9, 0))
	expectAt(march(10, 9, 0))
}
