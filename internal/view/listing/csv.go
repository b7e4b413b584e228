package listing

import (
	"encoding/csv"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/driftledger/driftledger/internal/base/text"
)

// formulaMarks start a formula in a spreadsheet; some take the full-width forms too.
const formulaMarks = "=+-@＝＋－＠"

// sheet writes CSV that is safe to open in a spreadsheet. It has its header even with no rows.
type sheet struct {
	out    *csv.Writer
	header []string // nil once written
}

func newSheet(w io.Writer, header []string) *sheet {
	return &sheet{out: csv.NewWriter(w), header: header}
}

func (s *sheet) add(records [][]string) error {
	if s.header != nil {
		records, s.header = append([][]string{s.header}, records...), nil
	}
	for _, record := range records {
		cells := make([]string, len(record))
		for i, text := range record {
			cells[i] = inert(text)
		}
		if err := s.out.Write(cells); err != nil {
			return err
		}
	}
	return nil
}

func (s *sheet) flush() error {
	if err := s.add(nil); err != nil {
		return err
	}
	s.out.Flush()
	return s.out.Error()
}

// inert makes a cell plain text: tabs and line ends are spelled out, and an apostrophe disarms a formula.
func inert(t string) string {
	t = text.Clean(t)
	if first, _ := utf8.DecodeRuneInString(strings.TrimSpace(t)); strings.ContainsRune(formulaMarks, first) {
		return "'" + t
	}
	return t
}
