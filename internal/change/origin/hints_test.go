package origin_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/driftledger/driftledger/internal/change/origin"
	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/testkit/story"
)

func TestWhatTheRecordsSayOfARun(t *testing.T) {
	const commit = "9fceb02d0ae598e95dc970b74767f19372d61af8"
	for name, c := range map[string]struct {
		entry, role, session, agent, sourceIdentity string
		issuerAgent, tags                           string
		want                                        origin.Run
	}{
		"the issuing call's user agent": {issuerAgent: "aws-sdk-js/3 md/run_id#4100 md/attempt#2", session: "gha-7", want: origin.Run{ID: "4100", Attempt: 2}},
		"session tags": {
			tags: `[{"key":"Commit","value":"` + commit + `"},{"key":"Branch","value":"refs/heads/main"},{"key":"Repository","value":"acme/other"}]`,
			want: origin.Run{Commit: commit, Branch: "main"},
		},
		"TF_APPEND_USER_AGENT":          {agent: "Terraform/1.15.5 commit/" + commit + " run/88 repo/acme/other", want: origin.Run{ID: "88", Commit: commit}},
		"as S3 logs it":                 {agent: "[Terraform/1.15.5 run/88 commit/" + commit + "]", want: origin.Run{ID: "88", Commit: commit}},
		"with its variables unset":      {agent: "Terraform/1.15.5 commit/ run/ pull/x", want: origin.Run{}},
		"an attempt stays with its run": {issuerAgent: "md/run_id#4100", agent: "run/88 attempt/3", want: origin.Run{ID: "4100"}},
		"the source identity":           {sourceIdentity: "deploy-" + commit, want: origin.Run{Commit: commit}},
		"a pull request's number":       {session: "deploy-pr-52", want: origin.Run{PullRequest: 52}},
		"beside a run's":                {session: "PR52-build-4100", want: origin.Run{ID: "4100", PullRequest: 52}},
		"not a word that ends alike":    {session: "expr-52", want: origin.Run{ID: "52"}},
		"Atlantis's number":             {role: "atlantis", session: "dana-acme-infra-52", want: origin.Run{PullRequest: 52}},
		"a template":                    {entry: `session_name: "*-{pull_request}.{run}"`, session: "a.b-52.b7", want: origin.Run{ID: "b7", PullRequest: 52}},
		"a template that does not fit":  {entry: `session_name: "ci-{run}"`, session: "other-52", want: origin.Run{}},
		"a link that lacks a field":     {entry: `run_url: "https://ci.example.com/{run}/{commit}"`, session: "ci-7", want: origin.Run{ID: "7"}},
		"the entry's repository, and link": {
			entry: `repository: "github:acme/infra", session_name: "ci-{run}", run_url: "https://ci.example.com/{repository}?n={run}"`, session: "ci-7+a=b",
			want: origin.Run{Repository: "acme/infra", ID: "7+a=b", URL: "https://ci.example.com/acme/infra?n=7%2Ba%3Db"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			cfg, err := config.Parse("test", fmt.Appendf(nil, `pipelines: [{name: ci, roles: ["*:role/apply", "*:role/atlantis"], %s}]`, c.entry))
			if err != nil {
				t.Fatal(err)
			}
			run := story.Caller{Role: cmp.Or(c.role, "apply"), Session: cmp.Or(c.session, "CI"), Key: "ASIARUN", Agent: c.agent}
			issuing := story.Caller{Role: "runner", Session: "runner", Agent: c.issuerAgent}.Assume(story.At(0), run)
			issuing.Request = []byte(strings.Replace(string(issuing.Request), "{", `{"tags":`+cmp.Or(c.tags, "[]")+",", 1))
			issued, _ := origin.SessionOf(asRead(issuing))
			call := run.Retain(story.At(1), "audit", 30)
			call.Identity.SessionContext.SourceIdentity = c.sourceIdentity
			got := origin.Of(asRead(call), cfg, func(key string) (origin.Session, bool) { return issued, key == issued.Key }).Run
			if diff := gocmp.Diff(c.want, got); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

// asRead passes a record through the redactor, which must not take a commit for a secret.
func asRead(r *cloudtrail.Record) *cloudtrail.Record {
	redacted, _ := r.RedactAgain()
	return redacted
}
