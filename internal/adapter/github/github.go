// Package github opens pull requests, and looks up runs and reviews, on GitHub and GitHub Enterprise.
package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	gh "github.com/google/go-github/v93/github"

	"github.com/driftledger/driftledger/internal/fix"
)

const patience = 30 * time.Second

// Client acts with one token. To open a pull request, that needs write access to a repository's contents and pull
// requests. To look up, it needs read access to those and to its actions.
type Client struct{ api *gh.Client }

// New reads GITHUB_TOKEN and, for any host but github.com, GITHUB_API_URL.
func New(getenv func(string) string) (*Client, error) {
	token := strings.TrimSpace(getenv("GITHUB_TOKEN"))
	if token == "" {
		return nil, errors.New("set GITHUB_TOKEN to reach GitHub")
	}
	base := strings.TrimSuffix(cmp.Or(getenv("GITHUB_API_URL"), "https://api.github.com"), "/") + "/"
	api, err := gh.NewClient(gh.WithAuthToken(token), gh.WithURLs(&base, &base), gh.WithTimeout(patience))
	return &Client{api}, err
}

// Open gives the address of a request's pull request, which it opens unless one is open or merged.
func (c *Client) Open(ctx context.Context, r fix.PullRequest) (string, error) {
	repo := c.repository(r.Repository)
	url, err := repo.open(ctx, r)
	if err != nil {
		// Whoever asked at the same moment may have opened it first.
		if theirs, _ := repo.find(ctx, r.Branch); theirs != "" {
			return theirs, nil
		}
		return "", fmt.Errorf("open a pull request on %s: %w", r.Repository, err)
	}
	return url, nil
}

type repository struct {
	api         *gh.Client
	owner, name string
}

func (c *Client) repository(path string) repository {
	owner, name, _ := strings.Cut(path, "/")
	return repository{c.api, owner, name}
}

func (repo repository) open(ctx context.Context, r fix.PullRequest) (string, error) {
	if url, err := repo.find(ctx, r.Branch); url != "" || err != nil {
		return url, err
	}
	about, _, err := repo.api.Repositories.Get(ctx, repo.owner, repo.name)
	if err != nil {
		return "", err
	}
	// A branch that is there was left by an attempt that failed later, and has this very patch.
	_, _, err = repo.api.Git.GetRef(ctx, repo.owner, repo.name, "heads/"+r.Branch)
	if notFound(err) {
		err = repo.push(ctx, about.GetDefaultBranch(), r)
	}
	if err != nil {
		return "", err
	}
	opened, _, err := repo.api.PullRequests.Create(ctx, repo.owner, repo.name, gh.CreatePullRequest{
		Title: &r.Title, Body: &r.Body, Head: r.Branch, Base: about.GetDefaultBranch(),
	})
	return opened.GetHTMLURL(), err
}

// find gives "" if a branch has no pull request that is open or merged.
func (repo repository) find(ctx context.Context, branch string) (string, error) {
	all, _, err := repo.api.PullRequests.List(ctx, repo.owner, repo.name, &gh.PullRequestListOptions{State: "all", Head: repo.owner + ":" + branch})
	for _, request := range all {
		if request.GetState() == "open" || request.MergedAt != nil {
			return request.GetHTMLURL(), nil
		}
	}
	return "", err
}

// push makes the request's branch, one commit ahead of the base.
func (repo repository) push(ctx context.Context, base string, r fix.PullRequest) error {
	tip, _, err := repo.api.Git.GetRef(ctx, repo.owner, repo.name, "heads/"+base)
	if err != nil {
		return err
	}
	parent, _, err := repo.api.Git.GetCommit(ctx, repo.owner, repo.name, tip.GetObject().GetSHA())
	if err != nil {
		return err
	}
	var entries []*gh.TreeEntry
	for _, f := range r.Files {
		content, err := repo.read(ctx, parent.GetSHA(), f.Path)
		if err != nil {
			return err
		}
		patched, err := f.Rebase(content)
		if err != nil {
			return err
		}
		entries = append(entries, &gh.TreeEntry{Path: &f.Path, Mode: new("100644"), Type: new("blob"), Content: &patched})
	}
	tree, _, err := repo.api.Git.CreateTree(ctx, repo.owner, repo.name, parent.GetTree().GetSHA(), entries)
	if err != nil {
		return err
	}
	commit, _, err := repo.api.Git.CreateCommit(ctx, repo.owner, repo.name, gh.Commit{Message: &r.Title, Tree: tree, Parents: []*gh.Commit{parent}}, nil)
	if err != nil {
		return err
	}
	_, _, err = repo.api.Git.CreateRef(ctx, repo.owner, repo.name, gh.CreateRef{Ref: "refs/heads/" + r.Branch, SHA: commit.GetSHA()})
	return err
}

// read gives nil for a file that a commit lacks.
func (repo repository) read(ctx context.Context, commit, path string) ([]byte, error) {
	file, _, _, err := repo.api.Repositories.GetContents(ctx, repo.owner, repo.name, path, &gh.RepositoryContentGetOptions{Ref: commit})
	switch {
	case notFound(err):
		return nil, nil
	case err != nil:
		return nil, err
	}
	// The listing leaves out the content of a file over 1 MB, and its blob does not.
	content, _, err := repo.api.Git.GetBlobRaw(ctx, repo.owner, repo.name, file.GetSHA())
	return append([]byte{}, content...), err
}

func notFound(err error) bool {
	refusal, ok := errors.AsType[*gh.ErrorResponse](err)
	return ok && refusal.Response.StatusCode == http.StatusNotFound
}
