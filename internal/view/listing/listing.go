// Package listing writes a stream of changes or findings as a table, JSON Lines or CSV.
package listing

import (
	"cmp"
	"fmt"
	"iter"

	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/base/text/table"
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

// sink is one format's writer.
type sink[T any] struct {
	add   func(T) error
	flush func() error
}

// Write streams values to a screen, and returns how many there were. What came before an error is still written.
func (v View[T]) Write(screen *text.Screen, format Format, values iter.Seq2[T, error]) (int, error) {
	out, count := v.sink(screen, format), 0
	var failure error
	for value, err := range values {
		if failure = err; failure != nil {
			break
		}
		if failure = writing(out.add(value)); failure != nil {
			break
		}
		count++
	}
	return count, cmp.Or(failure, writing(out.flush()), writing(screen.Flush()))
}

func writing(err error) error {
	if err != nil {
		return fmt.Errorf("write the results: %w", err)
	}
	return nil
}

func (v View[T]) sink(screen *text.Screen, format Format) sink[T] {
	switch format {
	case JSONL:
		return sink[T]{func(value T) error { return WriteJSONLine(screen, value) }, screen.Flush}
	case CSV:
		out := newSheet(screen, v.Fields)
		return sink[T]{func(value T) error { return out.add(v.Records(value)) }, out.flush}
	default:
		out := table.New(screen, v.Columns...)
		return sink[T]{func(value T) error { return out.Add(v.Row(value)) }, out.Flush}
	}
}
