package ledger

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/judge"
	"github.com/driftledger/driftledger/internal/store"
)

// All that concerns one resource shares a partition, under these sort prefixes.
const (
	entryPrefix      = "e" // position, scope
	headPrefix       = "h" // scope
	findingPrefix    = "f" // scope, first position
	checkpointPrefix = "c" // scope, position
	withdrawnPrefix  = "w" // scope, finding id
	reviewPrefix     = "r" // scope, time of the change reviewed
)

func entryKey(s finding.Subject, at finding.Position) store.Key {
	// A pointer has no scope, so its position spreads it.
	home := finding.Subject{Name: s.Name, Scope: cmp.Or(s.Scope, string(at))}
	return store.At(historyOf(home), store.Join(entryPrefix, string(at), s.Scope))
}

func headKey(s finding.Subject) store.Key {
	return store.At(historyOf(s), store.Join(headPrefix, s.Scope))
}

// entriesFrom selects the entries, from a position on, of all the resources of one name.
func entriesFrom(name string, from finding.Position) store.Query {
	q := sameName(name, entryPrefix)
	q.From += string(from)
	return q
}

// entriesAround selects one resource's entries from a position on, among those of the resources of the same name in its partition.
func entriesAround(s finding.Subject, from finding.Position) store.Query {
	q := store.Prefixed(historyOf(s), entryPrefix+"#")
	q.From += string(from)
	return q
}

// derivedFrom selects one resource's findings or checkpoints, from a position on.
func derivedFrom(s finding.Subject, prefix string, from finding.Position) store.Query {
	q := store.Prefixed(historyOf(s), store.Join(prefix, s.Scope, ""))
	q.From += string(from)
	return q
}

// entriesOf gives a verdict's entries, and then its consequences, as a revision of that number files them.
func entriesOf(j *judge.Verdict, seq int64) []storedEntry {
	all := make([]storedEntry, 0, len(j.Entries)+len(j.Consequences))
	for _, e := range j.Entries {
		f := storedEntry{Entry: e, Seq: seq, alerts: e.Alert() != nil}
		if e.Review() != nil {
			f.indexed.Set(store.Pending, store.At(emergencies, store.Join(f.order(), finding.Fingerprint(e.Subject.Name))))
		}
		all = append(all, f)
	}
	for _, e := range j.Consequences {
		all = append(all, storedEntry{Entry: e, Seq: seq})
	}
	for i := range all {
		all[i].encoded()
	}
	return all
}

func (f *storedEntry) order() string { return store.Join(string(f.Position), f.Subject.Scope) }

// listByTime has an entry stand for its change among all changes.
func (f *storedEntry) listByTime() { f.indexed.Set(store.ByTime, store.At(everyChange, f.order())) }

// amendedEntries gives an amendment's entries, and a bare pointer for each that an earlier revision left elsewhere.
func amendedEntries(j *judge.Verdict, r *Revision) []storedEntry {
	all := entriesOf(j, r.Seq)
	for _, old := range r.Filed {
		if !slices.Contains(r.Entries, old) {
			pointer := storedEntry{Entry: finding.Entry{Subject: old.Subject, Position: old.Position, Change: r.change()}, Seq: r.Seq}
			// A timely revision stays listed where the change once seemed to be, so this must outrank it there.
			if old.Position != r.position() && !old.Position.IsEvidence() {
				pointer.listByTime()
			}
			all = append(all, pointer)
		}
	}
	for i := range all {
		all[i].alerts = all[i].alerts || r.Alerted
	}
	return all
}

// pointersTo files a change under each name that a claim or a sighting could alter its verdict by, so that
// whoever stores one finds the change. An entry under a name already does that for the name.
func pointersTo(v *judge.Verdict) []store.Write {
	covered := map[string]bool{}
	for _, e := range v.Entries {
		covered[e.Subject.Name] = true
	}
	var writes []store.Write
	for _, name := range v.Names {
		if !covered[name] {
			covered[name] = true
			pointer := storedEntry{Entry: finding.Entry{Subject: finding.Subject{Name: name}, Position: v.Position(), Change: v.Observation.Record.Key()}}
			pointer.encoded()
			writes = append(writes, store.Write{Item: store.Item{Key: pointer.key, Version: 1, Body: pointer.body}})
		}
	}
	return writes
}

