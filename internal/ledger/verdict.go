package ledger

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strconv"
	"time"

	"github.com/driftledger/driftledger/internal/drift"
)

// Verdict is a judgement on its way into the ledger.
type Verdict struct {
	*drift.Judgement
	// Previous is the last stored revision, if there is one.
	Previous *Revision
	Cause    Cause

	// refiles means that Previous is of format 1, and that the judgement's entries may stand under its number.
	refiles bool
}

// compareFormat1 finds the verdicts that would amend a revision of format 1 only by the form of its entries.
// Once those have been filed in today's form, they are what another judgement is compared with.
func (l *Ledger) compareFormat1(ctx context.Context, verdicts []Verdict) error {
	return l.Each(ctx, len(verdicts), func(ctx context.Context, i int) error {
		v := &verdicts[i]
		if v.Previous == nil || v.Previous.Format != 0 || !bytes.Equal(v.Previous.observed, encode(v.Observation)) {
			return nil
		}
		entries := entriesOf(v.Judgement, v.Previous.Seq)
		keys := make([]Key, len(entries))
		for k := range entries {
			keys[k] = entries[k].key
		}
		stored, err := l.store.Get(ctx, keys...)
		v.refiles = len(entries) == len(v.Previous.Entries) && !slices.ContainsFunc(entries, func(f filed) bool {
			item, found := stored[f.key]
			return !found || item.Version >= firstEntryVersion && !bytes.Equal(item.Body, f.body)
		})
		return err
	})
}

// Alike reports whether storing one judgement after the other would amend nothing.
func Alike(a, b *drift.Judgement) bool {
	return sameChange(a.Change, b.Change) && digestOf(a, entriesOf(a, 1)) == digestOf(b, entriesOf(b, 1))
}

// sameChange leaves out the configuration's hash and the reasons. So an edit to the configuration amends only
// the verdicts that it alters, and rewording a reason amends none.
func sameChange(a, b drift.Change) bool {
	a.ConfigHash, a.Reasons = b.ConfigHash, b.Reasons
	return bytes.Equal(encode(&a), encode(&b))
}

// digestOf stands for all that a judgement leads to besides its Change, given its entries as a first revision files them.
func digestOf(j *drift.Judgement, entries []filed) string {
	covered := make([]byte, 0, 2048)
	for i := range entries {
		covered = append(covered, entries[i].body...)
	}
	// The reasons are not compared, so the facts that only they show are.
	if len(j.Observation.Sessions) > 0 {
		covered = append(covered, encode(j.Observation.Sessions)...)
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

// draft is all that storing a verdict writes. Making one needs no store, so many can be made at once.
type draft struct {
	outcome Outcome
	// revision holds the verdict. It is not to be written if the outcome is Repeated.
	revision *Revision
	entries  []filed
	pointers []Write
	awaits   []string // sessions
}

func (v Verdict) draft(now time.Time) draft {
	d := draft{outcome: Added, entries: entriesOf(v.Judgement, 1), pointers: pointersTo(v.Judgement), awaits: v.Awaits}
	r := &Revision{Format: Format, Seq: 1, RecordedAt: now.UTC(), Change: v.Change, Observation: v.Observation, Digest: digestOf(v.Judgement, d.entries)}
	for i := range d.entries {
		r.Entries = append(r.Entries, filing{d.entries[i].Subject, d.entries[i].Position})
	}
	switch last := v.Previous; {
	case last == nil:
	case (last.Digest == r.Digest || v.refiles) && sameChange(last.Change, r.Change):
		d.outcome, r = Repeated, last
	default:
		d.outcome = Amended
		r.follow(last, v.Cause)
	}
	if r.Seq > 1 {
		d.entries = amendedEntries(v.Judgement, r)
	}
	d.revision = r
	return d
}

// follow makes a revision the amendment to another.
func (r *Revision) follow(last *Revision, cause Cause) {
	r.Seq, r.Cause = last.Seq+1, cause
	r.Alerted = last.Alerted || slices.ContainsFunc(last.Change.Resources, func(t drift.Touched) bool { return t.Finding != "" })
	for _, f := range slices.Concat(last.Filed, last.Entries) {
		if !slices.Contains(r.Entries, f) && !slices.Contains(r.Filed, f) {
			r.Filed = append(r.Filed, f)
		}
	}
}
