package jobsfn_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"

	"github.com/driftledger/driftledger/internal/deployment"
	"github.com/driftledger/driftledger/internal/lambda/ingestfn"
	"github.com/driftledger/driftledger/internal/lambda/jobsfn"
	"github.com/driftledger/driftledger/internal/store"
	"github.com/driftledger/driftledger/internal/testkit/lambdaenv"
	"github.com/driftledger/driftledger/internal/testkit/standin"
	"github.com/driftledger/driftledger/internal/testkit/storetest"
)

func TestMessagesWaitForSlacksSecret(t *testing.T) {
	d := lambdaenv.New(t, standin.AWS(t))
	secret := standin.Name("empty")
	d.Settings["DRIFTLEDGER_SLACK_SECRET"] = secret
	d.Deliver(lambdaenv.Start(d, d.Cloud, ingestfn.New), d.Sample("console-opens-port"))
	jobs := lambdaenv.Start(d, d.Cloud, jobsfn.New)
	for _, job := range []string{"alerts", "digest", "escalate"} {
		_, err := jobs(t.Context(), jobsfn.Event{Job: job})
		must(t, err)
	}
	if d.Slack.Calls() != 0 {
		t.Fatal("Slack was called with no token")
	}

	_, err := secretsmanager.NewFromConfig(d.Cloud.Config()).CreateSecret(t.Context(), &secretsmanager.CreateSecretInput{
		Name: &secret, SecretString: new(`{"bot_token": "xoxb-test"}`),
	})
	must(t, err)
	_, err = jobs(t.Context(), jobsfn.Event{Job: "alerts"})
	if err != nil || len(d.Slack.Messages()) != 1 {
		t.Errorf("got %v and error %v, want the alert that waited", d.Slack.Messages(), err)
	}
}

func TestANewDeploymentSendsNoDigestOfTheWeekBeforeIt(t *testing.T) {
	d := lambdaenv.New(t, standin.AWS(t))
	d.Skip(time.Until(time.Date(2026, 9, 16, 12, 0, 0, 0, time.UTC))) // the day after the sample, a Wednesday
	d.Deliver(lambdaenv.Start(d, d.Cloud, ingestfn.New), d.Sample("pipeline-apply"))
	fire(t, d, "digest", 0)
	if len(d.Slack.Messages()) != 0 {
		t.Errorf("sent %v", d.Slack.Messages())
	}
	d.Skip(7 * 24 * time.Hour)
	fire(t, d, "digest", 0)
	if len(d.Slack.Messages()) == 0 {
		t.Error("its first week has no digest")
	}
}

func TestTheSweepWaitsForATrailAndThenStartsFromItsFirstAttempt(t *testing.T) {
	for name, refused := range map[string]func(standin.Call) bool{
		"listing": func(call standin.Call) bool { return call.Request.URL.Query().Has("list-type") },
		"reading": func(call standin.Call) bool { return strings.HasSuffix(call.Request.URL.Path, ".json.gz") },
	} {
		t.Run(name, func(t *testing.T) {
			d := lambdaenv.New(t, standin.AWS(t))
			d.Settings["DRIFTLEDGER_TRAIL"], d.Settings["DRIFTLEDGER_SWEEP_QUEUE"] = "s3://"+d.Bucket+"/o-a1b2c3d4e5/", "unused"
			closed := d.Cloud.Through(t, func(call standin.Call, send standin.Send) standin.Reply {
				if refused(call) {
					return standin.Reply{Status: http.StatusForbidden, Body: []byte("<Error><Code>AccessDenied</Code></Error>")}
				}
				return send(call)
			})
			sweep := func(cloud *standin.Cloud) error {
				_, err := lambdaenv.Start(d, cloud, jobsfn.New)(t.Context(), jobsfn.Event{Job: "sweep"})
				return err
			}
			d.Skip(-time.Minute)
			must(t, sweep(closed))
			d.Skip(15 * time.Minute)
			d.Put("o-a1b2c3d4e5/AWSLogs/o-a1b2c3d4e5/111111111111/CloudTrail/eu-west-1/"+d.Now().UTC().Format("2006/01/02/1504")+".json.gz", []byte("{}"))
			must(t, sweep(closed))
			d.Skip(15 * time.Minute)
			fire(t, d, "sweep", 1)
			if name == "listing" && sweep(closed) == nil {
				t.Error("a trail that was readable is no longer, and the sweep passed")
			}
		})
	}
}

func TestAnEmptySinksSecretIsNoted(t *testing.T) {
	d := lambdaenv.New(t, standin.AWS(t))
	d.Settings["DRIFTLEDGER_SINKS_SECRET"] = standin.Name("empty")
	fire(t, d, "alerts", 0)
	noted, err := store.Table[time.Time]{Store: storetest.Open(t, d.Cloud, d.Table), Partition: "%secret"}.Get(t.Context(), string(deployment.SinksSecret))
	if err != nil || noted.IsZero() {
		t.Errorf("noted at %v, error %v", noted, err)
	}
}
