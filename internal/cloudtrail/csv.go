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

// column is a column of the console's event-history download, as the console spells it.
type column string

const (
	userColumn      column = "User name"
	keyColumn       column = "AWS access key"
	timeColumn      column = "Event time"
	sourceColumn    column = "Event source"
	nameColumn      column = "Event name"
	regionColumn    column = "AWS region"
	addressColumn   column = "Source IP address"
	agentColumn     column = "User agent"
	errorColumn     column = "Error code"
	resourcesColumn column = "Resources"
	idColumn        column = "Event ID"
	readOnlyColumn  column = "Read-only"
	typeColumn      column = "Event type"
	accountColumn   column = "Recipient Account Id"
	categoryColumn  column = "Event category"
)

var (
	// Without the error code, a refused call would pass for a change.
	neededColumns = []column{timeColumn, sourceColumn, nameColumn, userColumn, errorColumn}
	otherColumns  = []column{
		keyColumn, regionColumn, addressColumn, agentColumn, resourcesColumn,
		idColumn, readOnlyColumn, typeColumn, accountColumn, categoryColumn,
	}
)

// sheet is the layout of one CSV.
type sheet struct {
	separator rune
	places    map[column]int
	width     int  // up to the last column that is read
	cells     int  // in the header
	above     int  // lines before the header
	endsInCR  bool // as Excel's "CSV (Macintosh)" does
}

// findSheet looks for the header of an event-history CSV, and if there is one moves the text to it.
// It leaves a read error for whoever reads next.
func findSheet(text *bufio.Reader) (sheet, bool) {
	head, _ := text.Peek(headerWithin)
	if bytes.HasPrefix(bytes.TrimLeft(head, space+"["), []byte("{")) {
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
			if s := newSheet(cells, separator); err == nil && len(s.places) >= 3 {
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

func newSheet(header []string, separator rune) sheet {
	s := sheet{separator: separator, places: map[column]int{}, cells: len(header)}
	known := slices.Concat(neededColumns, otherColumns)
	for place, title := range header {
		title = letters(title)
		if i := slices.IndexFunc(known, func(c column) bool { return letters(string(c)) == title }); i >= 0 {
			s.places[known[i]], s.width = place, place+1
		}
	}
	return s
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
	for _, c := range neededColumns {
		if _, ok := s.places[c]; !ok {
			j.emit(nil, fmt.Errorf("line %d: the CSV has no %q column: download event history again, and keep every column", s.above+1, c))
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
			if err := s.take(cells, j); err != nil {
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

func (s sheet) take(cells []string, j *job) error {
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
	if letters(cell(timeColumn)) == letters(string(timeColumn)) { // the header, which joined downloads repeat
		return nil
	}
	record, err := row(cell).record()
	if err != nil {
		return err
	}
	if record.ReadOnly == nil || !j.reader.skips(record.Source, record.Name, *record.ReadOnly) {
		j.emit(record, nil)
	}
	return nil
}
