package ledger

import (
	"context"
	"errors"
	"slices"
)

// Outcome is what became of a verdict.
type Outcome uint8

// The outcomes.
const (
	Repeated Outcome = iota // the ledger already said so
	Added
	Amended
	Overtaken // another writer revised the change first: judge it again
)

// Receipt says what Record did.
type Receipt struct {
	Outcomes                  []Outcome // one for each verdict
	Opened, Closed, Withdrawn int       // findings
	Conversations             []Conversation
}

// Record stores verdicts on distinct changes, and brings findings and alerts into line with them.
// Each step is harmless to repeat, so recording a verdict again completes what a crash cut short.
func (l *Ledger) Record(ctx context.Context, verdicts []Verdict) (Receipt, error) {
	if err := l.compareFormat1(ctx, verdicts); err != nil {
		return Receipt{}, err
	}
	drafts, now := make([]draft, len(verdicts)), l.now()
	err := l.Compute(ctx, len(verdicts), func(_ context.Context, i int) error {
		drafts[i] = verdicts[i].draft(now)
		return nil
	})
	if err != nil {
		return Receipt{}, err
	}
	receipt := Receipt{Outcomes: make([]Outcome, len(drafts))}
	err = l.pooling(ctx, 3*len(drafts), func(l *Ledger) error { return l.storeDrafts(ctx, drafts, &receipt) })
	return receipt, err
}

// storeDrafts stores revisions, and files those that no other writer got to first.
func (l *Ledger) storeDrafts(ctx context.Context, drafts []draft, receipt *Receipt) error {
	if !l.Exclusive() {
		if err := l.putRevisions(ctx, drafts, revisionsOf(drafts)); err != nil {
			return err
		}
		return l.fileDrafts(ctx, drafts, receipt)
	}
	// With no other writer the order is free. Filing takes one core, so another encodes the revisions meanwhile.
	revisions := make(chan []Write, 1)
	go func() { revisions <- revisionsOf(drafts) }()
	err := l.fileDrafts(ctx, drafts, receipt)
	return errors.Join(err, l.putRevisions(ctx, drafts, <-revisions))
}

// fileDrafts puts revisions into their resources' histories.
func (l *Ledger) fileDrafts(ctx context.Context, drafts []draft, receipt *Receipt) error {
	var pointers []Write
	touched := newHistories(len(drafts))
	for i := range drafts {
		d := &drafts[i]
		if receipt.Outcomes[i] = d.outcome; d.outcome == Overtaken {
			continue
		}
		pointers = append(pointers, d.pointers...)
		for k := range d.entries {
			touched.add(&d.entries[k])
		}
	}
	if _, err := l.store.Put(ctx, pointers...); err != nil {
		return err
	}
	loud, err := l.fileQuietly(ctx, touched.list)
	if err != nil {
		return err
	}
	return l.settleAll(ctx, loud, receipt)
}

// revisionsOf encodes the revisions that are new.
func revisionsOf(drafts []draft) []Write {
	writes := make([]Write, 0, len(drafts))
	for i := range drafts {
		if drafts[i].outcome != Repeated {
			writes = append(writes, drafts[i].revision.write())
		}
	}
	return writes
}

// putRevisions stores the drafts' revisions, and marks the ones that another writer got to first.
func (l *Ledger) putRevisions(ctx context.Context, drafts []draft, revisions []Write) error {
	waiting := waitingLists{}
	for i := range drafts {
		if d := &drafts[i]; d.outcome != Repeated {
			waiting.add(d.revision.change(), d.awaits)
		}
	}
	// The lists go first, so that a change that is stored need never be listed again.
	if _, err := l.store.Put(ctx, waiting.writes()...); err != nil {
		return err
	}
	conflicts, err := l.store.Put(ctx, revisions...)
	for i := range drafts {
		if d := &drafts[i]; len(conflicts) > 0 && slices.Contains(conflicts, d.revision.key()) {
			d.outcome = Overtaken
		}
	}
	return err
}

// settleAll settles distinct resources whose heads have been read.
func (l *Ledger) settleAll(ctx context.Context, all []*history, receipt *Receipt) error {
	settled := make([]Receipt, len(all))
	err := l.Each(ctx, len(all), func(ctx context.Context, i int) (err error) {
		settled[i], err = l.settleAgainstOthers(ctx, all[i])
		return err
	})
	for _, r := range settled {
		receipt.add(r)
	}
	return err
}

func (l *Ledger) settleAgainstOthers(ctx context.Context, h *history) (Receipt, error) {
	var receipt Receipt
	moved := false
	err := Contend(ctx, func() (err error) {
		if moved {
			if h.head, err = get[head](ctx, l.store, h.head.key); err != nil {
				return err
			}
		}
		moved = true
		settled, err := l.settle(ctx, h)
		receipt.add(settled)
		return err
	})
	return receipt, err
}

func (r *Receipt) add(other Receipt) {
	r.Opened += other.Opened
	r.Closed += other.Closed
	r.Withdrawn += other.Withdrawn
	r.Conversations = append(r.Conversations, other.Conversations...)
}
