package seal

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/driftledger/driftledger/internal/base/parallel"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/ledger/plans"
	"github.com/driftledger/driftledger/internal/store"
)

// recopyAfter is how long a finding's copy stands if only its details change. So a resource that changes all day adds one copy.
const recopyAfter = 24 * time.Hour

// noteOutOfLine notes where a new item should have a finding, if it is such a change. A finding that was deleted before its first seal is then still sealed.
func (s *sealer) noteOutOfLine(item store.Item) error {
	if !bytes.Contains(item.Body, []byte(`"finding_kind"`)) {
		return nil
	}
	r, err := store.Decode[ledger.Revision](item)
	for subject, position := range r.OutOfLine() {
		s.outOfLine = append(s.outOfLine, historyPlace{subject, position})
	}
	return err
}

// gatherFindings copies the findings that are not as last sealed. It works each out again from its
// history first, so that one that was edited in the ledger is never sealed as edited.
func (s *sealer) gatherFindings(ctx context.Context) error {
	all, err := s.track(ctx, s.chain)
	if err != nil {
		return err
	}
	doubted := all.doubts(func(t *tracked) bool { return s.due(t, t.listed) })
	listed := map[finding.Subject][]*tracked{}
	for _, t := range all {
		listed[t.start.subject] = append(listed[t.start.subject], t)
	}
	for _, at := range s.outOfLine {
		spans := func(t *tracked) bool { return t.start.position <= at.position && (t.end == "" || at.position <= t.end) }
		if !slices.ContainsFunc(listed[at.subject], spans) {
			doubted.add(at)
		}
	}
	for subjects := range slices.Chunk(slices.Collect(maps.Keys(doubted)), sealPage) {
		copies, err := parallel.Map(ctx, subjects, func(ctx context.Context, subject finding.Subject) ([]unsealed, error) {
			return s.copies(ctx, all, subject, doubted[subject])
		})
		if err != nil {
			return err
		}
		s.fresh = append(s.fresh, slices.Concat(copies...)...)
		if len(s.fresh) >= sealStretch {
			if err := s.commit(ctx, PublicKey{}); err != nil {
				return err
			}
		}
	}
	return nil
}

// due reports whether a finding that is now like this needs another copy.
func (s *sealer) due(t *tracked, now likeness) bool {
	if now.outcome != t.sealed.outcome || now.review != t.sealed.review {
		return true
	}
	return now != t.sealed && (s.Full || s.ledger.Now().Sub(t.last.RecordedAt) >= recopyAfter)
}

// copies gives the new entries for one resource's findings.
func (s *sealer) copies(ctx context.Context, all tracking, subject finding.Subject, d doubt) (copies []unsealed, err error) {
	found, err := s.ledger.Rederive(ctx, subject, d.from)
	if err != nil {
		return nil, err
	}
	if err := s.ledger.CheckHistory(ctx, subject, d.from); err != nil {
		return nil, unlessEdited(err)
	}
	ids := slices.AppendSeq(slices.Clone(d.ids), maps.Keys(found.Derived))
	slices.Sort(ids)
	for _, id := range slices.Compact(ids) {
		t, e := cmp.Or(all[id], new(tracked)), found.Derived[id]
		if follows(found.Stored[id], e, s.ledger.Now()) {
			e = found.Stored[id]
		}
		now := likenessOf(findingOf(e))
		// What is left as it was sealed here, an audit reports.
		if !s.due(t, now) || found.Frozen && t.last.Seq > 0 && now.outcome != t.sealed.outcome {
			continue
		}
		erased, err := s.erased(ctx, t)
		if err != nil {
			return nil, err
		}
		if erased {
			continue
		}
		entry, err := s.copyOf(ctx, id, t.last, e)
		if err != nil {
			return nil, unlessEdited(err)
		}
		copies = append(copies, unsealed{day: entry.Day, marker: markerKey(entry), leaf: LeafOf(entry.Body), entry: entry.Body})
	}
	return copies, nil
}

// unlessEdited drops the error for a history or a plan that was tampered with. Its findings stay as they were sealed, and an audit reports it.
func unlessEdited(err error) error {
	if _, edited := errors.AsType[ledger.Unvouched](err); edited || errors.Is(err, plans.ErrAltered) {
		return nil
	}
	return err
}

// copyOf gives the entry that follows a finding's last copy, which is zero if it has none. The episode is nil if the finding is gone.
func (s *sealer) copyOf(ctx context.Context, id string, last Copy, e *finding.Episode) (_ Entry, err error) {
	c := last
	c.Kind, c.ID, c.Seq, c.RecordedAt = Finding, id, last.Seq+1, s.ledger.Now().UTC()
	c.Order, c.Evidence = fmt.Sprintf("%s.%06d", id, c.Seq), nil
	if e != nil {
		if day := findingsFrom + sealDay(e.Finding.OpenedAt); c.Day == "" || day < c.Day {
			c.Day = day
		}
		c.Subject, c.First = e.Subject, e.First
		c.Finding, err = s.ledger.WithEvents(ctx, *e)
		if err != nil {
			return Entry{}, err
		}
		c.Evidence, err = s.evidence.of(ctx, e)
		if err != nil {
			return Entry{}, err
		}
	}
	body, err := Canonical(store.Encode(c))
	return Entry{Kind: Finding, Day: c.Day, Order: c.Order, Body: body}, err
}
