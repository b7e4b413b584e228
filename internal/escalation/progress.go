package escalation

import (
	"context"
	"errors"
	"iter"
	"slices"
	"time"

	"github.com/driftledger/driftledger/internal/base/parallel"
	"github.com/driftledger/driftledger/internal/base/stream"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/store"
)

const (
	// maxFollowed keeps the saved progress within one item of a store. With more, each survey reads every finding.
	maxFollowed = 5000
	// longestPause is how old a survey may be for the next to carry on from it. No older change is read, so a late emergency would be missed.
	longestPause = failureWindow - day
)

// progress is what a survey leaves for the next, which then reads only the findings that may have a new sign:
// those that were written since, that have reached a deadline since, or that it follows.
type progress struct {
	// Time is that of the survey. If it is zero, the next one reads everything.
	Time time.Time `json:"time,omitzero"`
	// Configuration is the hash of the one whose deadlines it went by.
	Configuration string `json:"configuration"`
	// Followed holds the ids of the findings that a date of their own will alter, such as the end of an exception.
	Followed []string `json:"followed,omitempty"`
	// ReviewsFrom is the time of the first emergency change of which an owner may yet have to be reminded.
	ReviewsFrom time.Time `json:"reviews_from,omitzero"`
}

func progressKey() store.Key { return store.At("escalation", "findings") }

// lastProgress is zero if the survey is to read everything.
func (e *Escalator) lastProgress(ctx context.Context, now time.Time) (progress, error) {
	if !e.OnlyNews {
		return progress{}, nil
	}
	last, err := store.Read[progress](ctx, e.Ledger.Store, progressKey())
	if p := last.Value; p.Configuration != e.Config.Hash || p.Time.After(now) || now.Sub(p.Time) > longestPause {
		return progress{}, err
	}
	return last.Value, err
}

// follow notes a finding if time alone may give it a sign, or take away an exception that holds another back.
func (p *progress) follow(f *finding.Finding) {
	if f.Status == finding.Excepted || f.Review != nil && f.Review.EventID == "" && f.Review.By == "" {
		p.Followed = append(p.Followed, f.ID)
	}
}

func (p progress) save(ctx context.Context, s store.Store) error {
	if len(p.Followed) > maxFollowed {
		p = progress{}
	}
	return store.PutAll(ctx, s, store.Set(progressKey(), p))
}

// findingsSince streams the findings that may have a sign that an earlier survey lacked, each once.
func (e *Escalator) findingsSince(ctx context.Context, last progress, now time.Time) iter.Seq2[*finding.Finding, error] {
	if last.Time.IsZero() {
		return e.Ledger.Findings(ctx, ledger.FindingFilter{CurrentAt: now.Add(-recurrence), Brief: true})
	}
	sources := []iter.Seq2[*finding.Finding, error]{e.Ledger.FindingsRewritten(ctx, ledger.ResumeCursor(last.Time)), e.findingsByID(ctx, last.Followed)}
	var deadlines []time.Duration
	for _, level := range config.Levels {
		if allowed := e.Config.Deadline(level); allowed > 0 && !slices.Contains(deadlines, allowed) {
			deadlines = append(deadlines, allowed)
			sources = append(sources, e.Ledger.Findings(ctx, ledger.FindingFilter{
				Statuses: []finding.Status{finding.Open, finding.Acknowledged}, Brief: true,
				Since: last.Time.Add(-allowed - time.Second), Until: now.Add(-allowed + time.Second),
			}))
		}
	}
	seen := map[string]bool{}
	return stream.Filter(stream.Concat(sources...), func(f *finding.Finding) (bool, error) {
		repeated := seen[f.ID]
		seen[f.ID] = true
		return !repeated, nil
	})
}

// findingsByID leaves out those that were withdrawn.
func (e *Escalator) findingsByID(ctx context.Context, ids []string) iter.Seq2[*finding.Finding, error] {
	return stream.Of(func(yield func(*finding.Finding) bool) error {
		found, err := parallel.Map(ctx, ids, func(ctx context.Context, id string) (*finding.Finding, error) {
			f, err := e.Ledger.Finding(ctx, id)
			if errors.Is(err, ledger.ErrNoFinding) {
				return nil, nil
			}
			return f, err
		})
		if err != nil {
			return err
		}
		slices.Values(slices.DeleteFunc(found, func(f *finding.Finding) bool { return f == nil }))(yield)
		return nil
	})
}
