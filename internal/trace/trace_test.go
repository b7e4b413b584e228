package trace_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/driftledger/driftledger/internal/base/stream"
	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/store"
	"github.com/driftledger/driftledger/internal/testkit/storetest"
	"github.com/driftledger/driftledger/internal/testkit/story"
	"github.com/driftledger/driftledger/internal/trace"
)

const (
	mergeCommit = "aaaaaaa"
	headCommit  = "bbbbbbb"
	onGitHub    = "repo:acme/infra:ref:refs/heads/main"
	onHCP       = "organization:acme:project:p:workspace:network:run_phase:apply"
	hcpRun      = "run-CZcmD7eagjhyX0vN"
)

var at = story.At

// host has one repository, in which pull request 52 is approved at minute 40, merged at 50, and applied from 55 to 70.
type host struct {
	run      trace.Run
	pulls    []trace.PullRequest
	verdicts []trace.Verdict
	fault    error
	lookups  int
}

func newHost() *host {
	return &host{
		run:      trace.Run{ID: "4100", Commit: mergeCommit, Branch: "main", Spans: []trace.Span{{Since: at(55), Until: at(70)}}},
		pulls:    []trace.PullRequest{{Number: 52, Author: "dana", Head: headCommit, MergedAs: []string{mergeCommit}, OpenedAt: at(10), ClosedAt: at(50), MergedAt: at(50)}},
		verdicts: []trace.Verdict{{By: "lee", Approves: true, At: at(40)}},
	}
}

func (h *host) Run(_ context.Context, repository, id string, _ int) (trace.Run, error) {
	h.lookups++
	if repository != "acme/infra" || id != h.run.ID {
		return trace.Run{}, trace.ErrNotFound
	}
	return h.run, h.fault
}

func (h *host) RunsOf(_ context.Context, repository, commit string) ([]trace.Run, error) {
	if repository != "acme/infra" || commit != h.run.Commit {
		return nil, nil
	}
	return []trace.Run{h.run}, nil
}

func (h *host) PullRequests(context.Context, string, string) ([]trace.PullRequest, error) {
	return h.pulls, nil
}

func (h *host) PullRequest(context.Context, string, int) (trace.PullRequest, error) {
	return h.pulls[0], nil
}

func (h *host) Verdicts(context.Context, string, int) ([]trace.Verdict, error) {
	return h.verdicts, nil
}

func (h *host) WorkspaceRun(context.Context, string, string) (trace.WorkspaceRun, error) {
	run := trace.WorkspaceRun{Run: h.run, Organization: "acme", Workspace: "network", Host: config.GitHub, Repository: "acme/infra"}
	run.ID = hcpRun
	return run, nil
}

// apply is a pipeline's calls at some minutes, under a session that was issued to a subject if there is one.
func apply(t *testing.T, st store.Store, subject, agent string, minutes ...float64) *story.Stage {
	s := story.New(t, st)
	s.Configure(`pipelines: [{name: ci, roles: ["*:role/apply"], repository: "github:acme/infra"}]`)
	run := story.Caller{Role: "apply", Session: "CI", Key: "ASIARUN", Agent: agent}
	if subject != "" {
		issued := run.Assume(at(minutes[0]-1), run)
		issued.Name, issued.Identity = "AssumeRoleWithWebIdentity", cloudtrail.Identity{Type: "WebIdentityUser", UserName: subject}
		issued.Response = []byte(strings.Replace(string(issued.Response), "{", fmt.Sprintf(`{"subjectFromWebIdentityToken":%q,`, subject), 1))
		s.Play(issued)
	}
	for i, minute := range minutes {
		s.Play(run.Retain(at(minute), "audit", i+1))
	}
	return s
}

// traced looks up a stage's runs, and gives each change's review.
func traced(t *testing.T, s *story.Stage, h *host) (reviews []string, tally trace.Tally) {
	t.Helper()
	survey, err := trace.SurveyOf(s.Ledger.Revisions(t.Context(), ledger.Filter{}), s.Config)
	if err != nil {
		t.Fatal(err)
	}
	tracer := trace.Tracer{
		Store: s.Ledger.Store, Now: s.Now,
		Host:       func(config.CodeHost) (trace.Host, error) { return h, nil },
		Workspaces: func() (trace.Workspaces, error) { return h, nil },
	}
	tally, err = tracer.Ask(t.Context(), survey.Questions)
	if err != nil {
		t.Fatal(err)
	}
	changes, err := stream.Collect(trace.Joined(t.Context(), s.Ledger.Store, s.Ledger.Changes(t.Context(), ledger.Filter{})))
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range changes {
		review := strings.Join(append([]string{string(c.Run.Review)}, c.Run.Approvers...), " ")
		if c.Run.Unconfirmed {
			review += " (unconfirmed)"
		}
		reviews = append(reviews, review)
	}
	return reviews, tally
}

