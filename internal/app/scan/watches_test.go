package scan_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/driftledger/driftledger/internal/app"
	"github.com/driftledger/driftledger/internal/app/scan"
	"github.com/driftledger/driftledger/internal/gap"
	"github.com/driftledger/driftledger/internal/testkit/storetest"
	"github.com/driftledger/driftledger/internal/testkit/story"
)

func TestTheDaysThatAScanCovers(t *testing.T) {
	const read = `{"eventID":"r","eventTime":"2026-03-04T10:00:00Z","eventSource":"sts.amazonaws.com","eventName":"GetCallerIdentity",
		"readOnly":true,"awsRegion":"eu-west-1","recipientAccountId":"111111111111"}`
	named := func(day int, suffix string) string {
		return fmt.Sprintf("111111111111_CloudTrail_eu-west-1_202603%02dT1005Z_%s.json", day, suffix)
	}
	dir := t.TempDir()
	for name, content := range map[string]string{
		named(2, "empty"):  `{"Records":[]}`,
		named(3, "sound"):  `{"Records":[]}`,
		named(3, "broken"): `{"Records":[{"eventName":`,
		"download.json":    `{"Records":[` + read + `]}`,
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	stage := story.New(t, storetest.SQLite(t))
	scanner := scan.Scanner{Fail: func(error) {}, Progress: func(string, int64, scan.Unit) (func(int64), func()) { return func(int64) {}, func() {} }}
	files, err := scanner.Files.Walk(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := scanner.Scan(t.Context(), app.Service{Ledger: stage.Ledger, Config: stage.Config, Now: stage.Now}, scan.Inputs{Files: files}); err != nil {
		t.Fatal(err)
	}

	known, err := gap.Read(t.Context(), stage.Ledger, stage.Config, story.At(0), stage.Clock)
	var days []string
	for _, w := range known.Watches {
		days = append(days, w.Day)
	}
	if want := []string{"2026-03-02", "2026-03-04"}; err != nil || !slices.Equal(days, want) {
		t.Errorf("got %v and error %v, want %v", days, err, want)
	}
}
