// Package gitlab opens merge requests, and looks up pipelines and approvals, on GitLab.
package gitlab

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	gl "gitlab.com/gitlab-org/api/client-go/v3"

	"github.com/driftledger/driftledger/internal/fix"
)

const patience = 30 * time.Second

// Client acts with one token. To open a merge request, that needs the api scope and the Developer role. To look up,
// it needs read_api and Reporter.
type Client struct{ api *gl.Client }

// New reads GITLAB_TOKEN and, for any host but gitlab.com, CI_API_V4_URL.
func New(getenv func(string) string) (*Client, error) {
	token := strings.TrimSpace(getenv("GITLAB_TOKEN"))
	if token == "" {
		return nil, errors.New("set GITLAB_TOKEN to reach GitLab")
	}
	base := cmp.Or(getenv("CI_API_V4_URL"), "https://gitlab.com/api/v4")
	api, err := gl.NewClient(token, gl.WithBaseURL(base), gl.WithHTTPClient(&http.Client{Timeout: patience}))
	return &Client{api}, err
}

// Open gives the address of a request's merge request, which it opens unless one is open or merged.
func (c *Client) Open(ctx context.Context, r fix.PullRequest) (string, error) {
	url, err := c.open(gl.WithContext(ctx), r)
	if err != nil {
		// Whoever asked at the same moment may have opened it first.
		if theirs, _ := c.find(gl.WithContext(ctx), r); theirs != "" {
			return theirs, nil
		}
		return "", fmt.Errorf("open a merge request on %s: %w", r.Repository, err)
	}
	return url, nil
}

func (c *Client) open(ctx gl.RequestOptionFunc, r fix.PullRequest) (string, error) {
	if url, err := c.find(ctx, r); url != "" || err != nil {
		return url, err
	}
	project, _, err := c.api.Projects.GetProject(r.Repository, nil, ctx)
	if err != nil {
		return "", err
	}
	// A branch that is there was left by an attempt that failed later, and has this very patch.
	_, _, err = c.api.Branches.GetBranch(r.Repository, r.Branch, ctx)
	if errors.Is(err, gl.ErrNotFound) {
		err = c.push(ctx, project.DefaultBranch, r)
	}
	if err != nil {
		return "", err
	}
	opened, _, err := c.api.MergeRequests.CreateMergeRequest(r.Repository, &gl.CreateMergeRequestOptions{
		Title: &r.Title, Description: &r.Body, SourceBranch: &r.Branch, TargetBranch: &project.DefaultBranch, RemoveSourceBranch: new(true),
	}, ctx)
	if err != nil {
		return "", err
	}
	return opened.WebURL, nil
}

// find gives "" if the request's branch has no merge request that is open or merged.
func (c *Client) find(ctx gl.RequestOptionFunc, r fix.PullRequest) (string, error) {
	all, _, err := c.api.MergeRequests.ListProjectMergeRequests(r.Repository, &gl.ListProjectMergeRequestsOptions{SourceBranch: &r.Branch}, ctx)
	for _, request := range all {
		if request.State != "closed" && request.SourceProjectID == request.TargetProjectID { // anyone can give a fork's branch the same name
			return request.WebURL, nil
		}
	}
	return "", err
}

// push makes the request's branch, one commit ahead of the base.
func (c *Client) push(ctx gl.RequestOptionFunc, base string, r fix.PullRequest) error {
	tip, _, err := c.api.Branches.GetBranch(r.Repository, base, ctx)
	if err != nil {
		return err
	}
	commit := &gl.CreateCommitOptions{Branch: &r.Branch, StartSHA: &tip.Commit.ID, CommitMessage: &r.Title}
	for _, f := range r.Files {
		action := gl.FileUpdate
		content, _, err := c.api.RepositoryFiles.GetRawFile(r.Repository, f.Path, &gl.GetRawFileOptions{Ref: &tip.Commit.ID}, ctx)
		switch {
		case errors.Is(err, gl.ErrNotFound):
			action = gl.FileCreate
		case err != nil:
			return err
		case content == nil: // an empty file
			content = []byte{}
		}
		patched, err := f.Rebase(content)
		if err != nil {
			return err
		}
		commit.Actions = append(commit.Actions, &gl.CommitActionOptions{Action: &action, FilePath: &f.Path, Content: &patched})
	}
	_, _, err = c.api.Commits.CreateCommit(r.Repository, commit, ctx)
	return err
}
