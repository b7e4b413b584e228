package ledger

import (
	"context"
	"slices"
	"strings"

	"github.com/driftledger/driftledger/internal/base/input"
	"github.com/driftledger/driftledger/internal/base/parallel"
	"github.com/driftledger/driftledger/internal/change/tenure"
	"github.com/driftledger/driftledger/internal/store"
)

// AddressPattern selects Terraform addresses: one, and all beneath it (a module's resources, or a
// resource's instances). A * stands for any text. The empty pattern takes everything.
type AddressPattern string

// Matches reports whether the pattern selects an address.
func (p AddressPattern) Matches(address string) bool {
	if p == "" || address == "" {
		return p == ""
	}
	for end := range len(address) + 1 {
		if (end == len(address) || address[end] == '.' || address[end] == '[') && input.Match(string(p), address[:end]) {
			return true
		}
	}
	return false
}

// TenuresAt gives the histories of the addresses that a pattern selects, in one state or, if that
// is empty, in all. It reads only the keys that start as the pattern does.
func (l *Ledger) TenuresAt(ctx context.Context, state string, pattern AddressPattern) ([]tenure.Tenure, error) {
	states := []string{state}
	if state == "" {
		all, err := l.States(ctx)
		if err != nil {
			return nil, err
		}
		states = states[:0]
		for _, s := range all {
			states = append(states, s.Name)
		}
	}
	start, _, _ := strings.Cut(string(pattern), "*")
	found := make([][]tenure.Tenure, len(states)*addressShards)
	err := parallel.Each(ctx, len(found), func(ctx context.Context, i int) error {
		all, err := store.Values[tenure.Tenure](ctx, l.Store, store.Prefixed(addressPartition(states[i/addressShards], i%addressShards), store.StartOf(start)))
		found[i] = slices.DeleteFunc(all, func(t tenure.Tenure) bool { return !pattern.Matches(t.Address) })
		return err
	})
	tenures := slices.Concat(found...)
	slices.SortFunc(tenures, byAddress)
	return tenures, err
}

// NamesIn lists the names whose histories hold, or point to, every change to what the tenures held.
func NamesIn(tenures []tenure.Tenure) []string {
	var names []string
	for _, t := range tenures {
		for _, key := range t.Keys() {
			names = append(names, key.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// statesIn lists the states of tenures that are sorted by state.
func statesIn(tenures []tenure.Tenure) []string {
	var states []string
	for _, t := range tenures {
		states = append(states, t.State)
	}
	return slices.Compact(states)
}
