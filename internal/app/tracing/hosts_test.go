package tracing_test

import (
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/driftledger/driftledger/internal/app"
	"github.com/driftledger/driftledger/internal/app/tracing"
	"github.com/driftledger/driftledger/internal/change/origin"
	"github.com/driftledger/driftledger/internal/judge"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/store"
	"github.com/driftledger/driftledger/internal/testkit/codehost"
	"github.com/driftledger/driftledger/internal/testkit/storetest"
	"github.com/driftledger/driftledger/internal/trace"
)

// On each host, dana opens number 52 with commit bbbbbbb. Lee approves it at 08:10, it is merged as aaaaaaa
// at 08:20, and sam lets run 4100 apply that from 08:30 to 08:40.
const (
	hub    = "/api/v3/repos/acme/infra"
	lab    = "/api/v4/projects/acme%2Finfra"
	hcpID  = "run-CZcmD7eagjhyX0vN"
	hcpRun = "/api/v2/runs/" + hcpID

	hubRun = `{"id": 4100, "run_attempt": 1, "event": "push", "head_sha": "aaaaaaa", "head_branch": "main", "status": "completed",
		"run_started_at": "@08:30", "updated_at": "@08:40"}`
	hubPull = `{"number": 52, "title": "Raise the timeout", "user": {"login": "dana"}, "head": {"sha": "bbbbbbb"}, "merge_commit_sha": "aaaaaaa",
		"base": {"repo": {"full_name": "acme/infra"}}, "created_at": "@08:00", "closed_at": "@08:20", "merged_at": "@08:20"}`

	labPipeline = `{"id": 4100, "sha": "aaaaaaa", "ref": "main", "created_at": "@08:21", "updated_at": "@08:40"}`
	labRequest  = `{"id": 9052, "iid": 52, "title": "Raise the timeout", "state": "merged", "author": {"username": "dana"}, "source_branch": "timeout",
		"sha": "bbbbbbb", "merge_commit_sha": "aaaaaaa", "created_at": "@08:00", "merged_at": "@08:20", "head_pipeline": {"id": 4100}}`
	labLee = `{"id": 7, "username": "lee"}`

	hcpReply = `{"data": {"type": "runs", "id": "` + hcpID + `",
		"attributes": {"created-at": "@08:21", "status-timestamps": {"planning-at": "@08:21", "planned-at": "@08:22", "applying-at": "@08:30", "applied-at": "@08:40"}},
		"relationships": {
			"workspace": {"data": {"type": "workspaces", "id": "ws-1"}}, "confirmed-by": {"data": {"type": "users", "id": "user-1"}},
			"configuration-version": {"data": {"type": "configuration-versions", "id": "cv-1"}}}},
	"included": [
		{"type": "workspaces", "id": "ws-1", "attributes": {"name": "network", "vcs-repo": {"identifier": "acme/infra", "service-provider": "github_app"}},
			"relationships": {"organization": {"data": {"type": "organizations", "id": "acme"}}}},
		{"type": "configuration-versions", "id": "cv-1", "relationships": {"ingress-attributes": {"data": {"type": "ingress-attributes", "id": "ia-1"}}}},
		{"type": "ingress-attributes", "id": "ia-1", "attributes": {"identifier": "acme/infra", "commit-sha": "aaaaaaa", "branch": "main"}}]}`

	approved = "approved #52 [lee] [sam]"
)

func labNote(body, at string, system bool) string {
	return fmt.Sprintf(`{"body": %q, "system": %t, "author": %s, "created_at": "@%s"}`, body, system, labLee, at)
}

// world is the hosts, and one call that is looked up on them.
type world struct {
	*codehost.Canned
	store    store.Store
	env      map[string]string
	question trace.Question
	call     string // its time of day
}

// set is Set for replies in which "@08:30" is a time of the day.
func (w *world) set(path string, pages ...string) {
	for i, page := range pages {
		pages[i] = timeOfDay.ReplaceAllString(page, "2026-09-15T$1:00Z")
	}
	w.Set(path, pages...)
}

var timeOfDay = regexp.MustCompile(`@(\d\d:\d\d)`)

func edit(reply string, oldNew ...string) string {
	return strings.NewReplacer(oldNew...).Replace(reply)
}

