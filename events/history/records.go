package history

import (
	"crypto/sha256"
	"fmt"
	"path"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/driftledger/driftledger/events/reviews"
	"github.com/driftledger/driftledger/internal/cloudtrail"
)

const (
	account = "111111111111"
	region  = "eu-west-1"

	engineerRole = "aws-reserved/sso.amazonaws.com/eu-west-1/AWSReservedSSO_Engineer_5d1c0a7e93b2f486"
	browserAgent = "Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7)"
)

// A call is a write to AWS, with its request as JSON.
type call struct{ service, name, request string }

// A caller is a session of a role.
type caller struct{ role, session, agent string }

func console(person string) caller {
	return caller{engineerRole, person + "@example.com", browserAgent}
}

func shell(person string) caller {
	return caller{engineerRole, person + "@example.com", "aws-cli/2.31.0"}
}

func (c caller) roleARN() string { return "arn:aws:iam::" + account + ":role/" + c.role }

func (c caller) sessionARN() string {
	return "arn:aws:sts::" + account + ":assumed-role/" + path.Base(c.role) + "/" + c.session
}

func (c caller) key() string {
	sum := sha256.Sum256([]byte(c.session))
	return fmt.Sprintf("ASIA%XEXAMPLE", sum[:4])
}

func (c caller) makes(what call, at time.Time) *cloudtrail.Record {
	sum := sha256.Sum256(fmt.Append(nil, c, what, at))
	return &cloudtrail.Record{
		ID:   fmt.Sprintf("%x-%x-%x-%x-%x", sum[:4], sum[4:6], sum[6:8], sum[8:10], sum[10:16]),
		Time: at, Source: what.service + ".amazonaws.com", Name: what.name, Type: "AwsApiCall", Category: "Management",
		Region: region, Recipient: account, ReadOnly: new(false), UserAgent: c.agent, FromConsole: c.agent == browserAgent,
		Identity: cloudtrail.Identity{
			Type: "AssumedRole", PrincipalID: "AROAEXAMPLE:" + c.session, ARN: c.sessionARN(), Account: account, AccessKeyID: c.key(),
			SessionContext: cloudtrail.SessionContext{Issuer: cloudtrail.SessionIssuer{Type: "Role", ARN: c.roleARN(), Account: account}},
		},
		Request: jsontext.Value(what.request),
	}
}

// runAt gives the id of the run that makes its first call at a time.
func runAt(at time.Time) string { return fmt.Sprint(16000 + int(at.Sub(start).Hours())) }

// merges gives a pull request for each run in a week's records. In the first weeks, the day's second is merged with no approval.
func merges(n int, records []*cloudtrail.Record) reviews.Host {
	const laxWeeks = 4
	var host reviews.Host
	for _, r := range records {
		if r.Name != "AssumeRoleWithWebIdentity" {
			continue
		}
		m := reviews.Merge{Number: 100 + 10*n + len(host), Title: "Update the stacks", Author: "mei", At: r.Time, Run: runAt(r.Time.Add(time.Minute))}
		if n >= laxWeeks || len(host) != 1 {
			m.Approver = "noor"
		}
		host = append(host, m)
	}
	return host
}

// apply is a run of the pipeline: it signs in from GitHub, and a minute later makes its calls.
func apply(at time.Time, calls ...call) []*cloudtrail.Record {
	const (
		issuer  = "arn:aws:iam::" + account + ":oidc-provider/token.actions.githubusercontent.com"
		subject = "repo:example/infra:ref:refs/heads/main"
	)
	run := caller{
		"ci/terraform-apply", "gha-" + runAt(at),
		"APN/1.0 HashiCorp/1.0 Terraform/1.13.3 (+https://www.terraform.io) terraform-provider-aws/6.14.0",
	}
	signIn := run.makes(call{"sts", "AssumeRoleWithWebIdentity",
		fmt.Sprintf(`{"roleArn":%q,"roleSessionName":%q,"durationSeconds":3600}`, run.roleARN(), run.session)}, at.Add(-time.Minute))
	signIn.ReadOnly, signIn.UserAgent = new(true), "aws-sdk-js/3.890.0"
	signIn.Identity = cloudtrail.Identity{Type: "WebIdentityUser", PrincipalID: strings.Join([]string{issuer, "sts.amazonaws.com", subject}, ":"), UserName: subject}
	signIn.Response = fmt.Appendf(nil, `{"credentials":{"accessKeyId":%q,"expiration":%q},"subjectFromWebIdentityToken":%q,"assumedRoleUser":{"arn":%q},"provider":%q}`,
		run.key(), signIn.Time.Add(time.Hour).Format(time.RFC3339), subject, run.sessionARN(), issuer)
	records := []*cloudtrail.Record{signIn}
	for i, what := range calls {
		records = append(records, run.makes(what, at.Add(time.Duration(i)*7*time.Second)))
	}
	return records
}

func function(setting string, value int) call {
	return call{"lambda", "UpdateFunctionConfiguration20150331v2", fmt.Sprintf(`{"functionName":"checkout",%q:%d}`, setting, value)}
}

func visibility(seconds int) call {
	return call{"sqs", "SetQueueAttributes", fmt.Sprintf(
		`{"queueUrl":"https://sqs.eu-west-1.amazonaws.com/111111111111/refunds","attributes":{"VisibilityTimeout":"%d"}}`, seconds)}
}

func hostnames(on bool) call {
	return call{"ec2", "ModifyVpcAttribute", fmt.Sprintf(`{"vpcId":"vpc-0f1e2d3c4b5a69788","enableDnsHostnames":{"value":%t}}`, on)}
}

func ingress(verb string, port int, from string) call {
	return call{"ec2", verb + "SecurityGroupIngress", fmt.Sprintf(`{"groupId":"sg-0a1b2c3d4e5f60718","ipPermissions":{"items":[`+
		`{"ipProtocol":"tcp","fromPort":%d,"toPort":%[1]d,"ipRanges":{"items":[{"cidrIp":%q}]}}]}}`, port, from)}
}

func policy(verb, name string) call {
	return call{"iam", verb + "RolePolicy", fmt.Sprintf(`{"roleName":"checkout","policyArn":"arn:aws:iam::aws:policy/%s"}`, name)}
}
