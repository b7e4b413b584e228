package trace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/change/origin"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/redact"
)

// lookUp asks the hosts about one run. An error is no answer.
func (t *Tracer) lookUp(ctx context.Context, q Question) (Answer, error) {
	ask := t.takeItsWord
	switch {
	case q.inWorkspace():
		ask = t.lookUpInWorkspace
	case q.Signed:
		ask = t.lookUpOnHost
	}
	answer, err := ask(ctx, q)
	inNone := answer.Found.Review == origin.Unapproved && answer.Found.PullRequest == 0
	answer.Provisional = answer.Provisional || inNone && t.Now().Sub(q.Calls.Until) < pullRequestMayCome
	answer.Signed = q.hasSubject()
	return answer, err
}

// pullRequestMayCome is how long after a commit was applied it is still asked whether a pull request has it.
const pullRequestMayCome = 7 * 24 * time.Hour

// accessMayCome is how long a run is still asked for that a better token might find.
const accessMayCome = 7 * 24 * time.Hour

func unknown(why string) Answer {
	return Answer{Found: origin.Run{Approval: origin.Approval{Review: origin.ReviewUnknown, Why: why}}}
}

// lookUpOnHost is for a run of GitHub Actions or GitLab CI, which the host can vouch for.
func (t *Tracer) lookUpOnHost(ctx context.Context, q Question) (Answer, error) {
	host, err := t.Host(q.Host)
	if err != nil {
		return Answer{}, err
	}
	run, err := findRun(ctx, host, q)
	if errors.Is(err, ErrNotFound) {
		return unknown(q.Named.Repository + " has no run that fits what the records name"), nil
	}
	if err != nil {
		return Answer{}, err
	}
	switch {
	case run.ChoosesCommit && sameCommit(run.Commit, q.Named.Commit): // the pipeline only repeats the run's own
		run.Commit, run.Branch = "", ""
	case run.ChoosesCommit:
		run.Commit, run.Branch = q.Named.Commit, ""
	}
	answer, err := t.ofRun(ctx, q.Host, q.Named.Repository, run)
	answer.Found.Unconfirmed = run.ChoosesCommit && run.Commit != ""
	return answer, err
}

// findRun finds the run that the records name or, failing that, one of their commit that was running at the time.
// A run of another branch than the signed one is somebody else's.
func findRun(ctx context.Context, host Host, q Question) (Run, error) {
	named := q.Named
	onOtherBranch := func(r Run) bool { return named.Branch != "" && r.Branch != named.Branch }
	if named.ID != "" {
		run, err := host.Run(ctx, named.Repository, named.ID, named.Attempt)
		if err == nil && onOtherBranch(run) {
			return Run{}, ErrNotFound
		}
		if !errors.Is(err, ErrNotFound) {
			return run, err
		}
	}
	if named.Commit == "" {
		return Run{}, ErrNotFound
	}
	runs, err := host.RunsOf(ctx, named.Repository, named.Commit)
	runs = slices.DeleteFunc(runs, func(r Run) bool { return onOtherBranch(r) || !slices.ContainsFunc(r.Spans, q.Calls.overlaps) })
	if err != nil || len(runs) == 0 {
		return Run{}, cmp.Or(err, ErrNotFound)
	}
	// Which of them made the calls is not known, but all are of the one commit.
	merged := Run{Commit: runs[0].Commit, Branch: runs[0].Branch}
	for _, r := range runs {
		merged.Spans, merged.ChoosesCommit = append(merged.Spans, r.Spans...), merged.ChoosesCommit || r.ChoosesCommit
	}
	return merged, nil
}

func (t *Tracer) lookUpInWorkspace(ctx context.Context, q Question) (Answer, error) {
	workspaces, err := t.Workspaces()
	if err != nil {
		return Answer{}, err
	}
	run, err := workspaces.WorkspaceRun(ctx, q.Workspace, q.Named.ID)
	switch {
	case errors.Is(err, ErrNotFound) && q.Workspace != "":
		return unknown("HCP Terraform has no such run in " + q.Workspace), nil
	case errors.Is(err, ErrNotFound):
		answer := unknown("HCP Terraform has no such run, or the token may not see it")
		answer.Provisional = t.Now().Sub(q.Calls.Until) < accessMayCome
		return answer, nil
	case err != nil:
		return Answer{}, err
	case q.Workspace != "" && !strings.EqualFold(q.Workspace, run.Organization+"/"+run.Workspace):
		return unknown("the run that the records name is of another workspace than " + q.Workspace), nil
	case q.Workspace == "" && !strings.EqualFold(q.Named.Repository, run.Repository):
		return unknown("the run that the records name is not from " + q.Named.Repository), nil
	case run.Commit == "" && q.Host != "" && q.Named.Commit != "": // its code was uploaded, by a pipeline that names the commit
		run.Commit = q.Named.Commit
		answer, err := t.ofRun(ctx, q.Host, q.Named.Repository, run.Run)
		answer.Found.Unconfirmed = true
		return answer, err
	}
	if strings.EqualFold(q.Named.Repository, run.Repository) {
		run.Host = cmp.Or(q.Host, run.Host)
	}
	return t.ofRun(ctx, run.Host, run.Repository, run.Run)
}

