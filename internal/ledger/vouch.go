package ledger

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/base/stream"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/store"
)

// Findings are worked out from entries, which are rewritten as verdicts change, and so cannot be sealed. Each
// revision lists the digests of its entries instead, and is sealed with them.

// entryDigest stands for what an entry says. It is of the stored text, so that it outlasts a change to the types.
func entryDigest(body []byte) string {
	said := make([]string, 0, 32)
	gjson.ParseBytes(body).ForEach(func(key, value gjson.Result) bool {
		if key.Str != "seq" && key.Str != "replaces" {
			said = append(said, key.Str, value.Raw)
		}
		return true
	})
	return finding.Fingerprint(said...)
}

// Unvouched is the error for an entry that is not what its change, decision or plan gives.
type Unvouched struct {
	Subject  finding.Subject
	Position finding.Position
}

func (u Unvouched) Error() string {
	return fmt.Sprintf("the history of %s was edited: its entry at %s is not what a recorded change, decision, state or plan gives",
		u.Subject.Name, u.Position.Time().Format(time.RFC3339))
}

// CheckEntriesOf fails with Unvouched unless some revisions have the entries that they vouch for, or later ones.
// A timely revision is listed before it has entries, so one that was recorded after a time may lack them.
func (l *Ledger) CheckEntriesOf(ctx context.Context, revisions []*Revision, settled time.Time) error {
	var (
		keys   []store.Key
		owners []*Revision
		places []entryPlace
	)
	for _, r := range revisions {
		for _, at := range r.vouchedFor() {
			keys, owners, places = append(keys, entryKey(at.Subject, at.Position)), append(owners, r), append(places, at)
		}
	}
	items, err := l.Store.Get(ctx, keys...)
	if err != nil {
		return err
	}
	for i, r := range owners {
		item, stored := items[keys[i]]
		if slices.Contains(r.Said, entryDigest(item.Body)) || !stored && r.timely() && r.RecordedAt.After(settled) {
			continue
		}
		amended, err := l.Store.Get(ctx, revisionKey(r.change(), r.Seq+1))
		if err != nil {
			return err
		}
		if len(amended) == 0 {
			return Unvouched{places[i].Subject, places[i].Position}
		}
	}
	return nil
}

// vouchedFor gives the places of all of a revision's entries if it puts a resource in a finding. A timely one
// vouches at least for its first, which listing it does not read.
func (r *Revision) vouchedFor() []entryPlace {
	switch {
	case r.Said == nil: // as in format 1
	case r.outOfLine():
		return r.Entries
	case r.timely():
		return r.Entries[:min(1, len(r.Entries))]
	}
	return nil
}

// CheckHistory fails with Unvouched unless each of a resource's entries from a position on comes from something that was recorded.
func (l *Ledger) CheckHistory(ctx context.Context, subject finding.Subject, from finding.Position) error {
	const pageSize = 100
	for items, err := range stream.Pages(l.Store.Query(ctx, entriesAround(subject, from.Second())), pageSize) {
		if err != nil {
			return err
		}
		if err := l.checkEntries(ctx, subject, items); err != nil {
			return err
		}
	}
	return nil
}

func (l *Ledger) checkEntries(ctx context.Context, subject finding.Subject, items []store.Item) error {
	entries, keys := make([]*storedEntry, len(items)), make([]store.Key, 0, len(items))
	for i, item := range items {
		e, err := store.Decode[*storedEntry](item)
		if err != nil {
			return err
		}
		entries[i] = e
		if e.Subject == subject && e.Event != nil && e.Change != "" {
			keys = append(keys, revisionKey(e.Change, e.Seq))
		}
	}
	revisions, err := store.ReadAll[struct {
		Said []string `json:"said"`
	}](ctx, l.Store, keys)
	if err != nil {
		return err
	}
	for i, e := range entries {
		if e.Subject != subject {
			continue
		}
		vouched := true
		switch e.Event.(type) {
		case nil:
		case *finding.Decision: // the sealer finds decisions by this index
			vouched = items[i].Indexed.In(store.ByRecording).Partition == allDecisions
		case *finding.PlanDriftEvent:
			found, err := l.Plans().During(ctx, e.State, e.Time)
			if err != nil {
				return err
			}
			vouched = len(found) > 0 || items[i].Version < firstEntryVersion
		case *finding.DropEvent:
			_, near, err := l.Slot(ctx, e.State, e.Time)
			if err != nil {
				return err
			}
			vouched = near.Same != nil
		case *finding.ReassignmentEvent, *finding.Format1Proof:
		default:
			r := revisions[revisionKey(e.Change, e.Seq)]
			vouched = r.Version > 0 && (r.Value.Said == nil || slices.Contains(r.Value.Said, entryDigest(items[i].Body)))
		}
		if !vouched {
			return Unvouched{subject, e.Position}
		}
	}
	return nil
}
