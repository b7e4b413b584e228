package stream_test

import (
	"cmp"
	"errors"
	"iter"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/driftledger/driftledger/internal/base/stream"
)

func ending(err error, values ...int) iter.Seq2[int, error] {
	return stream.Of(func(yield func(int) bool) error {
		for _, v := range values {
			if !yield(v) {
				return nil
			}
		}
		return err
	})
}

func TestMergeIsSorting(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		lists := rapid.SliceOfN(rapid.SliceOfN(rapid.IntRange(0, 9), 0, 6), 0, 5).Draw(t, "lists")
		var sequences []iter.Seq2[int, error]
		for _, list := range lists {
			sequences = append(sequences, ending(nil, slices.Sorted(slices.Values(list))...))
		}
		paged := stream.Paged(stream.Merge(cmp.Compare, sequences...), 4, func(page []int) ([]int, error) { return page, nil })
		got, err := stream.Collect(paged)
		if want := slices.Sorted(slices.Values(slices.Concat(lists...))); err != nil || !slices.Equal(got, want) {
			t.Fatalf("got %v, %v; want %v", got, err, want)
		}
	})
}

func TestAFailureIsNotTakenForTheEnd(t *testing.T) {
	broken := errors.New("broken")
	merged := stream.Merge(cmp.Compare, ending(nil, 1, 5), ending(broken, 2))
	none := stream.Filter(merged, func(int) (bool, error) { return false, nil })
	if _, err := stream.Collect(stream.Pages(none, 2)); !errors.Is(err, broken) {
		t.Errorf("got %v", err)
	}
}
