package app

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/gap"
)

// Regions are those that have forwarders. If there are none, every region is taken to have one.
type Regions []string

// Watch reports whether a region has forwarders.
func (r Regions) Watch(region string) bool { return len(r) == 0 || slices.Contains(r, region) }

// TrailBatch is some records of a trail file, divided by whether their place was forwarded when they were made.
type TrailBatch struct {
	Before, After []*cloudtrail.Record
	// Unheard has the earliest call of each place that is not known ever to have forwarded.
	Unheard gap.Earliest
}

// Divide divides records of a trail file. It first notes the forwarders whose start they show.
// A region that is not watched counts as forwarded from when its account's other regions were.
func (s Service) Divide(ctx context.Context, watched Regions, records []*cloudtrail.Record) (TrailBatch, error) {
	if len(records) == 0 {
		return TrailBatch{}, nil
	}
	placeOf := func(r *cloudtrail.Record) gap.Place {
		if !watched.Watch(r.Region) {
			return gap.Place{Account: r.Account(), Region: s.Self.Region} // the hub's region is always watched
		}
		return gap.Place{Account: r.Account(), Region: r.Region}
	}
	first, connected := gap.Earliest{}, gap.Earliest{}
	for _, r := range records {
		first.Add(placeOf(r), r.Time)
		if watched.Watch(r.Region) && s.Self.ConnectsForwarder(r) {
			connected.Add(placeOf(r), r.Time)
		}
	}
	if err := gap.NoteHeard(ctx, s.Ledger.Store, connected); err != nil {
		return TrailBatch{}, err
	}
	known, err := gap.ReadForwarding(ctx, s.Ledger.Store, slices.Collect(maps.Keys(first)))
	if err != nil {
		return TrailBatch{}, err
	}
	maps.DeleteFunc(first, func(p gap.Place, _ time.Time) bool { return !known[p].Heard.IsZero() })
	batch := TrailBatch{Unheard: first}
	for _, r := range records {
		forwarding := known[placeOf(r)]
		// However late a forwarder comes, the calls that make it cannot have been forwarded.
		if forwarding.Precedes(r.Time) || forwarding.Heard.IsZero() && s.Self.BuildsForwarder(r) {
			batch.Before = append(batch.Before, r)
		} else {
			batch.After = append(batch.After, r)
		}
	}
	return batch, nil
}
