package trace

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/driftledger/driftledger/internal/change/origin"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/judge"
	"github.com/driftledger/driftledger/internal/ledger"
)

// Key is one run's changes of one UTC day. Seals and bundles go by the day, so a run that passes midnight has two.
type Key struct {
	Day string `json:"day"`
	Run string `json:"run"` // a fingerprint of all that the records say of it
}

// KeyOf reports false for a change that is no pipeline's, or whose records name nothing to look up.
func KeyOf(c *judge.Change) (Key, bool) {
	r := c.Run
	if c.Origin != origin.Pipeline || r.ID == "" && r.Commit == "" && r.PullRequest == 0 {
		return Key{}, false
	}
	run := finding.Fingerprint(c.Pipeline, r.Repository, r.Branch, r.ID, strconv.Itoa(r.Attempt), r.Commit, strconv.Itoa(r.PullRequest))
	return Key{Day: c.Time.UTC().Format(time.DateOnly), Run: run}, true
}

// Question is a run to look up. It can be stored, to be asked later.
type Question struct {
	Key Key `json:"key"`
	// Named is what the records say, and Calls spans the changes that say it.
	Named origin.Run `json:"named"`
	Calls Span       `json:"calls"`
	// Host is that of the named repository, if there is one. Signed means that the host's own CI got the credentials.
	Host   config.CodeHost `json:"host,omitempty"`
	Signed bool            `json:"signed,omitzero"`
	// Workspace is the one of HCP Terraform, as "organization/name", that got the credentials, if one did.
	Workspace string `json:"workspace,omitempty"`
}

// QuestionOf reports false for a change with nothing to look up, or nowhere that may be asked.
func QuestionOf(r *ledger.Revision, cfg *config.Config) (Question, bool) {
	key, ok := KeyOf(&r.Change)
	if !ok {
		return Question{}, false
	}
	q := Question{Key: key, Named: r.Change.Run, Calls: Span{r.Change.Time, r.Change.Time}}
	claims := strings.Split(origin.SubjectOf(r.Observation.Record, r.Observation.Sessions), ":")
	switch {
	case claims[0] == "repo":
		q.Host, q.Signed = config.GitHub, true
	case claims[0] == "project_path":
		q.Host, q.Signed = config.GitLab, true
	case claims[0] == "organization" && len(claims) >= 6: // organization:NAME:project:NAME:workspace:NAME:run_phase:apply
		q.Workspace = claims[1] + "/" + claims[5]
	}
	for _, p := range cfg.Pipelines {
		host, repository, _ := config.SplitRepository(p.Repository)
		if p.Name == r.Change.Pipeline && !q.Signed && repository == q.Named.Repository {
			q.Host = host
		}
	}
	return q, q.Host != "" || q.Workspace != "" && q.inWorkspace()
}

// inWorkspace reports whether the run is one of HCP Terraform.
func (q Question) inWorkspace() bool { return !q.Signed && strings.HasPrefix(q.Named.ID, "run-") }

// With gives one question for the changes of two with the same key.
func (q Question) With(other Question) Question {
	if other.hasSubject() {
		q.Host, q.Signed, q.Workspace = other.Host, other.Signed, other.Workspace
	}
	if other.Calls.Since.Before(q.Calls.Since) {
		q.Calls.Since = other.Calls.Since
	}
	if other.Calls.Until.After(q.Calls.Until) {
		q.Calls.Until = other.Calls.Until
	}
	return q
}

// covering widens a question to the runs that an earlier answer, which may be nil, found on the host. The answer to
// a question of only the latest calls would otherwise leave out the earlier runs of their commit.
func (q Question) covering(earlier *Answer) Question {
	if earlier == nil || !q.Signed {
		return q
	}
	for _, span := range earlier.Spans {
		if !span.Since.IsZero() {
			q = q.With(Question{Calls: Span{span.Since, span.Since}})
		}
	}
	return q
}

func (q Question) hasSubject() bool { return q.Signed || q.Workspace != "" }

// fallsIn reports whether the first or the last of the calls was made within one of some spans.
func (q Question) fallsIn(spans []Span) bool {
	return slices.ContainsFunc(spans, func(s Span) bool { return s.holds(q.Calls.Since) || s.holds(q.Calls.Until) })
}

// settledBy reports whether there is no need to ask again. There is if the run has gone on, as it does when it is
// started again, or if the record that issued its session has come since. The answer may be nil.
func (q Question) settledBy(a *Answer) bool {
	return a != nil && !a.Provisional && !q.Calls.Until.After(a.RecordedAt) && (a.Signed || !q.hasSubject())
}
