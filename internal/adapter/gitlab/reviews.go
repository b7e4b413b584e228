package gitlab

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	gl "gitlab.com/gitlab-org/api/client-go/v3"

	"github.com/driftledger/driftledger/internal/trace"
)

// PullRequests lists the merge requests that hold a commit, or that were merged as it.
func (c *Client) PullRequests(ctx context.Context, repository, commit string) ([]trace.PullRequest, error) {
	p := project{c.api, repository}
	requests, err := askAll(ctx, p, func(o options) ([]*gl.BasicMergeRequest, *gl.Response, error) {
		return p.api.Commits.ListMergeRequestsByCommit(p.path, commit, o...)
	})
	if err != nil {
		return nil, err
	}
	pulls := make([]trace.PullRequest, len(requests))
	for i, request := range requests {
		pulls[i] = pullRequestOf(request)
		rebased, err := p.rebasedAs(ctx, request, commit)
		if err != nil {
			return nil, err
		}
		if rebased {
			pulls[i].MergedAs = append(pulls[i].MergedAs, commit)
		}
	}
	return pulls, nil
}

// rebasedAs reports whether a merge request that GitLab lists for a commit made it, by rebasing as it merged. The API has
// no field for such a commit, but it is none of the merge request's own.
func (p project) rebasedAs(ctx context.Context, r *gl.BasicMergeRequest, commit string) (bool, error) {
	if r.State != "merged" || r.MergeCommitSHA != "" || r.SquashCommitSHA != "" || strings.HasPrefix(r.SHA, commit) {
		return false, nil
	}
	own, err := askAll(ctx, p, func(o options) ([]*gl.Commit, *gl.Response, error) {
		return p.api.MergeRequests.GetMergeRequestCommits(p.path, r.IID, nil, o...)
	})
	return len(own) > 0 && !slices.ContainsFunc(own, func(c *gl.Commit) bool { return strings.HasPrefix(c.ID, commit) }), err
}

// PullRequest gives the merge request of a number.
func (c *Client) PullRequest(ctx context.Context, repository string, number int) (trace.PullRequest, error) {
	request, err := project{c.api, repository}.mergeRequest(ctx, number)
	if err != nil {
		return trace.PullRequest{}, err
	}
	return pullRequestOf(&request.BasicMergeRequest), nil
}

func (p project) mergeRequest(ctx context.Context, number int) (*gl.MergeRequest, error) {
	return ask(ctx, p, func(o options) (*gl.MergeRequest, *gl.Response, error) {
		return p.api.MergeRequests.GetMergeRequest(p.path, int64(number), nil, o...)
	})
}

func pullRequestOf(r *gl.BasicMergeRequest) trace.PullRequest {
	pull := trace.PullRequest{Number: int(r.IID), Title: r.Title, URL: r.WebURL, Head: r.SHA, OpenedAt: utc(r.CreatedAt)}
	if r.Author != nil {
		pull.Author = r.Author.Username
	}
	// One that is old, or imported, may lack the time of its end.
	switch r.State {
	case "merged":
		pull.MergedAt = utc(cmp.Or(r.MergedAt, r.UpdatedAt))
		pull.ClosedAt, pull.MergedAs = pull.MergedAt, []string{r.MergeCommitSHA, r.SquashCommitSHA}
	case "closed":
		pull.ClosedAt = utc(cmp.Or(r.ClosedAt, r.UpdatedAt))
	}
	return pull
}

// Verdicts lists a merge request's approvals, and their withdrawals. GitLab lists only the approvals that stand now, and an older
// one without their times. Its system notes tell the rest. An approval that a push reset is left out, as is a bot's.
func (c *Client) Verdicts(ctx context.Context, repository string, number int) ([]trace.Verdict, error) {
	p := project{c.api, repository}
	standing, err := ask(ctx, p, func(o options) (*gl.MergeRequestApprovals, *gl.Response, error) {
		return p.api.MergeRequestApprovals.GetConfiguration(p.path, int64(number), o...)
	})
	if err != nil {
		return nil, err
	}
	notes, err := askAll(ctx, p, func(o options) ([]*gl.Note, *gl.Response, error) {
		return p.api.Notes.ListMergeRequestNotes(p.path, int64(number), &gl.ListMergeRequestNotesOptions{
			OrderBy: new("created_at"), Sort: new("asc"), ListOptions: gl.ListOptions{PerPage: pageSize},
		}, o...)
	})
	if err != nil {
		return nil, err
	}
	var verdicts []trace.Verdict
	for _, a := range approvalsOf(standing.ApprovedBy, notes) {
		bot, err := p.isBot(ctx, a.user)
		switch {
		case err != nil:
			return nil, err
		case bot:
			continue
		case a.given.IsZero():
			return nil, fmt.Errorf("GitLab does not say when %s approved %s!%d", a.login, repository, number)
		}
		verdicts = append(verdicts, trace.Verdict{By: a.login, Approves: true, At: a.given})
		if !a.withdrawn.IsZero() {
			verdicts = append(verdicts, trace.Verdict{By: a.login, At: a.withdrawn})
		}
	}
	slices.SortStableFunc(verdicts, func(a, b trace.Verdict) int { return a.At.Compare(b.At) })
	return verdicts, nil
}

// approval is one that is known to have stood until it was withdrawn, or until now.
type approval struct {
	user             int64
	login            string
	given, withdrawn time.Time
}

// approvalsOf takes the notes oldest first.
func approvalsOf(standing []*gl.MergeRequestApproverUser, notes []*gl.Note) []approval {
	var approvals []approval
	lastGiven := map[int64]*time.Time{}
	for _, note := range notes {
		switch by := note.Author; {
		case !note.System: // anyone can write these words in a comment
		case note.Body == "approved this merge request":
			lastGiven[by.ID] = note.CreatedAt
		case note.Body == "unapproved this merge request" && lastGiven[by.ID] != nil:
			approvals = append(approvals, approval{by.ID, by.Username, utc(lastGiven[by.ID]), utc(note.CreatedAt)})
			delete(lastGiven, by.ID)
		}
	}
	for _, a := range standing {
		if a.User != nil {
			approvals = append(approvals, approval{user: a.User.ID, login: a.User.Username, given: utc(cmp.Or(a.ApprovedAt, lastGiven[a.User.ID]))})
		}
	}
	return approvals
}

// isBot reports whether a user is an access token's, or a service account.
func (p project) isBot(ctx context.Context, id int64) (bool, error) {
	user, err := ask(ctx, p, func(o options) (*gl.User, *gl.Response, error) { return p.api.Users.GetUser(id, nil, o...) })
	if errors.Is(err, trace.ErrNotFound) {
		return false, nil
	}
	return err == nil && user.Bot, err
}
