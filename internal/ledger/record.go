package ledger

import (
	"context"
	"slices"

	"github.com/driftledger/driftledger/internal/base/parallel"
	"github.com/driftledger/driftledger/internal/outbox"
	"github.com/driftledger/driftledger/internal/store"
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

// Receipt says what a write did.
type Receipt struct {
	Outcomes                  []Outcome // one for each verdict that Record was given
	Opened, Closed, Withdrawn int       // findings
	Conversations             []outbox.Conversation
	// Postponed means that some of the work is left to EndWaits.
	Postponed bool
}

func (r *Receipt) add(other Receipt) {
	r.Opened += other.Opened
	r.Closed += other.Closed
	r.Withdrawn += other.Withdrawn
	r.Postponed = r.Postponed || other.Postponed
	r.Conversations = append(r.Conversations, other.Conversations...)
}

// Drafts are verdicts on distinct changes that are ready to be stored.
type Drafts struct {
	each []draft
	// listings are the waits for sessions, the briefs and the lists.
	listings []store.Write
}

// Draft works out what storing some verdicts writes. It writes nothing.
func (l *Ledger) Draft(ctx context.Context, updates []Update) (Drafts, error) {
	each, err := parallel.Map(ctx, updates, l.draft)
	if err != nil {
		return Drafts{}, err
	}
	return Drafts{each, slices.Concat(sessionWaitsOf(each, l.Now()), briefsOf(each, updates), listsOf(each))}, nil
}

// Record stores verdicts, and brings findings and alerts into line with them.
// It leaves the replay of a long history to EndWaits.
// Each step is harmless to repeat, so recording a verdict again completes what a crash cut short.
func (l *Ledger) Record(ctx context.Context, ready Drafts) (Receipt, error) {
	// These go first, so that a change that is stored need never be listed again.
	if err := store.PutAll(ctx, l.Store, ready.listings...); err != nil {
		return Receipt{}, err
	}
	drafts := ready.each
	var revisions, pointers []store.Write
	for _, d := range drafts {
		if d.outcome != Repeated {
			revisions = append(revisions, d.write)
		}
	}
	conflicts, err := l.Store.Put(ctx, revisions...)
	if err != nil {
		return Receipt{}, err
	}
	outcomes, touched := make([]Outcome, len(drafts)), newHistories(len(drafts))
	for i, d := range drafts {
		outcomes[i] = d.outcome
		if slices.Contains(conflicts, d.write.Key) {
			outcomes[i] = Overtaken
			continue
		}
		pointers = append(pointers, pointersTo(d.verdict)...)
		pointers = append(pointers, timeWaitOf(d)...)
		for k := range d.entries {
			touched.add(&d.entries[k])
		}
	}
	if err := store.PutAll(ctx, l.Store, pointers...); err != nil {
		return Receipt{}, err
	}
	for _, h := range touched.list {
		h.mayPostpone = true
	}
	receipt, err := l.updateHistories(ctx, touched.list)
	receipt.Outcomes = outcomes
	return receipt, err
}

// updateHistories takes what is new into the histories of distinct resources.
func (l *Ledger) updateHistories(ctx context.Context, all []*history) (Receipt, error) {
	affected, err := l.appendUnaffecting(ctx, all)
	if err != nil {
		return Receipt{}, err
	}
	var receipt Receipt
	settled, err := parallel.Map(ctx, affected, l.refoldUntilCommitted)
	for _, r := range settled {
		receipt.add(r)
	}
	return receipt, err
}

// refoldUntilCommitted refolds a resource whose head has been read, and starts over whenever another writer moves that.
func (l *Ledger) refoldUntilCommitted(ctx context.Context, h *history) (Receipt, error) {
	var receipt Receipt
	moved := false
	err := store.Contend(ctx, func() (err error) {
		if moved {
			h.head, err = store.Read[head](ctx, l.Store, h.head.Key)
			if err != nil {
				return err
			}
			// While late records are still coming, a long replay would lose to them again and again.
			h.mayPostpone = h.mayPostpone || h.waitEnded && h.head.Value.Postponed
		}
		moved = true
		settled, err := l.refold(ctx, h)
		receipt.add(settled)
		return err
	})
	return receipt, err
}
