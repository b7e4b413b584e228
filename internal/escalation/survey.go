package escalation

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/driftledger/driftledger/internal/base/parallel"
	"github.com/driftledger/driftledger/internal/base/stream"
	"github.com/driftledger/driftledger/internal/change/effect"
	"github.com/driftledger/driftledger/internal/change/origin"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/outbox"
	"github.com/driftledger/driftledger/internal/trace"
)

// maxWatched keeps the saved watch within one item of a store.
const maxWatched = 500

// Escalator looks for signs in a ledger.
type Escalator struct {
	Ledger *ledger.Ledger
	Config *config.Config
	Now    func() time.Time
	// ReadLimit, if set, is the most new changes that one survey reads. The next carries on from there.
	ReadLimit int
	// OnlyNews lets a survey leave out signs that an earlier one sent, and so read only the findings that may have others.
	OnlyNews bool
}

// Survey is what stands at one time.
type Survey struct {
	// Signs holds those already sent too, gravest first, then oldest first.
	Signs []Sign
	watch *failureWatch // nil if no changes were read
	next  progress
}

// Survey finds every sign that stands now, and notes which the sink has been sent. It writes nothing.
func (e *Escalator) Survey(ctx context.Context, sink outbox.Sink) (*Survey, error) {
	survey, err := e.Standing(ctx)
	if err != nil {
		return nil, err
	}
	return survey, e.noteSent(ctx, sink, survey.Signs)
}

// Standing is Survey for a reader who does not care what was sent.
func (e *Escalator) Standing(ctx context.Context) (*Survey, error) {
	now := e.Now()
	last, err := e.lastProgress(ctx, now)
	if err != nil {
		return nil, fmt.Errorf("read how far the last survey came: %w", err)
	}
	next := progress{Time: now.UTC(), Configuration: e.Config.Hash}
	ofFindings, excepted, err := e.ofFindings(ctx, e.findingsSince(ctx, last, now), &next)
	if err != nil {
		return nil, fmt.Errorf("read findings: %w", err)
	}
	ofStates, err := e.ofStates(ctx, excepted, now)
	if err != nil {
		return nil, fmt.Errorf("read plans and state versions: %w", err)
	}
	ofApplies, watch, err := e.ofApplies(ctx, now)
	if err != nil {
		return nil, fmt.Errorf("look for failed applies: %w", err)
	}
	reviewsFrom := last.ReviewsFrom
	if !watch.firstEmergency.IsZero() && watch.firstEmergency.Before(reviewsFrom) {
		reviewsFrom = watch.firstEmergency
	}
	ofReviews, err := e.ofReviews(ctx, reviewsFrom, &next)
	if err != nil {
		return nil, fmt.Errorf("read emergency changes: %w", err)
	}
	signs := slices.Concat(ofFindings, ofReviews, ofStates, ofApplies)
	slices.SortFunc(signs, func(a, b Sign) int {
		return cmp.Or(cmp.Compare(b.Severity, a.Severity), a.Since.Compare(b.Since), cmp.Compare(a.Key, b.Key))
	})
	return &Survey{Signs: signs, watch: &watch, next: next}, nil
}

// SurveyRequest is Survey for nothing but one finding's request for an exception.
func (e *Escalator) SurveyRequest(ctx context.Context, sink outbox.Sink, findingID string) (*Survey, error) {
	f, err := e.Ledger.Finding(ctx, findingID)
	if err != nil {
		return nil, err
	}
	var signs []Sign
	if s := requested(f, e.Config, e.Now()); s != nil {
		signs = append(signs, *s)
	}
	return &Survey{Signs: signs}, e.noteSent(ctx, sink, signs)
}

func (e *Escalator) noteSent(ctx context.Context, sink outbox.Sink, signs []Sign) error {
	sent, err := e.Ledger.Outbox(sink).SentAt(ctx, keysOf(signs))
	for i := range signs {
		signs[i].SentAt = sent[signs[i].Key].UTC()
	}
	return err
}

// SaveProgress lets the next survey carry on where this one stopped reading. Call it once the signs have been sent:
// if one about a finding or a review was not, the next survey reads every finding.
func (s *Survey) SaveProgress(ctx context.Context, l *ledger.Ledger) error {
	if s.watch == nil {
		return nil
	}
	unsent := func(sign Sign) bool { return sign.SentAt.IsZero() && (sign.Finding != "" || sign.Kind == ReviewDue) }
	progress := s.next
	if slices.ContainsFunc(s.Signs, unsent) {
		progress.Time = time.Time{}
	}
	if err := progress.save(ctx, l.Store); err != nil {
		return err
	}
	return watches(l).Put(ctx, failuresName, *s.watch)
}

