package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	gh "github.com/google/go-github/v93/github"

	"github.com/driftledger/driftledger/internal/base/stream"
	"github.com/driftledger/driftledger/internal/trace"
)

const (
	pageSize = 100 // the most that the API allows
	// maxAttempts is how many of a run's latest attempts are read, if the records do not say which it was.
	maxAttempts = 10
	// longestWait is how long a rate limit is waited out. After a longer one, the rest is asked another time.
	longestWait = 90 * time.Second
)

// eventsOfOtherCode start a run whose own commit is the default branch's, whatever code it goes on to apply.
var eventsOfOtherCode = []string{"issue_comment", "pull_request_target", "repository_dispatch", "workflow_run"}

// Run gives a run of GitHub Actions.
func (c *Client) Run(ctx context.Context, repository, id string, attempt int) (trace.Run, error) {
	number, err := strconv.ParseInt(id, 10, 64)
	if err != nil {
		return trace.Run{}, trace.ErrNotFound
	}
	repo := c.repository(repository)
	asked, err := repo.attempt(ctx, number, attempt)
	if err != nil {
		return trace.Run{}, err
	}
	run := runOf(asked)
	for earlier := asked.GetRunAttempt() - 1; attempt == 0 && earlier > 0 && len(run.Spans) < maxAttempts; earlier-- {
		found, err := repo.attempt(ctx, number, earlier)
		if err != nil {
			return trace.Run{}, err
		}
		run.Spans = append(run.Spans, runOf(found).Spans...)
	}
	run.Deployers, err = repo.deployers(ctx, number)
	return run, err
}

// attempt gives one attempt of a run, or for 0 the latest.
func (repo repository) attempt(ctx context.Context, id int64, attempt int) (*gh.WorkflowRun, error) {
	return ask(ctx, repo, func() (run *gh.WorkflowRun, err error) {
		if attempt == 0 {
			run, _, err = repo.api.Actions.GetWorkflowRunByID(ctx, repo.owner, repo.name, id)
		} else {
			run, _, err = repo.api.Actions.GetWorkflowRunAttempt(ctx, repo.owner, repo.name, id, attempt, nil)
		}
		return run, err
	})
}

func runOf(r *gh.WorkflowRun) trace.Run {
	span := trace.Span{Since: r.GetCreatedAt().UTC()}
	if r.RunStartedAt != nil {
		span.Since = r.GetRunStartedAt().UTC()
	}
	if r.GetStatus() == "completed" {
		span.Until = r.GetUpdatedAt().UTC()
	}
	return trace.Run{
		ID: strconv.FormatInt(r.GetID(), 10), URL: r.GetHTMLURL(), Commit: r.GetHeadSHA(), Branch: r.GetHeadBranch(),
		ChoosesCommit: slices.Contains(eventsOfOtherCode, r.GetEvent()), Spans: []trace.Span{span},
	}
}

// deploymentReview is an element of a run's review history, for which the client has no method.
type deploymentReview struct {
	State string   `json:"state"`
	User  *gh.User `json:"user"`
}

// deployers lists those who let a run into an environment.
func (repo repository) deployers(ctx context.Context, id int64) ([]string, error) {
	reviews, err := ask(ctx, repo, func() (reviews []deploymentReview, err error) {
		request, err := repo.api.NewRequest(ctx, http.MethodGet, fmt.Sprintf("repos/%s/%s/actions/runs/%d/approvals", repo.owner, repo.name, id), nil)
		if err == nil {
			_, err = repo.api.Do(request, &reviews)
		}
		return reviews, err
	})
	if errors.Is(err, trace.ErrNotFound) { // a server with no environments
		return nil, nil
	}
	var logins []string
	for _, review := range reviews {
		if review.State == "approved" && review.User.GetLogin() != "" {
			logins = append(logins, review.User.GetLogin())
		}
	}
	return logins, err
}

