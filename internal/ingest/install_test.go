package ingest_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/driftledger/driftledger/internal/change/origin"
	"github.com/driftledger/driftledger/internal/change/severity"
	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/deployment"
	"github.com/driftledger/driftledger/internal/ingest"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/testkit/story"
)

const (
	hubBus      = "arn:aws:events:eu-west-1:999999999999:event-bus/driftledger"
	forwardRole = "driftledger-forward-eu-west-1"
	forwardDLQ  = "https://sqs.eu-west-1.amazonaws.com/111111111111/driftledger-forward-dlq"
	withReads   = "ENABLED_WITH_ALL_CLOUDTRAIL_MANAGEMENT_EVENTS"
	stackName   = "StackSet-driftledger-forward-0f0e6a4c-7f5b-4c57-9d5e-3b1f0c9a7e21"
	stackARN    = "arn:aws:cloudformation:eu-west-1:111111111111:stack/" + stackName + "/5d1c0a7e-93b2-11f0-8f48-0a1b2c3d4e5f"
)

var stackSet = story.Caller{Role: "stacksets-exec-5d1c0a7e93b2f4865d1c0a7e93b2f486", Session: "AWSCloudFormation", Key: "ASIASTACK", Agent: "cloudformation.amazonaws.com"}

// An apiCall is SERVICE:NAME and its request.
type apiCall struct{ name, request string }

func (c apiCall) by(who story.Caller, invokedBy string) *cloudtrail.Record {
	service, name, _ := strings.Cut(c.name, ":")
	r := who.Call(at(1), service, name, c.request, "")
	r.Identity.InvokedBy = invokedBy
	return r
}

func putRule(state, pattern string) apiCall {
	return apiCall{"events:PutRule", fmt.Sprintf(`{"name":"driftledger-forward","state":%q,"eventPattern":%q}`, state, pattern)}
}

func putTarget(arn string) apiCall {
	return apiCall{"events:PutTargets", fmt.Sprintf(`{"rule":"driftledger-forward","targets":[{"id":"hub","arn":%q,"roleArn":"arn:aws:iam::111111111111:role/%s"}]}`, arn, forwardRole)}
}

func policy(statement string) string {
	return fmt.Sprintf("%q", `{"Version":"2012-10-17","Statement":[{`+statement+`}]}`)
}

func createRole(name, principal string) apiCall {
	return apiCall{"iam:CreateRole", `{"roleName":"` + name + `","assumeRolePolicyDocument":` + policy(`"Effect":"Allow","Action":"sts:AssumeRole","Principal":`+principal) + `}`}
}

func putRolePolicy(action string) apiCall {
	return apiCall{"iam:PutRolePolicy", `{"roleName":"` + forwardRole + `","policyName":"driftledger-forward","policyDocument":` +
		policy(`"Effect":"Allow","Action":"`+action+`","Resource":"`+hubBus+`"`) + `}`}
}

func setQueuePolicy(principal string) apiCall {
	return apiCall{"sqs:SetQueueAttributes", `{"queueUrl":"` + forwardDLQ + `","attributes":{"Policy":` + policy(`"Effect":"Allow","Action":"sqs:SendMessage","Principal":`+principal) + `}}`}
}

// playOnHub gives a hub one record, as it would read it, under a configuration with some more lines.
func playOnHub(t *testing.T, more string, unforwarded bool, r *cloudtrail.Record) *story.Stage {
	t.Helper()
	s := story.New(t, inMemory(t))
	s.Configure(story.Configuration + more)
	digest := sha256.Sum256([]byte("driftledger-forward " + withReads + " " + modulePattern(t)))
	s.Self = deployment.Deployment{Name: "driftledger", Partition: "aws", Account: "999999999999", Region: "eu-west-1", Rules: []string{fmt.Sprintf("%x", digest)}}
	s.Unforwarded = unforwarded
	detail, err := json.Marshal(r)
	if err == nil {
		r, err = cloudtrail.ParseEvent(fmt.Appendf(nil, `{"source":"aws.events","detail-type":"AWS API Call via CloudTrail","detail":%s}`, detail))
	}
	if err != nil {
		t.Fatal(err)
	}
	s.Play(r)
	// Judged again from a laptop, it stays as it is.
	s.Self, s.Unforwarded = deployment.Deployment{}, false
	reclassify(t, s, at(0))
	return s
}

func modulePattern(t *testing.T) string {
	t.Helper()
	text, err := os.ReadFile("../../infra/modules/rules/changes.json")
	pattern := jsontext.Value(text)
	if err != nil || pattern.Canonicalize() != nil {
		t.Fatalf("read the module's pattern: %v", err)
	}
	return string(pattern)
}

func wantOneCritical(t *testing.T, s *story.Stage) {
	t.Helper()
	if found := s.Findings(); len(found) != 1 || found[0].Severity != severity.Critical {
		t.Errorf("want one critical finding, got %+v", found)
	}
}

