package gap

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/driftledger/driftledger/internal/store"
)

// SourceDay is one account and region's UTC day, by event time.
type SourceDay struct {
	Account string `json:"account"`
	Region  string `json:"region"`
	Day     string `json:"day"` // as 2006-01-02
}

// Drops counts the calls that only the sweep brought.
type Drops struct {
	SourceDay
	Count int `json:"count"`
}

// SweptPart is the records of one SourceDay in one batch of a trail file.
type SweptPart struct {
	SourceDay
	File  string
	Batch int
}

func dropsPartition(day string) string { return "%dropped#" + day }

func (p SweptPart) key() store.Key {
	return store.At(dropsPartition(p.Day), store.Join(p.Account, p.Region, p.File, strconv.Itoa(p.Batch)))
}

// DropsNoted reports, consistently, whether NoteDrops has been called for a part.
func DropsNoted(ctx context.Context, s store.Store, p SweptPart) (bool, error) {
	noted, err := store.Read[Drops](ctx, s, p.key())
	if err != nil {
		return false, fmt.Errorf("read the dropped events of %s: %w", p.File, err)
	}
	return noted.Version > 0, nil
}

// NoteDrops keeps how many of a part's calls the ledger lacked. The first count stands.
func NoteDrops(ctx context.Context, s store.Store, p SweptPart, count int) error {
	if _, err := s.Put(ctx, store.Create(p.key(), Drops{p.SourceDay, count})); err != nil {
		return fmt.Errorf("count the dropped events of %s: %w", p.File, err)
	}
	return nil
}

// Dropped gives the count of each account and region that had drops on a UTC day, in their order.
func Dropped(ctx context.Context, s store.Store, day time.Time) ([]Drops, error) {
	var totals []Drops
	for part, err := range store.Stream[Drops](ctx, s, store.Query{Partition: dropsPartition(day.UTC().Format(time.DateOnly))}) {
		switch last := len(totals) - 1; {
		case err != nil:
			return nil, fmt.Errorf("read the dropped events: %w", err)
		case last >= 0 && totals[last].SourceDay == part.Value.SourceDay:
			totals[last].Count += part.Value.Count
		case part.Value.Count > 0:
			totals = append(totals, part.Value)
		}
	}
	return totals, nil
}
