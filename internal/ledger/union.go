package ledger

import (
	"cmp"
	"context"
	"iter"
	"maps"
	"reflect"
	"slices"

	"github.com/driftledger/driftledger/internal/base/stream"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/store"
)

// byResource groups the filters that can share a reading. A filter's resource is matched only by
// reading its history, so a filter must not be offered what was read for another resource.
func byResource[F any](filters []F, resource func(F) string) [][]F {
	groups := map[string][]F{}
	for _, f := range filters {
		groups[resource(f)] = append(groups[resource(f)], f)
	}
	return slices.Collect(maps.Values(groups))
}

// queriesFor gives the queries of several filters. Those that filters share are given once.
func queriesFor[F any](ctx context.Context, filters []F, of func(context.Context, F) ([]store.Query, error)) ([]store.Query, error) {
	var all []store.Query
	for _, f := range filters {
		queries, err := of(ctx, f)
		if err != nil {
			return nil, err
		}
		for _, q := range queries {
			if !slices.ContainsFunc(all, func(other store.Query) bool { return reflect.DeepEqual(q, other) }) {
				all = append(all, q)
			}
		}
	}
	return all, nil
}

// union merges streams that are in the order of their positions, and gives once what several hold.
func union[T any](position func(T) finding.Position, streams []iter.Seq2[T, error]) iter.Seq2[T, error] {
	if len(streams) == 1 {
		return streams[0]
	}
	all := stream.Merge(func(a, b T) int { return cmp.Compare(position(a), position(b)) }, streams...)
	return func(yield func(T, error) bool) {
		var last finding.Position
		stream.Filter(all, func(value T) (bool, error) {
			previous := last
			last = position(value)
			return last != previous, nil
		})(yield)
	}
}