func keysOf(signs []Sign) []string {
	keys := make([]string, len(signs))
	for i, s := range signs {
		keys[i] = s.Key
	}
	return keys
}

type address struct{ state, name string }

func (e *Escalator) ofFindings(ctx context.Context, findings iter.Seq2[*finding.Finding, error], next *progress) (signs []Sign, excepted map[address]bool, err error) {
	now := next.Time
	excepted = map[address]bool{}
	latest := map[string]Sign{} // a resource's latest finding speaks for its earlier ones
	for f, err := range findings {
		if err != nil {
			return nil, nil, err
		}
		next.follow(f)
		if f.Status == finding.Excepted {
			excepted[address{f.Resource.State, f.Resource.Address}] = true
		}
		if s := recurring(f, now); s != nil && s.supersedes(latest[identity(f.Resource)]) {
			latest[identity(f.Resource)] = *s
		}
		allowed := e.Config.Deadline(config.Level(f.Severity.String()))
		overwrite := overwritten(f, now)
		if overwrite != nil {
			apply, err := trace.ClosingChange(ctx, e.Ledger, f)
			if err != nil {
				return nil, nil, err
			}
			if apply != nil {
				overwrite.Run = apply.Run
			}
		}
		for _, s := range []*Sign{overdue(f, allowed, now), renewed(f), expired(f, now), format1ReviewDue(f, now), requested(f, e.Config, now), overwrite} {
			if s != nil {
				signs = append(signs, *s)
			}
		}
	}
	return slices.AppendSeq(signs, maps.Values(latest)), excepted, nil
}

func (s *Sign) supersedes(other Sign) bool {
	return cmp.Or(s.Since.Compare(other.Since), cmp.Compare(s.Finding, other.Finding)) > 0
}

// ofApplies reads the history of only those resources that were failing, or have a new failure.
// So a late record counts as a timely one would.
func (e *Escalator) ofApplies(ctx context.Context, now time.Time) ([]Sign, failureWatch, error) {
	suspects, watch, err := e.suspects(ctx, now)
	if err != nil {
		return nil, watch, err
	}
	ids := slices.Sorted(maps.Keys(suspects))
	found := make([][]Sign, len(ids))
	err = parallel.Each(ctx, len(ids), func(ctx context.Context, i int) error {
		history, err := stream.Collect(e.Ledger.Revisions(ctx, ledger.Filter{Resource: ids[i], Origin: origin.Pipeline, Since: suspects[ids[i]]}))
		groups, joiner := map[string][]attempt{}, trace.NewJoiner(e.Ledger.Store)
		for _, r := range history {
			if err == nil && r.Change.Effect == effect.Failed {
				err = joiner.Join(ctx, &r.Change)
			}
			for _, a := range attemptsIn(r) {
				if group := a.Pipeline + "\n" + identity(a.resource); a.resource.ID == ids[i] {
					groups[group] = append(groups[group], a)
				}
			}
		}
		for _, attempts := range groups {
			found[i] = append(found[i], failedApplies(attempts, now)...)
		}
		return err
	})
	for i, signs := range found {
		if len(signs) > 0 && len(watch.Failing) < maxWatched {
			watch.Failing[ids[i]] = slices.MinFunc(signs, func(a, b Sign) int { return a.Since.Compare(b.Since) }).Since
		}
	}
	return slices.Concat(found...), watch, err
}

// suspects gives, by resource id, the time from which to read, and where the next search starts.
// Failures that go on are read from their first, which is how they are known to have been sent.
func (e *Escalator) suspects(ctx context.Context, now time.Time) (map[string]time.Time, failureWatch, error) {
	last, err := watches(e.Ledger).Get(ctx, failuresName)
	if err != nil {
		return nil, failureWatch{}, err
	}
	start, read := now.Add(-failureWindow), 0
	next := failureWatch{Cursor: ledger.ResumeCursor(now), Failing: map[string]time.Time{}}
	suspects := map[string]time.Time{}
	for r, err := range e.unread(ctx, last.Cursor, start) {
		if err != nil {
			return nil, failureWatch{}, err
		}
		read++
		if e.ReadLimit > 0 && read > e.ReadLimit {
			next.Cursor = min(next.Cursor, r.Cursor)
			break
		}
		if c := &r.Change; c.Emergency != "" && (next.firstEmergency.IsZero() || c.Time.Before(next.firstEmergency)) {
			next.firstEmergency = c.Time
		}
		for _, a := range attemptsIn(r.Revision) {
			if a.failed() && !a.Time.Before(start) {
				suspects[a.resource.ID] = start
			}
		}
	}
	for id, began := range last.Failing {
		suspects[id] = slices.MinFunc([]time.Time{began, start}, time.Time.Compare)
	}
	return suspects, next, nil
}
