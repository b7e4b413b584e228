package trace

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/driftledger/driftledger/internal/base/stream"
	"github.com/driftledger/driftledger/internal/change/origin"
	"github.com/driftledger/driftledger/internal/judge"
	"github.com/driftledger/driftledger/internal/store"
)

// Answer is what a lookup found of one run. It is stored beside the changes, and never rewritten: a later one has the next Seq.
type Answer struct {
	Key        Key       `json:"key"`
	Seq        int       `json:"seq"`
	RecordedAt time.Time `json:"recorded_at"`
	// Found is believed only of a call that falls within one of the Spans.
	Found origin.Run `json:"found"`
	Spans []Span     `json:"spans,omitempty"`
	// Signed means that it was asked with the OIDC subject of the run's session.
	Signed bool `json:"signed,omitzero"`
	// Provisional means that asking again may give another answer: the run had not ended, or its pull request was open or may yet come.
	Provisional bool `json:"provisional,omitzero"`
}

// Onto gives a change's run with what the answer adds to it. The answer may be nil. Only a pipeline's change has a review.
// Bundles are verified by this and KeyOf, so what they give, wording included, is part of the bundle's format.
func (a *Answer) Onto(c *judge.Change) origin.Run {
	run := c.Run
	switch {
	case c.Origin != origin.Pipeline:
		return run
	case a == nil:
		run.Review = origin.ReviewUnknown
	case len(a.Spans) == 0:
		run.Review, run.Why = origin.ReviewUnknown, a.Found.Why
	case !slices.ContainsFunc(a.Spans, func(s Span) bool { return s.holds(c.Time) }):
		run.Review, run.Why = origin.ReviewUnknown, "the call was not made in the time of the run, or the approval, that it names"
	default:
		found := a.Found
		run.Repository, run.Branch, run.ID = cmp.Or(run.Repository, found.Repository), cmp.Or(found.Branch, run.Branch), cmp.Or(run.ID, found.ID)
		run.Commit, run.PullRequest, run.URL, run.Approval = cmp.Or(found.Commit, run.Commit), found.PullRequest, cmp.Or(run.URL, found.URL), found.Approval
	}
	if run.Approvers == nil {
		run.Approvers = []string{}
	}
	return run
}

// Recorded is the partition of the ByRecording index that lists the answers, for sealing.
const Recorded = "trace"

// storedAnswer is an answer's item.
type storedAnswer struct {
	Answer *Answer `json:"trace"`
}

func (k Key) partition() string { return store.Join("trace", k.Day, k.Run) }

// LatestQuery reads a run's answers, the last first.
func (k Key) LatestQuery() store.Query {
	return store.Query{Partition: k.partition(), Descending: true}
}

func (a *Answer) itemKey() store.Key { return store.At(a.Key.partition(), fmt.Sprintf("%06d", a.Seq)) }

// AnswerIn reads an answer's item. It fails for one that is not stored where its run's changes would find it.
func AnswerIn(item store.Item) (*Answer, error) {
	stored, err := store.Decode[storedAnswer](item)
	if err == nil && (stored.Answer == nil || stored.Answer.itemKey() != item.Key) {
		return nil, fmt.Errorf("ledger item %s %s is damaged: it is not the answer that its key names", item.Partition, item.Sort)
	}
	return stored.Answer, err
}

// Latest gives the last answer that a store has for a key, or nil.
func Latest(ctx context.Context, s store.Store, k Key) (*Answer, error) {
	last, _, err := store.First[storedAnswer](ctx, s, k.LatestQuery())
	return last.Answer, err
}

// DaysAnswered streams, for each answer that was stored from a time on, the start of the UTC day whose changes it is about.
func DaysAnswered(ctx context.Context, s store.Store, since time.Time) iter.Seq2[time.Time, error] {
	answers := store.StreamValues[storedAnswer](ctx, s, store.Query{Index: store.ByRecording, Partition: Recorded, From: store.Stamp(since)})
	return stream.Map(answers, func(a storedAnswer) (time.Time, error) { return time.Parse(time.DateOnly, a.Answer.Key.Day) })
}

// write fails its condition if another writer has stored an answer of this number.
func (a *Answer) write() store.Write {
	key := a.itemKey()
	w := store.Create(key, storedAnswer{a})
	w.Indexed.Set(store.ByRecording, store.At(Recorded, store.Join(store.Stamp(a.RecordedAt), a.Key.Day, a.Key.Run, key.Sort)))
	return w
}

// maxRemembered bounds the answers that a Joiner holds. Changes come in the order of time, so those of a run come together.
const maxRemembered = 1000

// Joiner adds the stored answers to changes, reading each run's once. It is for one goroutine.
type Joiner struct {
	store store.Store
	read  map[Key]*Answer
}

// NewJoiner returns a Joiner for one listing: it does not see answers that are stored after it has read their runs.
func NewJoiner(s store.Store) *Joiner { return &Joiner{store: s, read: map[Key]*Answer{}} }

// Join completes the runs of changes that are as the ledger gave them. Any may be nil.
func (j *Joiner) Join(ctx context.Context, changes ...*judge.Change) error {
	for _, c := range changes {
		if c == nil || c.Run.Review != "" {
			continue
		}
		answer, err := j.answerTo(ctx, c)
		if err != nil {
			return fmt.Errorf("read what was found of a run: %w", err)
		}
		c.Run = answer.Onto(c)
	}
	return nil
}

func (j *Joiner) answerTo(ctx context.Context, c *judge.Change) (*Answer, error) {
	key, named := KeyOf(c)
	if answer, read := j.read[key]; read || !named {
		return answer, nil
	}
	if len(j.read) == maxRemembered {
		clear(j.read)
	}
	answer, err := Latest(ctx, j.store, key)
	if err == nil {
		j.read[key] = answer
	}
	return answer, err
}

// Joined is Join for a stream of changes.
func Joined(ctx context.Context, s store.Store, changes iter.Seq2[*judge.Change, error]) iter.Seq2[*judge.Change, error] {
	j := NewJoiner(s)
	return stream.Map(changes, func(c *judge.Change) (*judge.Change, error) { return c, j.Join(ctx, c) })
}
