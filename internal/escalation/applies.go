package escalation

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/driftledger/driftledger/internal/change/effect"
	"github.com/driftledger/driftledger/internal/change/origin"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/judge"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/store"
)

const (
	// failureWindow is how far back failures are looked for, and how long they stay news.
	failureWindow = 14 * day
	// runGap is the pause that parts two runs with no id that share credentials, as on a long-lived server.
	runGap = time.Hour
	// dryRun is the reason that a verdict gives for a call that was only a test of permissions.
	dryRun = "the call was a dry run"
)

// An attempt is a pipeline's call on one resource.
type attempt struct {
	*judge.Change
	resource finding.Resource
	session  string
}

// attemptsIn leaves out dry runs, and calls that name no resource.
func attemptsIn(r *ledger.Revision) []attempt {
	c, record := &r.Change, r.Observation.Record
	if c.Origin != origin.Pipeline || c.Effect == effect.Failed && slices.Contains(c.Reasons, dryRun) {
		return nil
	}
	var attempts []attempt
	for _, t := range c.Resources {
		if t.ID != "" {
			attempts = append(attempts, attempt{c, t.Resource, record.Identity.ARN + " " + record.Identity.AccessKeyID})
		}
	}
	return attempts
}

func (a attempt) failed() bool { return a.Effect == effect.Failed }

// sameRun compares an attempt with a later one.
func (a attempt) sameRun(later attempt) bool {
	if a.Run.ID != "" || later.Run.ID != "" {
		return a.Run.ID == later.Run.ID
	}
	return a.session == later.session && later.Time.Sub(a.Time) < runGap
}

// tolerable is true of the errors that Terraform may expect, and carry on from.
func (a attempt) tolerable() bool {
	return slices.ContainsFunc([]string{"NotFound", "NoSuch", "AlreadyExists"}, func(word string) bool { return strings.Contains(a.Error, word) })
}

// A streak is one call's failures since it last succeeded: the latest of each run.
type streak struct {
	began time.Time
	runs  []attempt
}

func (s streak) with(a attempt) streak {
	if len(s.runs) == 0 {
		s.began = a.Time
	}
	s.runs = append(slices.DeleteFunc(s.runs, func(earlier attempt) bool { return earlier.sameRun(a) }), a)
	return s
}

// failedApplies takes the attempts of one pipeline on one resource, in any order.
func failedApplies(attempts []attempt, now time.Time) []Sign {
	// Records are timed to the second, and a retry that works follows its failure.
	slices.SortStableFunc(attempts, func(a, b attempt) int { return cmp.Or(a.Time.Compare(b.Time), cmp.Compare(b.Effect, a.Effect)) })
	streaks := map[string]streak{}
	for _, a := range attempts {
		if a.failed() {
			streaks[a.Call] = streaks[a.Call].with(a)
			continue
		}
		delete(streaks, a.Call)
		for call, s := range streaks {
			s.runs = slices.DeleteFunc(s.runs, func(failure attempt) bool { return failure.tolerable() && failure.sameRun(a) })
			streaks[call] = s
		}
	}
	var signs []Sign
	for call, s := range streaks {
		if len(s.runs) < tooOften {
			continue
		}
		if last := s.runs[len(s.runs)-1]; now.Sub(last.Time) <= failureWindow {
			signs = append(signs, Sign{
				Kind: FailedApply, Since: s.began, Resource: last.resource, Run: last.Run,
				Detail: fmt.Sprintf("%s:%s failed in %d runs of the %s pipeline, last at %s with %s",
					last.Service, call, len(s.runs), last.Pipeline, minute(last.Time), cmp.Or(last.Error, "an error")),
				Key: keyOf(FailedApply, last.Pipeline, identity(last.resource), call, instant(s.began)),
			})
		}
	}
	return signs
}

// failureWatch is where the search for failed applies carries on. Storing an older one costs only some reading again.
type failureWatch struct {
	Cursor ledger.Cursor `json:"cursor"`
	// Failing holds, by resource id, when the failures that still go on began.
	Failing map[string]time.Time `json:"failing,omitempty"`

	// firstEmergency is the time of the earliest emergency change that the search read, which may have come late.
	firstEmergency time.Time
}

const failuresName = "failures"

func watches(l *ledger.Ledger) store.Table[failureWatch] {
	return store.Table[failureWatch]{Store: l.Store, Partition: "escalation"}
}
