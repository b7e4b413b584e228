package cli_test

import (
	"context"
	"fmt"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/adapter/aws/awsclient"
	"github.com/driftledger/driftledger/internal/app"
	"github.com/driftledger/driftledger/internal/cli"
	"github.com/driftledger/driftledger/internal/deployment"
	"github.com/driftledger/driftledger/internal/ingest"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/store"
	"github.com/driftledger/driftledger/internal/testkit/standin"
	"github.com/driftledger/driftledger/internal/testkit/storetest"
	"github.com/driftledger/driftledger/internal/testkit/story"
)

// onCloud runs a command that must succeed against a stand-in AWS.
func onCloud(t *testing.T, cloud *standin.Cloud, stdin string, args ...string) (stdout, stderr string) {
	t.Helper()
	var out, log strings.Builder
	env := plainEnv(&out, &log)
	env.Stdin = strings.NewReader(stdin)
	env.AWS = func(context.Context) (aws.Config, error) { return cloud.Config(), nil }
	if status := cli.Run(t.Context(), args, env); status != 0 {
		t.Fatalf("%v: status %d: %s", args, status, &log)
	}
	return out.String(), log.String()
}

func TestScanOfATableGuardsItsDeployment(t *testing.T) {
	t.Chdir(t.TempDir())
	cloud := standin.AWS(t)
	table := storetest.Table(t, cloud)
	described, err := dynamodb.NewFromConfig(cloud.Config()).DescribeTable(t.Context(), &dynamodb.DescribeTableInput{TableName: &table})
	if err != nil {
		t.Fatal(err)
	}
	self, _ := deployment.OfTable(*described.Table.TableArn)
	disable := func(rule string) string {
		return fmt.Sprintf(`{"eventID": %[1]q, "eventTime": "2026-03-02T09:00:00Z", "eventSource": "events.amazonaws.com", "eventName": "DisableRule",
			"awsRegion": "eu-west-1", "recipientAccountId": %[2]q, "readOnly": false, "requestParameters": {"name": %[1]q},
			"userIdentity": {"type": "IAMUser", "accountId": %[2]q, "arn": "arn:aws:iam::%[2]s:user/dana"}}`, rule, self.Account)
	}
	own := self.NameOf(deployment.Ingest)
	onCloud(t, cloud, disable(own)+disable("nightly"), "scan", "--table", table, "-")
	for rule, want := range map[string]bool{own: true, "nightly": false} {
		line, _ := onCloud(t, cloud, "", "changes", "--table", table, "--resource", rule, "--format", "jsonl")
		if severity := gjson.Get(line, "severity").Str; severity == "" || (severity == "critical") != want {
			t.Errorf("disabling %s has the severity %q", rule, severity)
		}
	}

	refusing := cloud.Through(t, standin.On(standin.Refuse("AccessDeniedException"), "DescribeTable"))
	if _, stderr := onCloud(t, refusing, disable(own), "scan", "--table", table, "-"); !strings.Contains(stderr, "allow dynamodb:DescribeTable") {
		t.Errorf("a scan without the guard did not say so: %s", stderr)
	}
}

func TestScanOfATableWaitsForAnotherWriterOfAState(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("network.tfstate", []byte(story.StateFile(1, story.Group("web", "sg-00000001"))), 0o600); err != nil {
		t.Fatal(err)
	}
	cloud := standin.AWS(t)
	table := storetest.Table(t, cloud)
	var refused atomic.Bool
	contended := cloud.Through(t, func(call standin.Call, send standin.Send) standin.Reply {
		takesLease := call.Operation == "PutItem" && strings.Contains(string(call.Body), "hold")
		if takesLease && !refused.Swap(true) {
			return standin.Refuse("ConditionalCheckFailedException")(call, send)
		}
		return send(call)
	})
	stdout, _ := onCloud(t, contended, "", "scan", "--table", table, "--state", "network.tfstate")
	if !refused.Load() || !strings.Contains(stdout, "1 resource in 1 state") {
		t.Errorf("refused: %t; output: %s", refused.Load(), stdout)
	}
}

