package ingest

import (
	"maps"

	"github.com/driftledger/driftledger/internal/change/effect"
	"github.com/driftledger/driftledger/internal/change/origin"
	"github.com/driftledger/driftledger/internal/judge"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/outbox"
)

// Tally counts what a piece of work did.
type Tally struct {
	Effects    map[effect.Effect]int // of the records given
	Origins    map[origin.Origin]int // of the changes that were new
	New        int                   // changes and failed calls stored
	Repeated   int
	Amended    int
	Unresolved int // among the new changes
	Opened     int // findings
	Closed     int // findings
	Withdrawn  int // findings
	// Conversations have new alerts. The index of unsent alerts may not show them yet.
	Conversations map[outbox.Conversation]bool
}

func newTally() Tally {
	return Tally{Effects: map[effect.Effect]int{}, Origins: map[origin.Origin]int{}, Conversations: map[outbox.Conversation]bool{}}
}

// Add adds another tally to this one. The zero Tally is ready for it.
func (t *Tally) Add(other Tally) {
	t.Effects, t.Origins = sum(t.Effects, other.Effects), sum(t.Origins, other.Origins)
	t.New += other.New
	t.Repeated += other.Repeated
	t.Amended += other.Amended
	t.Unresolved += other.Unresolved
	t.Opened += other.Opened
	t.Closed += other.Closed
	t.Withdrawn += other.Withdrawn
	if t.Conversations == nil {
		t.Conversations = map[outbox.Conversation]bool{}
	}
	maps.Copy(t.Conversations, other.Conversations)
}

func sum[K comparable](to, from map[K]int) map[K]int {
	if to == nil {
		to = map[K]int{}
	}
	for key, n := range from {
		to[key] += n
	}
	return to
}

// count notes what became of one change, of which so many copies were given.
func (t *Tally) count(c *judge.Change, outcome ledger.Outcome, copies int) {
	t.Repeated += copies
	switch outcome {
	case ledger.Added:
		t.New++
		t.Repeated--
		if c.Effect == effect.Change {
			t.Origins[c.Origin]++
			if c.Unresolved {
				t.Unresolved++
			}
		}
	case ledger.Amended:
		t.Amended++
		t.Repeated -= min(copies, 1)
	case ledger.Repeated, ledger.Overtaken:
	}
}

func (t *Tally) receive(r ledger.Receipt) {
	t.Opened += r.Opened
	t.Closed += r.Closed
	t.Withdrawn += r.Withdrawn
	for _, c := range r.Conversations {
		t.Conversations[c] = true
	}
}
