package jobsfn_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"

	"github.com/driftledger/driftledger/events"
	"github.com/driftledger/driftledger/internal/adapter/aws/awsclient"
	"github.com/driftledger/driftledger/internal/app/statepoll"
	"github.com/driftledger/driftledger/internal/lambda/indexfn"
	"github.com/driftledger/driftledger/internal/lambda/ingestfn"
	"github.com/driftledger/driftledger/internal/lambda/jobsfn"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/testkit/lambdaenv"
	"github.com/driftledger/driftledger/internal/testkit/standin"
	"github.com/driftledger/driftledger/internal/testkit/storetest"
	"github.com/driftledger/driftledger/internal/testkit/story"
)

const scope = `account: "111111111111", region: eu-west-1`

// polled is a deployment whose state "network" is indexed only by polling.
type polled struct {
	*lambdaenv.Deployment
	t      *testing.T
	ledger *ledger.Ledger
}

func newPolled(t *testing.T, entry string) polled {
	t.Helper()
	d := lambdaenv.New(t, standin.AWS(t))
	p := polled{d, t, ledger.New(storetest.Open(t, d.Cloud, d.Table), d.Now)}
	p.configure(entry)
	return p
}

func (p polled) configure(entry string) {
	p.Put(events.ConfigFile, fmt.Appendf(nil, "owners: [{name: net}, {name: web}]\nstates: [{%s, %s}]", entry, scope))
}

// poll lets time pass, polls, and indexes what was queued.
func (p polled) poll(after time.Duration, queued int) {
	p.t.Helper()
	p.Skip(after)
	if failed := p.Deliver(lambdaenv.Start(p.Deployment, p.Cloud, indexfn.New), fire(p.t, p.Deployment, "states", queued)...); len(failed) > 0 {
		p.t.Fatalf("messages %v failed", failed)
	}
}

// expect checks how many resources the state has, and that its last poll names a fault, or has none.
func (p polled) expect(instances int, fault string) ledger.StateVersion {
	p.t.Helper()
	latest, _, err := p.ledger.LatestVersion(p.t.Context(), "network")
	must(p.t, err)
	last, err := statepoll.Polls(p.ledger.Store).Get(p.t.Context(), "network")
	must(p.t, err)
	if latest.Instances != instances || !strings.Contains(last.Error, fault) || fault == "" && last.Error != "" {
		p.t.Fatalf("got %+v after %+v, want %d resources and the fault %q", latest, last, instances, fault)
	}
	return latest
}

func stateOf(groups int) []byte {
	all := make([]story.Instance, groups)
	for i := range all {
		all[i] = story.Group(fmt.Sprint("g", i), fmt.Sprintf("sg-%017x", i))
	}
	return []byte(story.StateFile(int64(groups), all...))
}

func TestADeletedStateIsRetiredButNeverOnAFailedListing(t *testing.T) {
	for _, source := range []string{`source: "states/*"`, `source: states/network.tfstate, name: network`} {
		t.Run(source, func(t *testing.T) {
			p := newPolled(t, source)
			p.Put("states/network.tfstate", stateOf(2))
			p.poll(0, 1)
			_, err := awsclient.S3(p.Cloud.Config()).DeleteObject(t.Context(), &s3.DeleteObjectInput{Bucket: &p.Bucket, Key: new("states/network.tfstate")})
			must(t, err)
			p.Skip(time.Hour)
			refusing := p.Cloud.Through(t, func(call standin.Call, send standin.Send) standin.Reply {
				if call.Request.URL.Query().Has("list-type") {
					return standin.Reply{Status: http.StatusForbidden}
				}
				return send(call)
			})
			_, err = lambdaenv.Start(p.Deployment, refusing, jobsfn.New)(t.Context(), jobsfn.Event{Job: "states"})
			must(t, err)
			p.expect(2, "was not listed, and is kept")
			p.poll(time.Hour, 0)
			p.expect(0, "")
		})
	}
}

func TestAnOwnerEditReachesTheLedger(t *testing.T) {
	p := newPolled(t, `source: "states/*", owner: net`)
	p.Put("states/network.tfstate", p.File("states/network.tfstate"))
	p.poll(0, 1)
	p.configure(`source: "states/*", owner: web`)
	p.poll(15*time.Minute, 1)
	p.poll(2*time.Hour, 0)
	state, _, err := p.ledger.State(t.Context(), "network")
	must(t, err)
	p.Deliver(lambdaenv.Start(p.Deployment, p.Cloud, ingestfn.New), p.Sample("console-opens-port"))
	if changes := p.Changes(); state.Owner != "web" || len(changes) != 1 || changes[0].Resources[0].Owner != "web" {
		t.Errorf("got %+v and %+v", state, changes)
	}
}