// newWorld has what matters on the last page of each list.
func newWorld(t *testing.T, q trace.Question) *world {
	w := &world{Canned: codehost.NewCanned(t), store: storetest.SQLite(t), question: q, call: "08:35"}
	w.env = w.Env()
	w.set(hub, `{"full_name": "acme/infra"}`)
	w.set(hub+"/actions/runs", `{"workflow_runs": [`+edit(hubRun, "@08", "@06")+`]}`, `{"workflow_runs": [`+hubRun+`]}`)
	w.set(hub+"/actions/runs/4100", hubRun)
	w.set(hub+"/actions/runs/4100/approvals", `[{"state": "rejected", "user": {"login": "kim"}}, {"state": "approved", "user": {"login": "sam"}}]`)
	w.set(hub+"/commits/aaaaaaa/pulls", `[{"number": 51, "closed_at": "@07:00"}]`, "["+hubPull+"]")
	w.set(hub+"/pulls/52/reviews", `[{"state": "APPROVED", "user": {"login": "ci[bot]", "type": "Bot"}, "submitted_at": "@08:01"}]`,
		`[{"state": "APPROVED", "user": {"login": "lee"}, "submitted_at": "@08:10"}, {"state": "COMMENTED", "user": {"login": "lee"}, "submitted_at": "@08:11"}]`)

	w.set(lab, `{"id": 1}`)
	w.set(lab+"/pipelines", `[{"id": 4100}]`)
	w.set(lab+"/pipelines/4100", labPipeline)
	w.set(lab+"/pipelines/4100/jobs", `[{"status": "manual"}, {"started_at": "@08:21", "finished_at": "@08:22"}]`, `[{"started_at": "@08:30", "finished_at": "@08:40"}]`)
	w.set(lab+"/deployments", `[{"id": 8, "deployable": {"pipeline": {"id": 4099}}}]`, `[{"id": 9, "deployable": {"pipeline": {"id": 4100}}}]`)
	w.set(lab+"/deployments/9", `{"approvals": [{"status": "rejected", "user": {"username": "kim"}}, {"status": "approved", "user": {"username": "sam"}}]}`)
	w.set(lab+"/repository/commits/aaaaaaa/merge_requests", `[{"iid": 51, "state": "closed", "updated_at": "@07:00"}]`, "["+labRequest+"]")
	w.set(lab+"/repository/commits/bbbbbbb/merge_requests", "["+labRequest+"]")
	w.set(lab+"/merge_requests/52", labRequest)
	w.set(lab+"/merge_requests/52/commits", `[{"id": "bbbbbbb"}]`)
	w.set(lab+"/merge_requests/52/approvals", `{"approved_by": [{"user": `+labLee+`}]}`)
	w.set(lab+"/merge_requests/52/notes", "["+labNote("added 1 commit", "08:05", true)+"]", "["+labNote("approved this merge request", "08:10", true)+"]")
	w.set("/api/v4/users/7", labLee)

	w.set(hcpRun, hcpReply)
	w.set("/api/v2/users/user-1", `{"data": {"type": "users", "id": "user-1", "attributes": {"username": "sam"}}}`)
	w.set("/api/v2/organizations/acme/workspaces/network", `{"data": {"type": "workspaces", "id": "ws-1"}}`)
	return w
}

// lookUp gives the call's run as a user is shown it, and what came of asking.
func (w *world) lookUp(t *testing.T) (origin.Run, trace.Tally) {
	t.Helper()
	at, err := time.Parse(time.DateTime, "2026-09-15 "+w.call+":00")
	if err != nil {
		t.Fatal(err)
	}
	now := func() time.Time { return at.Add(time.Hour) }
	service := app.Service{Ledger: ledger.New(w.store, now), Now: now}
	change := &judge.Change{}
	change.Time, change.Origin, change.Run = at, origin.Pipeline, w.question.Named
	w.question.Key, _ = trace.KeyOf(change)
	w.question.Calls = trace.Span{Since: at, Until: at}
	tally, err := tracing.Tracer(service, func(name string) string { return w.env[name] }).Ask(t.Context(), []trace.Question{w.question})
	if err := errors.Join(err, trace.NewJoiner(service.Ledger.Store).Join(t.Context(), change)); err != nil {
		t.Fatal(err)
	}
	return change.Run, tally
}

// outcome words a lookup in one line.
func outcome(run origin.Run, tally trace.Tally) string {
	if len(tally.Failed) > 0 {
		return "failed: " + errors.Join(tally.Faults...).Error()
	}
	line := strings.TrimSpace(fmt.Sprintf("%s #%d %v %v %s", run.Review, run.PullRequest, run.Approvers, run.Deployers, run.Why))
	if len(tally.Provisional) > 0 {
		return "for now, " + line
	}
	return line
}

// A variation changes the world, and gives how the outcome starts.
type variation struct {
	name   string
	change func(w *world)
	want   string
}

