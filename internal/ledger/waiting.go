package ledger

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/driftledger/driftledger/internal/change/ownership"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/store"
)

// Whatever a late fact could alter is listed under that fact's topic before it reads the fact, and whoever
// stores the fact reads the list afterwards. So at least one of the two sees the other's work.

// A topic is a fact that may yet come: where the list of those that wait for it is stored.
type topic struct{ partition, prefix string }

// sessionTopic is the AssumeRole record that issued an access key.
func sessionTopic(key string) topic { return topic{sessionPartition(key), "await#"} }

// timeTopic is the end of the time that one change gives a pipeline's state to claim what it made.
func timeTopic(change string) topic { return topic{store.Join("due", change), "due"} }

// claimsTopic is any change to the claims that are filed under a key.
func claimsTopic(key ownership.Key) topic {
	return topic{store.Join("followers", key.Account, key.Name), "for#"}
}

// plansTopic is any plan of a state. Format 1 gave its partition the name.
func plansTopic(state string) topic { return topic{store.Join("drifter", state), ""} }

// versionsTopic is any version of a state, whose code may stop wanting what AWS lacks.
func versionsTopic(state string) topic { return topic{store.Join("lacking", state), ""} }

// replayTopic is the replay of one resource's history, which was put off.
func replayTopic(s finding.Subject) topic { return topic{store.Join("replay", s.Name, s.Scope), ""} }

// markKey is that of an item which shows that a claimsTopic has waiters, or a long list that readers remember. A state version alters the
// claims of many keys, and their marks can be read at once, where lists can only be read one by one.
func (t topic) markKey() store.Key { return store.At(t.partition, "listed") }

// waiter is an item of a list: some changes to judge again, or a resource whose history to fold again.
type waiter struct {
	Changes []string        `json:"changes,omitempty"`
	Subject finding.Subject `json:"subject,omitzero"`
	// Head is the version of the head that a replay was put off at, so that ending one wait ends no later one.
	Head int64 `json:"head,omitzero"`
}

// UnmarshalJSON also reads format 1, which has a bare change or list of changes.
func (w *waiter) UnmarshalJSON(data []byte) error {
	type plain waiter
	switch jsontext.Value(data).Kind() {
	case '"':
		w.Changes = make([]string, 1)
		return json.Unmarshal(data, &w.Changes[0])
	case '[':
		return json.Unmarshal(data, &w.Changes)
	}
	return json.Unmarshal(data, (*plain)(w))
}

// deadlines is the partition of the Pending index that holds the waits that end, by when.
const deadlines = "due"

// add lists a waiter until a time, or for as long as the ledger lasts if that is zero.
func (t topic) add(w waiter, until time.Time) store.Write {
	write := store.Set(store.Key{Partition: t.partition}, w)
	sum := sha256.Sum256(write.Body)
	id := hex.EncodeToString(sum[:12])
	write.Sort = t.prefix + id
	if !until.IsZero() {
		write.Indexed.Set(store.Pending, store.At(deadlines, store.Join(store.Stamp(until), id)))
	}
	return write
}

func (l *Ledger) waiters(ctx context.Context, t topic) ([]waiter, error) {
	return store.Values[waiter](ctx, l.Store, store.Prefixed(t.partition, t.prefix))
}

// changesPerWaiter keeps an item within one of DynamoDB's write units.
const changesPerWaiter = 22

// timeWaitOf lists a stored change under the time that will alter its verdict, if one will.
func timeWaitOf(d draft) []store.Write {
	if d.verdict.Due.IsZero() {
		return nil
	}
	change := d.revision.change()
	return []store.Write{timeTopic(change).add(waiter{Changes: []string{change}}, d.verdict.Due)}
}

// sessionWaitsOf lists changes under the sessions that could alter their verdicts. The calls of one
// session come together, so they share items.
func sessionWaitsOf(drafts []draft, now time.Time) []store.Write {
	var writes []store.Write
	bySession := map[string][]string{}
	for _, d := range drafts {
		change := d.revision.change()
		for _, session := range d.verdict.Awaits {
			if d.outcome != Repeated {
				bySession[session] = append(bySession[session], change)
			}
		}
	}
	for session, changes := range bySession {
		for some := range slices.Chunk(slices.Compact(changes), changesPerWaiter) {
			writes = append(writes, sessionTopic(session).add(waiter{Changes: some}, now.Add(longestDelay)))
		}
	}
	return writes
}

// AwaitingSession gives the keys of the changes whose verdicts a session may alter. One may be listed
// twice, or before it is stored.
func (l *Ledger) AwaitingSession(ctx context.Context, accessKey string) ([]string, error) {
	waiters, err := l.waiters(ctx, sessionTopic(accessKey))
	var changes []string
	for _, w := range waiters {
		changes = append(changes, w.Changes...)
	}
	return changes, err
}

// EndWaits removes the waits whose time is up. It first gives judge the changes that waited for that time, and
// makes the replays that were put off.
func (l *Ledger) EndWaits(ctx context.Context, judge func(changes []string) error) (Receipt, error) {
	var (
		due      []string
		stale    []finding.Subject
		removals []store.Write
	)
	ended := store.Query{Index: store.Pending, Partition: deadlines, To: store.Stamp(l.Now()) + "$"}
	for w, err := range store.Stream[waiter](ctx, l.Store, ended) {
		if err != nil {
			return Receipt{}, err
		}
		removals = append(removals, store.Remove(w.Key))
		if len(w.Value.Changes) == 0 {
			stale = append(stale, w.Value.Subject)
		} else if w.Key.Partition == timeTopic(w.Value.Changes[0]).partition {
			due = append(due, w.Value.Changes...)
		}
	}
	if err := judge(due); err != nil {
		return Receipt{}, err
	}
	receipt, err := l.replayStale(ctx, stale)
	if err != nil {
		return receipt, err
	}
	return receipt, store.PutAll(ctx, l.Store, removals...)
}
