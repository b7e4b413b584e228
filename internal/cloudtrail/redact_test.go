package cloudtrail_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/driftledger/driftledger/internal/redact"
)

// hidingPlaces are requests in which § is a secret, and in which "kept" must stay wherever it is.
var hidingPlaces = []string{
	`{"credentials":{"accessKeyId":"kept","sessionToken":"§","expiration":"kept"}}`,
	`{"accessKey":{"accessKeyId":"kept","secretAccessKey":"§"}}`,
	`{"masterUserPassword":"§","DB_PASSWORD":"§","passwords":["§"],"apiKeyValue":"§","secretKey":"§","preSharedKey":"§","authToken":"§"}`,
	`{"secretId":"kept","kmsKeyId":"kept","secretString":"§","secretBinary":{"name":"§"}}`,
	`{"userData":{"value":"§"}}`,
	`{"attribute":"userData","value":"§"}`,
	`{"environment":{"variables":{"kept":"§","name":"§","TABLE_ARN":"§"}}}`,
	`{"environment":{"kept":"§","ID":"§"}}`,
	`{"containerDefinitions":[{"image":"kept","environment":[{"name":"kept","value":"§"}],"secrets":[{"name":"kept","valueFrom":"kept"}]}]}`,
	`{"environment":{"image":"kept","computeType":"kept","environmentVariables":[{"name":"kept","value":"§","type":"kept"}]}}`,
	`{"environmentVariablesOverride":[{"name":"kept","value":"§"}],"env":["A=§"]}`,
	`{"optionSettings":[{"namespace":"aws:elasticbeanstalk:application:environment","optionName":"kept","value":"§"}]}`,
	`{"stackName":"kept","parameters":[{"parameterKey":"kept","parameterValue":"§"}]}`,
	`{"documentName":"kept","parameters":{"kept":["§"]},"command":"§"}`,
	`{"parameters":[{"parameterName":"kept","parameterValue":"kept"},{"parameterName":"ldap_password","parameterValue":"§"}]}`,
	`{"properties":[{"Key":"ClientSecret","Value":"§"},{"Key":"idle_timeout","Value":"kept"}]}`,
	`{"a":"-----BEGIN RSA PRIVATE KEY-----\n§\n-----END RSA PRIVATE KEY-----","b":"kept"}`,
	`{"a":"postgres://app:§@host/db","b":"Server=host;Password=§;Database=db"}`,
	`{"a":"https://host/o?X-Amz-Security-Token=§&X-Amz-Signature=§","b":"https://kept/o"}`,
	`{"a":"https://hooks.slack.com/services/§","b":"Authorization: Bearer §"}`,
	`{"a":"run --db-password §","b":"password: §\nuser: app","c":"export API_KEY='a §'"}`,
	`{"a":"bad request {\"password\":\"a §\"}","b":"eyJhbGciOiJIUzI1NiJ9.§.c2ln"}`,
	`{"tags":[{"key":"secret","value":"§"},{"key":"db","value":"mysql://u:§@h"},{"key":"team","value":"kept"}]}`,
	`{"policy":"{\"Statement\":[{\"Action\":\"kept\",\"Condition\":{\"StringEquals\":{\"aws:Referer\":\"§\"}}}]}"}`,
}

func TestNoPlantedSecretSurvives(t *testing.T) {
	wrappers := rapid.SliceOfN(rapid.SampledFrom([]func(string) string{
		func(s string) string { return `{"config":` + s + `}` },
		func(s string) string { return `{"items":[1,` + s + `]}` },
	}), 0, 3)
	rapid.Check(t, func(t *rapid.T) {
		secret := rapid.StringMatching(`Z[A-Z0-9]{11,24}`).Draw(t, "secret")
		field := rapid.SampledFrom([]string{"requestParameters", "responseElements", "serviceEventDetails"}).Draw(t, "field")
		wrap := wrappers.Draw(t, "wrappers")
		for _, place := range hidingPlaces {
			value := strings.ReplaceAll(place, "§", secret)
			for _, w := range wrap {
				value = w(value)
			}
			record := parse(t, call("a", `"`+field+`":`+value))
			stored := marshal(t, record)
			if strings.Contains(stored, secret) || strings.Count(stored, "kept") != strings.Count(place, "kept") {
				t.Fatalf("%s\nbecame %s", value, stored)
			}
			if again := marshal(t, parse(t, stored)); again != stored {
				t.Fatalf("redacting again changed\n%s to\n%s", stored, again)
			}
		}
	})
}

