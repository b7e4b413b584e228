package origin_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"

	"github.com/driftledger/driftledger/internal/change/origin"
	"github.com/driftledger/driftledger/internal/cloudtrail"
)

type records = []*cloudtrail.Record

func TestChains(t *testing.T) {
	cfg := estate(t)
	direct := func(by cloudtrail.Identity, options ...option) records {
		return records{assume(by, "ci/apply", "K", options...)}
	}
	hub := session("hub", "s", "H")
	viaHub := func(by cloudtrail.Identity, options ...option) records {
		return append(direct(hub), assume(by, "hub", "H", options...))
	}
	hidden := cloudtrail.Identity{Type: "AWSAccount", Account: "222222222222"}
	earlier := func(r *cloudtrail.Record) {
		r.Time = noon.Add(-3 * time.Hour)
		r.Response = []byte(strings.Replace(string(r.Response), "12:50:00 PM", "10:00:00\u202fAM", 1))
	}
	long := direct(session("hub", "s", "H0"))
	for i := range 100 {
		long = append(long, assume(session("hub", "s", fmt.Sprint("H", i+1)), "hub", fmt.Sprint("H", i)))
	}

	for _, tc := range []struct {
		name    string
		issuing records
		want    string
	}{
		{"an allowed subject", direct(oidc(mainRef)), "pipeline by infra"},
		{"the subject picks between pipelines", direct(oidc("project_path:acme/data:ref_type:branch:ref:main")), "pipeline by data"},
		{"another repository", direct(oidc("repo:acme/other:pull_request")), "sdk by apply"},
		{"ids that the pattern leaves out", direct(oidc("repo:acme@1/infra@9:pull_request")), "pipeline by infra"},
		{"ids that the pattern gives", direct(oidc("repo:acme@1/web@2:pull_request")), "pipeline by infra"},
		{"a new repository with the old name", direct(oidc("repo:acme@1/web@3:pull_request")), "sdk by apply"},
		{"Identity Center", direct(dana()), "sdk by dana (person)"},
		{"an IAM user", direct(user("lee")), "sdk by lee (person)"},
		{"an allowed IAM user", direct(user("jenkins")), "pipeline by jenkins (person)"},
		{"root", direct(root()), "sdk by root (person)"},
		{"SAML", direct(cloudtrail.Identity{Type: "SAMLUser", UserName: "kim"}), "sdk by kim (person)"},
		{"an allowed role", direct(session("ci/runner", "s", "R"), onInstance), "pipeline by infra"},
		{"an allowed subject behind a hub", viaHub(oidc(mainRef)), "pipeline by infra"},
		{"a person behind a hub", viaHub(dana()), "sdk by dana (person)"},
		{"it stops at a role", direct(hub), "pipeline by infra, unverified, awaits H"},
		{"it stops at an instance", direct(hub, onInstance), "pipeline by infra, unverified"},
		{"only the role's account's copy", direct(hidden), "pipeline by infra, unverified, awaits K"},
		{"both accounts' copies", append(direct(dana()), direct(hidden)...), "sdk by dana (person)"},
		{"an expired session", direct(dana(), earlier), "pipeline by infra, unverified, awaits K"},
		{"an expired link", viaHub(dana(), earlier), "pipeline by infra, unverified, awaits H"},
		{"the key of another role", records{assume(dana(), "hub", "K")}, "pipeline by infra, unverified, awaits K"},
		{"a cycle", viaHub(session("ci/apply", "gha-1", "K")), "pipeline by infra, unverified"},
		{"a chain past the limit", long, "pipeline by infra, unverified"},
	} {
		v := origin.Of(call(session("ci/apply", "gha-1", "K"), boto), cfg, learn(tc.issuing...).find)
		if got := brief(v); got != tc.want {
			t.Errorf("%s: got %s, want %s: %q", tc.name, got, tc.want, v.Reasons)
		}
	}
}

