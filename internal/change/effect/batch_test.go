package effect_test

import (
	"strings"
	"testing"

	"github.com/driftledger/driftledger/internal/catalog"
	"github.com/driftledger/driftledger/internal/change/effect"
	"github.com/driftledger/driftledger/internal/cloudtrail"
)

// refusalKeys are the members under which AWS's API models list what a write did not apply.
const refusalKeys = `
	batchDeleteDetectorErrorEntries batchPutMessageErrorEntries batchUpdateDetectorErrorEntries
	batchUpdateRecommendationResourceExclusionErrors errorEntries errorSet errors failed failedAccountIds failedAccounts
	failedAssociatedResources failedAssociations failedAttachments failedBatches failedDisassociatedResources failedDocuments
	failedEntityList failedEntries failedEvaluations failedFindings failedFleetCancellationSet failedInclusionAnnotations failedItems
	failedKeyRegistration failedList failedMediaResourceMap failedNodeLogicalIds failedQueuedPurchaseDeletionSet failedRecords
	failedRequestList failedRequests failedResourcesMap failedScheduledActions failedScheduledUpdateGroupActions
	failedServiceActionAssociations failedStandbyRequests failedVersions failures invalidAnswers invalidExecutions invalidLabels
	invalidParameters notifyWorkersFailureStatuses phoneNumberErrors schemaVersionErrors unprocessedAccounts
	unprocessedAssociationUpdates unprocessedAutomationRules unprocessedClusters unprocessedFindings unprocessedIdentityIds
	unprocessedItems unprocessedRecords unprocessedScramSecrets unprocessedTraceSegments unprocessedUpdateActions unsuccessful
	unsuccessfulFaceAssociations unsuccessfulFaceDeletions unsuccessfulFaceDisassociations unsuccessfulFleetDeletionSet
	unsuccessfulFleetRequestSet unsuccessfulInstanceCreditSpecificationSet unsuccessfullyDeletedLaunchTemplateVersionSet userErrors
	validationErrors`

func record(call, request, response string) *cloudtrail.Record {
	service, name, _ := strings.Cut(call, ":")
	return &cloudtrail.Record{Source: service + ".amazonaws.com", Name: name, Request: []byte(request), Response: []byte(response)}
}

func effectOf(r *cloudtrail.Record) effect.Effect {
	got, _ := effect.Of(r, catalog.Lookup(r.Source, r.Name))
	return got
}

func TestEveryListOfRefusals(t *testing.T) {
	for key := range strings.FieldsSeq(refusalKeys) {
		response := `{"` + key + `":[{"id":"a","code":"Denied"}]}`
		if got := effectOf(record("new:DeleteWidgets", `{"ids":["a"]}`, response)); got != effect.Failed {
			t.Errorf("with every item under %s: %s", key, got)
		}
		partly := record("new:DeleteWidgets", `{"ids":["a","b"]}`, response)
		if got, applied := effectOf(partly), string(effect.Applied(partly)); got != effect.Change || applied != `{"ids":["b"]}` {
			t.Errorf("with one item under %s: %s of %s", key, got, applied)
		}
	}
}

func TestBatchReplies(t *testing.T) {
	const (
		fleet      = `{"CreateFleetRequest":{"Type":"instant","LaunchTemplateConfigs":[{"tag":1},{"tag":2}]}}`
		noCapacity = `"fleetId":"fleet-1","errorSet":{"item":{"errorCode":"InsufficientInstanceCapacity"}}`
	)
	for _, c := range []struct {
		name, call, request, response string
		want                          effect.Effect
	}{
		{"fleet that launched nothing", "ec2:CreateFleet", fleet, `{"CreateFleetResponse":{"fleetInstanceSet":"",` + noCapacity + `}}`, effect.Failed},
		{
			"fleet that launched something", "ec2:CreateFleet", fleet,
			`{"CreateFleetResponse":{"fleetInstanceSet":{"item":{"instanceIds":{"item":"i-1"}}},` + noCapacity + `}}`, effect.Change,
		},
		{"no refusals", "ec2:DeleteFlowLogs", `{"ids":["a"]}`, `{"unsuccessful":""}`, effect.Change},
		{"nothing deleted", "ssm:DeleteParameters", `{"names":["a"]}`, `{"deletedParameters":[],"invalidParameters":["a"]}`, effect.Failed},
		{
			"a longer list that is not the batch", "guardduty:UpdateMemberDetectors",
			`{"accountIds":["1"],"features":[{"name":"x"},{"name":"y"}]}`, `{"unprocessedAccounts":[{"accountId":"1"}]}`, effect.Failed,
		},
		{"two errors for one item", "glue:BatchDeleteTable", `{"tables":["a","b"]}`, `{"errors":[{"name":"a"},{"name":"a"}]}`, effect.Change},
		{"refusals that name nothing", "glue:BatchDeleteTable", `{"tables":["a","b"]}`, `{"errors":[{"code":"X"},{"code":"X"}]}`, effect.Failed},
		{"refusals as keys", "tagging:TagResources", `{"resourceARNList":["a"],"tags":{"k":"v"}}`, `{"failedResourcesMap":{"a":{}}}`, effect.Failed},
		{"part of an item", "securitylake:CreateAwsLogSource", `{"sources":[{"accounts":["1","2"]}]}`, `{"failed":["1"]}`, effect.Change},
		{"a resource's own errors", "rds:DeleteIntegration", `{"id":"a"}`, `{"createTime":"x","tags":[],"errors":[{"errorCode":"X"}]}`, effect.Change},
		{"invalid definition", "datapipeline:PutPipelineDefinition", `{}`, `{"errored":true}`, effect.Failed},
	} {
		if got := effectOf(record(c.call, c.request, c.response)); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}

func TestAppliedTellsItemsApartByTheirOwnValues(t *testing.T) {
	r := record("events:PutTargets", `{"targets":[{"id":"a","arn":"q"},{"id":"b","arn":"q"}]}`, `{"failedEntries":[{"targetId":"a","arn":"q"}]}`)
	if got := string(effect.Applied(r)); got != `{"targets":[{"id":"b","arn":"q"}]}` {
		t.Errorf("got %s", got)
	}
}
