// Package history makes up the eight weeks before the sample estate's trail, and plays them through
// the real code, so that the demo's report has trends to show. Every run gives the same ledger.
package history

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/driftledger/driftledger/events/reviews"
	"github.com/driftledger/driftledger/internal/app"
	"github.com/driftledger/driftledger/internal/app/snapshot"
	"github.com/driftledger/driftledger/internal/change/ownership"
	"github.com/driftledger/driftledger/internal/change/tenure"
	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/coverage/inventory"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/store"
)

// Estate is the sample estate as its files give it, which is how the history ends.
type Estate struct {
	Config    *config.Config
	States    []tenure.Version
	Records   []*cloudtrail.Record
	Inventory *inventory.Inventory
}

// End is the last hour of the estate's own week, where Play leaves the ledger's clock.
func End() time.Time { return monday(earlierWeeks + 1).Add(-time.Hour) }

// Play fills an empty store with the earlier weeks and then the estate's own.
func Play(ctx context.Context, store store.Store, estate Estate) (*ledger.Ledger, error) {
	p := &player{estate: estate}
	now := func() time.Time { return p.clock }
	p.service = app.Service{Ledger: ledger.New(store, now), Config: estate.Config, Now: now}
	for n := range earlierWeeks + 1 {
		if err := p.week(ctx, n); err != nil {
			return nil, fmt.Errorf("play the sample week of %s: %w", monday(n).Format(time.DateOnly), err)
		}
	}
	return p.service.Ledger, nil
}

type player struct {
	estate  Estate
	service app.Service
	clock   time.Time
}

func (p *player) week(ctx context.Context, n int) error {
	for _, version := range p.estate.States {
		if n < earlierWeeks {
			version.Time = monday(n).Add(applyTime - time.Hour)
			version.Serial -= int64(earlierWeeks - n)
			version.Claims = slices.DeleteFunc(slices.Clone(version.Claims), func(c ownership.Claim) bool { return !managedIn(n, c.Address) })
		}
		p.clock = version.Time
		if _, err := p.service.IndexState(ctx, version); err != nil {
			return err
		}
	}
	records, host := slices.Clone(p.estate.Records), reviews.Estate()
	if n < earlierWeeks {
		records = trail(n)
		host = merges(n, records)
	}
	slices.SortStableFunc(records, func(a, b *cloudtrail.Record) int { return a.Time.Compare(b.Time) })
	for i, record := range records {
		p.clock = record.Time.Add(5 * time.Second)
		if _, err := p.service.Ingester().Record(ctx, records[i:i+1]); err != nil {
			return err
		}
	}
	if n == exceptionWeek {
		if err := p.except(ctx); err != nil {
			return err
		}
	}
	p.clock = monday(n + 1).Add(-time.Hour)
	if _, err := p.service.Ingester().Resume(ctx); err != nil {
		return err
	}
	if err := host.Trace(ctx, p.service.Ledger, p.service.Config, p.service.Now, monday(n)); err != nil {
		return err
	}
	_, err := snapshot.Take(ctx, p.service, listedIn(n, p.estate.Inventory))
	return err
}

// except has an exception asked for, and approved, on the orders table.
func (p *player) except(ctx context.Context) error {
	const approver = "noor@example.com"
	var id string
	for f, err := range p.service.Ledger.Findings(ctx, ledger.FindingFilter{Statuses: []finding.Status{finding.Open}}) {
		if err != nil {
			return err
		}
		if f.Resource.Address == "aws_dynamodb_table.orders" {
			id = f.ID
		}
	}
	if id == "" {
		return errors.New("the orders table has no finding to except")
	}
	for _, d := range []finding.Decision{
		{Verb: finding.RequestException, By: "mei@example.com", Reason: "provisioned capacity for the autumn sale", Until: monday(12)},
		{Verb: finding.Approve, By: approver},
	} {
		p.clock = p.clock.Add(40 * time.Minute)
		d.Via = "cli"
		if _, _, err := p.service.Ledger.Decide(ctx, id, d, func(_, person string) bool { return person == approver }); err != nil {
			return err
		}
	}
	return nil
}
