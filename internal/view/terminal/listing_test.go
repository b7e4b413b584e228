package terminal_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/base/text/table"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/view/terminal"
)

// write lists texts, and then fails with ending if that is set.
func write(format terminal.Format, ending error, texts ...string) (string, error) {
	view := terminal.View[string]{
		Columns: []string{"TEXT"},
		Row:     func(s string) table.Row { return table.Row{Cells: []table.Cell{{Text: s}}} },
		Fields:  []string{"text"},
		Records: func(s string) [][]string { return [][]string{{s}} },
	}
	var out strings.Builder
	_, err := view.Write(text.Open(&out, func(string) string { return "" }), format, func(yield func(string, error) bool) {
		for _, text := range texts {
			if !yield(text, nil) {
				return
			}
		}
		if ending != nil {
			yield("", ending)
		}
	})
	return out.String(), err
}

func TestNoCellIsAFormula(t *testing.T) {
	got, err := write(terminal.CSV, nil, "=1+1", "+1", "-1", "@a", "\t=1", "\r=1", " =1", "＝1", "a=b", `"a", b`)
	const want = "text\n'=1+1\n'+1\n'-1\n'@a\n\\t=1\n\\r=1\n' =1\n'＝1\na=b\n\"\"\"a\"\", b\"\n"
	if err != nil || got != want {
		t.Errorf("error %v, got %q, want %q", err, got, want)
	}
}

func TestJSONEscapesWhatATerminalActsOn(t *testing.T) {
	got, err := write(terminal.JSONL, nil, "é\x1b\x7f\u009b\u202e")
	if want := `"é\u001b\u007f\u009b\u202e"` + "\n"; err != nil || got != want {
		t.Errorf("error %v, got %q, want %q", err, got, want)
	}
}

func TestWhatCameBeforeAnErrorIsWritten(t *testing.T) {
	lost := errors.New("connection lost")
	for _, format := range terminal.Formats() {
		if got, err := write(format, lost, "first"); !errors.Is(err, lost) || !strings.Contains(got, "first") {
			t.Errorf("%s: error %v, got %q", format, err, got)
		}
	}
}

func TestAnUnresolvedWriteIsNotCalledUnmanaged(t *testing.T) {
	for id, want := range map[string]string{"": "unresolved", "sg-1": "unmanaged"} {
		row := terminal.Findings().Row(&finding.Finding{Kind: finding.Unmanaged, Resource: finding.Resource{ID: id}})
		if got := row.Cells[1].Text; got != want {
			t.Errorf("resource %q: kind %q, want %q", id, got, want)
		}
	}
}
