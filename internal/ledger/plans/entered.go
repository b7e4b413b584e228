package plans

import (
	"context"

	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/store"
	"github.com/driftledger/driftledger/internal/terraform/plan"
)

// Entered is where a plan's drift at one address has an entry. A late state version can send the drift to another
// resource's history, or take it away, and the entry that it had must then be found.
type Entered struct {
	Address  string           `json:"address"`
	Subject  finding.Subject  `json:"subject"`
	Position finding.Position `json:"position"`
}

func enteredPrefix(p plan.Summary) string { return "entered#" + Stored{Summary: p}.moment() + "#" }

func (e Entered) key(p plan.Summary) store.Key {
	return store.At(partition(p.State), enteredPrefix(p)+finding.Fingerprint(e.Address, e.Subject.Name, e.Subject.Scope, string(e.Position)))
}

// NoteEntered lists a plan's entries before they are stored. It gives the others that are listed.
func (a Archive) NoteEntered(ctx context.Context, p plan.Summary, entries []Entered) (others []Entered, _ error) {
	listed, err := store.Values[Entered](ctx, a.Store, store.Prefixed(partition(p.State), enteredPrefix(p)))
	if err != nil {
		return nil, err
	}
	unlisted := make(map[Entered]bool, len(entries))
	for _, e := range entries {
		unlisted[e] = true
	}
	for _, e := range listed {
		if !unlisted[e] {
			others = append(others, e)
		}
		delete(unlisted, e)
	}
	var writes []store.Write
	for e := range unlisted {
		writes = append(writes, store.Set(e.key(p), e))
	}
	return others, store.PutAll(ctx, a.Store, writes...)
}

// ForgetEntered takes entries off a plan's list, once they are gone from their histories.
func (a Archive) ForgetEntered(ctx context.Context, p plan.Summary, entries []Entered) error {
	writes := make([]store.Write, len(entries))
	for i, e := range entries {
		writes[i] = store.Remove(e.key(p))
	}
	return store.PutAll(ctx, a.Store, writes...)
}
