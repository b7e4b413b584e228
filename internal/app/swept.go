package app

import (
	"bytes"
	"context"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/driftledger/driftledger/internal/change/origin"
	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/gap"
	"github.com/driftledger/driftledger/internal/judge"
	"github.com/driftledger/driftledger/internal/ledger"
)

// Unstored gives the records of one batch of a swept trail file that still need judging, and notes in
// the ledger how many calls the live route had dropped. It tells onDrops of each count above zero.
// The live route brings nothing from a region that is not watched, so those records are all given.
//
// A stored change may be half written. If another message began it, that message's retry completes
// it. If this one did, it must not be passed over. So the count is noted before anything is stored,
// and looked for after the changes are read: a part that has one is judged in full. Unlike SQS's
// receive count, that outlasts a redrive.
func (s Service) Unstored(ctx context.Context, watched Regions, file string, batch int, records []*cloudtrail.Record, onDrops func(gap.SweptPart, int)) ([]*cloudtrail.Record, error) {
	var keep []*cloudtrail.Record
	var keys []string
	parts := map[gap.SweptPart][]*cloudtrail.Record{}
	for _, r := range records {
		outcome, _ := judge.Judge{Config: s.Config}.Effect(r)
		if !outcome.Stored() || !watched.Watch(r.Region) { // a read may issue a session, and otherwise costs nothing
			keep = append(keep, r)
			continue
		}
		day := gap.SourceDay{Account: r.Account(), Region: r.Region, Day: r.Time.UTC().Format(time.DateOnly)}
		part := gap.SweptPart{SourceDay: day, File: file, Batch: batch}
		parts[part], keys = append(parts[part], r), append(keys, r.Key())
	}
	latest, err := s.Ledger.LatestExpected(ctx, keys)
	if err != nil {
		return nil, err
	}
	for part, all := range parts {
		unstored, dropped, err := s.unstoredOf(ctx, part, all, latest)
		if err != nil {
			return nil, err
		}
		if dropped > 0 {
			onDrops(part, dropped)
		}
		keep = append(keep, unstored...)
	}
	return keep, nil
}

func (s Service) unstoredOf(ctx context.Context, part gap.SweptPart, all []*cloudtrail.Record, latest map[string]*ledger.Revision) ([]*cloudtrail.Record, int, error) {
	if begun, err := gap.DropsNoted(ctx, s.Ledger.Store, part); begun || err != nil {
		return all, 0, err
	}
	var unstored []*cloudtrail.Record
	dropped := map[string]bool{}
	for _, r := range all {
		stored := latest[r.Key()]
		if stored == nil {
			dropped[r.Key()] = true
		}
		if stored == nil || origin.Issues(r.Source, r.Name) || adds(r, stored.Observation) {
			unstored = append(unstored, r)
		}
	}
	if len(unstored) == 0 {
		return nil, 0, nil
	}
	return unstored, len(dropped), gap.NoteDrops(ctx, s.Ledger.Store, part, len(dropped))
}

// adds reports whether a copy may say more than is stored, as an addendum or a cross-account call's twin does.
func adds(r *cloudtrail.Record, stored *judge.Observation) bool {
	before, errBefore := json.Marshal(stored.Record)
	after, errAfter := json.Marshal(stored.With(r).Record)
	return errBefore != nil || errAfter != nil || !bytes.Equal(before, after)
}
