package terminal

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/base/text/table"
	"github.com/driftledger/driftledger/internal/config"
)

// report writes one subject in sections. Its first error sticks.
type report struct {
	screen *text.Screen
	cfg    *config.Config
	err    error
}

func (r *report) heading(t string) {
	r.screen.Line("")
	r.screen.Print(text.Bold, "", "", t)
}

// field writes a labelled value, if there is one.
func (r *report) field(label, value string) {
	const width = 10
	if value != "" {
		r.screen.Print(text.Plain, fmt.Sprintf("%-*s", width, label), strings.Repeat(" ", width), value)
	}
}

func (r *report) item(t string) { r.screen.Print(text.Plain, "- ", "  ", t) }

func (r *report) done() error { return writing(cmp.Or(r.err, r.screen.Flush())) }

func (r *report) table(columns []string, rows []table.Row) {
	out := table.New(r.screen, columns...)
	for _, row := range rows {
		r.err = cmp.Or(r.err, out.Add(row))
	}
	r.err = cmp.Or(r.err, out.Flush())
}

// tableApart writes a table after an empty line, if it has rows.
func (r *report) tableApart(columns []string, rows []table.Row) {
	if len(rows) > 0 {
		r.screen.Line("")
		r.table(columns, rows)
	}
}

func tabulate[T any](r *report, v View[T], values ...T) {
	rows := make([]table.Row, len(values))
	for i, value := range values {
		rows[i] = v.Row(value)
	}
	r.table(v.Columns, rows)
}

func numbers(values ...int) []table.Cell {
	cells := make([]table.Cell, len(values))
	for i, n := range values {
		cells[i].Text = strconv.Itoa(n)
	}
	return cells
}
