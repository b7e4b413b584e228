package statesource

import (
	"slices"

	"github.com/driftledger/driftledger/internal/config"
)

// Unfilled is a key of a state's entry whose captures give a name that the configuration lacks.
type Unfilled struct {
	Entry int    // its place in the configuration's states
	Key   string // owner, pipeline or account
	Value string
}

// UnfilledAt lists what is left unset of the state at a location.
func UnfilledAt(cfg *config.Config, location string) []Unfilled {
	all := configured(cfg)
	p, f := all.winner(location)
	if p == nil {
		return nil
	}
	var unfilled []Unfilled
	entry, fill, state := slices.Index(all, p), p.filler(f), p.state(cfg, f)
	if p.entry.Owner != "" && state.Owner == "" {
		unfilled = append(unfilled, Unfilled{entry, "owner", fill(p.entry.Owner)})
	}
	// A list may offer several names, of which a state is meant to have only some.
	if len(p.entry.Pipeline) > 0 && len(state.Pipeline) == 0 {
		unfilled = append(unfilled, Unfilled{entry, "pipeline", fill(p.entry.Pipeline[0])})
	}
	if p.entry.Account != "" && state.Account == "" {
		unfilled = append(unfilled, Unfilled{entry, "account", fill(p.entry.Account)})
	}
	return unfilled
}
