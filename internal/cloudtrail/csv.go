package cloudtrail

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/runes"
	"golang.org/x/text/transform"
)

// headerWithin is how far into a text the header of a CSV may lie, below a title.
const headerWithin = 16 << 10

// column is the title of a column. Only its letters count, and not their case.
type column string

// row gives the cells of one row. A column that the file lacks is empty.
type row func(column) string

// layout is one of the ways in which a CSV holds records.
type layout struct {
	needed, optional []column
	advice           string // for a file that lacks a needed column
	take             func(r row, line int, j *job) error
}

// sheet is what the header of one CSV tells.
type sheet struct {
	layout
	separator rune
	places    map[column]int
	width     int  // up to the last column that is read
	cells     int  // in the header
	above     int  // lines before the header
	endsInCR  bool // as Excel's "CSV (Macintosh)" does
}

// findSheet looks for the header of a CSV that holds records, and if there is one moves the text to it.
// It leaves a read error for whoever reads next.
func findSheet(text *bufio.Reader) (sheet, bool) {
	head, _ := text.Peek(headerWithin)
	if bytes.HasPrefix(bytes.TrimLeft(head, space+"["), []byte("{")) || logPrefix().Match(head) {
		return sheet{}, false
	}
	endsInCR := !bytes.Contains(bytes.TrimSpace(head), []byte("\n")) && bytes.Contains(head, []byte("\r"))
	if endsInCR {
		head = bytes.ReplaceAll(head, []byte("\r"), []byte("\n"))
	}
	var above, offset int
	for line := range bytes.Lines(head) {
		for _, separator := range ",;\t|" {
			cells, err := newCSVReader(bytes.NewReader(line), separator).Read()
			if s, ok := newSheet(cells, separator); err == nil && ok {
				s.above, s.endsInCR = above, endsInCR
				_, err := text.Discard(offset)
				return s, err == nil
			}
		}
		above, offset = above+1, offset+len(line)
	}
	return sheet{}, false
}

func newCSVReader(text io.Reader, separator rune) *csv.Reader {
	rows := csv.NewReader(text)
	rows.Comma, rows.FieldsPerRecord, rows.TrimLeadingSpace = separator, -1, separator != '\t'
	return rows
}

// newSheet reports whether a line is the header of some layout, even if columns are missing.
func newSheet(header []string, separator rune) (sheet, bool) {
	place := func(c column) int {
		title := letters(string(c))
		return slices.IndexFunc(header, func(cell string) bool { return letters(cell) == title })
	}
	has := func(c column) bool { return place(c) >= 0 }
	s := sheet{separator: separator, places: map[column]int{}, cells: len(header)}
	whole := slices.IndexFunc(wholeColumns, has)
	switch {
	case has(userColumn) && !has(identityColumn) && (whole < 0 || has(resourcesColumn)):
		s.layout = historyLayout
	case whole >= 0:
		s.layout = wholeLayout(wholeColumns[whole])
	default:
		s.layout = flattenedLayout
	}
	for _, c := range slices.Concat(s.needed, s.optional) {
		if i := place(c); i >= 0 {
			s.places[c], s.width = i, max(s.width, i+1)
		}
	}
	return s, len(s.places) >= 3 || whole >= 0 || slices.Contains(header, "@timestamp")
}

// letters makes "Event ID", "event_id" and "eventId" alike.
func letters(title string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, title)
}

// read emits the records of a text that starts at the sheet's header.
func (s sheet) read(text io.Reader, j *job) {
	for _, c := range s.needed {
		if _, ok := s.places[c]; !ok {
			j.emit(nil, fmt.Errorf("line %d: the CSV has no %q column: %s", s.above+1, c, s.advice))
			return
		}
	}
	if s.endsInCR {
		text = transform.NewReader(text, runes.Map(func(r rune) rune {
			if r == '\r' {
				return '\n'
			}
			return r
		}))
	}
	// The limit is renewed for each row, so that a quote left open cannot take in a whole file.
	limited := &io.LimitedReader{R: text}
	rows := newCSVReader(limited, s.separator)
	for line := s.above; !j.stopped; {
		limited.N = MaxSize
		cells, err := rows.Read()
		broken, isBroken := errors.AsType[*csv.ParseError](err)
		switch {
		case limited.N == 0:
			j.emit(nil, fmt.Errorf("after line %d: %w, so the rest was not read", line, ErrTooLarge))
			return
		case isBroken:
			line = s.above + broken.Line
			j.emit(nil, fmt.Errorf("%s: %w", lineRange(s.above+broken.StartLine, line), broken.Err))
		case errors.Is(err, io.EOF):
			return
		case err != nil:
			j.emit(nil, fmt.Errorf("after line %d: %w", line, readError(err)))
			return
		default:
			line, _ = rows.FieldPos(0)
			line += s.above
			if err := s.takeRow(cells, line, j); err != nil {
				j.emit(nil, fmt.Errorf("line %d: %w", line, err))
			}
		}
	}
}

func lineRange(first, last int) string {
	if first == last {
		return fmt.Sprintf("line %d", first)
	}
	return fmt.Sprintf("lines %d to %d", first, last)
}

func (s sheet) takeRow(cells []string, line int, j *job) error {
	filled := len(cells)
	for filled > 0 && strings.TrimSpace(cells[filled-1]) == "" {
		filled--
	}
	if filled == 0 {
		return nil
	}
	if len(cells) < s.width || filled > s.cells {
		return fmt.Errorf("the header has %d cells, but this row has %d", s.cells, len(cells))
	}
	cell := func(c column) string {
		place, ok := s.places[c]
		if !ok {
			return ""
		}
		return strings.TrimSpace(strings.ToValidUTF8(cells[place], "\uFFFD"))
	}
	if first := s.needed[0]; letters(clip(cell(first), maxField)) == letters(string(first)) { // the header, which joined downloads repeat
		return nil
	}
	return s.take(cell, line, j)
}

// takeOne is a layout's take where each row makes one record.
func takeOne(record func(row) (*Record, error)) func(row, int, *job) error {
	return func(r row, _ int, j *job) error {
		made, err := record(r)
		if err == nil {
			j.offer(made)
		}
		return err
	}
}
