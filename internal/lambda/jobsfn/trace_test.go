package jobsfn_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"

	"github.com/driftledger/driftledger/events"
	"github.com/driftledger/driftledger/internal/change/origin"
	"github.com/driftledger/driftledger/internal/lambda"
	"github.com/driftledger/driftledger/internal/lambda/ingestfn"
	"github.com/driftledger/driftledger/internal/lambda/jobsfn"
	"github.com/driftledger/driftledger/internal/testkit/codehost"
	"github.com/driftledger/driftledger/internal/testkit/lambdaenv"
	"github.com/driftledger/driftledger/internal/testkit/standin"
	"github.com/driftledger/driftledger/internal/trace"
)

const pullsOfCommit = "/api/v3/repos/acme/infra/commits/aaaaaaa/pulls"

// applied is a deployment that has one change, by a pipeline that names its commit, and a token for GitHub.
type applied struct {
	*lambdaenv.Deployment
	t    *testing.T
	host *codehost.Canned
}

func newApplied(t *testing.T) applied {
	a := applied{lambdaenv.New(t, standin.AWS(t)), t, codehost.NewCanned(t)}
	a.Put(events.ConfigFile, []byte(`pipelines: [{name: ci, roles: ["*:role/ci/terraform-apply"], repository: "github:acme/infra"}]`))
	a.Deliver(lambdaenv.Start(a.Deployment, a.Cloud, ingestfn.New), strings.Replace(a.Sample("pipeline-apply"), "APN/1.0", "commit/aaaaaaa", 1))
	secret := standin.Name("token")
	_, err := secretsmanager.NewFromConfig(a.Cloud.Config()).CreateSecret(t.Context(), &secretsmanager.CreateSecretInput{
		Name: &secret, SecretString: new(a.host.Env()["GITHUB_TOKEN"]),
	})
	must(t, err)
	a.Settings["DRIFTLEDGER_TRACING"] = fmt.Sprintf(`{"github": {"secret_arn": %q, "api_url": %q}}`, secret, a.host.Env()["GITHUB_API_URL"])
	return a
}

func (a applied) merge() {
	a.host.Set(pullsOfCommit, `[{"number": 52, "merge_commit_sha": "aaaaaaa", "closed_at": "2026-09-15T08:20:00Z", "merged_at": "2026-09-15T08:20:00Z"}]`)
	a.host.Set("/api/v3/repos/acme/infra/pulls/52/reviews", `[{"state": "APPROVED", "user": {"login": "lee"}, "submitted_at": "2026-09-15T08:10:00Z"}]`)
}

func (a applied) run() error {
	_, err := lambdaenv.Start(a.Deployment, a.Cloud, jobsfn.New)(a.t.Context(), jobsfn.Event{Job: "trace"})
	return err
}

// asksAfter runs the job after a pause, and reports whether it asked the host.
func (a applied) asksAfter(pause time.Duration) bool {
	a.Skip(pause)
	before := len(a.host.Asked())
	must(a.t, a.run())
	return len(a.host.Asked()) > before
}

func (a applied) review() origin.Review {
	rt := lambdaenv.Start(a.Deployment, a.Cloud, func(rt *lambda.Runtime) (*lambda.Runtime, error) { return rt, nil })
	change := a.Changes()[0]
	change.Run.Review = ""
	must(a.t, trace.NewJoiner(rt.Ledger.Store).Join(a.t.Context(), change))
	return change.Run.Review
}

func TestARunIsAskedAboutUntilItsAnswerIsFinal(t *testing.T) {
	a := newApplied(t)
	if !a.asksAfter(0) || a.review() != origin.ReviewUnknown {
		t.Fatalf("with no access, got %s after %q", a.review(), a.host.Asked())
	}
	a.host.Set(pullsOfCommit, `[{"number": 52, "head": {"sha": "aaaaaaa"}}]`)
	if a.asksAfter(time.Minute) || !a.asksAfter(time.Hour) || a.review() != origin.Unapproved {
		t.Fatalf("with an open pull request, got %s after %q", a.review(), a.host.Asked())
	}
	a.merge()
	if a.asksAfter(30*time.Minute) || !a.asksAfter(time.Hour) || a.review() != origin.Approved || a.asksAfter(24*time.Hour) {
		t.Errorf("with a merged one, got %s after %q", a.review(), a.host.Asked())
	}
}

func TestARunWithNoAnswerIsGivenUp(t *testing.T) {
	a := newApplied(t)
	const day = 24 * time.Hour
	if !a.asksAfter(0) || !a.asksAfter(13*day) || !a.asksAfter(2*day) || a.asksAfter(day) {
		t.Errorf("asked %q", a.host.Asked())
	}
}

func TestTracingIsOffWithNoTokenAndOutlivesAnotherHostsBadSecret(t *testing.T) {
	a := newApplied(t)
	a.merge()
	hosts := a.Settings["DRIFTLEDGER_TRACING"]
	a.Settings["DRIFTLEDGER_TRACING"] = "{}"
	if a.asksAfter(0) {
		t.Error("it asked with no token")
	}
	a.Settings["DRIFTLEDGER_TRACING"] = `{"gitlab": {"secret_arn": "missing"}, ` + hosts[1:]
	if err := a.run(); err == nil || !strings.Contains(err.Error(), "secret missing") || a.review() != origin.Approved {
		t.Errorf("got %s and %v", a.review(), err)
	}
}
