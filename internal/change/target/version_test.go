package target_test

import (
	"strings"
	"testing"

	"github.com/driftledger/driftledger/internal/catalog"
	"github.com/driftledger/driftledger/internal/change/target"
	"github.com/driftledger/driftledger/internal/cloudtrail"
)

func TestRemovingAVersionUpdatesItsResource(t *testing.T) {
	for _, tc := range []struct{ service, call, request, versions string }{
		{"lambda", "DeleteFunction", `{"functionName":"billing","qualifier":"3"}`, "3"},
		{"lambda", "DeleteFunction", `{"functionName":"arn:aws:lambda:eu-west-1:111111111111:function:billing:3"}`, "3"},
		{"lambda", "DeleteFunction", `{"functionName":"arn:aws:lambda:eu-west-1:111111111111:function:3"}`, ""},
		{"lambda", "DeleteFunction", `{"functionName":"billing"}`, ""},
		{"lambda", "DeleteLayerVersion", `{"layerName":"shared","versionNumber":2}`, "2"},
		{"iam", "DeletePolicyVersion", `{"policyArn":"arn:aws:iam::111111111111:policy/p","versionId":"v2"}`, "v2"},
		{"ecs", "DeregisterTaskDefinition", `{"taskDefinition":"api:6"}`, "6"},
		{"states", "DeleteStateMachineVersion", `{"stateMachineVersionArn":"arn:aws:states:eu-west-1:111111111111:stateMachine:m:4"}`, "4"},
		{"ssm", "DeleteDocument", `{"name":"setup","documentVersion":"2"}`, "2"},
		{"ssm", "DeleteDocument", `{"name":"setup"}`, ""},
	} {
		r, call := &cloudtrail.Record{Request: []byte(tc.request)}, catalog.Lookup(tc.service, tc.call)
		want := target.Update
		if tc.versions == "" {
			want = target.Delete
		}
		versions, action := strings.Join(target.RemovedVersions(r, call), " "), target.Of(r, call).Action
		if versions != tc.versions || action != want {
			t.Errorf("%s %s: got %s of %q, want %s of %q", tc.call, tc.request, action, versions, want, tc.versions)
		}
	}
}
