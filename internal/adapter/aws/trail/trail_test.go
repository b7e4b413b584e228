package trail_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/driftledger/driftledger/internal/adapter/aws/trail"
	"github.com/driftledger/driftledger/internal/adapter/blob"
)

// lines spells pairs of a write and a read. The writes' ids count up from first.
func lines(first, pairs int) string {
	const record = `{"eventID":"%d","eventTime":"2026-12-01T09:00:00Z","eventSource":"s3.amazonaws.com","eventName":"Call","readOnly":%t}` + "\n"
	var text []byte
	for id := first; id < first+pairs; id++ {
		text = fmt.Appendf(text, record+record, id, false, -1, true)
	}
	return string(text)
}

func write(t *testing.T, name, text string) blob.File {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return blob.File{Name: path, Size: int64(len(text))}
}

func TestReadKeepsOrderAndCountsEverything(t *testing.T) {
	files := []blob.File{write(t, "long", lines(0, 2000)), {Name: filepath.Join(t.TempDir(), "gone"), Size: 7}, write(t, "broken", "{\n")}
	for i := range 40 {
		files = append(files, write(t, "short", lines(2000+i, 1)))
	}
	stdin := lines(2040, 1)
	files = append(files, blob.File{Name: blob.Stdin}, blob.File{Name: blob.Stdin})
	unread := int64(len(stdin))
	for _, file := range files {
		unread += file.Size
	}

	var records, skipped int
	var problems []error
	for chunk := range trail.Read(t.Context(), blob.Finder{Stdin: strings.NewReader(stdin)}, files, func(_, _ string, readOnly bool) bool { return readOnly }) {
		if len(chunk.Records) > 1000 {
			t.Errorf("a chunk holds %d records", len(chunk.Records))
		}
		for _, record := range chunk.Records {
			if record.ID != strconv.Itoa(records) {
				t.Fatalf("record %s came at %d", record.ID, records)
			}
			records++
		}
		skipped, unread, problems = skipped+chunk.Skipped.Reads, unread-chunk.Bytes, append(problems, chunk.Problems...)
	}
	if records != 2041 || skipped != 2041 || unread != 0 {
		t.Errorf("got %d records, %d skipped and %d bytes left", records, skipped, unread)
	}
	if len(problems) != 2 || !strings.Contains(problems[0].Error(), "gone") || !strings.Contains(problems[1].Error(), "broken: line 1") {
		t.Errorf("got %q", problems)
	}
}

func TestCancellingIsNotTakenForTheEnd(t *testing.T) {
	silent, feed := io.Pipe()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var problems []error
	for chunk := range trail.Read(ctx, blob.Finder{Stdin: silent}, []blob.File{write(t, "a", lines(0, 1)), {Name: blob.Stdin}}, nil) {
		problems = append(problems, chunk.Problems...)
		cancel()
	}
	if err := errors.Join(append(problems, feed.Close())...); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestAWrongFileGetsAFewLines(t *testing.T) {
	file := write(t, "app.log", strings.Repeat(`{"level":"info"}`+"\n", 2000)+lines(0, 1))
	var records, unnamed int
	var problems []error
	for chunk := range trail.Read(t.Context(), blob.Finder{}, []blob.File{file}, nil) {
		records, unnamed, problems = records+len(chunk.Records), unnamed+chunk.Unnamed, append(problems, chunk.Problems...)
	}
	if records != 2 || unnamed != 1995 || len(problems) != 5 || !strings.Contains(problems[4].Error(), "app.log: 1,995 more problems, and then: line 2000,") {
		t.Errorf("got %d records, %q and %d more", records, problems, unnamed)
	}
}
