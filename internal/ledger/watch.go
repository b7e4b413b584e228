package ledger

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"time"

	"github.com/driftledger/driftledger/internal/drift"
)

// pointersTo files a change under each late fact that could alter its verdict, so that whoever
// stores the fact finds the change. An entry under a name already does that for the name.
func pointersTo(j *drift.Judgement) []Write {
	change := j.Observation.Record.Key()
	covered := map[string]bool{}
	for _, e := range j.Entries {
		covered[e.Subject.Name] = true
	}
	var writes []Write
	for _, name := range j.Names {
		if !covered[name] {
			covered[name] = true
			watcher := drift.Entry{Subject: drift.Subject{Name: name}, Position: j.Position(), Change: change}
			f := (&filed{Entry: watcher}).ready()
			writes = append(writes, Write{Item: Item{Key: f.key, Version: 1, Body: f.body}})
		}
	}
	if !j.Due.IsZero() {
		w := set(dueKey(change), change)
		w.Indexed.Set(Pending, Key{"due", join(stamp(j.Due), change)})
		writes = append(writes, w)
	}
	return writes
}

// awaitingPerItem keeps a list of changes within one of DynamoDB's write units.
const awaitingPerItem = 22

// waitingLists holds changes under the sessions that could alter them. The calls of one session
// come together, so they share items.
type waitingLists map[string][]string

func (waiting waitingLists) add(change string, sessions []string) {
	for _, session := range sessions {
		waiting[session] = append(waiting[session], change)
	}
}

func (waiting waitingLists) writes() []Write {
	var writes []Write
	for session, changes := range waiting {
		for list := range slices.Chunk(slices.Compact(changes), awaitingPerItem) {
			w := set(Key{Partition: sessionPartition(session)}, list)
			sum := sha256.Sum256(w.Body)
			w.Sort = join("await", hex.EncodeToString(sum[:12]))
			writes = append(writes, w)
		}
	}
	return writes
}

func dueKey(change string) Key { return Key{join("due", change), "due"} }

// Stir is a late fact about the resources of one name.
type Stir struct {
	Name  string
	Since time.Time
	// Sighting marks a fact that bears only on changes that no state settles.
	Sighting bool
}

// Horizon is a place in time that no stored change lies beyond.
type Horizon string

const (
	beforeAllTime Horizon = "" // no change is stored
	afterAllTime  Horizon = "\U0010FFFF"
)

// Horizon gives a single writer the place of the last change. Any other cannot know it, since an index may lag.
func (l *Ledger) Horizon(ctx context.Context) (Horizon, error) {
	if !l.Exclusive() {
		return afterAllTime, nil
	}
	for last, err := range l.store.Query(ctx, Query{Index: ByTime, Partition: "change", Descending: true, Limit: 1}) {
		return Horizon(last.Indexed.In(ByTime).Sort), err
	}
	return beforeAllTime, nil
}

// Within deletes the facts that are later than every stored change, as all are when history is read in order.
func (h Horizon) Within(stirs []Stir) []Stir {
	if h == beforeAllTime {
		return nil
	}
	return slices.DeleteFunc(stirs, func(s Stir) bool { return stamp(s.Since) > string(h) })
}

// Watchers gives the keys of the changes whose verdicts a late fact may alter.
func (l *Ledger) Watchers(ctx context.Context, s Stir) ([]string, error) {
	var changes []string
	for found, err := range query[filed](ctx, l.store, entriesFrom(s.Name, drift.At(s.Since))) {
		if err != nil {
			return nil, err
		}
		if e := found.value; e.Change != "" && (!s.Sighting || e.BySightings || e.Event == nil) {
			changes = append(changes, e.Change)
		}
	}
	return slices.Compact(changes), nil
}

// Awaiting gives the keys of the changes whose verdicts a session may alter. One may be listed
// twice, or before it is stored.
func (l *Ledger) Awaiting(ctx context.Context, session string) ([]string, error) {
	lists, err := values[[]string](ctx, l.store, Prefixed(sessionPartition(session), "await#"))
	return slices.Concat(lists...), err
}

// Due gives the keys of the changes that were waiting for a time that has come.
func (l *Ledger) Due(ctx context.Context) ([]string, error) {
	return values[string](ctx, l.store, Query{Index: Pending, Partition: "due", To: stamp(l.now()) + "$"})
}

// EndWait takes changes off the list that Due gives.
func (l *Ledger) EndWait(ctx context.Context, changes []string) error {
	writes := make([]Write, len(changes))
	for i, change := range changes {
		writes[i] = remove(dueKey(change))
	}
	_, err := l.store.Put(ctx, writes...)
	return err
}
