package ledger

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strconv"

	"github.com/driftledger/driftledger/internal/judge"
	"github.com/driftledger/driftledger/internal/store"
)

// Update is a verdict on its way into the ledger.
type Update struct {
	*judge.Verdict
	// Previous is the last stored revision, if there is one.
	Previous *Revision
	Cause    Cause
	By       Operator
}

// Alike reports whether storing one verdict after the other would amend nothing.
func Alike(a, b *judge.Verdict) bool {
	return sameChange(a.Change, b.Change) && digestOf(a, entriesOf(a, 1)) == digestOf(b, entriesOf(b, 1))
}

// sameChange leaves out the configuration's hash and the reasons. So an edit to the configuration amends only
// the verdicts that it alters, and rewording a reason amends none.
func sameChange(a, b judge.Change) bool {
	a.ConfigHash, a.Reasons = b.ConfigHash, b.Reasons
	return bytes.Equal(store.Encode(&a), store.Encode(&b))
}

// digestOf stands for all that a verdict leads to besides its Change, given its entries as a first revision files them.
func digestOf(j *judge.Verdict, entries []storedEntry) string {
	covered := make([]byte, 0, 2048)
	for i := range entries {
		covered = append(covered, entries[i].body...)
	}
	// The reasons are not compared, so the facts that only they show are.
	if len(j.Observation.Sessions) > 0 {
		covered = append(covered, store.Encode(j.Observation.Sessions)...)
	}
	for _, texts := range [...][]string{j.Names, j.Awaits, j.Rivals, {j.Observation.Record.UserAgent, strconv.FormatBool(j.Due.IsZero())}} {
		for _, text := range texts {
			covered = append(append(covered, text...), 0)
		}
		covered = append(covered, '\n')
	}
	sum := sha256.Sum256(covered)
	return hex.EncodeToString(sum[:12])
}

// draft is what storing a verdict writes.
type draft struct {
	verdict  *judge.Verdict
	outcome  Outcome
	revision *Revision
	write    store.Write // of the revision, unless the outcome is Repeated
	entries  []storedEntry
}

func (l *Ledger) draft(ctx context.Context, u Update) (draft, error) {
	var formerOwners judge.FormerOwners
	if last := u.Previous; last != nil {
		formerOwners = u.KeepConversations(&last.Change, last.FormerOwners)
	}
	upgradesInPlace, err := l.upgradesInPlace(ctx, u)
	if err != nil {
		return draft{}, err
	}
	d := draft{verdict: u.Verdict, outcome: Added, entries: entriesOf(u.Verdict, 1)}
	r := &Revision{Format: store.Format, Seq: 1, RecordedAt: l.Now().UTC(), Change: u.Change, Observation: u.Observation, Digest: digestOf(u.Verdict, d.entries)}
	for i := range d.entries {
		r.Entries = append(r.Entries, entryPlace{d.entries[i].Subject, d.entries[i].Position})
		r.Said = append(r.Said, entryDigest(d.entries[i].body))
	}
	switch last := u.Previous; {
	case last == nil:
	case (last.Digest == r.Digest || upgradesInPlace) && sameChange(last.Change, r.Change):
		d.outcome, r = Repeated, last
	default:
		d.outcome = Amended
		r.By, r.FormerOwners = u.By, formerOwners
		r.follow(last, u.Cause)
	}
	if r.Seq > 1 {
		d.entries = amendedEntries(u.Verdict, r)
	}
	d.revision = r
	if r.Format == 0 {
		d.keepIndexed()
	}
	if !r.timely() && len(u.Entries) > 0 {
		d.entries[0].listByTime()
	}
	if d.outcome != Repeated {
		d.write = r.write()
	}
	return d, nil
}

// follow makes a revision the amendment to another.
func (r *Revision) follow(last *Revision, cause Cause) {
	r.Seq, r.Cause = last.Seq+1, cause
	r.Alerted = last.Alerted || last.outOfLine()
	for _, f := range slices.Concat(last.Filed, last.Entries) {
		if !slices.Contains(r.Entries, f) && !slices.Contains(r.Filed, f) {
			r.Filed = append(r.Filed, f)
		}
	}
}
