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

const (
	// recopyAfter is how long a finding's copy stands if only its details change. So a resource that changes all day adds one copy.
	recopyAfter = 24 * time.Hour
	// remindersPartition lists the resources of such findings, by when the next copy is due.
	remindersPartition = "recopy"
	// resourcesAtOnce is high because each takes a dozen small reads, one after another.
	resourcesAtOnce = 64
)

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

// noteSubject notes that the resource of a finding's or a decision's item may need new copies.
func (s *sealer) noteSubject(item store.Item) error {
	subject, err := ledger.SubjectOf(item)
	s.touched[subject] = true
	return err
}

// copyEveryFinding copies the findings that are not as last sealed. It works each out again from its
// history first, so that one that was edited in the ledger is never sealed as edited.
func (s *sealer) copyEveryFinding(ctx context.Context) error {
	all, err := s.track(ctx, s.chain)
	if err != nil {
		return err
	}
	doubted, err := s.doubted(ctx, all)
	if err != nil {
		return err
	}
	for subjects := range slices.Chunk(slices.Collect(maps.Keys(doubted)), sealPage) {
		if err := s.copyResources(ctx, all, subjects, doubted); err != nil {
			return err
		}
		if len(s.fresh) >= sealStretch {
			if err := s.commit(ctx, PublicKey{}); err != nil {
				return err
			}
		}
	}
	return nil
}

// copyTouchedFindings is copyEveryFinding for just the resources that have been noted.
func (s *sealer) copyTouchedFindings(ctx context.Context) error {
	for _, at := range s.outOfLine {
		s.touched[at.subject] = true
	}
	subjects := slices.Collect(maps.Keys(s.touched))
	each, err := parallel.MapAtOnce(ctx, resourcesAtOnce, subjects, func(ctx context.Context, subject finding.Subject) (tracking, error) {
		return s.trackResource(ctx, s.chain, subject)
	})
	if err != nil {
		return err
	}
	all := tracking{}
	for _, some := range each {
		maps.Copy(all, some)
	}
	doubted, err := s.doubted(ctx, all)
	if err != nil {
		return err
	}
	clear(s.touched)
	s.outOfLine = nil
	return s.copyResources(ctx, all, slices.Collect(maps.Keys(doubted)), doubted)
}

// doubted gives the histories that may need new copies now, and leaves a reminder of those that will need them later.
func (s *sealer) doubted(ctx context.Context, all tracking) (doubts, error) {
	doubted := all.doubts(func(t *tracked) bool { return s.due(t, t.listed) })
	listed, reminders := map[finding.Subject][]*tracked{}, []store.Write(nil)
	for id, t := range all {
		listed[t.start.subject] = append(listed[t.start.subject], t)
		if t.listed != t.sealed && !s.due(t, t.listed) {
			at := store.Join(store.Stamp(t.last.RecordedAt.Add(recopyAfter)), id)
			reminders = append(reminders, store.Set(store.At(remindersPartition, at), t.start.subject))
		}
	}
	for _, at := range s.outOfLine {
		spans := func(t *tracked) bool { return t.start.position <= at.position && (t.end == "" || at.position <= t.end) }
		if !slices.ContainsFunc(listed[at.subject], spans) {
			doubted.add(at)
		}
	}
	return doubted, store.PutAll(ctx, s.ledger.Store, reminders...)
}

// noteReminders notes the resources whose reminders are due, and gives the writes that remove those once the copies are sealed.
func (s *sealer) noteReminders(ctx context.Context) (removals []store.Write, _ error) {
	q := store.Query{Partition: remindersPartition, To: store.Stamp(s.ledger.Now()), Limit: sealStretch}
	for reminder, err := range store.Stream[finding.Subject](ctx, s.ledger.Store, q) {
		if err != nil {
			return nil, err
		}
		s.touched[reminder.Value], removals = true, append(removals, store.Remove(reminder.Key))
	}
	return removals, nil
}

func (s *sealer) copyResources(ctx context.Context, all tracking, subjects []finding.Subject, doubted doubts) error {
	copies, err := parallel.MapAtOnce(ctx, resourcesAtOnce, subjects, func(ctx context.Context, subject finding.Subject) ([]unsealed, error) {
		return s.copies(ctx, all, subject, doubted[subject])
	})
	s.fresh = append(s.fresh, slices.Concat(copies...)...)
	return err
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
		copies = append(copies, unsealedOf(entry, store.At(copiesOf(subject), entry.Order)))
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
