package origin_test

import (
	"fmt"
	"path"
	"testing"
	"time"

	"github.com/driftledger/driftledger/internal/change/origin"
	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/config"
)

const (
	terraform = "APN/1.0 HashiCorp/1.0 Terraform/1.13.4 terraform-provider-aws/6.20.0"
	awsCLI    = "aws-cli/2.31.4 os/linux md/command#ec2.get-console-output"
	boto      = "Boto3/1.40.0 md/Botocore#1.40.0"
	browser   = "Mozilla/5.0 (X11; Linux x86_64) Firefox/141.0"
	mainRef   = "repo:acme/infra:ref:refs/heads/main"
)

var noon = time.Date(2026, 12, 1, 12, 0, 0, 0, time.UTC)

func estate(tb testing.TB) *config.Config {
	tb.Helper()
	cfg, err := config.Parse("driftledger.yaml", []byte(`
pipelines:
  - name: infra
    roles: ["arn:*:iam::*:role/ci/apply"]
    sessions: ["gha-*"]
    assumed_by: ["repo:acme/infra:*", "repo:acme/web:*", "repo:acme@1/web@2:*", "arn:aws:iam::*:role/ci/runner", "arn:aws:iam::*:user/jenkins"]
  - {name: data, roles: ["arn:aws:iam::*:role/ci/apply"], sessions: ["gha-*"], assumed_by: ["project_path:acme/data:*"]}
  - {name: deploy, roles: ["arn:aws:iam::*:role/deploy"]}
automation:
  - {name: backups, roles: ["arn:aws:iam::*:role/backup"]}
`))
	if err != nil {
		tb.Fatal(err)
	}
	return cfg
}

func roleARN(role string) string { return "arn:aws:iam::111111111111:role/" + role }

func session(role, name, key string) cloudtrail.Identity {
	return cloudtrail.Identity{
		Type: "AssumedRole", AccessKeyID: key,
		ARN: "arn:aws:sts::111111111111:assumed-role/" + path.Base(role) + "/" + name,
		SessionContext: cloudtrail.SessionContext{
			Issuer:     cloudtrail.SessionIssuer{Type: "Role", ARN: roleARN(role)},
			Attributes: cloudtrail.SessionAttributes{CreationDate: "2026-12-01T11:50:00Z"},
		},
	}
}

func dana() cloudtrail.Identity {
	return session("aws-reserved/sso.amazonaws.com/AWSReservedSSO_Admin_0a1b", "dana", "DANA")
}

func user(name string) cloudtrail.Identity {
	return cloudtrail.Identity{Type: "IAMUser", UserName: name, ARN: "arn:aws:iam::111111111111:user/" + name, AccessKeyID: "USER"}
}

func root() cloudtrail.Identity {
	return cloudtrail.Identity{Type: "Root", UserName: "acme-prod", ARN: "arn:aws:iam::111111111111:root"}
}

func oidc(subject string) cloudtrail.Identity {
	return cloudtrail.Identity{Type: "WebIdentityUser", UserName: subject}
}

type option func(*cloudtrail.Record)

func flagged(r *cloudtrail.Record)    { r.FromConsole = true }
func onInstance(r *cloudtrail.Record) { r.Identity.SessionContext.EC2RoleDelivery = "2.0" }
func named(name string) option        { return func(r *cloudtrail.Record) { r.Name = name } }
func at(t time.Time) option           { return func(r *cloudtrail.Record) { r.Time = t } }

func through(service string) option {
	return func(r *cloudtrail.Record) { r.Identity.InvokedBy = service + ".amazonaws.com" }
}

func sourced(name string) option {
	return func(r *cloudtrail.Record) { r.Identity.SessionContext.SourceIdentity = name }
}

func call(id cloudtrail.Identity, agent string, options ...option) *cloudtrail.Record {
	r := &cloudtrail.Record{Time: noon, Source: "ec2.amazonaws.com", Name: "CreateTags", Identity: id, UserAgent: agent}
	for _, apply := range options {
		apply(r)
	}
	return r
}

// assume is the record of a caller being given a key to a role, from 11:50 until 12:50.
func assume(by cloudtrail.Identity, role, key string, options ...option) *cloudtrail.Record {
	r := call(by, boto, at(noon.Add(-10*time.Minute)))
	r.Source = "sts.amazonaws.com"
	r.Name = "AssumeRole" + map[string]string{"WebIdentityUser": "WithWebIdentity", "SAMLUser": "WithSAML"}[by.Type]
	r.Request = fmt.Appendf(nil, `{"roleArn":%q}`, roleARN(role))
	r.Response = fmt.Appendf(nil, `{"credentials":{"accessKeyId":%q,"sessionToken":"CANARY","expiration":"Dec 1, 2026, 12:50:00 PM"}}`, key)
	for _, apply := range options {
		apply(r)
	}
	return r
}

// known stands in for the ledger's sessions.
type known map[string]origin.Session

func learn(records ...*cloudtrail.Record) known {
	k := known{}
	for _, r := range records {
		if s, ok := origin.SessionOf(r); ok {
			k[s.Key] = origin.MergeSessions(k[s.Key], s)
		}
	}
	return k
}

func (k known) find(key string) (origin.Session, bool) {
	s, ok := k[key]
	return s, ok
}

// brief puts a verdict on one line: origin, actor, and whatever else is set.
func brief(v origin.Verdict) string {
	s := fmt.Sprintf("%s by %s", v.Origin, v.Actor.Name)
	if v.Actor.Person {
		s += " (person)"
	}
	if v.Tool != "" {
		s += " with " + v.Tool
	}
	if v.Unverified {
		s += ", unverified"
	}
	for _, key := range v.Awaits {
		s += ", awaits " + key
	}
	return s
}
