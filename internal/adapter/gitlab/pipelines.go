package gitlab

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"time"

	gl "gitlab.com/gitlab-org/api/client-go/v3"

	"github.com/driftledger/driftledger/internal/trace"
)

// Run gives a pipeline. GitLab has no attempts: a job that is retried stays in its pipeline, with a span of its own.
func (c *Client) Run(ctx context.Context, repository, id string, _ int) (trace.Run, error) {
	number, err := strconv.ParseInt(id, 10, 64)
	if err != nil {
		return trace.Run{}, trace.ErrNotFound
	}
	return project{c.api, repository}.run(ctx, number)
}

// RunsOf lists the pipelines of a commit.
func (c *Client) RunsOf(ctx context.Context, repository, commit string) ([]trace.Run, error) {
	p := project{c.api, repository}
	listed, err := askAll(ctx, p, func(o options) ([]*gl.PipelineInfo, *gl.Response, error) {
		return p.api.Pipelines.ListProjectPipelines(p.path, &gl.ListProjectPipelinesOptions{SHA: &commit, ListOptions: gl.ListOptions{PerPage: pageSize}}, o...)
	})
	if err != nil {
		return nil, err
	}
	runs := make([]trace.Run, len(listed))
	for i, pipeline := range listed {
		runs[i], err = p.run(ctx, pipeline.ID)
		if err != nil {
			return nil, err
		}
	}
	return runs, nil
}

func (p project) run(ctx context.Context, id int64) (trace.Run, error) {
	pipeline, err := ask(ctx, p, func(o options) (*gl.Pipeline, *gl.Response, error) {
		return p.api.Pipelines.GetPipeline(p.path, id, o...)
	})
	if err != nil {
		return trace.Run{}, err
	}
	run := trace.Run{ID: strconv.FormatInt(id, 10), URL: pipeline.WebURL}
	run.Commit, run.Branch, err = p.codeOf(ctx, pipeline)
	if err != nil {
		return trace.Run{}, err
	}
	run.Spans, err = p.spans(ctx, id)
	if err != nil {
		return trace.Run{}, err
	}
	run.Deployers, err = p.deployers(ctx, pipeline)
	return run, err
}

var mergeRequestRef = regexp.MustCompile(`^refs/merge-requests/(\d{1,9})/(head|merge|train)$`)

// codeOf gives a pipeline's commit, or "" if that is not known, and its branch. For a merge request's pipeline they are
// those of the source branch, which its OIDC subject names too: its own commit may be a trial merge, which is in no merge request.
func (p project) codeOf(ctx context.Context, pipeline *gl.Pipeline) (commit, branch string, err error) {
	ref := mergeRequestRef.FindStringSubmatch(pipeline.Ref)
	if ref == nil {
		return pipeline.SHA, pipeline.Ref, nil
	}
	number, _ := strconv.Atoi(ref[1]) // the pattern allows only a number
	request, err := p.mergeRequest(ctx, number)
	if err != nil {
		return "", "", err
	}
	switch kind := ref[2]; {
	case kind == "head":
		commit = pipeline.SHA
	case kind == "merge":
		commit, err = p.mergedIn(ctx, pipeline.SHA)
	case request.HeadPipeline != nil && request.HeadPipeline.ID == pipeline.ID: // a train may squash or rebase, so parents do not tell
		commit = request.SHA
	}
	return commit, request.SourceBranch, err
}

// mergedIn gives the commit that a trial merge brought in, or "" if the trial is no longer kept.
func (p project) mergedIn(ctx context.Context, trial string) (string, error) {
	commit, err := ask(ctx, p, func(o options) (*gl.Commit, *gl.Response, error) {
		return p.api.Commits.GetCommit(p.path, trial, nil, o...)
	})
	switch {
	case errors.Is(err, trace.ErrNotFound):
		return "", nil
	case err != nil || len(commit.ParentIDs) != 2:
		return "", err
	}
	return commit.ParentIDs[1], nil
}

// spans gives one for each job that has started. A pipeline's own would hold the days for which it waited on a manual job.
func (p project) spans(ctx context.Context, id int64) ([]trace.Span, error) {
	jobs, err := askAll(ctx, p, func(o options) ([]*gl.Job, *gl.Response, error) {
		return p.api.Jobs.ListPipelineJobs(p.path, id, &gl.ListJobsOptions{IncludeRetried: new(true), ListOptions: gl.ListOptions{PerPage: pageSize}}, o...)
	})
	var spans []trace.Span
	for _, job := range jobs {
		if job.StartedAt != nil {
			spans = append(spans, trace.Span{Since: utc(job.StartedAt), Until: utc(job.FinishedAt)})
		}
	}
	return spans, err
}

// deploymentLag is how long after its pipeline's last update a deployment's is looked for.
const deploymentLag = time.Hour

// deployers lists those who let a pipeline's jobs into protected environments.
func (p project) deployers(ctx context.Context, pipeline *gl.Pipeline) ([]string, error) {
	deployments, err := askAll(ctx, p, func(o options) ([]*gl.Deployment, *gl.Response, error) {
		until := utc(cmp.Or(pipeline.UpdatedAt, pipeline.CreatedAt)).Add(deploymentLag)
		return p.api.Deployments.ListProjectDeployments(p.path, &gl.ListProjectDeploymentsOptions{
			OrderBy: new("updated_at"), UpdatedAfter: pipeline.CreatedAt, UpdatedBefore: &until, ListOptions: gl.ListOptions{PerPage: pageSize},
		}, o...)
	})
	if errors.Is(err, errForbidden) || errors.Is(err, trace.ErrNotFound) { // a project with no environments
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	var logins []string
	for _, deployment := range deployments {
		if deployment.Deployable.Pipeline.ID != pipeline.ID {
			continue
		}
		approvals, err := p.deploymentApprovals(ctx, deployment.ID)
		if err != nil {
			return nil, err
		}
		for _, approval := range approvals {
			if approval.Status == "approved" {
				logins = append(logins, approval.User.Username)
			}
		}
	}
	return logins, nil
}

// deploymentApproval is a part of a deployment that the client leaves out.
type deploymentApproval struct {
	Status string       `json:"status"`
	User   gl.BasicUser `json:"user"`
}

func (p project) deploymentApprovals(ctx context.Context, id int64) ([]deploymentApproval, error) {
	return ask(ctx, p, func(o options) ([]deploymentApproval, *gl.Response, error) {
		request, err := p.api.NewRequest(http.MethodGet, fmt.Sprintf("projects/%s/deployments/%d", gl.PathEscape(p.path), id), nil, o)
		if err != nil {
			return nil, nil, err
		}
		var deployment struct {
			Approvals []deploymentApproval `json:"approvals"`
		}
		reply, err := p.api.Do(request, &deployment)
		return deployment.Approvals, reply, err
	})
}

// utc gives the zero time for nil.
func utc(t *time.Time) time.Time {
	if t == nil {
		return time.Time{}
	}
	return t.UTC()
}
