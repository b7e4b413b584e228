// Package cost plays made-up organisations through the functions, to find what a change costs and
// how the writes fall on DynamoDB's partitions. docs/performance.md has the results.
package cost

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/driftledger/driftledger/internal/testkit/story"
)

const (
	owners         = 20
	terraformAgent = "APN/1.0 HashiCorp/1.0 Terraform/1.13.3 (+https://www.terraform.io) terraform-provider-aws/6.14.0 " +
		"(+https://registry.terraform.io/providers/hashicorp/aws) aws-sdk-go-v2/1.39.0 ua/2.1 os/linux lang/go#1.24.6 md/GOOS#linux md/GOARCH#amd64"
	browserAgent = "Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Safari/537.36"
	// everywhere is the name of a role that every account has.
	everywhere = "security-audit"
)

// An organisation makes records of full size, and the states that go with them.
// Each account has one state, and one owner of twenty.
type organisation struct {
	random   *rand.Rand
	accounts []*account
	now      time.Time
}

type account struct {
	id        string
	resources []*resource // the first is the role named everywhere
	serial    int64
}

func newOrganisation(accounts int, now time.Time) *organisation {
	o := &organisation{random: rand.New(rand.NewPCG(1, 2)), now: now.UTC().Truncate(time.Second)}
	for range accounts {
		a := &account{id: fmt.Sprint(100_000_000_000 + o.random.Int64N(900_000_000_000))}
		a.resources = []*resource{{kind: role, account: a.id, name: everywhere, setting: 128}}
		o.accounts = append(o.accounts, a)
	}
	return o
}

func (o *organisation) hex() string { return fmt.Sprintf("%016x", o.random.Uint64()) }

func (o *organisation) uuid() string {
	h := o.hex() + o.hex()
	return h[:8] + "-" + h[8:12] + "-" + h[12:16] + "-" + h[16:20] + "-" + h[20:]
}

// furnish adds resources, of each kind in turn, until an account has n.
func (o *organisation) furnish(a *account, n int) {
	for i := len(a.resources); i < n; i++ {
		r := &resource{kind: kinds[i%len(kinds)], account: a.id, name: "orders-production-" + o.hex()[:8], setting: 128}
		if r.kind == group {
			r.name = "sg-0" + o.hex()
		}
		a.resources = append(a.resources, r)
	}
}

// configuration looks for the states in a bucket.
func (o *organisation) configuration(bucket string) []byte {
	var text strings.Builder
	text.WriteString(`pipelines: [{name: infra-ci, roles: ["arn:aws:iam::*:role/ci/terraform-apply"], assumed_by: ["repo:acme/infra:*"]}]` + "\nowners:\n")
	for i := range owners {
		fmt.Fprintf(&text, "  - {name: team-%d, slack: \"#team-%[1]d\"}\n", i)
	}
	text.WriteString("default_owner: team-0\nstates:\n")
	for i, a := range o.accounts {
		fmt.Fprintf(&text, "  - {name: production-%d, source: \"s3://%s/%s\", owner: team-%d, pipeline: infra-ci, account: %q, region: eu-west-1}\n",
			i, bucket, a.stateKey(), i%owners, a.id)
	}
	return []byte(text.String())
}

func (a *account) stateKey() string { return "states/" + a.id + ".tfstate" }

// state gives the next version of the account's state.
func (a *account) state() []byte {
	instances := make([]story.Instance, len(a.resources))
	for i, r := range a.resources {
		instances[i] = r.instance()
	}
	a.serial++
	return []byte(story.StateFile(a.serial, instances...))
}

func (o *organisation) accessKey() string { return "ASIA" + strings.ToUpper(o.hex()) }

// run is a new session of the pipeline.
func (o *organisation) run(a *account) caller {
	return caller{
		account: a.id, path: "ci/", role: "terraform-apply", session: fmt.Sprint("gha-", o.random.Int32()), key: o.accessKey(), agent: terraformAgent,
	}
}