func TestReviews(t *testing.T) {
	says := func(by string, approves bool, minute float64) func(*host) {
		return func(h *host) {
			h.verdicts = append(h.verdicts, trace.Verdict{By: by, Approves: approves, At: at(minute)})
		}
	}
	for name, c := range map[string]struct {
		subject, agent string
		minute         float64
		alter          func(*host)
		want           string
	}{
		"approved":                                    {onGitHub, "run/4100", 60, nil, "approved lee"},
		"by two":                                      {onGitHub, "run/4100", 60, says("ana", true, 45), "approved ana lee"},
		"taken back before the merge":                 {onGitHub, "run/4100", 60, says("lee", false, 45), "unapproved"},
		"taken back after it":                         {onGitHub, "run/4100", 60, says("lee", false, 51), "approved lee"},
		"only by its author":                          {onGitHub, "run/4100", 60, func(h *host) { h.verdicts[0].By = "Dana" }, "unapproved"},
		"only after the merge":                        {onGitHub, "run/4100", 60, func(h *host) { h.verdicts[0].At = at(51) }, "unapproved"},
		"pushed straight to the branch":               {onGitHub, "run/4100", 60, func(h *host) { h.pulls = nil }, "unapproved"},
		"a branch that was not merged":                {onGitHub, "run/4100", 60, func(h *host) { h.pulls[0].MergedAt = time.Time{} }, "unapproved"},
		"a commit that the branch moved past":         {onGitHub, "run/4100", 60, func(h *host) { h.run.Commit = "ccccccc" }, "unapproved"},
		"the run's commit, not the caller's":          {onGitHub, "run/4100 commit/" + mergeCommit, 60, func(h *host) { h.run.Commit = "ccccccc" }, "unapproved"},
		"before the run":                              {onGitHub, "run/4100", 52, nil, "unknown"},
		"after the run":                               {onGitHub, "run/4100", 75, nil, "unknown"},
		"another repository's run":                    {"repo:acme/sandbox:ref:refs/heads/main", "run/4100 commit/" + mergeCommit, 60, nil, "unknown"},
		"a commit that was then running":              {onGitHub, "commit/" + mergeCommit, 60, nil, "approved lee"},
		"a commit that was not":                       {onGitHub, "commit/" + mergeCommit, 500, nil, "unknown"},
		"a run that a comment started":                {onGitHub, "run/4100", 60, func(h *host) { h.run.ChoosesCommit = true }, "unknown"},
		"one that names its commit":                   {onGitHub, "run/4100 commit/" + headCommit, 60, func(h *host) { h.run.ChoosesCommit = true }, "approved lee (unconfirmed)"},
		"a pipeline that no host knows":               {"", "run/7 commit/" + mergeCommit, 500, nil, "approved lee (unconfirmed)"},
		"one that applies before the merge":           {"", "pull/52", 45, nil, "approved lee (unconfirmed)"},
		"and names a pull request long past":          {"", "pull/52", 500, nil, "unknown"},
		"or applied it before its approval":           {"", "pull/52", 20, nil, "unknown"},
		"another branch's run":                        {"repo:acme/infra:ref:refs/heads/mine", "run/4100 commit/" + mergeCommit, 60, nil, "unknown"},
		"a comment's run that repeats its own commit": {onGitHub, "commit/" + mergeCommit, 60, func(h *host) { h.run.ChoosesCommit = true }, "unknown"},
		"HCP Terraform":                               {onHCP, "run/" + hcpRun, 60, nil, "approved lee"},
		"another workspace's run":                     {strings.Replace(onHCP, "network", "sandbox", 1), "run/" + hcpRun, 60, nil, "unknown"},
		"records that name nothing":                   {onGitHub, "", 60, nil, "unknown"},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHost()
			if c.alter != nil {
				c.alter(h)
			}
			if got, _ := traced(t, apply(t, storetest.SQLite(t), c.subject, c.agent, c.minute), h); !slices.Equal(got, []string{c.want}) {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestARunIsLookedUpOnceAndAmendsNothing(t *testing.T) {
	storetest.Each(t, func(t *testing.T, st store.Store) {
		const midnight = 15 * 60
		s, h := apply(t, st, onGitHub, "run/4100", midnight-2, midnight-1, midnight+1, midnight+30), newHost()
		h.run.Spans = []trace.Span{{Since: at(midnight - 5), Until: at(midnight + 5)}}
		for range 2 {
			if got, _ := traced(t, s, h); !slices.Equal(got, []string{"approved lee", "approved lee", "approved lee", "unknown"}) || h.lookups != 1 {
				t.Errorf("after %d lookups: %q", h.lookups, got)
			}
		}
		for r, err := range s.Ledger.Revisions(t.Context(), ledger.Filter{}) {
			if err != nil || r.Seq != 1 || r.Change.Run.Review != "" {
				t.Errorf("a change was amended: %+v, %v", r, err)
			}
		}
	})
}

func TestWhatMayChangeIsAskedAgain(t *testing.T) {
	s, h := apply(t, storetest.SQLite(t), onGitHub, "run/4100", 60), newHost()
	open := h.pulls[0]
	open.ClosedAt, open.MergedAt = time.Time{}, time.Time{}
	merged := h.pulls
	for _, step := range []struct {
		alter               func()
		want                string
		failed, provisional int
	}{
		{func() { h.fault = trace.ErrUnavailable }, "unknown", 1, 0},
		{func() { h.fault, h.pulls = nil, []trace.PullRequest{open} }, "unapproved", 0, 1},
		{func() { h.pulls = merged }, "approved lee", 0, 0},
		{func() { h.fault = trace.ErrUnavailable }, "approved lee", 0, 0},
	} {
		step.alter()
		got, tally := traced(t, s, h)
		if got[0] != step.want || len(tally.Failed) != step.failed || len(tally.Provisional) != step.provisional {
			t.Errorf("got %q and %+v, want %q", got, tally, step.want)
		}
	}
}
