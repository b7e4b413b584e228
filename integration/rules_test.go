//go:build integration

package integration

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/deployment"
)

// call is the event of an API call, with more fields of its record.
func call(service, name string, fields ...string) event {
	return record("AwsApiCall", service, name, fields...)
}

func record(eventType, service, name string, fields ...string) event {
	base := fmt.Sprintf(`"eventType":%q,"eventSource":"%s.amazonaws.com","eventName":%q,"eventID":"id","recipientAccountId":%q`,
		eventType, service, name, self.Account)
	return eventOf("{" + strings.Join(append(fields, base), ",") + "}")
}

func (h *hub) rulesForwardWhatMatters(t *testing.T) {
	const (
		write  = `"readOnly":false,"eventCategory":"Management","managementEvent":true`
		read   = `"readOnly":true,"eventCategory":"Management","managementEvent":true`
		person = `"userIdentity":{"type":"AssumedRole"}`
		role   = `"requestParameters":{"roleArn":"arn:aws:iam::123456789012:role/ci/terraform-apply"}`
	)
	h.take(t, self.NameOf(deployment.Index)) // S3 tests the inbox's notification as it is made
	forged := call("ec2", "DeleteVpc", write, person)
	forged.source = "example.app"
	cases := []struct {
		name      string
		event     event
		forwarded bool
	}{
		{"a write", call("ec2", "DeleteVpc", write, person), true},
		{"a failed write", call("ec2", "DeleteVpc", write, person, `"errorCode":"AccessDenied"`), true},
		{"a record with no readOnly or category", call("ec2", "DeleteVpc", person), true},
		{"a write that is marked read-only", call("backup", "CreateLegalHold", read, person), true},
		{"a write through a service", call("ec2", "DeleteVpc", write, `"userIdentity":{"type":"AssumedRole","invokedBy":"cloudformation.amazonaws.com"}`), true},
		{"a write to a global service", call("iam", "AttachRolePolicy", write, person), true},
		{"stopping the trail", call("cloudtrail", "StopLogging", write, person), true},
		{"a console action", record("AwsConsoleAction", "billingconsole", "SetContactAddress", write, person), true},
		{"a service event", record("AwsServiceEvent", "kms", "DeleteKey", write), true},
		{"a session from a role", call("sts", "AssumeRole", read, person, role), true},
		{"a session from OIDC", call("sts", "AssumeRoleWithWebIdentity", read, role, `"userIdentity":{"type":"WebIdentityUser"}`), true},
		{"a session from SAML", call("sts", "AssumeRoleWithSAML", read, role, `"userIdentity":{"type":"SAMLUser"}`), true},

		{"a read", call("ec2", "DescribeVpcs", read, person), false},
		{"a read of STS", call("sts", "GetCallerIdentity", read, person), false},
		{"a service's session", call("sts", "AssumeRole", read, role, `"userIdentity":{"type":"AWSService","invokedBy":"lambda.amazonaws.com"}`), false},
		{"a refused session", call("sts", "AssumeRole", read, person, `"errorCode":"AccessDenied"`), false},
		{"a data event", call("dynamodb", "PutItem", person, `"readOnly":false,"eventCategory":"Data","managementEvent":false`), false},
		{"a service's own event", event{"aws.ec2", "EC2 Instance State-change Notification", `{"state":"running"}`}, false},
		{"an application's copy of a record", forged, false},
	}
	for _, region := range []string{spokeRegion, self.Region} {
		var all []event
		for _, c := range cases {
			c.event.detail = fmt.Sprintf(`{"case":%q,%s`, c.name, c.event.detail[1:])
			all = append(all, c.event)
		}
		h.emit(t, region, "default", all...)
		arrived := map[string]int{}
		for _, body := range h.take(t, self.NameOf(deployment.Ingest)) {
			arrived[gjson.Get(body, "detail.case").Str]++
		}
		for _, c := range cases {
			if times := arrived[c.name]; times > 1 || (times == 1) != c.forwarded {
				t.Errorf("%s in %s arrived %d times, want forwarded = %t", c.name, region, times, c.forwarded)
			}
		}
	}
	h.emit(t, self.Region, self.Name, forged)
	h.wantDelivered(t, deployment.Ingest, "an application's copy of a record, put on the hub's bus", false)

	object := func(detailType, bucket string) event {
		return event{"aws.s3", detailType, fmt.Sprintf(`{"bucket":{"name":%q},"object":{"key":"states/network.tfstate"}}`, bucket)}
	}
	h.emit(t, self.Region, "default", object("Object Created", stateBucket))
	h.wantDelivered(t, deployment.Index, "a new state", true)
	h.emit(t, self.Region, "default", object("Object Created", trailBucket), object("Object Tags Added", stateBucket))
	h.wantDelivered(t, deployment.Index, "another bucket's object, or a state's tags", false)
	h.wantDelivered(t, deployment.Ingest, "an object's event", false)

	// moto ignores a rule's state. On AWS, what is marked read-only needs this one at both hops.
	const withReads = "ENABLED_WITH_ALL_CLOUDTRAIL_MANAGEMENT_EVENTS"
	for _, rule := range h.state.All("aws_cloudwatch_event_rule") {
		if state := rule.Get("state").Str; strings.Contains(rule.Get("event_pattern").Str, "via CloudTrail") && state != withReads {
			t.Errorf("%s is %s, and would get nothing that is marked read-only", rule.Get("arn").Str, state)
		}
	}
}

// wantDelivered empties a queue, which must hold one message or none.
func (h *hub) wantDelivered(t *testing.T, queue deployment.Part, what string, delivered bool) {
	t.Helper()
	want := 0
	if delivered {
		want = 1
	}
	if got := len(h.take(t, self.NameOf(queue))); got != want {
		t.Errorf("%s: %s got %d messages, want %d", what, self.NameOf(queue), got, want)
	}
}