func TestTheStackSetBuildsTheForwarderQuietly(t *testing.T) {
	const eventBridge = `{"Service":"events.amazonaws.com"}`
	for _, c := range []apiCall{
		{"cloudformation:CreateStack", `{"stackName":"` + stackName + `"}`},
		{"cloudformation:UpdateStack", `{"stackName":"` + stackARN + `"}`},
		createRole(forwardRole, eventBridge),
		putRolePolicy("events:PutEvents"),
		{"iam:AttachRolePolicy", `{"roleName":"driftledger-forward-read","policyArn":"arn:aws:iam::aws:policy/SecurityAudit"}`},
		{"sqs:CreateQueue", `{"queueName":"driftledger-forward-dlq","attributes":{"MessageRetentionPeriod":"1209600"}}`},
		setQueuePolicy(eventBridge),
		putRule(withReads, modulePattern(t)),
		putTarget(hubBus),
		{"monitoring:PutMetricAlarm", `{"alarmName":"driftledger-forward-dlq","threshold":0}`},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := playOnHub(t, "", false, c.by(stackSet, "cloudformation.amazonaws.com"))
			if changes := s.Changes(ledger.Filter{}); len(changes) != 1 || changes[0].Origin != origin.Automation || len(s.Findings()) != 0 {
				t.Errorf("got %+v, and findings %+v", changes[0], s.Findings())
			}
		})
	}
}

func TestTamperingThroughAStackIsCriticalEvenIfStackSetsAreTrusted(t *testing.T) {
	const trusted = "automation: [{name: stacksets, roles: [\"arn:aws:iam::*:role/stacksets-exec-*\"]}]\n"
	for _, c := range []apiCall{
		{"cloudformation:DeleteStack", `{"stackName":"` + stackARN + `"}`},
		{"events:DeleteRule", `{"name":"driftledger-forward"}`},
		{"events:DisableRule", `{"name":"driftledger-forward"}`},
		{"events:RemoveTargets", `{"rule":"driftledger-forward","ids":["hub"]}`},
		putRule("DISABLED", modulePattern(t)),
		putRule("ENABLED", modulePattern(t)),
		putRule(withReads, `{"source":["aws.nothing"]}`),
		putTarget("arn:aws:events:eu-west-1:666666666666:event-bus/driftledger"),
		createRole(forwardRole, `{"AWS":"arn:aws:iam::666666666666:root"}`),
		createRole("driftledger-forward-admin", `{"Service":"events.amazonaws.com"}`),
		putRolePolicy("events:DescribeRule"),
		{"iam:AttachRolePolicy", `{"roleName":"driftledger-forward-read","policyArn":"arn:aws:iam::aws:policy/AdministratorAccess"}`},
		setQueuePolicy(`"*"`),
	} {
		t.Run(c.name, func(t *testing.T) {
			wantOneCritical(t, playOnHub(t, "", true, c.by(stackSet, "cloudformation.amazonaws.com")))
			wantOneCritical(t, playOnHub(t, trusted, false, c.by(stackSet, "cloudformation.amazonaws.com")))
		})
	}
}

func TestWhoElseMayBuildTheForwarder(t *testing.T) {
	laptop, rule := story.Pipeline("admin", "ASIALAPTOP"), putRule(withReads, modulePattern(t))
	wantOneCritical(t, playOnHub(t, "", true, rule.by(stackSet, ""))) // a role that only has the name
	wantOneCritical(t, playOnHub(t, "", true, rule.by(dana, "")))
	wantOneCritical(t, playOnHub(t, "", false, rule.by(laptop, "")))
	wantFindings(t, playOnHub(t, "", true, rule.by(laptop, "")))
	wantFindings(t, playOnHub(t, "", false, putTarget(hubBus).by(laptop, "")))
	wantFindings(t, playOnHub(t, "", false, apiCall{"cloudformation:CreateStackInstances", `{"stackSetName":"driftledger-forward"}`}.by(laptop, "")))

	other := playOnHub(t, "", false, apiCall{"events:PutRule", `{"name":"payments"}`}.by(stackSet, "cloudformation.amazonaws.com"))
	if len(other.Findings()) != 1 {
		t.Errorf("the StackSet's role is trusted with what is not driftledger's: %+v", other.Findings())
	}
}

func TestOnlyTheFirstValueOfSlacksSecretIsQuiet(t *testing.T) {
	s := story.New(t, inMemory(t))
	s.Self, s.Clock = deployment.Deployment{Name: "driftledger", Account: story.Account}, at(0)
	if err := ingest.NoteEmptySecret(t.Context(), s.Ledger, deployment.SlackSecret); err != nil {
		t.Fatal(err)
	}
	s.Clock = at(60)
	s.Play(dana.Call(at(4), "secretsmanager", "PutSecretValue", `{"secretId":"driftledger-slack"}`, ""))
	wantFindings(t, s)
	s.Play(dana.Call(at(30), "secretsmanager", "PutSecretValue", `{"secretId":"driftledger-slack"}`, ""))
	wantOneCritical(t, s)
}
