package ingestfn

import (
	"bytes"
	"context"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/driftledger/driftledger/internal/adapter/aws/metrics"
	"github.com/driftledger/driftledger/internal/change/origin"
	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/gap"
	"github.com/driftledger/driftledger/internal/judge"
	"github.com/driftledger/driftledger/internal/ledger"
)

// sift counts the calls of a swept batch that the ledger lacks, and gives the records worth judging.
//
// A stored change may be half written. If another message began it, that message's retry completes
// it. If this one did, it must not be passed over. So the count is noted before anything is stored,
// and looked for after the changes are read: a part that has one is judged in full. Unlike SQS's
// receive count, that outlasts a redrive.
func (in *invocation) sift(ctx context.Context, file string, batch int, records []*cloudtrail.Record) ([]*cloudtrail.Record, error) {
	var keep []*cloudtrail.Record
	var keys []string
	parts := map[gap.SourceDay][]*cloudtrail.Record{}
	for _, r := range records {
		outcome, _ := judge.Judge{Config: in.config}.Effect(r)
		if !outcome.Stored() {
			keep = append(keep, r) // it may issue a session, and otherwise costs nothing
			continue
		}
		day := gap.SourceDay{Account: r.Account(), Region: r.Region, Day: r.Time.UTC().Format(time.DateOnly)}
		parts[day], keys = append(parts[day], r), append(keys, r.Key())
	}
	latest, err := in.Ledger.Latest(ctx, keys)
	if err != nil {
		return nil, err
	}
	for day, all := range parts {
		news, err := in.siftPart(ctx, gap.SweptPart{SourceDay: day, File: file, Batch: batch}, all, latest)
		if err != nil {
			return nil, err
		}
		keep = append(keep, news...)
	}
	return keep, nil
}

func (in *invocation) siftPart(ctx context.Context, part gap.SweptPart, all []*cloudtrail.Record, latest map[string]*ledger.Revision) ([]*cloudtrail.Record, error) {
	if begun, err := gap.DropsNoted(ctx, in.Ledger.Store, part); begun || err != nil {
		return all, err
	}
	var news []*cloudtrail.Record
	dropped := map[string]bool{}
	for _, r := range all {
		stored := latest[r.Key()]
		if stored == nil {
			dropped[r.Key()] = true
		}
		if stored == nil || origin.Issues(r.Source, r.Name) || adds(r, stored.Observation) {
			news = append(news, r)
		}
	}
	if len(news) == 0 {
		return nil, nil
	}
	if err := gap.NoteDrops(ctx, in.Ledger.Store, part, len(dropped)); err != nil {
		return nil, err
	}
	if len(dropped) > 0 {
		in.Log.WarnContext(ctx, "events were dropped", "account", part.Account, "region", part.Region, "count", len(dropped), "file", part.File)
		in.Metrics().Put(ctx, metrics.DroppedEvents, float64(len(dropped)))
	}
	return news, nil
}

// adds reports whether a copy may say more than is stored, as an addendum or a cross-account call's twin does.
func adds(r *cloudtrail.Record, stored *judge.Observation) bool {
	before, errBefore := json.Marshal(stored.Record)
	after, errAfter := json.Marshal(stored.With(r).Record)
	return errBefore != nil || errAfter != nil || !bytes.Equal(before, after)
}
