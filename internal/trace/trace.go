package trace

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/driftledger/driftledger/internal/change/origin"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/store"
)

// Tracer looks runs up, and stores the answers.
type Tracer struct {
	Store store.Store
	Now   func() time.Time
	// Host and Workspaces connect when first needed. They fail with ErrUnavailable if there is no token.
	Host       func(config.CodeHost) (Host, error)
	Workspaces func() (Workspaces, error)
	// Progress, if set, is called for each question that is done with.
	Progress func()
}

// Survey is the runs behind some changes.
type Survey struct {
	// Questions are in the order of their first calls.
	Questions []Question
	// Untraceable counts, by pipeline, the changes with nothing to look up or nowhere to ask.
	Untraceable map[string]int
}

// SurveyOf gathers the questions that some revisions raise.
func SurveyOf(revisions iter.Seq2[*ledger.Revision, error], cfg *config.Config) (Survey, error) {
	survey, questions := Survey{Untraceable: map[string]int{}}, map[Key]Question{}
	for r, err := range revisions {
		if err != nil {
			return Survey{}, err
		}
		q, traceable := QuestionOf(r, cfg)
		earlier, seen := questions[q.Key]
		switch {
		case r.Change.Origin != origin.Pipeline:
		case !traceable:
			survey.Untraceable[r.Change.Pipeline]++
		case seen:
			questions[q.Key] = earlier.With(q)
		default:
			questions[q.Key] = q
		}
	}
	survey.Questions = slices.SortedFunc(maps.Values(questions), func(a, b Question) int {
		return cmp.Or(a.Calls.Since.Compare(b.Calls.Since), strings.Compare(a.Key.Run, b.Key.Run))
	})
	return survey, nil
}

// Tally is what came of some questions.
type Tally struct {
	// Reviews counts the runs that now have an answer, and Asked those of them that were looked up this time.
	Reviews map[origin.Review]int
	Asked   int
	// Failed holds the questions that got no answer, and Provisional those whose answers may change. Both are to be asked again.
	Failed, Provisional []Question
	// Faults holds each reason for a failure, once.
	Faults []error
}

// Ask answers each question, unless its stored answer is final. A host's failure is in the tally: only the store's is an error.
func (t *Tracer) Ask(ctx context.Context, questions []Question) (Tally, error) {
	a := asking{Tracer: t, tally: Tally{Reviews: map[origin.Review]int{}}, found: map[string]Answer{}, down: map[config.CodeHost]bool{}}
	for _, q := range questions {
		if err := cmp.Or(a.ask(ctx, q), ctx.Err()); err != nil {
			return a.tally, err
		}
		if t.Progress != nil {
			t.Progress()
		}
	}
	return a.tally, nil
}

// asking is one call of Ask.
type asking struct {
	*Tracer
	tally Tally
	// found holds this call's answers by run, for one that has passed midnight.
	found map[string]Answer
	// down holds the hosts that are asked nothing more. HCP Terraform is the empty one.
	down map[config.CodeHost]bool
}

func (a *asking) ask(ctx context.Context, q Question) error {
	answer, err := Latest(ctx, a.Store, q.Key)
	if err != nil {
		return err
	}
	if !q.settledBy(answer) {
		fresh, ok := a.find(ctx, q.covering(answer))
		if !ok {
			a.tally.Failed = append(a.tally.Failed, q)
			return nil
		}
		answer, err = a.keep(ctx, q.Key, answer, fresh)
	}
	if err != nil {
		return err
	}
	review := origin.ReviewUnknown
	if q.fallsIn(answer.Spans) {
		review = answer.Found.Review
	}
	a.tally.Reviews[review]++
	if answer.Provisional {
		a.tally.Provisional = append(a.tally.Provisional, q)
	}
	return nil
}

func (a *asking) find(ctx context.Context, q Question) (Answer, bool) {
	host := q.Host
	if q.inWorkspace() {
		host = ""
	}
	// Only the answer for a run's id is the same whenever its calls were made.
	if answer, known := a.found[q.Key.Run]; known && answer.Found.ID != "" {
		return answer, true
	}
	if a.down[host] {
		return Answer{}, false
	}
	answer, err := a.lookUp(ctx, q)
	if err == nil {
		a.found[q.Key.Run] = answer
		a.tally.Asked++
		return answer, true
	}
	a.down[host] = errors.Is(err, ErrUnavailable)
	if !slices.ContainsFunc(a.tally.Faults, func(known error) bool { return known.Error() == err.Error() }) {
		a.tally.Faults = append(a.tally.Faults, err)
	}
	return Answer{}, false
}

// keep stores an answer after the last, which may be nil, unless it says the same.
func (a *asking) keep(ctx context.Context, key Key, last *Answer, fresh Answer) (*Answer, error) {
	fresh.Key = key
	if last != nil {
		fresh.Seq, fresh.RecordedAt = last.Seq, last.RecordedAt
		if bytes.Equal(store.Encode(last), store.Encode(&fresh)) {
			return last, nil
		}
	}
	fresh.Seq, fresh.RecordedAt = fresh.Seq+1, a.Now().UTC()
	if _, err := a.Store.Put(ctx, fresh.write()); err != nil { // a conflict is another writer's answer to the same question
		return nil, fmt.Errorf("store what was found of a run: %w", err)
	}
	return &fresh, nil
}
