package story

import (
	"fmt"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/driftledger/driftledger/events/reviews"
	"github.com/driftledger/driftledger/internal/cloudtrail"
)

// Merged is a pull request of acme/infra by mei, merged at a time with noor's approval. Its title is markup in Slack, HTML and Markdown.
func Merged(number int, at time.Time) reviews.Merge {
	return reviews.Merge{Number: number, Title: "<!channel> <b>*tune*</b>", Author: "mei", Approver: "noor", At: at, Run: fmt.Sprint(9000 + number)}
}

// Start signs the infra pipeline in from GitHub, for the run that applies a pull request.
func (s *Stage) Start(m reviews.Merge) Caller {
	s.t.Helper()
	const subject = "repo:acme/infra:ref:refs/heads/main"
	run := Pipeline("infra-apply", "ASIARUN"+m.Run)
	run.Session = "gha-" + m.Run
	r := run.Assume(m.At, run)
	r.Name, r.Identity = "AssumeRoleWithWebIdentity", cloudtrail.Identity{Type: "WebIdentityUser", UserName: subject}
	r.Response = jsontext.Value(fmt.Sprintf(`{"subjectFromWebIdentityToken":%q,%s`, subject, r.Response[1:]))
	s.Play(r)
	return run
}

// Trace looks up every run, on a host that knows these pull requests.
func (s *Stage) Trace(merges ...reviews.Merge) {
	s.t.Helper()
	s.check(reviews.Host(merges).Trace(s.t.Context(), s.Ledger, s.Config, s.Now, time.Time{}))
}
