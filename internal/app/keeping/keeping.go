// Package keeping opens the pull request that makes the code keep a finding's drift.
package keeping

import (
	"cmp"
	"context"
	"fmt"

	"github.com/driftledger/driftledger/internal/adapter/github"
	"github.com/driftledger/driftledger/internal/adapter/gitlab"
	"github.com/driftledger/driftledger/internal/adapter/statesource"
	"github.com/driftledger/driftledger/internal/app"
	"github.com/driftledger/driftledger/internal/app/fixing"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/fix"
	"github.com/driftledger/driftledger/internal/view/markdown"
)

// maxListed is how many of a finding's latest changes its pull request tells of.
const maxListed = 20

// Keeper proposes patches on the code host that a state's entry names.
type Keeper struct {
	Service app.Service
	Loader  statesource.Loader
	// Getenv gives GITHUB_TOKEN and GITHUB_API_URL, or GITLAB_TOKEN and CI_API_V4_URL.
	Getenv func(string) string
	// Via says where the decision was taken: "slack" or "cli".
	Via string
	// Identity is the AWS ARN of whoever runs the command, if that is to be recorded.
	Identity string
	// NeedsRepository makes Keep fail, and store nothing, if there is a patch and no repository to propose it on.
	NeedsRepository bool
	// ImportInto, if set, names the state whose code is to take an unmanaged resource.
	ImportInto string
}

// Result is what Keep did.
type Result struct {
	Finding  *finding.Finding
	Proposal fix.Proposal
	// URL is that of the pull request. It is empty if the patch is manual or empty, or the state names no repository.
	URL string
}

type host interface {
	Open(context.Context, fix.PullRequest) (url string, err error)
}

// Keep makes the patch, opens its pull request unless that is open, and stores that someone chose to keep the drift.
func (k Keeper) Keep(ctx context.Context, findingID, by string) (Result, error) {
	proposed, err := fixing.Propose(ctx, k.Service, k.Loader, findingID, k.ImportInto)
	f, proposal := proposed.Finding, proposed.Proposal
	result := Result{Finding: f, Proposal: proposal}
	if err != nil {
		return result, err
	}
	if len(proposal.Files) > 0 {
		result.URL, err = k.open(ctx, proposed, by)
		if err != nil {
			return result, err
		}
	}
	decision := finding.Decision{Finding: f.ID, Verb: finding.Keep, By: by, Via: k.Via, Identity: k.Identity, Link: result.URL}
	kept, _, err := k.Service.Decide(ctx, decision)
	result.Finding = cmp.Or(kept, f)
	return result, err
}

func (k Keeper) open(ctx context.Context, proposed fixing.Proposed, by string) (string, error) {
	f, source := proposed.Finding, proposed.Source
	kind, repository, ok := config.SplitRepository(source.Repository)
	switch {
	case !ok && k.NeedsRepository:
		return "", fmt.Errorf("state %s names no repository: set repository in its entry, or leave out --pr to see the patch", source.Name)
	case !ok:
		return "", nil
	}
	request, err := fix.NewPullRequest(repository, source.RepositoryFolder, f.ID, proposed.Proposal)
	if err != nil {
		return "", err
	}
	changes, err := k.Service.Ledger.LatestChanges(ctx, f.ID, maxListed)
	if err != nil {
		return "", err
	}
	request.Title, request.Body = markdown.PullRequest(f, changes, by)
	var h host
	if kind == config.GitHub {
		h, err = github.New(k.Getenv)
	} else {
		h, err = gitlab.New(k.Getenv)
	}
	if err != nil {
		return "", err
	}
	return h.Open(ctx, request)
}
