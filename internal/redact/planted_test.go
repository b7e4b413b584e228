package redact_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/cli"
	"github.com/driftledger/driftledger/internal/testkit/slacktest"
	"github.com/driftledger/driftledger/internal/testkit/story"
)

const configuration = `
pipelines: [{name: ci, roles: ["arn:aws:iam::*:role/ci"]}]
owners: [{name: team, slack: "#team"}]
default_owner: team
states: [{name: main, source: main.tfstate, code: code, account: "111111111111", region: eu-west-1}]
`

// A plant is a line of a file in testdata, with its secret filled in.
type plant struct{ line, secret string }

func plants(t *testing.T, file string) []plant {
	text, err := os.ReadFile(filepath.Join("testdata", file))
	if err != nil {
		t.Fatal(err)
	}
	var all []plant
	for i, line := range strings.Split(strings.TrimSpace(string(text)), "\n")[1:] {
		secret := "abcdefghijklmnopqrstuvwxyz" // for a line that spells its own
		switch {
		case strings.Contains(line, "§"):
			secret = fmt.Sprintf("canary%03d", i)
		case strings.Contains(line, "¶"):
			secret = fmt.Sprintf("q7Lx2VbN9tRk4ZpW8mHc3YdF6sJg%03dA", i)
		}
		all = append(all, plant{strings.NewReplacer("§", secret, "¶", secret).Replace(line), secret})
	}
	return all
}

// estate is a working directory, and all that was printed or sent from it.
type estate struct {
	t       *testing.T
	slack   *slacktest.Server
	printed strings.Builder
}

func newEstate(t *testing.T) *estate {
	t.Chdir(t.TempDir())
	e := &estate{t: t, slack: slacktest.New(t)}
	if err := os.Mkdir("code", 0o750); err != nil {
		t.Fatal(err)
	}
	e.write("driftledger.yaml", configuration)
	e.write("main.tfstate", story.StateFile(1))
	e.write("code/main.tf", "")
	return e
}

func (e *estate) write(name, text string) {
	if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
		e.t.Fatal(err)
	}
	if err := os.Chtimes(name, story.At(0), story.At(0)); err != nil {
		e.t.Fatal(err)
	}
}

func (e *estate) run(line string) string {
	var out strings.Builder
	settings := map[string]string{"SLACK_BOT_TOKEN": "xoxb-test", "SLACK_API_URL": e.slack.URL}
	status := cli.Run(e.t.Context(), strings.Fields(line), cli.Env{
		Stdin: strings.NewReader(""), Stdout: &out, Stderr: &e.printed,
		Now:    func() time.Time { return story.At(60) },
		Getenv: func(name string) string { return settings[name] },
	})
	if status != 0 {
		e.t.Fatalf("driftledger %s: exit status %d\n%s", line, status, &e.printed)
	}
	e.printed.WriteString(out.String())
	return out.String()
}

func (e *estate) scan(id, service, call, members string) {
	e.write("trail.json", fmt.Sprintf(`{"eventID":%q,"eventTime":%q,"eventSource":"%s.amazonaws.com","eventName":%q,
		"awsRegion":"eu-west-1","userIdentity":{"type":"IAMUser","accountId":"111111111111","userName":"dana"},%s}`,
		id, story.At(10).Format(time.RFC3339), service, call, members))
	e.run("explain --format jsonl trail.json")
	e.run("scan --notify trail.json")
	for _, change := range gjson.Get(e.run("changes --format jsonl"), "..#.event_id").Array() {
		e.run("show " + change.Str)
		e.run("show --format json " + change.Str)
	}
}

func (e *estate) wantNowhere(p plant) {
	e.run("ledger export --out dump.jsonl.gz")
	packed, err := os.ReadFile("dump.jsonl.gz")
	if err != nil {
		e.t.Fatal(err)
	}
	unpacked, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		e.t.Fatal(err)
	}
	dump, err := io.ReadAll(unpacked)
	if err != nil {
		e.t.Fatal(err)
	}
	for where, text := range map[string]string{"the ledger": string(dump), "the output": e.printed.String(), "Slack": fmt.Sprint(e.slack.Messages())} {
		if strings.Contains(text, p.secret) {
			e.t.Errorf("reached %s: %s", where, p.line)
		}
	}
}

func TestSecretsInRecordsStayOut(t *testing.T) {
	for _, p := range plants(t, "records.txt") {
		fields := strings.SplitN(p.line, " ", 3)
		t.Run(fields[1], func(t *testing.T) {
			e := newEstate(t)
			e.scan("e1", fields[0], fields[1], fields[2])
			e.wantNowhere(p)
		})
	}
}

func TestSecretsInStatesPlansAndCodeStayOut(t *testing.T) {
	const function = "arn:aws:lambda:eu-west-1:111111111111:function:f"
	for _, p := range plants(t, "resources.txt") {
		typ, attributes, _ := strings.Cut(p.line, " ")
		t.Run(typ, func(t *testing.T) {
			e := newEstate(t)
			stored := `{"id":"f",` + attributes[1:]
			if typ == "aws_lambda_function" {
				stored = `{"arn":"` + function + `",` + stored[1:]
			}
			e.write("main.tfstate", story.StateFile(1, story.Resource(typ, "it", stored)))
			e.write("code/main.tf.json", fmt.Sprintf(`{"resource":{%q:{"it":%s}}}`, typ, attributes))
			e.write("plan.json", fmt.Sprintf(`{"format_version":"1.2","timestamp":%q,"complete":true,
				"resource_drift":[%[2]s],"resource_changes":[%[2]s]}`, story.At(20).Format(time.RFC3339),
				fmt.Sprintf(`{"address":"%s.it","mode":"managed","type":%[1]q,"change":{"actions":["update"],"before":%s,"after":{"id":"f"}}}`, typ, stored)))
			// A change to a tag shows the value that the state had.
			e.scan("e1", "lambda", "TagResource20170331v2",
				`"requestParameters":{"resource":"`+function+`","tags":{"database":"a","repo":"a","note":"a","db_pass":"a"}}`)
			e.run("plan --name main plan.json")
			e.run("scan --notify")
			e.run("findings --format jsonl")
			e.wantNowhere(p)
		})
	}
}
