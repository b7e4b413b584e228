package gate

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/driftledger/driftledger/internal/change/tenure"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/gap"
	"github.com/driftledger/driftledger/internal/ledger"
)

const (
	// staleAfter is how long an account that nothing sweeps for may go without a change before its records count as stale.
	staleAfter = 24 * time.Hour
	// maxSearched bounds the changes that one search for an account's reads, and searchPage those of one request.
	maxSearched, searchPage = 1000, 100
	// globalRegion is where the calls on IAM and other global services are logged.
	globalRegion = "us-east-1"
)

// Records says how far the ledger's records of a state's accounts and regions can be relied on.
type Records struct {
	// Newest is the time of the latest stored change, in any account.
	Newest time.Time `json:"newest,omitzero"`
	// Stale means that nothing shows the records of one of the state's accounts to have been read in the last day.
	// StaleAccounts names those accounts, if the state does.
	Stale         bool     `json:"stale"`
	StaleAccounts []string `json:"stale_accounts,omitempty"`
	// StateUnread means that the state's latest version could not be read, so the ledger may lack some of its resources.
	StateUnread bool `json:"state_unread,omitzero"`
	// Gaps are those since the state was last written.
	Gaps []gap.Gap `json:"gaps"`
	// Dropped counts the calls of yesterday and today that only the sweep brought, and so brought late.
	Dropped []gap.Drops `json:"dropped"`
}

// place is an account and a region.
type place struct{ account, region string }

// places holds where a state's resources are. An empty account stands for any.
type places map[place]bool

func placesOf(tenures map[string]tenure.Tenure) places {
	all := places{}
	for _, t := range tenures {
		if c := t.Spans[len(t.Spans)-1].Claim; c != nil {
			all[place{c.Account, cmp.Or(c.Region, globalRegion)}] = true
		}
	}
	return all
}

func (p places) has(account, region string) bool {
	return p[place{account, region}] || p[place{"", region}]
}

func (p places) hasAccount(account string) bool {
	for place := range p {
		if account == "" || place.account == account {
			return true
		}
	}
	return false
}

// accounts is a set of account ids.
type accounts map[string]bool

func (p places) accounts() accounts {
	all := accounts{}
	for place := range p {
		if place.account != "" {
			all[place.account] = true
		}
	}
	return all
}

// dropChanged takes out the accounts that have one of the newest changes that a filter takes.
func (a accounts) dropChanged(ctx context.Context, l *ledger.Ledger, filter ledger.Filter) error {
	if len(a) == 0 {
		return nil
	}
	searched := 0
	for c, err := range l.NewestChanges(ctx, filter, searchPage) {
		if err != nil {
			return err
		}
		delete(a, c.Account)
		searched++
		if len(a) == 0 || searched == maxSearched {
			break
		}
	}
	return nil
}

func readRecords(ctx context.Context, l *ledger.Ledger, cfg *config.Config, state string, tenures map[string]tenure.Tenure) (Records, error) {
	now, places := l.Now().UTC(), placesOf(tenures)
	newest, err := l.LastChange(ctx)
	if err != nil {
		return Records{}, err
	}
	version, _, err := l.LatestVersion(ctx, state)
	if err != nil {
		return Records{}, err
	}
	marks, err := gap.SweepMarks(ctx, l.Store)
	if err != nil {
		return Records{}, err
	}
	lacking, err := l.StatesLacking(ctx)
	if err != nil {
		return Records{}, err
	}
	r := Records{Newest: newest, Stale: now.Sub(newest) > staleAfter, StateUnread: slices.Contains(lacking, state)}
	unheard := places.accounts()
	slices.SortFunc(marks, func(a, b gap.SweepMark) int { return cmp.Compare(a.Folder, b.Folder) })
	for _, mark := range marks {
		if !places.has(mark.Account, mark.Region) {
			continue
		}
		r.Gaps = append(r.Gaps, mark.Between(version.Time, now)...)
		if !mark.Stalled(now) {
			r.Stale = false
			delete(unheard, mark.Account)
		}
	}
	// The state's own changes come first, as those of a busy account may crowd them out of the whole ledger's newest.
	for _, filter := range []ledger.Filter{{State: state}, {}} {
		filter.Since = now.Add(-staleAfter)
		if err := unheard.dropChanged(ctx, l, filter); err != nil {
			return Records{}, err
		}
	}
	r.Stale, r.StaleAccounts = r.Stale || len(unheard) > 0, slices.Sorted(maps.Keys(unheard))
	for _, day := range []time.Time{now.AddDate(0, 0, -1), now} {
		drops, err := gap.Dropped(ctx, l.Store, day)
		if err != nil {
			return Records{}, err
		}
		r.Dropped = append(r.Dropped, slices.DeleteFunc(drops, func(d gap.Drops) bool { return !places.has(d.Account, d.Region) })...)
	}
	found, err := places.gaps(ctx, l, cfg, version.Time, now)
	// The sweep knows a silence to the minute, so its days are not named again.
	swept := func(g gap.Gap) bool {
		return slices.ContainsFunc(r.Gaps, func(silence gap.Gap) bool { return silence.Holds(g) })
	}
	r.Gaps = append(r.Gaps, slices.DeleteFunc(found, swept)...)
	return r, err
}

// gaps gives those that bear on the places. A trail that is off does so in any region, as one trail can log them all.
func (p places) gaps(ctx context.Context, l *ledger.Ledger, cfg *config.Config, since, until time.Time) (found []gap.Gap, err error) {
	switch accounts := p.accounts(); {
	case len(accounts) > 0:
		found, err = gap.FindIn(ctx, l, slices.Sorted(maps.Keys(accounts)), since, until)
	case len(p) > 0: // the state names no account, so it may be in any
		found, err = gap.Find(ctx, l, cfg, since, until)
	}
	return slices.DeleteFunc(found, func(g gap.Gap) bool {
		return g.Cause == gap.Unread && g.Region != "" && !p.has(g.Account, g.Region)
	}), err
}