// RunsOf lists the runs of GitHub Actions for a commit.
func (c *Client) RunsOf(ctx context.Context, repository, commit string) ([]trace.Run, error) {
	repo := c.repository(repository)
	found, err := ask(ctx, repo, func() ([]*gh.WorkflowRun, error) {
		options := &gh.ListWorkflowRunsOptions{HeadSHA: commit, ListOptions: gh.ListOptions{PerPage: pageSize}}
		return stream.Collect(repo.api.Actions.ListRepositoryWorkflowRunsIter(ctx, repo.owner, repo.name, options))
	})
	runs := make([]trace.Run, len(found))
	for i, run := range found {
		runs[i] = runOf(run)
	}
	return runs, err
}

// PullRequests lists those that hold a commit.
func (c *Client) PullRequests(ctx context.Context, repository, commit string) ([]trace.PullRequest, error) {
	repo := c.repository(repository)
	found, err := ask(ctx, repo, func() ([]*gh.PullRequest, error) {
		return stream.Collect(repo.api.PullRequests.ListPullRequestsWithCommitIter(ctx, repo.owner, repo.name, commit, &gh.ListOptions{PerPage: pageSize}))
	})
	// A fork's commit can also be in a pull request to the repository that it was forked from.
	elsewhere := func(pull *gh.PullRequest) bool {
		base := pull.GetBase().GetRepo().GetFullName()
		return base != "" && !strings.EqualFold(base, repository)
	}
	if err == nil && slices.ContainsFunc(found, elsewhere) {
		repository, err = repo.currentName(ctx)
	}
	var pulls []trace.PullRequest
	for _, pull := range slices.DeleteFunc(found, elsewhere) {
		pulls = append(pulls, pullRequestOf(pull))
	}
	return pulls, err
}

// currentName is the repository's own name, unless it has been renamed.
func (repo repository) currentName(ctx context.Context) (string, error) {
	return ask(ctx, repo, func() (string, error) {
		about, _, err := repo.api.Repositories.Get(ctx, repo.owner, repo.name)
		return about.GetFullName(), err
	})
}

// PullRequest gives the one of a number.
func (c *Client) PullRequest(ctx context.Context, repository string, number int) (trace.PullRequest, error) {
	repo := c.repository(repository)
	pull, err := ask(ctx, repo, func() (*gh.PullRequest, error) {
		pull, _, err := repo.api.PullRequests.Get(ctx, repo.owner, repo.name, number)
		return pull, err
	})
	return pullRequestOf(pull), err
}

func pullRequestOf(p *gh.PullRequest) trace.PullRequest {
	pull := trace.PullRequest{
		Number: p.GetNumber(), Title: p.GetTitle(), URL: p.GetHTMLURL(), Author: p.GetUser().GetLogin(), Head: p.GetHead().GetSHA(),
		OpenedAt: p.GetCreatedAt().UTC(), ClosedAt: p.GetClosedAt().UTC(), MergedAt: p.GetMergedAt().UTC(),
	}
	if !pull.MergedAt.IsZero() { // before that, the merge commit is only a trial
		pull.MergedAs = []string{p.GetMergeCommitSHA()}
	}
	return pull
}

// Verdicts lists a pull request's reviews. A bot's is none: any workflow can make one.
func (c *Client) Verdicts(ctx context.Context, repository string, number int) ([]trace.Verdict, error) {
	repo := c.repository(repository)
	reviews, err := ask(ctx, repo, func() ([]*gh.PullRequestReview, error) {
		return stream.Collect(repo.api.PullRequests.ListReviewsIter(ctx, repo.owner, repo.name, number, &gh.ListOptions{PerPage: pageSize}))
	})
	var verdicts []trace.Verdict
	for _, r := range reviews {
		if slices.Contains([]string{"APPROVED", "CHANGES_REQUESTED", "DISMISSED"}, r.GetState()) && r.GetUser().GetType() != "Bot" {
			by := cmp.Or(r.GetUser().GetLogin(), "ghost") // as GitHub calls an account that was deleted
			verdicts = append(verdicts, trace.Verdict{By: by, Approves: r.GetState() == "APPROVED", At: r.GetSubmittedAt().UTC(), Commit: r.GetCommitID()})
		}
	}
	slices.SortStableFunc(verdicts, func(a, b trace.Verdict) int { return a.At.Compare(b.At) })
	return verdicts, err
}