// ChangesNaming gives the keys of the changes from a time on whose verdicts a new claim on a name may alter.
// With bySightings, it gives only those that a sighting may alter.
func (l *Ledger) ChangesNaming(ctx context.Context, name string, since time.Time, bySightings bool) ([]string, error) {
	var changes []string
	for e, err := range store.StreamValues[storedEntry](ctx, l.Store, entriesFrom(name, finding.At(since))) {
		if err != nil {
			return nil, err
		}
		if e.Change != "" && (!bySightings || e.alteredBySightings()) {
			changes = append(changes, e.Change)
		}
	}
	return slices.Compact(changes), nil
}

// head is the state of one resource's findings. Every write that bears on them moves its version.
type head struct {
	Timeline finding.Timeline `json:"timeline"`
	// First is the earliest entry that ever had an alert.
	First finding.Position `json:"first"`
	// Stale, if set, is the position from which the findings have yet to be worked out.
	Stale finding.Position `json:"stale,omitempty"`
	// Postponed means that a wait is listed for that work.
	Postponed bool `json:"postponed,omitzero"`
	// Follows names some of the topics that the resource is listed under until FollowsUntil.
	Follows      []topic   `json:"follows,omitempty"`
	FollowsUntil time.Time `json:"follows_until,omitzero"`
	Format       int       `json:"format,omitzero"`
}

// ignores reports whether the findings stay as they are if something with no alert comes at a position.
func (h *head) ignores(at finding.Position) bool {
	idle := h.Stale == "" && h.Timeline.Idle()
	return h.First == "" || at < finding.At(h.First.Time().Add(-finding.LookbackPeriod)) || idle && at.Second() > h.Timeline.Last
}

// history is what is new for one resource, with its head as last read.
type history struct {
	subject finding.Subject
	entries []*storedEntry
	// evidence, if set, is the position from which a state version or a plan that it follows is new.
	evidence finding.Position
	// waitEnded means that one of its waits is about to be removed.
	waitEnded bool
	// mayPostpone means that a long replay can be left to EndWaits.
	mayPostpone bool
	head        store.Stored[head]
}

// leavesFindings reports whether what is new leaves the findings as they are.
func (h *history) leavesFindings() bool {
	head := &h.head.Value
	if h.waitEnded {
		return head.Stale == "" && head.Timeline.Idle()
	}
	matters := func(f *storedEntry) bool { return f.alerts || !head.ignores(f.Position) }
	return !slices.ContainsFunc(h.entries, matters) && (h.evidence == "" || head.ignores(max(h.evidence, head.First)))
}

// histories gathers entries by resource.
type histories struct {
	list []*history
	of   map[finding.Subject]*history
}

func (hs *histories) history(subject finding.Subject) *history {
	h := hs.of[subject]
	if h == nil {
		h = &history{subject: subject}
		hs.list, hs.of[subject] = append(hs.list, h), h
	}
	return h
}

func (hs *histories) add(f *storedEntry) {
	h := hs.history(f.Subject)
	h.entries = append(h.entries, f)
}

func newHistories(size int) *histories {
	return &histories{of: make(map[finding.Subject]*history, size)}
}

// appendUnaffecting writes, with no transaction, the entries of the resources whose findings they do
// not touch, and returns the other resources.
//
// It reads the heads again after writing, while refold marks a head stale before it reads the
// entries. So if a finding opens meanwhile, at least one of the two sees the other's work.
func (l *Ledger) appendUnaffecting(ctx context.Context, all []*history) ([]*history, error) {
	unaffected, affected, err := l.readHeads(ctx, all)
	if err != nil {
		return nil, err
	}
	writes := make([]store.Write, 0, len(all))
	for _, h := range unaffected {
		for _, f := range h.entries {
			writes = append(writes, f.write(false))
		}
	}
	if _, err := l.Store.Put(ctx, writes...); err != nil {
		return nil, err
	}
	_, raced, err := l.readHeads(ctx, unaffected)
	return append(affected, raced...), err
}

// readHeads reads the resources' heads.
func (l *Ledger) readHeads(ctx context.Context, all []*history) (unaffected, affected []*history, err error) {
	keys := make([]store.Key, len(all))
	for i, h := range all {
		keys[i] = headKey(h.subject)
	}
	heads, err := store.ReadAll[head](ctx, l.Store, keys)
	if err != nil {
		return nil, nil, err
	}
	for i, h := range all {
		h.head = heads[keys[i]]
		if h.leavesFindings() {
			unaffected = append(unaffected, h)
		} else {
			affected = append(affected, h)
		}
	}
	return unaffected, affected, nil
}
