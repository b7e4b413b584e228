package effect_test

import (
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/driftledger/driftledger/internal/catalog"
	"github.com/driftledger/driftledger/internal/change/effect"
	"github.com/driftledger/driftledger/internal/cloudtrail"
)

func TestOf(t *testing.T) {
	const (
		internal  = `"userIdentity":{"type":"IAMUser","principalId":"AIDAEXAMPLE","invokedBy":"AWS Internal"}`
		forVolume = `"requestParameters":{"constraints":{"encryptionContextSubset":{"aws:ebs:id":"vol-0a"}}}`
	)
	for _, c := range []struct {
		name, service, call, fields string
		want                        effect.Effect
	}{
		{"write", "ec2", "CreateVpc", `"readOnly":false`, effect.Change},
		{"write with no readOnly", "ec2", "CreateVpc", ``, effect.Change},
		{"read with no readOnly", "kms", "DescribeKey", ``, effect.Read},
		{"unknown write", "new", "FrobWidget", ``, effect.Change},
		{"unknown call marked read-only", "new", "CreateWidget", `"readOnly":true`, effect.Read},
		{"mutation marked read-only", "backup", "CreateLegalHold", `"readOnly":true`, effect.Change},
		{"another", "fms", "DisassociateAdminAccount", `"readOnly":true`, effect.Change},
		{"write named noun first", "payments", "Instruments_Create", `"readOnly":false`, effect.Change},
		{"such a write marked read-only", "payments", "Preferences_CreatePaymentProfile", `"readOnly":true`, effect.Change},
		{"such a write whose noun could be a verb", "new", "Filter_Delete", ``, effect.Change},
		{"read named noun first", "payments", "Instruments_List", ``, effect.Read},
		{"such a read whose noun could be a verb", "new", "Update_BatchGet", ``, effect.Read},
		{"write with a suffix", "new", "CreateWidget_Internal", ``, effect.Change},
		{"role assumed", "sts", "AssumeRole", `"readOnly":true`, effect.Read},
		{"denied write", "iam", "DeleteRole", `"errorCode":"AccessDenied"`, effect.Failed},
		{"denied read", "iam", "GetRole", `"errorCode":"AccessDenied"`, effect.Read},
		{"denied operation", "ssm", "StartSession", `"errorCode":"AccessDenied"`, effect.Operation},
		{"dry run", "ec2", "RunInstances", `"errorCode":"Client.DryRunOperation"`, effect.Failed},
		{"dry run with no error", "lambda", "UpdateFunctionCode", `"requestParameters":{"dryRun":true}`, effect.Failed},
		{"no dry run", "lambda", "UpdateFunctionCode", `"requestParameters":{"dryRun":false}`, effect.Change},
		{"error in the response", "eks", "DeleteCluster", `"responseElements":{"errorCode":"Busy"}`, effect.Failed},
		{
			"every item refused", "events", "PutTargets",
			`"requestParameters":{"targets":[{"id":"a"}]},"responseElements":{"failedEntries":[{"targetId":"a"}]}`, effect.Failed,
		},
		{
			"one item of two refused", "events", "PutTargets",
			`"requestParameters":{"targets":[{"id":"a"},{"id":"b"}]},"responseElements":{"failedEntries":[{"targetId":"a"}]}`, effect.Change,
		},
		{
			"one item of two refused, in EC2's wrappers", "ec2", "DeleteVpcEndpoints",
			`"requestParameters":{"DeleteVpcEndpointsRequest":{"VpcEndpointId":[{"content":"a"},{"content":"b"}]}},
			"responseElements":{"DeleteVpcEndpointsResponse":{"unsuccessful":{"item":{"resourceId":"a","error":{}}}}}`, effect.Change,
		},
		{
			"one item of two refused, in a nested list", "ec2", "DeleteFlowLogs",
			`"requestParameters":{"flowLogIdSet":{"items":["a","b"]}},"responseElements":{"unsuccessful":{"items":[{"resourceId":"a"}]}}`, effect.Change,
		},
		{"data event", "new", "PutWidget", `"eventCategory":"Data"`, effect.Operation},
		{"object written", "s3", "PutObject", ``, effect.Operation},
		{"copy seen at a VPC endpoint", "kms", "CreateKey", `"eventCategory":"NetworkActivity"`, effect.Operation},
		{"service's notice", "ec2", "SharedSnapshotVolumeCreated", `"eventType":"AwsServiceEvent"`, effect.Operation},
		{"service's deletion", "kms", "DeleteKey", `"eventType":"AwsServiceEvent"`, effect.Change},
		{"failed sign-in", "signin", "ConsoleLogin", `"eventType":"AwsConsoleSignIn","errorMessage":"Failed authentication"`, effect.Operation},
		{"service's grant", "kms", "CreateGrant", `"userIdentity":{"type":"AssumedRole","invokedBy":"rds.amazonaws.com"}`, effect.Operation},
		{"service's grant in China", "kms", "CreateGrant", `"sourceIPAddress":"ec2.amazonaws.com.cn"`, effect.Operation},
		{"service's grant in GovCloud", "kms", "CreateGrant", `"userIdentity":{"invokedBy":"ec2.us-gov-west-1.amazonaws.com"}`, effect.Operation},
		{"grant retired by a service", "kms", "RetireGrant", `"userIdentity":{"type":"AWSService"}`, effect.Operation},
		{"grant retired under no identity", "kms", "RetireGrant", `"userIdentity":{"invokedBy":"AWS Internal"}`, effect.Operation},
		{"grant for a volume", "kms", "CreateGrant", internal + `,` + forVolume, effect.Operation},
		{"grant to a service", "kms", "CreateGrant", internal + `,"requestParameters":{"granteePrincipal":"ec2.eu-west-1.amazonaws.com"}`, effect.Operation},
		{"person's grant in the console", "kms", "CreateGrant", internal, effect.Change},
		{"person's grant worded as a service's", "kms", "CreateGrant", `"sourceIPAddress":"192.0.2.1",` + forVolume, effect.Change},
		{"person's grant through a stack", "kms", "CreateGrant", `"userIdentity":{"invokedBy":"cloudformation.amazonaws.com"}`, effect.Change},
		{"another service's CreateGrant", "license-manager", "CreateGrant", `"userIdentity":{"type":"AWSService"}`, effect.Change},
		{"service's other call on a key", "kms", "PutKeyPolicy", `"userIdentity":{"type":"AWSService"}`, effect.Change},
		{"root's password", "signin", "PasswordUpdated", `"eventType":"AwsConsoleSignIn"`, effect.Change},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := cloudtrail.Record{Source: c.service + ".amazonaws.com", Name: c.call}
			if err := json.Unmarshal([]byte("{"+c.fields+"}"), &r); err != nil {
				t.Fatal(err)
			}
			call := catalog.Lookup(r.Source, r.Name)
			got, reason := effect.Of(&r, call)
			if got != c.want || reason == "" {
				t.Errorf("got %s (%s), want %s", got, reason, c.want)
			}
			if r.ReadOnly != nil && *r.ReadOnly && effect.PlainRead(call) != (c.want == effect.Read) {
				t.Errorf("PlainRead is %v", effect.PlainRead(call))
			}
		})
	}
}
