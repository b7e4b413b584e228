// Package export writes changes, findings and exceptions for programs and spreadsheets: as JSON Lines and CSV.
package export

import (
	"encoding/csv"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/driftledger/driftledger/internal/base/text"
)

// formulaMarks start a formula in a spreadsheet; some take the full-width forms too.
const formulaMarks = "=+-@＝＋－＠"

// Sheet writes CSV that is safe to open in a spreadsheet. It has its header even with no rows.
type Sheet struct {
	out    *csv.Writer
	header []string // nil once written
}

// NewSheet returns a sheet with a header.
func NewSheet(w io.Writer, header []string) *Sheet {
	return &Sheet{out: csv.NewWriter(w), header: header}
}

// Add writes records.
func (s *Sheet) Add(records [][]string) error {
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

// Flush writes what is buffered.
func (s *Sheet) Flush() error {
	if err := s.Add(nil); err != nil {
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
