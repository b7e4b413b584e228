//go:build unix

package provider_test

import (
	"context"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5/tf5server"
	"github.com/hashicorp/terraform-plugin-log/tflog"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/msgpack"

	"github.com/driftledger/driftledger/internal/adapter/provider"
	"github.com/driftledger/driftledger/internal/inspect"
	"github.com/driftledger/driftledger/internal/terraform/schema"
)

// startsFolder names the variable that makes this program a provider. Each of its processes leaves its id in that folder.
const startsFolder = "FAKE_PROVIDER_STARTS"

func TestMain(m *testing.M) {
	folder := os.Getenv(startsFolder)
	if folder == "" {
		os.Exit(m.Run())
	}
	if err := os.WriteFile(filepath.Join(folder, strconv.Itoa(os.Getpid())), nil, 0o600); err != nil {
		panic(err)
	}
	if err := tf5server.Serve("registry.terraform.io/hashicorp/aws", func() tfprotov5.ProviderServer { return fake{} }); err != nil {
		panic(err)
	}
}

var thing = inspect.Type{Name: "aws_thing", Resource: schema.Resource{Block: schema.Block{Attributes: map[string]schema.Attribute{"id": {Type: cty.String}}}}}

// fake does to each read what the thing's id says.
type fake struct{ tfprotov5.ProviderServer }

func complaint(summary string) []*tfprotov5.Diagnostic {
	return []*tfprotov5.Diagnostic{{Severity: tfprotov5.DiagnosticSeverityError, Summary: summary}}
}

func (fake) GetMetadata(context.Context, *tfprotov5.GetMetadataRequest) (*tfprotov5.GetMetadataResponse, error) {
	return &tfprotov5.GetMetadataResponse{}, nil
}

func (fake) ConfigureProvider(context.Context, *tfprotov5.ConfigureProviderRequest) (*tfprotov5.ConfigureProviderResponse, error) {
	return &tfprotov5.ConfigureProviderResponse{}, nil
}

func (fake) UpgradeResourceState(context.Context, *tfprotov5.UpgradeResourceStateRequest) (*tfprotov5.UpgradeResourceStateResponse, error) {
	return &tfprotov5.UpgradeResourceStateResponse{Diagnostics: complaint("no such type")}, nil
}

func (fake) ReadResource(ctx context.Context, r *tfprotov5.ReadResourceRequest) (*tfprotov5.ReadResourceResponse, error) {
	stored, err := msgpack.Unmarshal(r.CurrentState.MsgPack, thing.Type())
	if err != nil {
		return nil, err
	}
	answered := func(status int, body string) {
		tflog.Debug(ctx, "HTTP Response Received", map[string]any{"rpc.service": "EC2", "rpc.method": "DescribeThings", "http.status_code": status, "http.response.body": body})
	}
	reply := &tfprotov5.ReadResourceResponse{NewState: r.CurrentState}
	switch stored.GetAttr("id").AsString() {
	case "crash":
		os.Exit(2)
	case "wait":
		<-ctx.Done()
	case "freeze":
		err = syscall.Kill(os.Getpid(), syscall.SIGSTOP)
		<-ctx.Done()
	case "complain":
		answered(429, "")
		reply.Diagnostics = complaint("it cannot be read")
	case "denied":
		answered(400, `{"__type":"AccessDeniedException"}`)
		answered(200, "{}")
	case "throttled":
		answered(429, "")
	case "retried":
		answered(400, `{"__type":"ThrottlingException"}`)
		answered(200, "{}")
	case "not set":
		answered(404, "<Code>NoSuchPolicy</Code>")
	}
	return reply, err
}

// open gives a session of the fake, which must have left no process when the test ends.
func open(t *testing.T, timeout time.Duration) inspect.Session {
	t.Helper()
	t.Parallel()
	starts := t.TempDir()
	session := provider.Executable{Path: os.Args[0], Env: []string{startsFolder + "=" + starts}, Timeout: timeout}.Open(context.Background(), cty.EmptyObjectVal)
	t.Cleanup(func() {
		session.Close()
		started, err := os.ReadDir(starts)
		if err != nil || len(started) == 0 {
			t.Errorf("no process was started: %v", err)
		}
		for _, entry := range started {
			if id, err := strconv.Atoi(entry.Name()); err != nil || syscall.Kill(id, 0) == nil {
				t.Errorf("process %s is left", entry.Name())
			}
		}
	})
	return session
}

// read checks that reading a thing fails with some words, or works if there are none.
func read(t *testing.T, session inspect.Session, id, words string) {
	t.Helper()
	stored := cty.ObjectVal(map[string]cty.Value{"id": cty.StringVal(id)})
	live, err := session.Read(t.Context(), thing, stored)
	switch {
	case words == "" && (err != nil || !live.RawEquals(stored)):
		t.Errorf("%s: got %#v, %v", id, live, err)
	case words != "" && (err == nil || !strings.Contains(err.Error(), words)):
		t.Errorf("%s: got the error %v, want %q", id, err, words)
	}
}

func TestOfSeveralReadsInHandOnlyTheFaultyOnesFail(t *testing.T) {
	session := open(t, time.Minute)
	var reads sync.WaitGroup
	for id, words := range map[string]string{
		"crash": "the provider crashed", "complain": "it cannot be read",
		"denied": "AWS denied EC2 DescribeThings", "throttled": "AWS throttled or failed EC2 DescribeThings",
		"retried": "", "not set": "", "sound": "",
	} {
		reads.Go(func() { read(t, session, id, words) })
	}
	reads.Wait()
	read(t, session, "afterwards", "")
}

func TestAReadThatGetsNoAnswerSparesTheNext(t *testing.T) {
	for _, id := range []string{"wait", "freeze"} {
		t.Run(id, func(t *testing.T) {
			session := open(t, 2*time.Second)
			read(t, session, id, "no answer came within 2s")
			read(t, session, "afterwards", "")
		})
	}
}

func TestAProgramThatIsNoProviderIsRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "terraform-provider-aws")
	if err := os.WriteFile(path, []byte("#!/bin/sh\necho hello\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	_, err := provider.Executable{Path: path}.Schemas(t.Context(), nil)
	if err == nil || !strings.Contains(err.Error(), "did not answer as the Terraform AWS provider does") {
		t.Errorf("got %v", err)
	}
}
