package ledger

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/driftledger/driftledger/internal/base/parallel"
	"github.com/driftledger/driftledger/internal/base/stream"
	"github.com/driftledger/driftledger/internal/change/ownership"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/store"
)

// Whatever a late fact could alter is listed under that fact's topic before it reads the fact, and whoever
// stores the fact reads the list afterwards. So at least one of the two sees the other's work.
// Every wait has a deadline, after which EndWaits removes it.

// A topic is a fact that may yet come. Its value is the partition that lists those that wait for it.
type topic string

func topicOf(parts ...string) topic { return topic("wait#" + store.Join(parts...)) }

// sessionTopic is the AssumeRole record that issued an access key. Its list is beside the session, as in format 1.
func sessionTopic(key string) topic { return topic(sessionPartition(key)) }

// timeTopic is the end of the time that one change gives a pipeline's state to claim what it made.
func timeTopic(change string) topic { return topicOf("time", change) }

// claimsTopic is any change to the claims that are filed under a key.
func claimsTopic(key ownership.Key) topic { return topicOf("claims", key.Account, key.Name) }

// plansTopic is any plan of a state.
func plansTopic(state string) topic { return topicOf("plans", state) }

// versionsTopic is any version of a state, whose code may stop wanting what has left it.
func versionsTopic(state string) topic { return topicOf("versions", state) }

// waiter is an item of a list. It has some changes, a subject, or a name.
type waiter struct {
	// Changes are to be judged again.
	Changes []string `json:"changes,omitempty"`
	// Subject has a history to fold again. If that was put off, Head is the version of its head at the time, so
	// that removing this wait removes no later one.
	Subject finding.Subject `json:"subject,omitzero"`
	Head    int64           `json:"head,omitzero"`
	// Name has changes, from Since on, that are to be judged again with a new sighting.
	Name  string    `json:"name,omitempty"`
	Since time.Time `json:"since,omitzero"`
}

const (
	waiterPrefix = "await#"
	// deadlines is the partition of the Pending index that holds every wait, by when it ends.
	deadlines = "due"
)

// add lists a waiter until a time. A wait until another time is another item.
func (t topic) add(w waiter, until time.Time) store.Write {
	write := store.Set(store.Key{Partition: string(t)}, w)
	sum := sha256.Sum256(slices.Concat(write.Body, []byte(store.Stamp(until))))
	id := hex.EncodeToString(sum[:12])
	write.Sort = waiterPrefix + id
	write.Indexed.Set(store.Pending, store.At(deadlines, store.Join(store.Stamp(until), id)))
	return write
}

func (t topic) list() store.Query { return store.Prefixed(string(t), waiterPrefix) }

func (l *Ledger) waiters(ctx context.Context, t topic) ([]waiter, error) {
	return store.Values[waiter](ctx, l.Store, t.list())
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

// Due is the waits whose time is up.
type Due struct {
	// Changes waited for this time.
	Changes []string
	// Sighted holds the names with sightings that have yet to be acted on, and the time of the earliest of each.
	Sighted map[string]time.Time

	subjects []finding.Subject
	keys     map[store.Key]bool
}

// DueWaits reads the waits whose time is up. The caller judges their changes again, and then calls EndWaits.
func (l *Ledger) DueWaits(ctx context.Context) (Due, error) {
	due := Due{Sighted: map[string]time.Time{}, keys: map[store.Key]bool{}}
	byDeadline := store.Query{Index: store.Pending, Partition: deadlines, To: store.Stamp(l.Now()) + "$"}
	// The index may lag, and whoever has just put work off must find it.
	waits := stream.Concat(store.Stream[waiter](ctx, l.Store, byDeadline), store.Stream[waiter](ctx, l.Store, allPostponed()))
	for found, err := range waits {
		if err != nil {
			return Due{}, err
		}
		due.keys[found.Key] = true
		switch w := found.Value; {
		case w.Name != "":
			if earliest, ok := due.Sighted[w.Name]; !ok || w.Since.Before(earliest) {
				due.Sighted[w.Name] = w.Since
			}
		case len(w.Changes) == 0:
			due.subjects = append(due.subjects, w.Subject)
		case !strings.HasPrefix(found.Key.Partition, string(sessionTopic(""))): // a session that never came alters nothing
			due.Changes = append(due.Changes, w.Changes...)
		}
	}
	return due, nil
}

// EndWaits removes waits. It first makes the replays that were put off, and lists again the resources that
// must go on following their states and plans.
func (l *Ledger) EndWaits(ctx context.Context, due Due) (Receipt, error) {
	touched := newHistories(len(due.subjects))
	for _, subject := range due.subjects {
		touched.history(subject).waitEnded = true
	}
	receipt, err := l.updateHistories(ctx, touched.list)
	if err != nil {
		return receipt, err
	}
	removals, claims := make([]store.Write, 0, len(due.keys)), map[topic]bool{}
	for key := range due.keys {
		removals = append(removals, store.Remove(key))
		if strings.HasPrefix(key.Partition, string(topicOf("claims", ""))) {
			claims[topic(key.Partition)] = true
		}
	}
	refolded, err := parallel.Map(ctx, slices.Collect(maps.Keys(claims)), func(ctx context.Context, t topic) (Receipt, error) {
		return l.dropMark(ctx, t, due.keys)
	})
	for _, r := range refolded {
		receipt.add(r)
	}
	if err != nil {
		return receipt, err
	}
	return receipt, store.PutAll(ctx, l.Store, removals...)
}
