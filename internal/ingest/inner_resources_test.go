package ingest_test

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/testkit/storetest"
	"github.com/driftledger/driftledger/internal/testkit/story"
)

func TestResourcesInsideAnotherHaveFindingsOfTheirOwn(t *testing.T) {
	const pool = "eu-west-1_AbCdEfGhI"
	whole := story.Resource("aws_cognito_user_pool", "p", `{"id":"`+pool+`","name":"media","arn":"arn:aws:cognito-idp:eu-west-1:111111111111:userpool/`+pool+`"}`)
	group := func(name string, precedence int) story.Instance {
		return story.Resource("aws_cognito_user_group", name,
			fmt.Sprintf(`{"id":"%[1]s/%[2]s","name":%[2]q,"user_pool_id":%[1]q,"precedence":%[3]d}`, pool, name, precedence))
	}
	rank := func(name string, precedence int) string {
		return fmt.Sprintf(`{"userPoolId":%q,"groupName":%q,"precedence":%d}`, pool, name, precedence)
	}
	s := story.New(t, storetest.SQLite(t))
	s.Save("shop", at(0), whole, group("editors", 5), group("readers", 6))
	// The plan sees the edit of one group before its record comes.
	s.Submit("shop", at(15), story.Planned{InState: whole}, story.Planned{InState: group("editors", 5), Live: group("editors", 1)})
	s.Play(
		dana.Call(at(10), "cognito-idp", "UpdateGroup", rank("editors", 1), ""),
		dana.Call(at(20), "cognito-idp", "UpdateGroup", rank("readers", 2), ""),
		dana.Call(at(30), "cognito-idp", "UpdateGroup", rank("readers", 6), ""),
	)
	var got []string
	for _, f := range s.Findings() {
		got = append(got, f.Resource.Address+" "+string(f.Status))
	}
	want := []string{"aws_cognito_user_group.editors " + string(finding.Open), "aws_cognito_user_group.readers " + string(finding.Reconciled)}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("findings (-want +got):\n%s", diff)
	}
}