func play(t *testing.T, q trace.Question, variations []variation) {
	for _, v := range variations {
		t.Run(v.name, func(t *testing.T) {
			w := newWorld(t, q)
			v.change(w)
			if got := outcome(w.lookUp(t)); !strings.HasPrefix(got, v.want) {
				t.Errorf("got  %s\nwant %s\nafter %q", got, v.want, w.Asked())
			}
		})
	}
}

var (
	named    = origin.Run{Repository: "acme/infra", Branch: "main", ID: "4100"}
	onGitHub = trace.Question{Named: named, Host: "github", Signed: true}
	onGitLab = trace.Question{Named: named, Host: "gitlab", Signed: true}
	onHCP    = trace.Question{Named: origin.Run{ID: hcpID}, Workspace: "acme/network"}
)

const (
	unavailable = "failed: the host cannot be asked"
	noSuchRun   = "unknown #0 [] [] acme/infra has no run"
	notInTime   = "unknown #0 [] [] the call was not made in the time"
	unapproved  = "unapproved #52 [] [sam] it was merged with no approval"
)

func tooMany(retryAfter string) codehost.Refusal {
	return codehost.Refusal{Status: http.StatusTooManyRequests, Header: http.Header{"Retry-After": {retryAfter}}, Body: `{"message": "slow down"}`}
}

func TestGitHub(t *testing.T) {
	const run = hub + "/actions/runs/4100"
	secondAttempt := edit(hubRun, `"run_attempt": 1`, `"run_attempt": 2`, "@08", "@11")
	startedAgain := func(w *world) {
		w.set(run, secondAttempt)
		w.set(run+"/attempts/1", hubRun)
		w.set(run+"/attempts/2", secondAttempt)
	}
	play(t, onGitHub, []variation{
		{"a run", func(*world) {}, approved},
		{"a commit", func(w *world) { w.question.Named.ID, w.question.Named.Commit = "", "aaaaaaa" }, "approved #52 [lee]"},
		{"an earlier attempt", startedAgain, approved},
		{"another attempt than the named one", func(w *world) { startedAgain(w); w.question.Named.Attempt = 2 }, notInTime},
		{"in progress", func(w *world) { w.set(run, edit(hubRun, "completed", "in_progress")) }, "for now, " + approved},
		{"a dismissed review", func(w *world) {
			w.set(hub+"/pulls/52/reviews", `[{"state": "DISMISSED", "user": {"login": "lee"}, "submitted_at": "@08:10"}]`)
		}, unapproved},
		{"a renamed repository", func(w *world) {
			w.Refuse(run, codehost.Refusal{Status: http.StatusMovedPermanently, Header: http.Header{"Location": {"/api/v3/repositories/1/actions/runs/4100"}}})
			w.set("/api/v3/repositories/1/actions/runs/4100", hubRun)
			w.set(hub, `{"full_name": "acme/platform"}`)
			w.set(hub+"/commits/aaaaaaa/pulls", "["+edit(hubPull, "acme/infra", "acme/platform")+"]")
		}, approved},
		{"a pull request to another repository", func(w *world) {
			w.set(hub+"/commits/aaaaaaa/pulls", "["+edit(hubPull, "acme/infra", "other/infra")+"]")
		}, "for now, unapproved #0"},
		{"a short rate limit", func(w *world) { w.Refuse(run, tooMany("0")) }, approved},
		{"no requests left", func(w *world) {
			reset := strconv.FormatInt(time.Now().Add(time.Hour).Unix(), 10)
			w.Refuse(run, codehost.Refusal{Status: http.StatusForbidden, Header: http.Header{"X-Ratelimit-Remaining": {"0"}, "X-Ratelimit-Reset": {reset}}})
		}, unavailable},
		{"down", func(w *world) { w.Refuse(run, codehost.Refusal{Status: http.StatusBadGateway}) }, unavailable},
		{"no such run", func(w *world) { w.set(run) }, noSuchRun},
		{"a hidden repository", func(w *world) { w.set(run); w.set(hub) }, "failed: GITHUB_TOKEN cannot read acme/infra"},
		{"too few permissions", func(w *world) { w.Refuse(run, codehost.Refusal{Status: http.StatusForbidden}) }, "failed: GITHUB_TOKEN needs"},
		{"an expired token", func(w *world) { w.env["GITHUB_TOKEN"] = "expired" }, unavailable},
	})
}

