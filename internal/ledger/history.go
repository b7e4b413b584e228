package ledger

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/driftledger/driftledger/internal/drift"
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

func entryKey(s drift.Subject, at drift.Position) Key {
	// A watcher has no scope, so its position spreads it.
	home := drift.Subject{Name: s.Name, Scope: cmp.Or(s.Scope, string(at))}
	return Key{historyOf(home), join(entryPrefix, string(at), s.Scope)}
}

func headKey(s drift.Subject) Key { return Key{historyOf(s), join(headPrefix, s.Scope)} }

// entriesFrom selects the entries, from a position on, of all the resources of one name.
func entriesFrom(name string, from drift.Position) Query {
	q := namesakes(name, entryPrefix)
	q.From += string(from)
	return q
}

// entriesAround selects one resource's entries from a position on, among those of the namesakes in its partition.
func entriesAround(s drift.Subject, from drift.Position) Query {
	q := Prefixed(historyOf(s), entryPrefix+"#")
	q.From += string(from)
	return q
}

// derivedFrom selects one resource's findings or checkpoints, from a position on.
func derivedFrom(s drift.Subject, prefix string, from drift.Position) Query {
	q := Prefixed(historyOf(s), join(prefix, s.Scope, ""))
	q.From += string(from)
	return q
}

// entriesOf gives a judgement's entries, and then its consequences, as a revision of that number files them.
func entriesOf(j *drift.Judgement, seq int64) []filed {
	all := make([]filed, 0, len(j.Entries)+len(j.Consequences))
	for i, e := range j.Entries {
		f := filed{Entry: e, Seq: seq, indexed: make(IndexKeys, 0, 4), loud: e.Alert() != nil}
		order := join(string(e.Position), e.Subject.Scope)
		if i == 0 {
			f.indexed = append(f.indexed, IndexKey{ByTime, Key{"change", order}})
			f.indexed = append(f.indexed, IndexKey{ByActor, Key{actorPartition(j.Change.Actor.Name), order}})
		}
		if e.Owner != "" {
			f.indexed = append(f.indexed, IndexKey{ByOwner, Key{join("change", e.Owner), order}})
		}
		if e.State != "" {
			f.indexed = append(f.indexed, IndexKey{ByState, Key{join("change", e.State), order}})
		}
		all = append(all, f)
	}
	for _, e := range j.Consequences {
		all = append(all, filed{Entry: e, Seq: seq})
	}
	for i := range all {
		all[i].ready()
	}
	return all
}

// amendedEntries gives an amendment's entries, and a bare pointer for each that an earlier revision left elsewhere.
func amendedEntries(j *drift.Judgement, r *Revision) []filed {
	all := entriesOf(j, r.Seq)
	for _, old := range r.Filed {
		if !slices.Contains(r.Entries, old) {
			pointer := drift.Entry{Subject: old.Subject, Position: old.Position, Change: j.Observation.Record.Key()}
			all = append(all, filed{Entry: pointer, Seq: r.Seq})
		}
	}
	for i := range all {
		all[i].loud = all[i].loud || r.Alerted
	}
	return all
}

func actorPartition(name string) string { return join("change", strings.ToLower(name)) }

// head is the state of one resource's findings. Every write that bears on them moves its version.
type head struct {
	Timeline drift.Timeline `json:"timeline"`
	// First is the earliest entry that ever had an alert.
	First drift.Position `json:"first"`
	// Stale, if set, is the position from which the findings have yet to be worked out.
	Stale drift.Position `json:"stale,omitempty"`
	// Follows names some of the lists of followers that the resource is on.
	Follows []string `json:"follows,omitempty"`
	Format  int      `json:"format,omitzero"`
}

// upgrade makes a head of format 1, whose timeline cannot be carried on, stale from the start.
func (h *head) upgrade() {
	if h.Format < Format && h.First != "" {
		h.Timeline, h.Stale = drift.Timeline{}, earliest(h.Stale, h.First)
	}
	h.Format = Format
}

// ignores reports whether the findings stay as they are if something with no alert comes at a position.
func (h *head) ignores(at drift.Position) bool {
	idle := h.Stale == "" && h.Timeline.Idle()
	return h.First == "" || at < drift.At(h.First.Time().Add(-drift.LookbackPeriod)) || idle && at.Second() > h.Timeline.Last
}

// history is what is new for one resource, with its head as last read.
type history struct {
	subject drift.Subject
	entries []*filed
	// evidence, if set, is the position from which a state version or a plan that it follows is new.
	evidence drift.Position
	head     stored[head]
}

// quiet reports whether what is new leaves the findings as they are.
func (h *history) quiet() bool {
	head := &h.head.value
	matters := func(f *filed) bool { return f.loud || !head.ignores(f.Position) }
	return !slices.ContainsFunc(h.entries, matters) && (h.evidence == "" || head.ignores(max(h.evidence, head.First)))
}

// histories gathers entries by resource.
type histories struct {
	list []*history
	of   map[drift.Subject]*history
}

func (hs *histories) history(subject drift.Subject) *history {
	h := hs.of[subject]
	if h == nil {
		h = &history{subject: subject}
		hs.list, hs.of[subject] = append(hs.list, h), h
	}
	return h
}

func (hs *histories) add(f *filed) {
	h := hs.history(f.Subject)
	h.entries = append(h.entries, f)
}

func newHistories(size int) *histories {
	return &histories{of: make(map[drift.Subject]*history, size)}
}

// fileQuietly writes, with no transaction, the entries of the resources whose findings they do
// not touch, and returns the other resources.
//
// It reads the heads again after writing, while settle marks a head stale before it reads the
// entries. So if a finding opens meanwhile, at least one of the two sees the other's work.
func (l *Ledger) fileQuietly(ctx context.Context, all []*history) ([]*history, error) {
	quiet, loud, err := l.sortOut(ctx, all)
	if err != nil {
		return nil, err
	}
	writes := make([]Write, 0, len(all))
	for _, h := range quiet {
		for _, f := range h.entries {
			writes = append(writes, f.write(false))
		}
	}
	if _, err := l.store.Put(ctx, writes...); err != nil || l.Exclusive() {
		return loud, err
	}
	_, raced, err := l.sortOut(ctx, quiet)
	return append(loud, raced...), err
}

// sortOut reads the resources' heads.
func (l *Ledger) sortOut(ctx context.Context, all []*history) (quiet, loud []*history, err error) {
	keys := make([]Key, len(all))
	for i, h := range all {
		keys[i] = headKey(h.subject)
	}
	heads, err := l.store.Get(ctx, keys...)
	if err != nil {
		return nil, nil, err
	}
	for i, h := range all {
		if h.head, err = storedIn[head](heads, keys[i]); err != nil {
			return nil, nil, err
		}
		if h.quiet() {
			quiet = append(quiet, h)
		} else {
			loud = append(loud, h)
		}
	}
	return quiet, loud, nil
}
