// Package stream combines sequences whose reading can fail. Each sequence that it gives ends after an error.
package stream

import (
	"iter"
	"slices"
	"sort"
)

// Of makes a sequence from a function that yields values until it is told to stop, or fails.
func Of[T any](produce func(yield func(T) bool) error) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		if err := produce(func(value T) bool { return yield(value, nil) }); err != nil {
			var zero T
			yield(zero, err)
		}
	}
}

// Failed gives a sequence that has only an error.
func Failed[T any](err error) iter.Seq2[T, error] {
	return Of(func(func(T) bool) error { return err })
}

// Concat gives sequences one after another.
func Concat[T any](sequences ...iter.Seq2[T, error]) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for _, sequence := range sequences {
			for value, err := range sequence {
				if !yield(value, err) || err != nil {
					return
				}
			}
		}
	}
}

// Collect reads a whole sequence.
func Collect[T any](values iter.Seq2[T, error]) ([]T, error) {
	var all []T
	for value, err := range values {
		if err != nil {
			return nil, err
		}
		all = append(all, value)
	}
	return all, nil
}

// Map converts each value.
func Map[In, Out any](values iter.Seq2[In, error], convert func(In) (Out, error)) iter.Seq2[Out, error] {
	return func(yield func(Out, error) bool) {
		for value, err := range values {
			var converted Out
			if err == nil {
				converted, err = convert(value)
			}
			if !yield(converted, err) || err != nil {
				return
			}
		}
	}
}

// Filter keeps the values that keep accepts.
func Filter[T any](values iter.Seq2[T, error], keep func(T) (bool, error)) iter.Seq2[T, error] {
	return Of(func(yield func(T) bool) error {
		for value, err := range values {
			kept := false
			if err == nil {
				kept, err = keep(value)
			}
			if err != nil || kept && !yield(value) {
				return err
			}
		}
		return nil
	})
}

// Paged converts values a page at a time, for conversions that cost less in bulk.
func Paged[In, Out any](values iter.Seq2[In, error], size int, convert func([]In) ([]Out, error)) iter.Seq2[Out, error] {
	return Of(func(yield func(Out) bool) error {
		for converted, err := range Map(Pages(values, size), convert) {
			if err != nil {
				return err
			}
			for _, value := range converted {
				if !yield(value) {
					return nil
				}
			}
		}
		return nil
	})
}

// Pages gathers values into pages, none empty.
func Pages[T any](values iter.Seq2[T, error], size int) iter.Seq2[[]T, error] {
	return Of(func(yield func([]T) bool) error {
		var page []T
		for value, err := range values {
			if err != nil {
				return err
			}
			page = append(page, value)
			if len(page) == size {
				if !yield(page) {
					return nil
				}
				page = nil
			}
		}
		if len(page) > 0 {
			yield(page)
		}
		return nil
	})
}

// Merge gives sequences that are each in order as one that is.
func Merge[T any](compare func(a, b T) int, sequences ...iter.Seq2[T, error]) iter.Seq2[T, error] {
	if len(sequences) == 1 {
		return sequences[0]
	}
	return Of(func(yield func(T) bool) error {
		var waiting []*Cursor[T] // in the order of their values
		place := func(c *Cursor[T]) error {
			if c.OK {
				i := sort.Search(len(waiting), func(i int) bool { return compare(waiting[i].Value, c.Value) > 0 })
				waiting = slices.Insert(waiting, i, c)
			}
			return c.Err
		}
		for _, sequence := range sequences {
			c := NewCursor(sequence)
			defer c.Stop()
			if err := place(c); err != nil {
				return err
			}
		}
		for len(waiting) > 0 && yield(waiting[0].Value) {
			c := waiting[0]
			waiting = slices.Delete(waiting, 0, 1)
			c.Advance()
			if err := place(c); err != nil {
				return err
			}
		}
		return nil
	})
}

// Cursor shows the next value of a sequence. It must be stopped.
type Cursor[T any] struct {
	Value T
	OK    bool // false at the end, and after an error
	Err   error
	Stop  func()
	next  func() (T, error, bool)
}

// NewCursor gives a cursor on the first value.
func NewCursor[T any](values iter.Seq2[T, error]) *Cursor[T] {
	c := &Cursor[T]{}
	c.next, c.Stop = iter.Pull2(values)
	c.Advance()
	return c
}

// Advance moves to the next value.
func (c *Cursor[T]) Advance() {
	c.Value, c.Err, c.OK = c.next()
	c.OK = c.OK && c.Err == nil
}
