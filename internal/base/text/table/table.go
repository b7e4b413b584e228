// Package table streams rows for a narrow terminal. Short values stand in columns; long ones, such
// as Terraform addresses, stand whole on lines of their own beneath them.
package table

import (
	"strings"

	"github.com/driftledger/driftledger/internal/base/text"
)

const (
	// sampled rows set the columns' widths. Later ones stream through, so memory does not grow.
	sampled = 200
	// widest is the most that one value may widen its column for every other row.
	widest = 24
	gap    = 2
)

// Cell is a value in a column.
type Cell struct {
	Text  string
	Style text.Style
}

// Detail is a line beneath a row's cells.
type Detail struct {
	// Lead is a mark or an indent that wrapped lines stay clear of. It is not cleaned.
	Lead  string
	Text  string
	Style text.Style
	// Verbatim is for code, which wrapping would break.
	Verbatim bool
}

// Row is one entry: a cell for each column, and any details.
type Row struct {
	Cells   []Cell
	Details []Detail
}

// Table writes rows under a header. With no rows it writes nothing.
type Table struct {
	screen *text.Screen
	header []Cell
	held   []Row
	widths []int // nil until the header is written
	spaced bool  // the last row had details, so a blank line sets the next one apart
}

// New starts a table with the named columns.
func New(screen *text.Screen, columns ...string) *Table {
	t := &Table{screen: screen}
	for _, name := range columns {
		t.header = append(t.header, Cell{name, text.Bold})
	}
	return t
}

// Add takes a row, which may be held back until Flush.
func (t *Table) Add(row Row) error {
	t.held = append(t.held, row)
	if t.widths != nil || len(t.held) == sampled {
		t.release()
	}
	return t.screen.Err()
}

// Flush writes every row added so far.
func (t *Table) Flush() error {
	t.release()
	return t.screen.Flush()
}

func (t *Table) release() {
	if t.widths == nil && len(t.held) > 0 {
		t.measure()
		t.cells(t.header)
	}
	for _, row := range t.held {
		if t.spaced {
			t.screen.Line("")
		}
		t.cells(row.Cells)
		for _, d := range row.Details {
			if d.Verbatim {
				t.screen.Line(t.screen.Paint(d.Style, "  "+d.Lead+text.Clean(d.Text)))
				continue
			}
			t.screen.Print(d.Style, "  "+d.Lead, strings.Repeat(" ", 2+max(2, text.Width(d.Lead))), d.Text)
		}
		t.spaced = len(row.Details) > 0
	}
	t.held = t.held[:0]
}

func (t *Table) measure() {
	t.widths = make([]int, len(t.header))
	for _, row := range append([]Row{{Cells: t.header}}, t.held...) {
		for i, cell := range row.Cells {
			if width := text.Width(text.Clean(cell.Text)); width <= widest {
				t.widths[i] = max(t.widths[i], width)
			}
		}
	}
}

// cells writes one line of cells. A long one pushes the next along, and one that would cross the
// edge of the screen goes on a new line: none is cut.
func (t *Table) cells(cells []Cell) {
	line, used, column := "", 0, 0
	for i, cell := range cells {
		shown := text.Clean(cell.Text)
		if shown == "" {
			shown = "-"
		}
		start, width := column, text.Width(shown)
		if i > 0 {
			start = max(column, used+gap)
		}
		if i > 0 && start+width > t.screen.Width {
			t.screen.Line(line)
			line, used, start = "", 0, max(gap, min(column, t.screen.Width-width))
		}
		line += strings.Repeat(" ", start-used) + t.screen.Paint(cell.Style, shown)
		used, column = start+width, column+t.widths[i]+gap
	}
	t.screen.Line(line)
}
