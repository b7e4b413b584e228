package cli_test

import (
	"archive/zip"
	"compress/gzip"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/driftledger/driftledger/events"
	"github.com/driftledger/driftledger/internal/adapter/aws/awsclient"
	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/cli"
	"github.com/driftledger/driftledger/internal/testkit/codehost"
	"github.com/driftledger/driftledger/internal/testkit/slacktest"
	"github.com/driftledger/driftledger/internal/testkit/standin"
)

var update = flag.Bool("update", false, "rewrite docs/commands.md and the scripts' expected output")

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"driftledger": func() { os.Exit(cli.Main()) }})
}

// TestScripts runs the sessions in testdata. Each has its own stand-in Slack, and AWS is a stand-in
// on which $NAME is free for a table or a bucket.
func TestScripts(t *testing.T) {
	cloud := standin.AWS(t)
	testscript.Run(t, testscript.Params{
		Dir:           "testdata",
		UpdateScripts: *update,
		Setup: func(env *testscript.Env) error {
			slack := slacktest.New(t)
			env.Values["slack"] = slack
			startSinks(t, env)
			env.Values["host"] = codehost.NewCanned(t)
			env.Vars = append(env.Vars, cloud.Env()...)
			env.Setenv("SLACK_API_URL", slack.URL)
			env.Setenv("NAME", standin.Name("cli"))
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits":  exits,
			"fits":   fits,
			"slack":  slackCommand,
			"sink":   sinkCommand,
			"host":   hostCommand,
			"unzip":  unzip,
			"gunzip": gunzip,
			"dated":  dated,
			"estate": func(ts *testscript.TestScript, _ bool, _ []string) { ts.Check(events.WriteEstate(ts.MkAbs("."))) },
			// sample NAME writes NAME.json.
			"sample": func(ts *testscript.TestScript, _ bool, args []string) {
				event, err := events.Sample(args[0])
				ts.Check(err)
				ts.Check(os.WriteFile(ts.MkAbs(args[0]+".json"), event, 0o600))
			},
			// upload FILE KEY [FILE KEY]... makes the bucket $NAME and fills it.
			"upload": func(ts *testscript.TestScript, _ bool, args []string) {
				client, bucket := awsclient.S3(cloud.Config()), ts.Getenv("NAME")
				_, err := client.CreateBucket(t.Context(), &s3.CreateBucketInput{Bucket: &bucket})
				ts.Check(err)
				for ; len(args) > 0; args = args[2:] {
					_, err := client.PutObject(t.Context(), &s3.PutObjectInput{Bucket: &bucket, Key: &args[1], Body: strings.NewReader(ts.ReadFile(args[0]))})
					ts.Check(err)
				}
			},
		},
	})
}

// exits STATUS COMMAND... requires one exit status, where "!" would take any but 0.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	status := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		status, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit status %d, want %s", status, args[0])
	}
}

// fits requires that the last output reads on a plain, 80-column screen.
func fits(ts *testscript.TestScript, _ bool, _ []string) {
	for line := range strings.SplitSeq(ts.ReadFile("stdout"), "\n") {
		if text.Width(line) > 80 || strings.ContainsFunc(line, text.Unsafe) {
			ts.Fatalf("too wide, or not plain text: %q", line)
		}
	}
}

// slack down|up|messages|blocks|archive CHANNEL
func slackCommand(ts *testscript.TestScript, _ bool, args []string) {
	server := ts.Value("slack").(*slacktest.Server)
	switch args[0] {
	case "down":
		server.FailAll(slacktest.Failure{Status: http.StatusServiceUnavailable})
	case "up":
		server.FailAll(slacktest.Failure{})
	case "archive":
		server.Refuse(args[1], "is_archived")
	case "blocks":
		for _, m := range server.Messages() {
			_, err := fmt.Fprintln(ts.Stdout(), m)
			ts.Check(err)
		}
	case "messages":
		var lines strings.Builder
		for _, m := range server.Messages() {
			fmt.Fprintf(&lines, "%s (%d updates) %s\n", m.Channel, m.Updates, m.Text)
		}
		_, err := fmt.Fprint(ts.Stdout(), lines.String())
		ts.Check(err)
	default:
		ts.Fatalf("usage: slack down|up|messages|blocks|archive CHANNEL")
	}
}

// host PATH FILE has the stand-in for the code hosts reply with a file, and sets the variables that lead to it.
func hostCommand(ts *testscript.TestScript, _ bool, args []string) {
	host := ts.Value("host").(*codehost.Canned)
	host.Set(args[0], ts.ReadFile(args[1]))
	for name, value := range host.Env() {
		ts.Setenv(name, value)
	}
}

// dated FILE TIME sets a file's modification time.
func dated(ts *testscript.TestScript, _ bool, args []string) {
	at, err := time.Parse(time.RFC3339, args[1])
	ts.Check(err)
	ts.Check(os.Chtimes(ts.MkAbs(args[0]), at, at))
}

// gunzip FROM TO
func gunzip(ts *testscript.TestScript, _ bool, args []string) {
	r, err := gzip.NewReader(strings.NewReader(ts.ReadFile(args[0])))
	ts.Check(err)
	content, err := io.ReadAll(r)
	ts.Check(err)
	ts.Check(os.WriteFile(ts.MkAbs(args[1]), content, 0o600))
}

// unzip ZIP NAME prints one file of a zip.
func unzip(ts *testscript.TestScript, _ bool, args []string) {
	archive, err := zip.OpenReader(ts.MkAbs(args[0]))
	ts.Check(err)
	content, err := fs.ReadFile(archive, args[1])
	ts.Check(errors.Join(err, archive.Close()))
	_, err = ts.Stdout().Write(content)
	ts.Check(err)
}
