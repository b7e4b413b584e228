package ingest

import (
	"cmp"
	"context"
	"slices"

	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/judge"
)

// reassign gives the open findings of one state, or of all if that is empty, to the owners that they now have.
func (w *work) reassign(ctx context.Context, state string) error {
	judging, facts := w.judge(ctx)
	for e, err := range w.ledger.OpenEpisodes(ctx, state) {
		if err != nil {
			return err
		}
		owner, err := w.ownerNow(ctx, judging, &e)
		if err := cmp.Or(err, facts.Err()); err != nil {
			return err
		}
		if owner == e.Finding.Resource.Owner {
			continue
		}
		receipt, err := w.ledger.Reassign(ctx, &e, owner)
		w.tally.receive(receipt)
		if err != nil {
			return err
		}
	}
	return nil
}

// ownerNow gives a finding's state's owner, or else the one that its latest change would now be given.
func (w *work) ownerNow(ctx context.Context, judging judge.Judge, e *finding.Episode) (string, error) {
	r := e.Finding.Resource
	if state, _ := judging.Facts.State(r.State); state.Owner != "" {
		return state.Owner, nil
	}
	entry, err := w.ledger.EntryAt(ctx, e.Subject, e.Latest)
	if err != nil {
		return "", err
	}
	if entry.Change != "" {
		latest, err := w.ledger.Latest(ctx, []string{entry.Change})
		if err != nil || latest[entry.Change] == nil {
			return r.Owner, err
		}
		entries := judging.Of(latest[entry.Change].Observation).Entries
		if i := slices.IndexFunc(entries, func(other finding.Entry) bool { return other.Subject == e.Subject }); i >= 0 {
			return entries[i].Owner, nil
		}
	}
	if state, _ := judging.Facts.State(entry.State); state.Owner != "" { // the one that dropped it
		return state.Owner, nil
	}
	if _, known := w.config.Owner(r.Owner); known {
		return r.Owner, nil
	}
	owner, _ := w.config.OwnerOf(nil, r.Account)
	return owner, nil
}
