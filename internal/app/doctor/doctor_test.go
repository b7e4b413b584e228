package doctor_test

import (
	"cmp"
	"context"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudtrail"
	"github.com/aws/aws-sdk-go-v2/service/eventbridge"
	"github.com/aws/aws-sdk-go-v2/service/lambda"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	"github.com/aws/aws-sdk-go-v2/service/sqs"

	"github.com/driftledger/driftledger/internal/adapter/aws/awsclient"
	"github.com/driftledger/driftledger/internal/adapter/blob"
	"github.com/driftledger/driftledger/internal/app/doctor"
	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/deployment"
	"github.com/driftledger/driftledger/internal/testkit/standin"
)

var hub = deployment.Deployment{Name: "dl", Partition: "aws", Account: "111111111111", Region: "us-east-1"}

// replies are AWS's and Slack's answers, by operation or path.
type replies map[string]string

const (
	configPath   = "/dl-111111111111-us-east-1/driftledger.yaml"
	mappingsPath = "/2015-03-31/event-source-mappings"
	denied       = `{"__type":"AccessDeniedException"}`
	notFound     = `{"__type":"ResourceNotFoundException"}`
)

var healthy = replies{
	configPath:           "version: 1\nowners: [{name: a, slack: '#Pay'}, {name: b, slack: C2}, {name: c, slack: C2}]\n",
	"DescribeTrails":     `{"trailList":[{"Name":"main","TrailARN":"arn:aws:cloudtrail:us-east-1:111111111111:trail/main","HomeRegion":"us-east-1","IsMultiRegionTrail":true,"IncludeGlobalServiceEvents":true}]}`,
	"GetTrailStatus":     `{"IsLogging":true}`,
	"GetEventSelectors":  `{"EventSelectors":[{"ReadWriteType":"All","IncludeManagementEvents":true}]}`,
	"DescribeRule":       `{"State":"ENABLED_WITH_ALL_CLOUDTRAIL_MANAGEMENT_EVENTS"}`,
	"ListTargetsByRule":  `{"Targets":[{"Id":"hub","Arn":"arn:aws:events:us-east-1:111111111111:event-bus/dl"}]}`,
	"/states":            `<NotificationConfiguration><EventBridgeConfiguration/></NotificationConfiguration>`,
	"GetQueueUrl":        `{"QueueUrl":"q"}`,
	"GetQueueAttributes": `{"Attributes":{"ApproximateNumberOfMessages":"0","ApproximateNumberOfMessagesNotVisible":"0"}}`,
	mappingsPath: `{"EventSourceMappings":[{"State":"Enabled","UUID":"u1","EventSourceArn":"arn:aws:sqs:us-east-1:111111111111:dl-ingest"},
		{"State":"Enabled","EventSourceArn":"arn:aws:sqs:us-east-1:111111111111:dl-backfill"},
		{"State":"Enabled","EventSourceArn":"arn:aws:sqs:us-east-1:111111111111:dl-sweep"},
		{"State":"Enabled","EventSourceArn":"arn:aws:sqs:us-east-1:111111111111:dl-index"},
		{"State":"Enabled","EventSourceArn":"arn:aws:dynamodb:us-east-1:111111111111:table/dl/stream/2026"}]}`,
	"GetSecretValue":          `{"SecretString":"{\"bot_token\":\"xoxb-secret\"}"}`,
	"/auth.test":              `{"ok":true,"team":"Example"}`,
	"/conversations.list":     `{"ok":true,"channels":[{"id":"C1","name":"pay","is_member":true}],"response_metadata":{"next_cursor":"next"}}`,
	"/conversations.listnext": `{"ok":true,"channels":[{"id":"C2","name":"net","is_member":true}]}`,
}

