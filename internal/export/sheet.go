package export

import (
	"encoding/csv"
	"io"
	"regexp"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/driftledger/driftledger/internal/base/text"
)

// formulaMarks start a formula in a spreadsheet; some take the full-width forms too.
const formulaMarks = "=+-@＝＋－＠"

// Sheet writes CSV that is safe to open in a spreadsheet. It has its header even with no rows.
type Sheet struct {
	out    *csv.Writer
	header []string // nil once written
	cell   func(string) string
}

// NewSheet returns a sheet with a header.
func NewSheet(w io.Writer, header []string) *Sheet {
	return &Sheet{out: csv.NewWriter(w), header: header, cell: inert}
}

// NewExcelSheet returns a sheet for a file that is opened with a double click. Without the byte order mark
// that it starts with, Excel would not read it as UTF-8.
func NewExcelSheet(w io.Writer, header []string) (*Sheet, error) {
	_, err := io.WriteString(w, "\uFEFF")
	s := &Sheet{out: csv.NewWriter(w), header: header, cell: forExcel}
	s.out.UseCRLF = true
	return s, err
}

// Add writes records.
func (s *Sheet) Add(records [][]string) error {
	if s.header != nil {
		records, s.header = append([][]string{s.header}, records...), nil
	}
	for _, record := range records {
		cells := make([]string, len(record))
		for i, text := range record {
			cells[i] = s.cell(text)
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

// Instant gives a time in UTC to the second, or "" for the zero time.
func Instant(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format(time.RFC3339)
}

// excelCellLimit is the most characters that a cell holds. Excel counts some as two.
const excelCellLimit = 32767 / 2

// garbledNumber matches what Excel takes for a number and then shows as another: an account's id, or a short hash.
var garbledNumber = regexp.MustCompile(`^(\d{12,}|0\d+|\d+[eE]\d+)$`)

// forExcel is inert, and also writes a time as Excel reads one, and keeps an id from becoming a number.
func forExcel(t string) string {
	if t == "" || t[0] < '0' || t[0] > '9' {
		return inert(text.Clip(t, excelCellLimit))
	}
	if at, err := time.Parse(time.RFC3339, t); err == nil {
		return at.UTC().Format(time.DateTime)
	}
	if garbledNumber.MatchString(t) {
		t = "'" + t
	}
	return text.Clip(t, excelCellLimit)
}