func TestADecisionOnATableHasTheCallersIdentityAndTheHubsApprovers(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("driftledger.yaml", []byte("approvers: [intern@example.com]"), 0o600); err != nil {
		t.Fatal(err)
	}
	cloud := standin.AWS(t)
	table := storetest.Table(t, cloud)
	described, err := dynamodb.NewFromConfig(cloud.Config()).DescribeTable(t.Context(), &dynamodb.DescribeTableInput{TableName: &table})
	if err != nil {
		t.Fatal(err)
	}
	onCloud(t, cloud, `{"eventID": "1", "eventTime": "2026-03-02T09:00:00Z", "eventSource": "events.amazonaws.com", "eventName": "DisableRule",
		"awsRegion": "eu-west-1", "recipientAccountId": "111111111111", "readOnly": false, "requestParameters": {"name": "nightly"},
		"userIdentity": {"type": "IAMUser", "accountId": "111111111111", "arn": "arn:aws:iam::111111111111:user/dana"}}`, "scan", "--table", table, "-")
	line, _ := onCloud(t, cloud, "", "findings", "--table", table, "--format", "jsonl")
	id := gjson.Get(line, "id").Str
	onCloud(t, cloud, "", "exception", "request", id, "--table", table, "--by", "mei", "--until", "7d", "--reason", "a trial")

	hub, _ := deployment.OfTable(*described.Table.TableArn)
	buckets := awsclient.S3(cloud.Config())
	if _, err := buckets.CreateBucket(t.Context(), &s3.CreateBucketInput{Bucket: new(hub.Bucket())}); err != nil {
		t.Fatal(err)
	}
	deployed := &s3.PutObjectInput{Bucket: new(hub.Bucket()), Key: new("driftledger.yaml"), Body: strings.NewReader("approvers: [omar@example.com]")}
	if _, err := buckets.PutObject(t.Context(), deployed); err != nil {
		t.Fatal(err)
	}
	var out, log strings.Builder
	env := plainEnv(&out, &log)
	env.AWS = func(context.Context) (aws.Config, error) { return cloud.Config(), nil }
	cli.Run(t.Context(), []string{"exception", "approve", id, "--table", table, "--by", "intern@example.com"}, env)
	if !strings.Contains(log.String(), "not among") {
		t.Errorf("an approver from the caller's own file got: %s%s", &out, &log)
	}
	onCloud(t, cloud, "", "exception", "approve", id, "--table", table, "--by", "omar@example.com")

	l := ledger.New(storetest.Open(t, cloud, table), time.Now)
	decisions, err := l.DecisionsOn(t.Context(), id)
	if err != nil || len(decisions) != 2 {
		t.Fatalf("got %+v, %v", decisions, err)
	}
	for i, approver := range []string{"intern@", "omar@"} {
		text, _, err := ingest.Configuration(t.Context(), l, decisions[i].Config)
		if err != nil || !strings.Contains(string(text), approver) || !strings.HasPrefix(decisions[i].Identity, "arn:aws:") {
			t.Errorf("%+v was checked under %q, %v", decisions[i], text, err)
		}
	}
}

func TestAHubsTableIsWrittenUnderTheHubsConfiguration(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("driftledger.yaml", []byte("version: 1\naccounts: {'111111111111': leftover}"), 0o600); err != nil {
		t.Fatal(err)
	}
	cloud := standin.AWS(t)
	table := storetest.Table(t, cloud)
	// The caller may not read the hub's bucket, so the functions' copy serves.
	copied := store.Item{Key: app.ConfigCopyKey("s3://hub/driftledger.yaml"), Version: 1, Body: []byte(`automation: [{name: backups, roles: ["arn:aws:iam::*:role/backups"]}]`)}
	if err := store.PutAll(t.Context(), storetest.Open(t, cloud, table), store.Write{Item: copied}); err != nil {
		t.Fatal(err)
	}
	record := string(store.Encode(story.Caller{Role: "backups", Session: "nightly", Key: "ASIA1"}.CreateLogs(story.At(0), "audit", "")))
	origin := func() string {
		line, _ := onCloud(t, cloud, "", "changes", "--table", table, "--format", "jsonl")
		return gjson.Get(line, "origin").Str
	}

	_, stderr := onCloud(t, cloud, record, "scan", "--table", table, "-")
	if got := origin(); got != "automation" || !strings.Contains(stderr, "driftledger.yaml is not the hub's configuration") {
		t.Errorf("with a leftover file, the origin is %q: %s", got, stderr)
	}

	var out, log strings.Builder
	env := plainEnv(&out, &log)
	env.Stdin, env.AWS = strings.NewReader(record), func(context.Context) (aws.Config, error) { return cloud.Config(), nil }
	status := cli.Run(t.Context(), []string{"scan", "--table", table, "--config", "driftledger.yaml", "-"}, env)
	if got := origin(); status != 1 || got != "automation" || !strings.Contains(log.String(), "--force-config") {
		t.Errorf("with --config, the status is %d and the origin %q: %s", status, got, &log)
	}

	onCloud(t, cloud, record, "scan", "--table", table, "--config", "driftledger.yaml", "--force-config", "-")
	if got := origin(); got != "sdk" {
		t.Errorf("with --force-config, the origin is %q", got)
	}
}
