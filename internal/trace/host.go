// Package trace leads from a pipeline's change to its commit, its pull request and those who approved it.
//
// The caller chooses what its records say of its run. So only a repository that was signed or configured is
// asked, and a run is believed only of the calls that fall within its time.
package trace

import (
	"context"
	"errors"
	"time"

	"github.com/driftledger/driftledger/internal/config"
)

// ErrNotFound means that a host has no such run, commit or pull request, in a repository that the token can read.
var ErrNotFound = errors.New("not found")

// ErrUnavailable marks the error of a host that is down, refuses the token or has run out of requests. It is asked nothing more for now.
var ErrUnavailable = errors.New("the host cannot be asked")

// Host is GitHub or GitLab. Its lists are whole: it follows their pages.
type Host interface {
	// Run gives a run of the host's own CI. An attempt of 0 means all of them.
	Run(ctx context.Context, repository, id string, attempt int) (Run, error)
	// RunsOf lists those that were started for a commit.
	RunsOf(ctx context.Context, repository, commit string) ([]Run, error)
	// PullRequests lists those that hold a commit, or that were merged as it.
	PullRequests(ctx context.Context, repository, commit string) ([]PullRequest, error)
	PullRequest(ctx context.Context, repository string, number int) (PullRequest, error)
	// Verdicts lists what people said of a pull request, oldest first.
	Verdicts(ctx context.Context, repository string, number int) ([]Verdict, error)
}

// Workspaces is HCP Terraform or Terraform Enterprise.
type Workspaces interface {
	// WorkspaceRun takes the workspace, as "organization/name", that the run is expected in. Without one,
	// ErrNotFound may also mean that the token cannot see the run.
	WorkspaceRun(ctx context.Context, workspace, id string) (WorkspaceRun, error)
}

// Run is one run of a pipeline, as its host tells it.
type Run struct {
	ID, URL        string
	Commit, Branch string
	// ChoosesCommit means that what started it, such as a comment, leaves the run to check out another commit than its own.
	ChoosesCommit bool
	// Spans has one for each attempt. That of one in progress has no end.
	Spans []Span
	// Deployers are those who approved the run itself.
	Deployers []string
}

// WorkspaceRun is a run of HCP Terraform. It has no Commit if its code was uploaded.
type WorkspaceRun struct {
	Run
	Organization, Workspace string
	// Repository is where its commit came from. Host is empty if that is neither GitHub nor GitLab.
	Host       config.CodeHost
	Repository string
}

// Span is a stretch of time, with both its ends.
type Span struct {
	Since time.Time `json:"since"`
	Until time.Time `json:"until,omitzero"`
}

// clockSlack is how far the host's clock may be from AWS's.
const clockSlack = time.Minute

func (s Span) holds(t time.Time) bool {
	return !t.Before(s.Since.Add(-clockSlack)) && (s.Until.IsZero() || !t.After(s.Until.Add(clockSlack)))
}

func (s Span) overlaps(other Span) bool { return s.holds(other.Since) || other.holds(s.Since) }

// PullRequest is a pull request, or a merge request.
type PullRequest struct {
	Number             int
	Title, URL, Author string
	// Head is its last commit. MergedAs lists those that merging it made: a merge commit, or a squashed one.
	Head     string
	MergedAs []string
	// ClosedAt is zero while it is open, and MergedAt unless it was merged.
	OpenedAt, ClosedAt, MergedAt time.Time
}

// Verdict is one person's approval of a pull request, or their taking that back. A comment is neither.
type Verdict struct {
	By       string
	Approves bool
	At       time.Time
	// Commit is the one that they saw, if the host says.
	Commit string
}