func TestRedactionKeepsWhatIsNotSecret(t *testing.T) {
	policy := `{ "Statement": [{"Action": "secretsmanager:GetSecretValue", "Resource": "arn:aws:secretsmanager:*:*:secret:db-*",
		"Condition": {"StringEquals": {"aws:ResourceTag/secret": "yes"}}}] }`
	for _, request := range []string{
		`{"policyDocument":` + strconv.Quote(policy) + `}`,
		`{"secretId":"db","keyId":"k","keyName":"ops","secretArn":"arn:aws:secretsmanager:eu-west-1:111111111111:secret:db"}`,
		`{"tags":{"colour":"blue","environment":"prod"},"environment":"prod","key":"a/b"}`,
		`{"metadataOptions":{"httpTokens":"optional"},"minimumPasswordLength":8,"manageMasterUserPassword":true}`,
		`{"subjectFromWebIdentityToken":"repo:acme/infra:ref:refs/heads/main"}`,
		`{"credentials":"arn:aws:iam::111111111111:role/gateway","password":"HIDDEN_DUE_TO_SECURITY_REASONS"}`,
		`{"publicKeyMaterial":"c3NoLXJzYQ==","forwardedValues":{"cookies":{"forward":"all"}},"maxTokens":100}`,
		`{"url":"https://example.com:8443/a@b"}`,
		`{"description":"Allow SSH from the office (10.0.0.0/8), ticket OPS-1234","scheduleExpression":"cron(0 12 * * ? *)"}`,
		`{"role":"App-MyFunctionServiceRole3C357FF2-1A2B3C4D5E6F","allowedHeaders":["Content-Type"],"createTime":"Apr 11, 2016 5:23:50 PM"}`,
		`{"tags":{"commit":"0123456789abcdef0123456789abcdef01234567","Name":"web server 1","owner":"dana@example.com"}}`,
		`{"resourceRecords":[{"value":"\"v=spf1 include:example.com -all\""}]}`,
	} {
		if diff := cmp.Diff(request, string(parse(t, call("a", `"requestParameters":`+request)).Request)); diff != "" {
			t.Error(diff)
		}
	}
}

func TestParameterStoreValuesAreSecret(t *testing.T) {
	record := parse(t, call("a", `"eventSource":"ssm.amazonaws.com","requestParameters":{"name":"/db","value":"x","tags":[{"key":"a","value":"b"}]}`))
	if got, want := string(record.Request), `{"name":"/db","value":"[redacted]","tags":[{"key":"a","value":"b"}]}`; got != want {
		t.Errorf("got %s", got)
	}
}

func TestHidden(t *testing.T) {
	for want, values := range map[bool][]string{
		true: {
			redact.Placeholder, "postgres://app:[redacted]@db", "HIDDEN_DUE_TO_SECURITY_REASONS", "key/HIDDEN_DUE_TO_SECURITY_REASONS",
			"<sensitiveDataRemoved>", "[PROTECTED]", "REDACTED", "<REDACTED>", "*** REDACTED ***", "***", "********",
		},
		false: {"", "/db", "*", "* * * * *", "***note", "PII_REDACTED", "protected"},
	} {
		for _, value := range values {
			if redact.Hidden(value) != want {
				t.Errorf("Hidden(%q) is not %v", value, want)
			}
		}
	}
}

func TestErrorMessagesAreRedacted(t *testing.T) {
	for message, want := range map[string]string{
		`hunter22 is too weak`: `[redacted] is too weak`,
		`Value 'abc' at 'masterUserPassword' failed to satisfy constraint`: `Value [redacted] at 'masterUserPassword' failed to satisfy constraint`,
		`Over the 4KB limit. String measured: {"A":"b"}`:                   `Over the 4KB limit. String measured: [redacted]`,
		`dana is not authorized to perform: secretsmanager:DeleteSecret`:   `dana is not authorized to perform: secretsmanager:DeleteSecret`,
	} {
		record := parse(t, call("a", `"requestParameters":{"password":"hunter22"},"errorMessage":`+strconv.Quote(message)))
		if record.ErrorMessage != want {
			t.Errorf("got %q, want %q", record.ErrorMessage, want)
		}
	}
}