func TestCodeIsReadAgainEachDay(t *testing.T) {
	p := newPolled(t, `source: "states/*", code: code`)
	p.Put("states/network.tfstate", stateOf(1))
	p.Put("code/main.tf", []byte(`resource "aws_security_group" "g0" {}`))
	p.poll(0, 1)
	before := p.expect(1, "")
	p.Put("code/main.tf", []byte("resource \"aws_security_group\" \"g0\" {\n  lifecycle { ignore_changes = [ingress] }\n}"))
	p.poll(23*time.Hour, 0)
	p.poll(time.Hour, 1)
	p.poll(time.Hour, 0)
	if after := p.expect(1, ""); after.Digest == before.Digest {
		t.Errorf("the claims are still those of %+v", before)
	}
}

// workspace stands in for HCP Terraform with one workspace, acme/network, whose nth version has n resources.
type workspace struct {
	version      atomic.Int64
	hidden, down atomic.Bool
}

func (h *workspace) serve(t *testing.T) string {
	t.Helper()
	const one = `{"type":"workspaces","id":"ws-1","attributes":{"name":"network"},"relationships":{"current-state-version":{"data":{"type":"state-versions","id":"sv-1"}}}}`
	made := time.Now().UTC().Add(-time.Hour)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		status, body, version := http.StatusOK, "", h.version.Load()
		switch path := strings.TrimPrefix(r.URL.Path, "/api/v2/"); {
		case r.Header.Get("Authorization") != "Bearer good":
			status = http.StatusUnauthorized
		case h.down.Load():
			status = http.StatusNotFound
		case h.hidden.Load():
			body = `{"data":[]}`
		case path == "organizations/acme/workspaces":
			body = `{"data":[` + one + `]}`
		case path == "organizations/acme/workspaces/network":
			body = `{"data":` + one + `}`
		case path == "workspaces/ws-1/current-state-version":
			body = fmt.Sprintf(`{"data":{"type":"state-versions","id":"sv-1","attributes":{"created-at":%q,"hosted-state-download-url":"http://%s/download"}}}`,
				made.Add(time.Duration(version)*time.Minute).Format("2006-01-02T15:04:05")+".250Z", r.Host)
		case path == "/download":
			body = string(stateOf(int(version)))
		default:
			status = http.StatusNotFound
		}
		w.WriteHeader(status)
		if _, err := w.Write([]byte(body)); err != nil {
			t.Log(err) // a poll wants only the time, and hangs up
		}
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestAWorkspaceIsPolledIndexedAndKeptWhileOutOfSight(t *testing.T) {
	p, hcp := newPolled(t, `source: "tfc://acme/*"`), &workspace{}
	p.Settings["DRIFTLEDGER_TFE_ADDRESS"] = hcp.serve(t)
	useToken := func(token string) {
		name := standin.Name("tfe")
		_, err := secretsmanager.NewFromConfig(p.Cloud.Config()).CreateSecret(t.Context(), &secretsmanager.CreateSecretInput{Name: &name, SecretString: &token})
		must(t, err)
		p.Settings["DRIFTLEDGER_TFE_SECRET"] = name
	}
	useToken("good\n")
	for version := 1; version <= 2; version++ {
		hcp.version.Store(int64(version))
		p.poll(15*time.Minute, 1)
		p.poll(2*time.Hour, 0)
		p.expect(version, "")
	}
	for _, fault := range []*atomic.Bool{&hcp.hidden, &hcp.down} {
		fault.Store(true)
		p.poll(time.Hour, 0)
		p.expect(2, "is kept")
		fault.Store(false)
	}
	for token, want := range map[string]string{"old": "token was refused", `{"token":"good"}`: "bare token", " ": "bare token"} {
		useToken(token)
		p.poll(time.Hour, 0)
		p.expect(2, "is kept")
		if source, err := statepoll.Polls(p.ledger.Store).Get(t.Context(), "tfc://acme/*"); err != nil || !strings.Contains(source.Error, want) {
			t.Errorf("with the secret %q, got %+v, %v", token, source, err)
		}
	}
	useToken("good")
	p.poll(time.Hour, 0)
	p.expect(2, "")
}

func TestAChangeOfConfigurationAmendsTheHubsRecentVerdicts(t *testing.T) {
	p := newPolled(t, `source: "states/*"`)
	p.Skip(time.Until(time.Date(2026, 9, 16, 12, 0, 0, 0, time.UTC))) // the day after the sample
	p.Deliver(lambdaenv.Start(p.Deployment, p.Cloud, ingestfn.New), p.Sample("console-opens-port"))
	p.poll(0, 0)
	p.Put(events.ConfigFile, []byte(`ignore: [{name: all, reason: a trial, calls: ["ec2:*"]}]`))
	p.poll(15*time.Minute, 0)
	if changes := p.Changes(); len(changes) != 1 || changes[0].Resources[0].IgnoredBy != "all" {
		t.Errorf("got %+v", changes)
	}
}
