// Package terminal writes what commands print: tables, their JSON Lines and CSV forms, and reports on one subject.
package terminal

import (
	"cmp"
	"fmt"
	"iter"

	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/base/text/table"
	"github.com/driftledger/driftledger/internal/change/severity"
	"github.com/driftledger/driftledger/internal/export"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/view"
)

// Format is a way to write a listing.
type Format string

// The formats.
const (
	Table Format = "table"
	JSONL Format = "jsonl"
	CSV   Format = "csv"
)

// Formats lists them, the default first.
func Formats() []Format { return []Format{Table, JSONL, CSV} }

// View says how values of one type look in a table and in CSV. JSON Lines needs only the type.
type View[T any] struct {
	Columns []string
	Row     func(T) table.Row
	Fields  []string
	Records func(T) [][]string
}

// A writer writes values in one format.
type writer[T any] struct {
	add   func(T) error
	flush func() error
}

// Write streams values to a screen, and returns how many there were. What came before an error is still written.
func (v View[T]) Write(screen *text.Screen, format Format, values iter.Seq2[T, error]) (int, error) {
	out, count := v.writer(screen, format), 0
	var failure error
	for value, err := range values {
		if err == nil {
			err = writing(out.add(value))
		}
		if err != nil {
			failure = err
			break
		}
		count++
	}
	return count, cmp.Or(failure, writing(out.flush()), writing(screen.Flush()))
}

// WriteAll is Write for values that are already in memory.
func (v View[T]) WriteAll(screen *text.Screen, format Format, values []T) (int, error) {
	return v.Write(screen, format, func(yield func(T, error) bool) {
		for _, value := range values {
			if !yield(value, nil) {
				return
			}
		}
	})
}

func writing(err error) error {
	if err != nil {
		return fmt.Errorf("write the results: %w", err)
	}
	return nil
}

func (v View[T]) writer(screen *text.Screen, format Format) writer[T] {
	switch format {
	case JSONL:
		return writer[T]{func(value T) error { return export.WriteJSONLine(screen, value) }, screen.Flush}
	case CSV:
		out := export.NewSheet(screen, v.Fields)
		return writer[T]{func(value T) error { return out.Add(v.Records(value)) }, out.Flush}
	default:
		out := table.New(screen, v.Columns...)
		return writer[T]{func(value T) error { return out.Add(v.Row(value)) }, out.Flush}
	}
}

func severityCell(level severity.Level) table.Cell {
	cell := table.Cell{Text: level.String()}
	switch level {
	case severity.Critical:
		cell.Style = text.Alarm
	case severity.High:
		cell.Style = text.Red
	case severity.Medium:
		cell.Style = text.Yellow
	default:
	}
	return cell
}

func resourceDetail(r finding.Resource, notes ...string) table.Detail {
	return table.Detail{Text: view.Resource(r, notes...), Style: text.Address}
}