func examine(t *testing.T, changed replies, testAlert bool) doctor.Report {
	t.Helper()
	all := maps.Clone(healthy)
	maps.Copy(all, changed)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		target := r.Header.Get("X-Amz-Target")
		name := cmp.Or(target[strings.LastIndex(target, ".")+1:], strings.TrimSuffix(r.URL.Path, "/")+r.FormValue("cursor"))
		body, ok := all[name]
		if !ok {
			t.Errorf("unexpected call %s", name)
		}
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("X-OAuth-Scopes", all["scopes"])
		if strings.Contains(body, "__type") || strings.HasPrefix(body, "<Error>") {
			w.WriteHeader(http.StatusBadRequest)
		}
		if _, err := io.WriteString(w, body); err != nil {
			t.Error(err)
		}
	}))
	defer server.Close()
	cloud := (&standin.Cloud{URL: server.URL}).Config()
	cloud.Retryer = func() aws.Retryer { return aws.NopRetryer{} }
	buckets := awsclient.S3(cloud)
	cfg, configuration := doctor.Configuration(t.Context(), blob.Finder{S3: func(context.Context) (*s3.Client, error) { return buckets, nil }}, hub)
	return doctor.Run(t.Context(), time.Minute, []doctor.Check{
		configuration,
		doctor.Trail(cloudtrail.NewFromConfig(cloud)),
		doctor.Forwarders(eventbridge.NewFromConfig(cloud), hub, deployment.Manifest{Regions: []string{"eu-west-1"}}),
		doctor.StateEvents(buckets, []string{"states"}),
		doctor.Mappings(lambda.NewFromConfig(cloud), hub, deployment.Manifest{}),
		doctor.DeadLetters(sqs.NewFromConfig(cloud), hub, deployment.Manifest{}),
		doctor.Slack{Hub: hub, Secrets: secretsmanager.NewFromConfig(cloud), APIURL: server.URL, Config: cfg, TestAlert: testAlert}.Check(),
	})
}

// expect requires a result, a fix for all that is not ok, and no problem at all if the status is OK.
func expect(t *testing.T, report doctor.Report, status doctor.Status, detail string) {
	t.Helper()
	var shown strings.Builder
	screen := text.Open(&shown, func(string) string { return "" })
	report.Print(screen)
	if err := screen.Flush(); err != nil {
		t.Fatal(err)
	}
	t.Log("\n" + shown.String())
	found := false
	for _, r := range report {
		found = found || r.Status == status && strings.Contains(r.Detail, detail)
		if r.Status != doctor.OK && (r.Fix == "" || status == doctor.OK) || r.Status == doctor.Fault && status != doctor.Fault {
			t.Errorf("unexpected %+v", r)
		}
	}
	if !found {
		t.Errorf("no %s result says %q", status, detail)
	}
}

