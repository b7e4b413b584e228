package jobsfn_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"

	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/lambda"
	"github.com/driftledger/driftledger/internal/lambda/jobevent"
	"github.com/driftledger/driftledger/internal/lambda/jobsfn"
	"github.com/driftledger/driftledger/internal/testkit/codehost"
	"github.com/driftledger/driftledger/internal/testkit/lambdaenv"
	"github.com/driftledger/driftledger/internal/testkit/standin"
	"github.com/driftledger/driftledger/internal/testkit/story"
)

const logsCode = `resource "aws_cloudwatch_log_group" "orders" {
  name              = "orders"
  retention_in_days = 30
}
`

// drifted gives a deployment in which someone has shortened a log group's retention. more is added to its state's entry.
func drifted(t *testing.T, more string) polled {
	t.Helper()
	p := newPolled(t, "name: network, source: none")
	p.configure(fmt.Sprintf(`name: network, source: "s3://%s/network.tfstate", code: "s3://%[1]s/code/"%s`, p.Bucket, more))
	p.Put("code/main.tf", []byte(logsCode))
	p.Put("network.tfstate", []byte(story.StateFile(1, story.Logs("orders", "orders", 30))))
	p.poll(time.Hour, 1)
	rt, err := lambda.Connect(t.Context(), p.Host(p.Cloud))
	must(t, err)
	service, err := rt.Service(t.Context())
	must(t, err)
	_, err = service.Ingester().Record(t.Context(), []*cloudtrail.Record{story.Console("dana@example.com").Retain(p.Now().UTC().Truncate(time.Second), "orders", 7)})
	must(t, err)
	return p
}

// keep runs the job for the one finding, and gives what the person who pressed is told.
func (p polled) keep() string {
	p.t.Helper()
	press := jobevent.Press{Finding: p.Findings()[0].ID, By: "lee@example.com", ResponseURL: p.Slack.ResponseURL()}
	_, err := lambdaenv.Start(p.Deployment, p.Cloud, jobsfn.New)(p.t.Context(), jobsfn.Event{Job: jobevent.Keep, Press: press})
	must(p.t, err)
	responses := p.Slack.Responses()
	return responses[len(responses)-1].String()
}

func TestKeepShowsThePatchIfNoRepositoryIsSet(t *testing.T) {
	if told := drifted(t, "").keep(); !strings.Contains(told, "\n+  retention_in_days = 7\n") {
		t.Errorf("got:\n%s", told)
	}
}

func TestKeepOpensOnePullRequest(t *testing.T) {
	for kind, names := range map[string]struct{ token, api string }{
		"github": {"GITHUB_TOKEN", "GITHUB_API_URL"},
		"gitlab": {"GITLAB_TOKEN", "CI_API_V4_URL"},
	} {
		t.Run(kind, func(t *testing.T) {
			p, host := drifted(t, `, repository: "`+kind+`:acme/infra"`), codehost.New(t, codehost.Files{"main.tf": logsCode})
			secret := standin.Name("token")
			_, err := secretsmanager.NewFromConfig(p.Cloud.Config()).CreateSecret(t.Context(), &secretsmanager.CreateSecretInput{
				Name: &secret, SecretString: new(host.Env()[names.token]),
			})
			must(t, err)
			p.Settings["DRIFTLEDGER_CODE_HOST"], p.Settings["DRIFTLEDGER_CODE_HOST_SECRET"] = kind, secret
			p.Settings["DRIFTLEDGER_CODE_HOST_API"] = host.Env()[names.api]

			first, second := p.keep(), p.keep()
			opened := host.Requests()
			if len(opened) != 1 || first != second || !strings.Contains(first, opened[0].URL) || p.Findings()[0].PullRequest != opened[0].URL {
				t.Errorf("opened %+v, and told:\n%s\n%s", opened, first, second)
			}
		})
	}
}
