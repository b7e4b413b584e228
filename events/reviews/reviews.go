// Package reviews is the sample estate's repository on a made-up GitHub, held in memory: the runs of its pipeline,
// and the pull requests that they applied.
package reviews

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/trace"
)

// Merge is a pull request, and the run that applied it as soon as it was merged.
type Merge struct {
	Number        int
	Title, Author string
	Approver      string // empty if nobody approved it
	At            time.Time
	Run           string
}

// Host is a trace.Host that knows some merges, in whichever repository it is asked about.
type Host []Merge

// Estate gives the merges behind the two runs of the sample estate's trails.
func Estate() Host {
	at := func(hour, minute int) time.Time {
		return time.Date(2026, time.September, 15, hour, minute, 0, 0, time.UTC)
	}
	return Host{
		{Number: 212, Title: "Tune checkout and refunds", Author: "mei", Approver: "noor", At: at(8, 29), Run: "18342"},
		{Number: 214, Title: "Put checkout's memory back", Author: "lee", Approver: "omar", At: at(13, 59), Run: "18377"},
	}
}

// Trace looks up the runs behind a ledger's changes since a time, as `driftledger trace` does.
func (h Host) Trace(ctx context.Context, l *ledger.Ledger, cfg *config.Config, now func() time.Time, since time.Time) error {
	survey, err := trace.SurveyOf(l.Revisions(ctx, ledger.Filter{Since: since}), cfg)
	if err != nil {
		return err
	}
	tracer := trace.Tracer{Store: l.Store, Now: now, Host: func(config.CodeHost) (trace.Host, error) { return h, nil }}
	tally, err := tracer.Ask(ctx, survey.Questions)
	return errors.Join(append(tally.Faults, err)...)
}

// Run implements trace.Host.
func (h Host) Run(_ context.Context, repository, id string, _ int) (trace.Run, error) {
	m, err := h.find(func(m Merge) bool { return m.Run == id })
	return m.run(repository), err
}

// RunsOf implements trace.Host.
func (h Host) RunsOf(_ context.Context, repository, commit string) ([]trace.Run, error) {
	m, err := h.find(func(m Merge) bool { return m.commit() == commit })
	return []trace.Run{m.run(repository)}, err
}

// PullRequests implements trace.Host.
func (h Host) PullRequests(_ context.Context, repository, commit string) ([]trace.PullRequest, error) {
	m, err := h.find(func(m Merge) bool { return m.commit() == commit })
	return []trace.PullRequest{m.pullRequest(repository)}, err
}

// PullRequest implements trace.Host.
func (h Host) PullRequest(_ context.Context, repository string, number int) (trace.PullRequest, error) {
	m, err := h.find(func(m Merge) bool { return m.Number == number })
	return m.pullRequest(repository), err
}

// Verdicts implements trace.Host.
func (h Host) Verdicts(_ context.Context, _ string, number int) ([]trace.Verdict, error) {
	m, err := h.find(func(m Merge) bool { return m.Number == number })
	if m.Approver == "" {
		return nil, err
	}
	return []trace.Verdict{{By: m.Approver, Approves: true, At: m.At.Add(-10 * time.Minute), Commit: m.commit()}}, nil
}

func (h Host) find(wanted func(Merge) bool) (Merge, error) {
	i := slices.IndexFunc(h, wanted)
	if i < 0 {
		return Merge{}, trace.ErrNotFound
	}
	return h[i], nil
}

const site = "https://github.example.com/"

func (m Merge) commit() string { return fmt.Sprintf("%.20x", sha256.Sum256([]byte(m.Run))) }

func (m Merge) run(repository string) trace.Run {
	return trace.Run{
		ID: m.Run, URL: site + repository + "/actions/runs/" + m.Run, Commit: m.commit(), Branch: "main",
		Spans: []trace.Span{{Since: m.At, Until: m.At.Add(6 * time.Minute)}},
	}
}

func (m Merge) pullRequest(repository string) trace.PullRequest {
	return trace.PullRequest{
		Number: m.Number, Title: m.Title, Author: m.Author, URL: fmt.Sprint(site, repository, "/pull/", m.Number),
		Head: m.commit(), OpenedAt: m.At.Add(-time.Hour), ClosedAt: m.At, MergedAt: m.At,
	}
}
