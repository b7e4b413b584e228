package hcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/hashicorp/go-tfe"

	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/trace"
)

// WorkspaceRun gives a run, with the commit that its configuration version came from.
func (c *Client) WorkspaceRun(ctx context.Context, workspace, id string) (trace.WorkspaceRun, error) {
	api, err := c.connect()
	if err != nil {
		return trace.WorkspaceRun{}, unavailable(err)
	}
	r, err := api.Runs.ReadWithOptions(ctx, id, &tfe.RunReadOptions{Include: []tfe.RunIncludeOpt{tfe.RunConfigVerIngress, tfe.RunWorkspace}})
	switch {
	case errors.Is(err, tfe.ErrResourceNotFound) || errors.Is(err, tfe.ErrInvalidRunID):
		return trace.WorkspaceRun{}, explainMissingRun(ctx, api, workspace)
	case err != nil:
		return trace.WorkspaceRun{}, unavailable(err)
	case r.Workspace == nil || r.Workspace.Organization == nil:
		return trace.WorkspaceRun{}, fmt.Errorf("HCP Terraform names no workspace for %s", id)
	}
	run := trace.WorkspaceRun{Run: trace.Run{ID: r.ID, Spans: spansOf(r)}, Organization: r.Workspace.Organization.Name, Workspace: r.Workspace.Name}
	base := api.BaseURL()
	run.URL = (&url.URL{Scheme: base.Scheme, Host: base.Host}).JoinPath("app", run.Organization, "workspaces", run.Workspace, "runs", r.ID).String()
	if version := r.ConfigurationVersion; version != nil && version.IngressAttributes != nil {
		from := version.IngressAttributes
		run.Repository, run.Commit, run.Branch = from.Identifier, from.CommitSHA, from.Branch
		run.Host = hostOf(r.Workspace.VCSRepo, from.Identifier)
	}
	if r.ConfirmedBy != nil {
		name, err := username(ctx, api, r.ConfirmedBy.ID)
		if err != nil {
			return trace.WorkspaceRun{}, err
		}
		run.Deployers = []string{name}
	}
	return run, nil
}

func unavailable(err error) error {
	return fmt.Errorf("%w: HCP Terraform: %w", trace.ErrUnavailable, explain(err, "not found"))
}

// explainMissingRun tells a run that is not there from one that the token may not see. Whoever can see a workspace can read its runs.
func explainMissingRun(ctx context.Context, api *tfe.Client, workspace string) error {
	org, name, known := strings.Cut(workspace, "/")
	if !known {
		return trace.ErrNotFound
	}
	_, err := api.Workspaces.Read(ctx, org, name)
	switch {
	case err == nil:
		return trace.ErrNotFound
	case errors.Is(err, tfe.ErrResourceNotFound):
		return fmt.Errorf("TFE_TOKEN cannot read %s: there is no such workspace, or the token may not see it", workspace)
	}
	return unavailable(err)
}

// spansOf gives those of the plan and of the apply. Between them a run may wait for days, and makes no call.
func spansOf(r *tfe.Run) []trace.Span {
	at := cmp.Or(r.StatusTimestamps, &tfe.RunStatusTimestamps{})
	end := cmp.Or(at.AppliedAt, at.ErroredAt, at.ForceCanceledAt, at.CanceledAt, at.DiscardedAt, at.PlannedAndFinishedAt)
	plan := trace.Span{Since: cmp.Or(at.PlanningAt, r.CreatedAt).UTC(), Until: cmp.Or(at.PlannedAt, end).UTC()}
	if started := cmp.Or(at.ApplyingAt, at.ApplyQueuedAt, at.ConfirmedAt); !started.IsZero() {
		return []trace.Span{plan, {Since: started.UTC(), Until: end.UTC()}}
	}
	return []trace.Span{plan}
}

// hostOf gives "" unless the workspace is still connected to the repository, as only that connection says where it is.
func hostOf(connected *tfe.VCSRepo, repository string) config.CodeHost {
	if connected == nil || !strings.EqualFold(connected.Identifier, repository) {
		return ""
	}
	for _, host := range []config.CodeHost{config.GitHub, config.GitLab} {
		if strings.HasPrefix(connected.ServiceProvider, string(host)) { // such as github_app or gitlab_hosted
			return host
		}
	}
	return ""
}

// username gives the id itself of a user whom the token may not see. The client has no method for another user than its own.
func username(ctx context.Context, api *tfe.Client, id string) (string, error) {
	var user tfe.User
	request, err := api.NewRequest(http.MethodGet, "users/"+url.PathEscape(id), nil)
	if err == nil {
		err = request.Do(ctx, &user)
	}
	if err != nil && !errors.Is(err, tfe.ErrResourceNotFound) {
		return "", unavailable(err)
	}
	return cmp.Or(user.Username, id), nil
}
