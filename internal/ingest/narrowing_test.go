package ingest_test

import (
	"testing"

	"github.com/driftledger/driftledger/internal/change/severity"
	"github.com/driftledger/driftledger/internal/testkit/story"
)

func TestAPipelineIsAlertedOnlyWhereItIsKnownToNarrowATrail(t *testing.T) {
	const (
		arn      = "arn:aws:cloudtrail:eu-west-1:111111111111:trail/main"
		wide     = `"is_multi_region_trail":true,"s3_bucket_name":"logs"`
		local    = `"is_multi_region_trail":false`
		dataOnly = `"event_selector":[{"include_management_events":false,"read_write_type":"All"}]`
		both     = `"event_selector":[{"include_management_events":false},{"include_management_events":true,"read_write_type":"WriteOnly"}]`
		data     = `{"field_selector":[{"field":"eventCategory","equals":["Data"]}]}`
		advanced = `"advanced_event_selector":[` + data + `,{"field_selector":[{"field":"eventCategory","equals":["Management"]},{"field":"readOnly","equals":null}]}]`
		reads    = `"advanced_event_selector":[{"field_selector":[{"field":"eventCategory","equals":["Management"]},{"field":"readOnly","equals":["true"]}]}]`

		toOneRegion  = `{"name":"main","isMultiRegionTrail":false}`
		noManagement = `{"trailName":"main","eventSelectors":[{"readWriteType":"All","includeManagementEvents":false}]}`
		advancedData = `{"trailName":"main","advancedEventSelectors":[{"fieldSelectors":[{"field":"eventCategory","equals":["Data"]}]}]}`
	)
	trail := func(attributes string) []story.Instance {
		if attributes == "" {
			return nil
		}
		return []story.Instance{story.Resource("aws_cloudtrail", "main", `{"id":"`+arn+`","arn":"`+arn+`","name":"main",`+attributes+`}`)}
	}
	for _, c := range []struct {
		name, before, call, request, after string
		alerts                             bool
	}{
		{"to one region", wide, "UpdateTrail", toOneRegion, local, true},
		{"to no management events", wide, "PutEventSelectors", noManagement, dataOnly, true},
		{"from basic selectors that had them", both, "PutEventSelectors", noManagement, dataOnly, true},
		{"from advanced selectors that had them", advanced, "PutEventSelectors", advancedData, `"advanced_event_selector":[` + data + `]`, true},
		{"a trail that had only reads", reads, "PutEventSelectors", noManagement, dataOnly, false},
		{"a first apply with selectors", "", "PutEventSelectors", noManagement, dataOnly, false},
		{"a trail that had only data events", dataOnly, "PutEventSelectors", noManagement, dataOnly, false},
		{"a trail that had one region", local, "UpdateTrail", toOneRegion, local, false},
		{"to another bucket", wide, "UpdateTrail", `{"name":"main","s3BucketName":"other"}`, `"s3_bucket_name":"other"`, false},
		{"to writes alone", wide, "PutEventSelectors", `{"trailName":"main","eventSelectors":[{"readWriteType":"WriteOnly"}]}`, wide, false},
	} {
		// The state that the apply writes may be indexed before its call is read, or after.
		for order, stateFirst := range map[string]bool{"state first": true, "call first": false} {
			t.Run(c.name+", "+order, func(t *testing.T) {
				onEachStore(t, func(t *testing.T, s *story.Stage) {
					s.Save("network", at(0), trail(c.before)...)
					if stateFirst {
						s.Save("network", at(2), trail(c.after)...)
					}
					s.Play(infra.Call(at(1), "cloudtrail", c.call, c.request, ""))
					if !stateFirst {
						s.Save("network", at(2), trail(c.after)...)
					}
					found := s.Findings()
					if !c.alerts {
						if len(found) > 0 {
							t.Fatalf("got %+v", found[0])
						}
						return
					}
					if len(found) != 1 || found[0].Severity != severity.Critical {
						t.Fatalf("got %+v", found)
					}
					wantAlertsIn(t, s, "#platform")
				})
			})
		}
	}
}
