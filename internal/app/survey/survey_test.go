package survey_test

import (
	"regexp"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/driftledger/driftledger/internal/app/survey"
	"github.com/driftledger/driftledger/internal/change/ownership"
	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/config"
)

func TestTextStaysTextAndOnlyUncommentingTrusts(t *testing.T) {
	const role = "arn:aws:iam::111111111111:role/ci/apply"
	for _, text := range []string{"plain", "a\npipelines: [x]", "a\r\u2028\u0085b", `a" # 'b\`, "a\x1b[2J\x00b", "é: &😀"} {
		response, err := json.Marshal(map[string]any{"credentials": map[string]string{"accessKeyId": "k"}, "subjectFromWebIdentityToken": text})
		if err != nil {
			t.Fatal(err)
		}
		s := survey.New()
		s.Record(&cloudtrail.Record{Source: "sts.amazonaws.com", Name: "AssumeRoleWithWebIdentity", Request: []byte(`{"roleArn":"` + role + `"}`), Response: response})
		change := &cloudtrail.Record{Source: "ec2.amazonaws.com", Name: "CreateVpc", UserAgent: "Terraform/1.9", Recipient: "111111111111"}
		change.Identity.Type, change.Identity.ARN = "AssumedRole", "arn:aws:sts::111111111111:assumed-role/apply/"+text
		change.Identity.SessionContext.Issuer.ARN = role
		s.Record(change)
		s.State(text, text, []ownership.Claim{{Tags: map[string]string{"Team": text}, Region: text}})
		draft := s.Draft().Text

		c, err := config.Parse("f", []byte(draft))
		if err != nil || len(c.Pipelines)+len(c.Automation) > 0 || c.States[0].Owner != text {
			t.Fatalf("%v, or wrong values in:\n%s", err, draft)
		}
		c, err = config.Parse("f", regexp.MustCompile(`(?m)^( *)# ?`).ReplaceAll([]byte(draft), []byte("$1")))
		if err != nil || len(c.Pipelines) != 1 || !c.Pipelines[0].AssumedBy.Match(text) || c.DefaultOwner != text {
			t.Fatalf("%v, or wrong values once uncommented:\n%s", err, draft)
		}
	}
}
