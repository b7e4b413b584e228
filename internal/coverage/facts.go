package coverage

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/driftledger/driftledger/internal/change/ownership"
	"github.com/driftledger/driftledger/internal/coverage/inventory"
	"github.com/driftledger/driftledger/internal/ledger"
)

// facts is all that a measurement reads from the ledger.
type facts struct {
	held      *holdings
	heard     map[place]bool // where records came from; with no region, anywhere in the account
	open      map[identity]bool
	openAt    map[address]bool
	decisions map[string]*Disposition
}

type address struct{ state, address string }

func newFacts() *facts {
	return &facts{held: newHoldings(), heard: map[place]bool{}, open: map[identity]bool{}, openAt: map[address]bool{}}
}

func readFacts(ctx context.Context, l *ledger.Ledger, inv *inventory.Inventory) (*facts, error) {
	f := newFacts()
	err := f.readStates(ctx, l, listedIn(inv))
	if err != nil {
		return nil, fmt.Errorf("read the states: %w", err)
	}
	if err := f.readActivity(ctx, l); err != nil {
		return nil, fmt.Errorf("read the changes: %w", err)
	}
	if err := f.readFindings(ctx, l); err != nil {
		return nil, fmt.Errorf("read the findings: %w", err)
	}
	f.decisions, err = Dispositions(ctx, l.Store)
	return f, err
}

func (f *facts) readStates(ctx context.Context, l *ledger.Ledger, live listed) error {
	states, err := l.States(ctx)
	if err != nil {
		return err
	}
	for _, s := range states {
		version, _, err := l.LatestVersion(ctx, s.Name)
		if err != nil {
			return err
		}
		tenures, err := l.TenuresOf(ctx, s.Name)
		if err != nil {
			return err
		}
		var claims []*ownership.Claim
		for _, address := range slices.Sorted(maps.Keys(tenures)) {
			if spans := tenures[address].Spans; len(spans) > 0 && spans[len(spans)-1].Claim != nil {
				claims = append(claims, spans[len(spans)-1].Claim)
			}
		}
		f.held.add(&state{s, version.Time}, claims, live)
	}
	f.held.indexARNs()
	return nil
}
