//go:build integration

package integration

import (
	"bytes"
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/driftledger/driftledger/internal/app/inspectjob"
	"github.com/driftledger/driftledger/internal/cli"
	"github.com/driftledger/driftledger/internal/deployment"
	"github.com/driftledger/driftledger/internal/testkit/standin"
)

// The people whose calls are compared with a policy of the module's.
const (
	auditor  = "auditor"
	exporter = "exporter"
)

// An outcome is how a command ended, and what it printed.
type outcome struct {
	status          int
	out, complaints string
}

func (o outcome) text() string { return o.out + o.complaints }

func (w *world) command(cloud aws.Config, args ...string) outcome {
	var out, complaints strings.Builder
	status := cli.Run(w.t.Context(), args, cli.Env{
		Stdin: strings.NewReader(""), Stdout: &out, Stderr: &complaints, Now: time.Now,
		Getenv: func(name string) string { return w.settings[name] },
		AWS:    func(context.Context) (aws.Config, error) { return cloud, nil },
	})
	return outcome{status, out.String(), complaints.String()}
}

// as runs a command on the deployment's ledger, and counts its calls as a person's.
func (w *world) as(person string, args ...string) outcome {
	return w.command(w.cloud.Direct(w.calls.of(person)), append(args, "--table", self.Name, "--config", self.Configuration())...)
}

// cli runs a command under the deployment's configuration, and gives the lines that it prints.
func (w *world) cli(args ...string) []string {
	w.t.Helper()
	got := w.command(w.cloud.Config(), append(args, "--config", self.Configuration())...)
	if got.status != 0 {
		w.t.Fatalf("driftledger %s: exit status %d\n%s", strings.Join(args, " "), got.status, got.complaints)
	}
	return slices.Collect(strings.Lines(got.out))
}

// doctor runs that command, with answers to the three questions that moto cannot answer as AWS would.
func (w *world) doctor(flags ...string) outcome {
	w.t.Helper()
	inspect := w.function(deployment.Inspect)
	cloud := w.cloud.Through(w.t, func(call standin.Call, send standin.Send) standin.Reply {
		switch asked := call.Request.URL; {
		case strings.HasSuffix(asked.Path, "/"+self.NameOf(deployment.Inspect)+"/invocations"):
			var health inspectjob.Health
			if err := inspect.Invoke(jsontext.Value(call.Body), &health); err != nil {
				w.t.Error(err)
			}
			return standin.JSON(http.StatusOK, health)
		case strings.Contains(asked.Path, "/event-source-mappings"):
			return w.mappingsAsIfOn(call, send)
		case asked.Query().Has("notification"): // moto sends the state bucket's events, but does not say so
			return standin.Reply{Status: http.StatusOK, Body: []byte("<NotificationConfiguration><EventBridgeConfiguration/></NotificationConfiguration>")}
		}
		return send(call)
	})
	return w.command(cloud.Config(), append([]string{"doctor", "--table", self.Name, "--timeout", "5m"}, flags...)...)
}

// mappingsAsIfOn lists a function's mappings as enabled, since the test does their work.
func (w *world) mappingsAsIfOn(call standin.Call, send standin.Send) standin.Reply {
	// moto finds a mapping only by what it was made with, which is the function's ARN.
	function := w.state.One(w.t, "aws_lambda_function", "function_name", call.Request.URL.Query().Get("FunctionName"))
	call.Request.URL.RawQuery = url.Values{"FunctionName": {function.Get("arn").Str}}.Encode()
	reply := send(call)
	reply.Body = bytes.ReplaceAll(reply.Body, []byte(`"Disabled"`), []byte(`"Enabled"`))
	reply.Header.Del("Content-Length")
	return reply
}