func TestThePersonBehindAnyRoleIsNamed(t *testing.T) {
	for role, want := range map[string]string{"Admin": "sdk by dana (person)", "deploy": "pipeline by dana (person)"} {
		v := origin.Of(call(session(role, "kim@example.com", "K"), boto), estate(t), learn(assume(dana(), role, "K")).find)
		if got := brief(v); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestRun(t *testing.T) {
	for _, tc := range []struct {
		subject, session string
		want             origin.Run
	}{
		{mainRef, "gha-4100-2", origin.Run{Repository: "acme/infra", Branch: "main", ID: "4100"}},
		{"repo:acme@1/infra@2:ref:refs/heads/fix/a@b", "GitHubActions", origin.Run{Repository: "acme/infra", Branch: "fix/a@b"}},
		{"repo:acme/infra:environment:prod", "aws-go-sdk-1796115600000000000", origin.Run{Repository: "acme/infra"}},
		{"project_path:a/b/c:ref_type:branch:ref:main", "GitLabRunner-12-9001", origin.Run{Repository: "a/b/c", Branch: "main", ID: "9001"}},
		{"organization:acme:project:p:workspace:w:run_phase:apply", "terraform-run-CZcmD7eagjhyX0vN", origin.Run{ID: "run-CZcmD7eagjhyX0vN"}},
		{"x", "botocore-session-1796115600", origin.Run{}},
	} {
		sessions := learn(assume(oidc(tc.subject), "deploy", "K"))
		if got := origin.Of(call(session("deploy", tc.session, "K"), boto), estate(t), sessions.find).Run; !reflect.DeepEqual(got, tc.want) {
			t.Errorf("%s: got %+v, want %+v", tc.session, got, tc.want)
		}
	}
}

func TestSessionsThatCannotMatterAreNotKept(t *testing.T) {
	kept := learn(
		assume(cloudtrail.Identity{Type: "AWSService", InvokedBy: "lambda.amazonaws.com"}, "deploy", "service"),
		assume(cloudtrail.Identity{Type: "SAMLUser"}, "aws-reserved/sso.amazonaws.com/AWSReservedSSO_A_1", "center"),
		assume(dana(), "deploy", "denied", func(r *cloudtrail.Record) { r.ErrorCode = "AccessDenied" }),
		assume(dana(), "deploy", ""),
	)
	if len(kept) > 0 {
		t.Errorf("kept %v", kept)
	}
}

func TestAStoredSessionIsWholeAndHoldsNoSecret(t *testing.T) {
	want := learn(assume(dana(), "deploy", "K"))["K"]
	stored, err := json.Marshal(want)
	if err != nil || strings.Contains(string(stored), "CANARY") {
		t.Fatalf("stored %s: %v", stored, err)
	}
	var got origin.Session
	if err := json.Unmarshal(stored, &got); err != nil || !cmp.Equal(got, want) || !got.Expires.Equal(noon.Add(50*time.Minute)) {
		t.Errorf("read back %+v: %v", got, err)
	}
}

// The ledger judges a change again only when a session that it awaits arrives.
func TestAwaitingGivesTheSameVerdictInAnyOrder(t *testing.T) {
	cfg, random := estate(t), rand.New(rand.NewPCG(1, 2))
	starts := []cloudtrail.Identity{dana(), user("lee"), oidc(mainRef), oidc("repo:acme/other:x"), session("hub", "s", "unseen")}
	for range 500 {
		caller := starts[random.IntN(len(starts))]
		var issuing records
		for i := range 1 + random.IntN(4) {
			role, key := []string{"hub", "ci/runner", "ci/apply", "deploy", "backup"}[random.IntN(5)], fmt.Sprint("K", i)
			issuing = append(issuing, assume(caller, role, key), assume(caller, role, key))
			if caller.Type != "WebIdentityUser" {
				issuing = append(issuing, assume(cloudtrail.Identity{Type: "AWSAccount", Account: "222222222222"}, role, key))
			}
			caller = session(role, "gha-7", key)
		}
		change := call(caller, terraform)
		want := origin.Of(change, cfg, learn(issuing...).find)

		random.Shuffle(len(issuing), func(i, j int) { issuing[i], issuing[j] = issuing[j], issuing[i] })
		got := origin.Of(change, cfg, nil)
		for i, r := range issuing {
			if s, _ := origin.SessionOf(r); slices.Contains(got.Awaits, s.Key) {
				got = origin.Of(change, cfg, learn(issuing[:i+1]...).find)
			}
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Fatal(diff)
		}
	}
}