func TestGitLab(t *testing.T) {
	const (
		pipeline  = lab + "/pipelines/4100"
		requests  = lab + "/repository/commits/aaaaaaa/merge_requests"
		approvals = lab + "/merge_requests/52/approvals"
		notes     = lab + "/merge_requests/52/notes"
	)
	mergedWith := func(field string) func(*world) {
		return func(w *world) { w.set(requests, "["+edit(labRequest, `"merge_commit_sha": "aaaaaaa"`, field)+"]") }
	}
	ofRequest := func(w *world, kind, commit string) {
		w.question.Named.Branch = "timeout"
		w.set(pipeline, edit(labPipeline, "main", "refs/merge-requests/52/"+kind, "aaaaaaa", commit))
	}
	withdrawn := func(at string) func(*world) {
		return func(w *world) {
			w.set(approvals, `{"approved_by": []}`)
			w.set(notes, "["+labNote("approved this merge request", "08:10", true)+","+labNote("unapproved this merge request", at, true)+"]")
		}
	}
	play(t, onGitLab, []variation{
		{"a pipeline", func(*world) {}, approved},
		{"a commit", func(w *world) { w.question.Named.ID, w.question.Named.Commit = "", "aaaaaaa" }, "approved #52 [lee]"},
		{"between its jobs", func(w *world) { w.call = "08:26" }, notInTime},
		{"in progress", func(w *world) { w.set(pipeline+"/jobs", `[{"started_at": "@08:30"}]`) }, "for now, " + approved},
		{"squashed", mergedWith(`"squash_commit_sha": "aaaaaaa"`), approved},
		{"rebased as it was merged", mergedWith(`"merge_commit_sha": null`), approved},
		{"fast-forwarded past the commit", func(w *world) {
			mergedWith(`"merge_commit_sha": null`)(w)
			w.set(lab+"/merge_requests/52/commits", `[{"id": "bbbbbbb"}]`, `[{"id": "aaaaaaa"}]`)
		}, "unapproved #52 [] [sam] its pull request was changed"},
		{"a merge request's pipeline", func(w *world) { ofRequest(w, "head", "bbbbbbb") }, approved},
		{"merged results", func(w *world) {
			ofRequest(w, "merge", "ccccccc")
			w.set(lab+"/repository/commits/ccccccc", `{"parent_ids": ["0000000", "bbbbbbb"]}`)
		}, approved},
		{"a trial merge that is gone", func(w *world) { ofRequest(w, "merge", "ccccccc") }, "unknown #0 [] [sam] the run does not say"},
		{"a merge train", func(w *world) { ofRequest(w, "train", "ccccccc") }, approved},
		{"open", func(w *world) { w.set(requests, "["+edit(labRequest, `"merged"`, `"opened"`)+"]") }, "for now, unapproved #52"},
		{"approved after the merge", func(w *world) { w.set(approvals, `{"approved_by": [{"user": `+labLee+`, "approved_at": "@08:25"}]}`) }, unapproved},
		{"reset by a push", func(w *world) { w.set(approvals, `{"approved_by": []}`) }, unapproved},
		{"withdrawn before the merge", withdrawn("08:15"), unapproved},
		{"withdrawn after the merge", withdrawn("08:25"), approved},
		{"a comment is no date of approval", func(w *world) {
			w.set(notes, "["+labNote("approved this merge request", "08:10", false)+"]")
		}, "failed: GitLab does not say when lee approved acme/infra!52"},
		{"a bot", func(w *world) { w.set("/api/v4/users/7", `{"id": 7, "bot": true}`) }, unapproved},
		{"no environments", func(w *world) { w.Refuse(lab+"/deployments", codehost.Refusal{Status: http.StatusForbidden}) }, "approved #52 [lee] []"},
		{"a renamed project", func(w *world) {
			w.Refuse(pipeline, codehost.Refusal{Status: http.StatusMovedPermanently, Header: http.Header{"Location": {"/api/v4/projects/1/pipelines/4100"}}})
			w.set("/api/v4/projects/1/pipelines/4100", labPipeline)
		}, approved},
		{"a short rate limit", func(w *world) { w.Refuse(notes, tooMany("0")) }, approved},
		{"a long rate limit", func(w *world) { w.Refuse(notes, tooMany("3600")) }, unavailable},
		{"down", func(w *world) { w.Refuse(pipeline, codehost.Refusal{Status: http.StatusBadGateway}) }, unavailable},
		{"no such pipeline", func(w *world) { w.set(pipeline) }, noSuchRun},
		{"a hidden project", func(w *world) { w.set(pipeline); w.set(lab) }, "failed: GITLAB_TOKEN cannot read acme/infra"},
		{"a guest's token", func(w *world) { w.Refuse(pipeline, codehost.Refusal{Status: http.StatusForbidden}) }, "failed: GITLAB_TOKEN needs"},
		{"an expired token", func(w *world) { w.env["GITLAB_TOKEN"] = "expired" }, unavailable},
	})
}