func TestAWSAndSlack(t *testing.T) {
	swap := func(name, from, to string) replies { return replies{name: strings.Replace(healthy[name], from, to, 1)} }
	const advanced = `{"AdvancedEventSelectors":[{"FieldSelectors":[{"Field":"eventCategory","Equals":["Management"]}`
	for _, c := range []struct {
		status  doctor.Status
		detail  string
		changed replies
	}{
		{doctor.OK, "The bot can post in #Pay, C2.", nil},
		{doctor.OK, "The bot can post in #Pay", replies{"scopes": "chat:write,chat:write.public", "/conversations.list": strings.Replace(healthy["/conversations.list"], `"is_member":true`, `"is_member":false`, 1)}},
		{doctor.Warning, "last attempt: Function call failed.", swap(mappingsPath, `"UUID":"u1"`, `"LastProcessingResult":"PROBLEM: Function call failed"`)},
		{doctor.OK, "logs reads and writes", replies{"GetEventSelectors": advanced + `]}]}`}},
		{doctor.OK, "Trail main", swap("DescribeTrails", "[", `[{"Name":"data","TrailARN":"data","HomeRegion":"us-east-1"},`)},
		{doctor.Fault, "no trail", replies{"DescribeTrails": `{}`}},
		{doctor.Fault, "not logging", swap("GetTrailStatus", "true", "false")},
		{doctor.Fault, "cannot deliver", swap("GetTrailStatus", "}", `,"LatestDeliveryError":"AccessDenied"}`)},
		{doctor.Fault, "other regions", swap("DescribeTrails", "true", "false")},
		{doctor.Fault, "no write management", swap("GetEventSelectors", "All", "ReadOnly")},
		{doctor.Fault, "no read management", replies{"GetEventSelectors": advanced + `,{"Field":"readOnly","Equals":["false"]}]}]}`}},
		{doctor.Unchecked, "is logging: AccessDenied", replies{"GetTrailStatus": denied}},
		{doctor.Fault, "eu-west-1 has no rule dl-forward", replies{"DescribeRule": notFound}},
		{doctor.Fault, "is disabled", replies{"DescribeRule": `{"State":"DISABLED"}`}},
		{doctor.Fault, "such as AssumeRole", replies{"DescribeRule": `{"State":"ENABLED"}`}},
		{doctor.Fault, "hub's bus", swap("ListTargetsByRule", "/dl", "/other")},
		{doctor.Unchecked, "the rules in", replies{"DescribeRule": denied}},
		{doctor.Warning, "sends no events", replies{"/states": `<NotificationConfiguration/>`}},
		{doctor.Unchecked, "bucket states", replies{"/states": `<Error><Code>AccessDenied</Code></Error>`}},
		{doctor.Fault, "driftledger.yaml:", replies{configPath: "version: 1\nownerz: []"}},
		{doctor.Fault, "is empty", replies{configPath: "\n"}},
		{doctor.Fault, "is missing", replies{configPath: `<Error><Code>NoSuchKey</Code></Error>`}},
		{doctor.Fault, "dl-jobs-dlq holds 3 messages", swap("GetQueueAttributes", "0", "3")},
		{doctor.Fault, "does not exist", replies{"GetQueueUrl": `{"__type":"com.amazonaws.sqs#QueueDoesNotExist"}`}},
		{doctor.Fault, "dl-ingest is disabled", swap(mappingsPath, "Enabled", "Disabled")},
		{doctor.Fault, "does not read the table's stream", swap(mappingsPath, "table/dl", "table/other")},
		{doctor.Fault, "has no value", replies{"GetSecretValue": notFound}},
		{doctor.Fault, "has no bot_token", replies{"GetSecretValue": `{"SecretString":"xoxb-bare"}`}},
		{doctor.Fault, "token_revoked", replies{"/auth.test": `{"ok":false,"error":"token_revoked"}`}},
		{doctor.Fault, "The bot is not in #Pay", swap("/conversations.list", `"is_member":true`, `"is_member":false`)},
		{doctor.Fault, "C2 does not exist", swap("/conversations.listnext", "C2", "C3")},
		{doctor.Unchecked, "missing_scope", replies{"/conversations.list": `{"ok":false,"error":"missing_scope"}`}},
	} {
		t.Run(c.detail, func(t *testing.T) { expect(t, examine(t, c.changed, false), c.status, c.detail) })
	}
}

func TestTestAlert(t *testing.T) {
	expect(t, examine(t, replies{"/chat.postMessage": `{"ok":true,"channel":"C1","ts":"1.1"}`}, true), doctor.OK, "Posted a test alert in C2")
	expect(t, examine(t, replies{"/chat.postMessage": `{"ok":false,"error":"not_in_channel"}`}, true), doctor.Fault, "#Pay: not_in_channel")
	byName := examine(t, replies{"/chat.postMessage": `{"ok":false,"error":"team_not_found"}`}, true)
	if !slices.ContainsFunc(byName, func(r doctor.Result) bool { return strings.Contains(r.Fix, "channel's id") }) {
		t.Errorf("team_not_found has no hint: %+v", byName)
	}
}

func TestOutOfTimeIsNoPass(t *testing.T) {
	client := cloudtrail.NewFromConfig(standin.AWS(t).Config())
	expect(t, doctor.Run(t.Context(), 0, []doctor.Check{doctor.Trail(client)}), doctor.Unchecked, "no answer in time")
}