// ofRun follows a run's commit to its review.
func (t *Tracer) ofRun(ctx context.Context, kind config.CodeHost, repository string, run Run) (Answer, error) {
	var answer Answer
	switch {
	case run.Commit == "":
		answer = unknown("the run does not say which commit it applied")
	case kind == "":
		answer = unknown("its repository is on neither GitHub nor GitLab")
	default:
		var err error
		answer, _, err = t.ofCommit(ctx, kind, repository, run.Commit, 0)
		if err != nil {
			return Answer{}, err
		}
	}
	found := &answer.Found
	found.Repository, found.Branch, found.ID, found.Commit, found.URL = repository, usersText(run.Branch), run.ID, run.Commit, run.URL
	found.Deployers = slices.Compact(slices.Sorted(slices.Values(run.Deployers)))
	for _, span := range run.Spans {
		if span.Until.IsZero() { // it is not known to run for any longer than it has
			span.Until, answer.Provisional = t.Now().UTC(), true
		}
		answer.Spans = append(answer.Spans, span)
	}
	return answer, nil
}

// takeItsWord is for a pipeline whose runs no host knows, such as Atlantis or Jenkins. What it names
// is believed of the calls that were made after the code was there to apply.
func (t *Tracer) takeItsWord(ctx context.Context, q Question) (Answer, error) {
	if q.Named.Commit == "" && q.Named.PullRequest == 0 {
		return unknown("the records name neither a commit nor a pull request"), nil
	}
	answer, span, err := t.ofCommit(ctx, q.Host, q.Named.Repository, q.Named.Commit, q.Named.PullRequest)
	if err != nil || answer.Found.Review == origin.ReviewUnknown {
		return answer, err
	}
	answer.Spans, answer.Found.Unconfirmed = []Span{span}, true
	return answer, nil
}

// ofCommit judges a commit by its pull request, or with no commit the pull request of a number. It also gives the
// span in which that code can have been applied.
func (t *Tracer) ofCommit(ctx context.Context, kind config.CodeHost, repository, commit string, number int) (Answer, Span, error) {
	host, err := t.Host(kind)
	if err != nil {
		return Answer{}, Span{}, err
	}
	holding, err := pullRequests(ctx, host, repository, commit, number)
	switch {
	case errors.Is(err, ErrNotFound):
		return unknown(fmt.Sprintf("%s has no such commit or pull request", repository)), Span{}, nil
	case err != nil:
		return Answer{}, Span{}, err
	case len(holding) == 0:
		approval := origin.Approval{Review: origin.Unapproved, Why: "its commit is in no pull request"}
		return Answer{Found: origin.Run{Approval: approval}}, Span{}, nil
	}
	pull := decisive(commit, holding)
	var verdicts []Verdict
	if pull.merged() {
		verdicts, err = host.Verdicts(ctx, repository, pull.Number)
	}
	pull.Title = usersText(pull.Title)
	found := origin.Run{PullRequest: pull.Number, Approval: approvalOf(commit, pull, verdicts)}
	return Answer{Found: found, Provisional: !pull.merged() && pull.ClosedAt.IsZero()}, pull.applicable(commit, verdicts), err
}

func pullRequests(ctx context.Context, host Host, repository, commit string, number int) ([]PullRequest, error) {
	if commit != "" {
		return host.PullRequests(ctx, repository, commit)
	}
	pull, err := host.PullRequest(ctx, repository, number)
	return []PullRequest{pull}, err
}

// maxTitle is the length, in characters, to which a title or a branch is cut.
const maxTitle = 200

func usersText(s string) string { return text.Clip(redact.Line(s), maxTitle) }
