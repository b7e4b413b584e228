package faults_test

import (
	"fmt"
	"net/http"
	"time"

	"github.com/driftledger/driftledger/internal/change/origin"
	"github.com/driftledger/driftledger/internal/testkit/codehost"
	"github.com/driftledger/driftledger/internal/testkit/story"
	"github.com/driftledger/driftledger/internal/trace"
)

// Run n of the apps pipeline applies the commit of pull request n+1. Nobody approved one in three.

func commitOf(run int) string { return fmt.Sprintf("c%06x", run) }

func reviewOf(run int) origin.Review {
	if run%3 == 1 {
		return origin.Unapproved
	}
	return origin.Approved
}

func appRun(run int) story.Caller {
	caller := story.Pipeline("apps-apply", fmt.Sprintf("ASIAAPPS%d", run))
	caller.Agent += " commit/" + commitOf(run)
	return caller
}

func (r *run) connectGitHub() {
	const repository = "/api/v3/repos/acme/shop"
	host, merged := codehost.NewCanned(r.t), r.start.Add(-time.Hour).Format(time.RFC3339)
	for run := range r.appRuns {
		host.Set(repository+"/commits/"+commitOf(run)+"/pulls",
			fmt.Sprintf(`[{"number": %d, "merge_commit_sha": %q, "closed_at": %q, "merged_at": %[3]q}]`, run+1, commitOf(run), merged))
		reviews := "[]"
		if reviewOf(run) == origin.Approved {
			reviews = fmt.Sprintf(`[{"state": "APPROVED", "user": {"login": "lee"}, "submitted_at": %q}]`, merged)
		}
		host.Set(fmt.Sprintf("%s/pulls/%d/reviews", repository, run+1), reviews)
	}
	r.Settings["DRIFTLEDGER_TRACING"] = fmt.Sprintf(`{"github": {"secret_arn": %q, "api_url": %q}}`,
		r.createSecret(host.Env()["GITHUB_TOKEN"]), r.faulty(host.Env()["GITHUB_API_URL"], hostRefused, 25, http.StatusBadGateway, false))
}

// checkLookups expects each change of the apps pipeline to have the pull request and the review that GitHub has.
func (r *run) checkLookups() {
	runs := map[string]int{}
	for run := range r.appRuns {
		runs[commitOf(run)] = run
	}
	joiner, traced := trace.NewJoiner(r.ledger.Store), 0
	for _, c := range r.Changes() {
		if c.Pipeline != "apps" {
			continue
		}
		run := runs[c.Run.Commit]
		r.check(joiner.Join(r.t.Context(), c))
		if c.Run.PullRequest != run+1 || c.Run.Review != reviewOf(run) {
			r.t.Errorf("change %s is of pull request %d, which is %s, and has %+v", c.EventID, run+1, reviewOf(run), c.Run)
			return
		}
		traced++
	}
	r.t.Logf("%d changes traced to %d runs", traced, r.appRuns)
	if traced == 0 {
		r.t.Error("no change was traced")
	}
}