// person is someone signed in to the console through Identity Center.
func (o *organisation) person(a *account, n int) caller {
	return caller{
		account: a.id, path: "aws-reserved/sso.amazonaws.com/eu-west-1/", role: "AWSReservedSSO_Engineer_5d1c0a7e93b2f486",
		session: fmt.Sprintf("engineer-%d@example.com", n), key: o.accessKey(), agent: browserAgent, console: true,
	}
}

// alter gives the record of a change. The pipeline's will show in the next version of the state.
func (o *organisation) alter(by caller, r *resource) string {
	setting := 129 + o.random.IntN(9000)
	more := `"readOnly":false,"sessionCredentialFromConsole":"true"`
	if !by.console {
		r.setting, more = setting, `"readOnly":false`
	}
	identity := by.identity(o.now.Truncate(time.Hour).Format(time.RFC3339))
	return o.record(by, identity, r.service, r.call, r.fill(r.request, setting, ""), r.fill(r.answer, setting, o.hex()), more)
}

// issue gives the record of the call by which a workflow got a session.
func (o *organisation) issue(c caller) string {
	const subject = "repo:acme/infra:ref:refs/heads/main"
	provider := "arn:aws:iam::" + c.account + ":oidc-provider/token.actions.githubusercontent.com"
	identity := fmt.Sprintf(`{"type":"WebIdentityUser","principalId":"%s:sts.amazonaws.com:%s","userName":%[2]q,"identityProvider":%[1]q}`, provider, subject)
	request := fmt.Sprintf(`{"roleArn":%q,"roleSessionName":%q,"durationSeconds":3600}`, c.roleARN(), c.session)
	answer := fmt.Sprintf(`{"credentials":{"accessKeyId":%q,"sessionToken":%q,"expiration":%q},"subjectFromWebIdentityToken":%q,`+
		`"assumedRoleUser":{"assumedRoleId":"%s:%s","arn":%q},"provider":%q,"audience":"sts.amazonaws.com"}`,
		c.key, strings.Repeat(o.hex(), 60), o.now.Add(time.Hour).Format(time.RFC3339), subject, c.roleID(), c.session, c.sessionARN(), provider)
	return o.record(c, identity, "sts", "AssumeRoleWithWebIdentity", request, answer, `"readOnly":true`)
}

// noise gives the record of a call to CloudWatch Logs that is no change.
func (o *organisation) noise(a *account, region, call string) string {
	by, readOnly := o.run(a), strings.HasPrefix(call, "Describe")
	record := o.record(by, by.identity(o.now.Format(time.RFC3339)), "logs", call, "null", "null", fmt.Sprintf(`"readOnly":%t`, readOnly))
	return strings.ReplaceAll(record, "eu-west-1", region)
}

func (o *organisation) record(by caller, identity, service, call, request, answer, more string) string {
	region := "eu-west-1"
	if service == "iam" {
		region = "us-east-1"
	}
	return fmt.Sprintf(`{"eventVersion":"1.11","userIdentity":%s,"eventTime":%q,"eventSource":"%s.amazonaws.com","eventName":%q,"awsRegion":%q,`+
		`"sourceIPAddress":"198.51.100.%d","userAgent":%q,"requestParameters":%s,"responseElements":%s,"requestID":%q,"eventID":%q,%s,`+
		`"eventType":"AwsApiCall","managementEvent":true,"recipientAccountId":%q,"eventCategory":"Management",`+
		`"tlsDetails":{"tlsVersion":"TLSv1.3","cipherSuite":"TLS_AES_128_GCM_SHA256","clientProvidedHostHeader":"%[3]s.%[5]s.amazonaws.com"}}`,
		identity, o.now.Format(time.RFC3339), service, call, region, o.random.IntN(255), by.agent, request, answer, o.uuid(), o.uuid(), more, by.account)
}