func TestGitLabIsAskedForRetriedJobs(t *testing.T) {
	w := newWorld(t, onGitLab)
	w.lookUp(t)
	if !slices.ContainsFunc(w.Asked(), func(uri string) bool { return strings.Contains(uri, "/jobs?include_retried=true") }) {
		t.Errorf("asked %q", w.Asked())
	}
}

func TestHCPTerraform(t *testing.T) {
	const workspace = "/api/v2/organizations/acme/workspaces/network"
	replying := func(oldNew ...string) func(*world) {
		return func(w *world) { w.set(hcpRun, edit(hcpReply, oldNew...)) }
	}
	play(t, onHCP, []variation{
		{"from GitHub", func(*world) {}, approved},
		{"from GitLab", func(w *world) { replying("github_app", "gitlab_hosted")(w); w.env["GITHUB_TOKEN"] = "" }, approved},
		{"from elsewhere", replying("github_app", "bitbucket_hosted"), "unknown #0 [] [sam] its repository is on neither"},
		{"uploaded", replying(`{"type": "ingress-attributes", "id": "ia-1"}`, "null"), "unknown #0 [] [sam] the run does not say"},
		{"applied with no confirmation", replying(`{"type": "users", "id": "user-1"}`, "null"), "approved #52 [lee] []"},
		{"confirmed by someone hidden", func(w *world) { w.set("/api/v2/users/user-1") }, "approved #52 [lee] [user-1]"},
		{"in progress", replying(`, "applied-at": "@08:40"`, ""), "for now, " + approved},
		{"errored", replying("applied-at", "errored-at"), approved},
		{"while it waited", func(w *world) { w.call = "08:26" }, notInTime},
		{"of another workspace", replying(`"network"`, `"shop"`), "unknown #0 [] [] the run that the records name is of another"},
		{"a rate limit", func(w *world) { w.Refuse(hcpRun, tooMany("0")) }, approved},
		{"down", func(w *world) {
			w.Refuse(hcpRun, slices.Repeat([]codehost.Refusal{{Status: http.StatusBadGateway}}, 3)...)
		}, unavailable},
		{"no such run", func(w *world) { w.set(hcpRun) }, "unknown #0 [] [] HCP Terraform has no such run"},
		{"no such run, in no known workspace", func(w *world) {
			w.set(hcpRun)
			w.question.Workspace, w.question.Host, w.question.Named.Repository = "", "github", "acme/infra"
		}, "for now, unknown"},
		{"a hidden workspace", func(w *world) { w.set(hcpRun); w.set(workspace) }, "failed: TFE_TOKEN cannot read acme/network"},
		{"an expired token", func(w *world) { w.env["TFE_TOKEN"] = "expired" }, unavailable},
		{"no token", func(w *world) { w.env["TFE_TOKEN"] = "" }, unavailable},
	})
}

func TestAHostileTitleIsKeptShortAndWithNoSecret(t *testing.T) {
	const key = "ghp_" + "0123456789abcdefghijABCDEFGHIJ012345"
	title := `Use ` + key + `\u001b[2J` + strings.Repeat("é", 5000)
	for _, q := range []trace.Question{onGitHub, onGitLab} {
		w := newWorld(t, q)
		w.set(hub+"/commits/aaaaaaa/pulls", "["+edit(hubPull, "Raise the timeout", title)+"]")
		w.set(lab+"/repository/commits/aaaaaaa/merge_requests", "["+edit(labRequest, "Raise the timeout", title)+"]")
		run, _ := w.lookUp(t)
		if !strings.HasPrefix(run.Title, "Use ") || strings.Contains(run.Title, key) || len([]rune(run.Title)) > 200 {
			t.Errorf("%s: got %q", q.Host, run.Title)
		}
	}
}

func TestALaterRunOfACommitLeavesTheEarlierOnesBelieved(t *testing.T) {
	w := newWorld(t, onGitHub)
	w.question.Named.ID, w.question.Named.Commit = "", "aaaaaaa"
	w.set(hub+"/actions/runs", `{"workflow_runs": [`+hubRun+","+edit(hubRun, "@08", "@11")+`]}`)
	for _, call := range []string{"08:35", "11:35", "08:36"} {
		w.call = call
		if run, _ := w.lookUp(t); run.Review != origin.Approved {
			t.Errorf("the call at %s is %s: %s", call, run.Review, run.Why)
		}
	}
}
