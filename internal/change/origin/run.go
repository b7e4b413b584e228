package origin

import (
	"cmp"
	"slices"
	"strings"

	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/config"
)

// Run is what the records tell of a pipeline's run. Its repository is from the signed OIDC subject, or from the
// pipeline's entry. The caller chose most of the rest.
type Run struct {
	Repository  string `json:"repository,omitempty"`
	Branch      string `json:"branch,omitempty"`
	ID          string `json:"id,omitempty"`
	Attempt     int    `json:"attempt,omitzero"`
	Commit      string `json:"commit,omitempty"`
	PullRequest int    `json:"pull_request,omitzero"`
	URL         string `json:"url,omitempty"`
	// Approval is never stored with a change: package trace adds it when one is read.
	Approval
}

// Same reports whether two are one run, whatever is known of its approval.
func (r Run) Same(other Run) bool {
	return r.ID == other.ID && r.Attempt == other.Attempt && r.Repository == other.Repository && r.Branch == other.Branch &&
		r.Commit == other.Commit && r.PullRequest == other.PullRequest && r.URL == other.URL
}

// Review is whether a pipeline's change had been approved.
type Review string

// The reviews.
const (
	Approved      Review = "approved"   // by someone other than its author, when it was merged
	Unapproved    Review = "unapproved" // it is known that nobody had
	ReviewUnknown Review = "unknown"
)

// Approval is what the code's host says of a run's commit.
type Approval struct {
	Review Review `json:"review,omitempty"`
	// Why explains a review that is not a plain approval.
	Why string `json:"review_reason,omitempty"`
	// Unconfirmed means that only the pipeline's own word ties the change to the commit: no run on the host does.
	Unconfirmed bool `json:"unconfirmed,omitzero"`
	// Title, PullRequestURL and Author are the pull request's. Logins and titles are users' text.
	Title          string   `json:"title,omitempty"`
	PullRequestURL string   `json:"pull_request_url,omitempty"`
	Author         string   `json:"author,omitempty"`
	Approvers      []string `json:"approvers,omitzero"`
	// Deployers are those who approved the run itself.
	Deployers []string `json:"deployment_approvers,omitempty"`
}

// runOf gathers what a pipeline's call, and the calls that issued its session, say of its run. It looks along the whole
// chain, because a provider that assumes a second role seldom names that session.
func runOf(r *cloudtrail.Record, p *config.Pipeline, who Caller, behind chain) Run {
	var h hints
	for _, issued := range behind.hints {
		h = h.or(issued)
	}
	h = h.or(inUserAgent(r.UserAgent))
	for _, c := range append([]Caller{who}, behind.links...) {
		if c.Kind == role {
			h = h.or(inName(c.Session, p, c.Role)).or(inName(c.SourceIdentity, p, c.Role))
		}
	}
	run := sourceOf(behind.subject())
	if _, repository, ok := config.SplitRepository(p.Repository); ok {
		run.Repository = cmp.Or(run.Repository, repository)
	}
	run.Branch, run.ID, run.Attempt, run.Commit, run.PullRequest = cmp.Or(run.Branch, h.Branch), h.ID, h.Attempt, h.Commit, h.PullRequest
	run.URL = p.RunLink(config.RunFields{Repository: run.Repository, Run: run.ID, Attempt: run.Attempt, Commit: run.Commit, PullRequest: run.PullRequest})
	return run
}

// SubjectOf gives the OIDC subject that the sessions behind a call start from, or "". It is all that an identity provider has signed.
func SubjectOf(r *cloudtrail.Record, known []Session) string {
	return follow(callerOf(&r.Identity), r.Time, func(key string) (Session, bool) {
		i := slices.IndexFunc(known, func(s Session) bool { return s.Key == key })
		if i < 0 {
			return Session{}, false
		}
		return known[i], true
	}).subject()
}

// sourceOf reads the repository and branch in a GitHub or GitLab OIDC subject.
func sourceOf(subject string) Run {
	kind, rest, _ := strings.Cut(withoutIDs(subject), ":")
	var branchKey string
	switch kind {
	case "repo":
		branchKey = ":ref:refs/heads/"
	case "project_path":
		branchKey = ":ref_type:branch:ref:"
	default:
		return Run{}
	}
	repository, _, _ := strings.Cut(rest, ":")
	_, branch, _ := strings.Cut(rest, branchKey)
	branch, _, _ = strings.Cut(branch, ":") // git allows no colon in a branch, so one starts the next claim
	return Run{Repository: repository, Branch: branch}
}

// withoutIDs turns GitHub's "repo:acme@1/infra@2:…" into "repo:acme/infra:…".
func withoutIDs(subject string) string {
	if !strings.Contains(subject, "@") {
		return subject
	}
	claims := strings.SplitN(subject, ":", 3)
	if len(claims) < 2 || claims[0] != "repo" {
		return subject
	}
	names := strings.Split(claims[1], "/")
	for i, name := range names {
		names[i], _, _ = strings.Cut(name, "@")
	}
	claims[1] = strings.Join(names, "/")
	return strings.Join(claims, ":")
}
