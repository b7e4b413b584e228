package coverage

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/store"
)

// maxStored keeps a snapshot well within one DynamoDB item.
const maxStored = 300 << 10

func snapshots[T any](l *ledger.Ledger) store.Table[T] {
	return store.Table[T]{Store: l.Store, Partition: "coverage", Prefix: "day#"}
}

func dayOf(t time.Time) string { return t.UTC().Format(time.DateOnly) }

// Save stores a snapshot as its day's. One that is too large keeps its total and its largest groups.
func Save(ctx context.Context, l *ledger.Ledger, s Snapshot) error {
	for keep := 1024; ; keep /= 2 {
		body, err := json.Marshal(s, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
		if err != nil {
			return fmt.Errorf("encode the coverage snapshot: %w", err)
		}
		if len(body) <= maxStored || keep == 0 {
			return snapshots[jsontext.Value](l).Put(ctx, dayOf(s.Time), body)
		}
		s = s.trimmed(keep)
	}
}

func (s Snapshot) trimmed(keep int) Snapshot {
	larger := func(a, b Figures) int { return b.Managed + b.Unmanaged - a.Managed - a.Unmanaged }
	for _, by := range []*map[string]Figures{&s.ByAccount, &s.ByService, &s.ByOwner} {
		all := *by
		names := slices.SortedFunc(maps.Keys(all), func(a, b string) int { return cmp.Or(larger(all[a], all[b]), cmp.Compare(a, b)) })
		*by = map[string]Figures{}
		for _, name := range names[:min(keep, len(names))] {
			(*by)[name] = all[name]
		}
	}
	places := slices.SortedStableFunc(slices.Values(s.Places), func(a, b Place) int {
		// An ungoverned place is the one that most needs to be seen, however small.
		return cmp.Or(min(len(b.Ungoverned), 1)-min(len(a.Ungoverned), 1), larger(a.Figures, b.Figures))
	})
	s.Places = slices.SortedFunc(slices.Values(places[:min(keep, len(places))]), comparePlaces)
	s.Backlog, s.Trimmed = s.Backlog[:min(keep, len(s.Backlog))], true
	return s
}

func comparePlaces(a, b Place) int {
	return cmp.Or(cmp.Compare(a.Account, b.Account), cmp.Compare(a.Region, b.Region))
}

// Comparable keeps the snapshots that can be set against each other: whole ones that have the source of the
// latest of those, and lack the same accounts. Any other sees different resources.
func Comparable(snapshots []Snapshot) []Snapshot {
	whole := slices.DeleteFunc(slices.Clone(snapshots), func(s Snapshot) bool { return s.Partial != "" })
	if len(whole) == 0 {
		return nil
	}
	latest := whole[len(whole)-1]
	return slices.DeleteFunc(whole, func(s Snapshot) bool {
		return s.Source != latest.Source || !slices.Equal(s.UnlistedAccounts(), latest.UnlistedAccounts())
	})
}

// UnlistedAccounts gives the accounts that a state has and the inventory lacks, in order.
func (s Snapshot) UnlistedAccounts() []string { return slices.Sorted(maps.Keys(s.Unlisted)) }

// Of gives an owner's figures, or the total for "".
func (s Snapshot) Of(owner string) Figures {
	if owner == "" {
		return s.Total
	}
	return s.ByOwner[owner]
}

// Snapshots gives the stored snapshots from a time's UTC day onwards: one a day, oldest first.
func Snapshots(ctx context.Context, l *ledger.Ledger, since time.Time) ([]Snapshot, error) {
	return snapshots[Snapshot](l).From(ctx, dayOf(since))
}
