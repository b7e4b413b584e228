package origin_test

import (
	"strings"
	"testing"

	"github.com/driftledger/driftledger/internal/change/origin"
	"github.com/driftledger/driftledger/internal/cloudtrail"
)

func TestOneRecord(t *testing.T) {
	cfg := estate(t)
	apply, scripts := session("ci/apply", "gha-1", "K"), session("scripts", "s", "K")
	govCloud := func(r *cloudtrail.Record) {
		r.Identity.SessionContext.Issuer.ARN = "arn:aws-us-gov:iam::111111111111:role/ci/apply"
	}
	for _, tc := range []struct {
		record       *cloudtrail.Record
		want, reason string
	}{
		// Channels.
		{call(dana(), "AWS Internal", flagged), "console by dana (person)", "a console session's"},
		{call(dana(), "["+browser+"]"), "console by dana (person)", "browser"},
		{call(root(), "[S3Console/0.4]"), "console by root (person)", "the root user"},
		{call(user("lee"), "", through("signin")), "console by lee (person)", "sign-in"},
		{call(user("lee"), awsCLI), "cli by lee (person) with AWS CLI", "IAM user lee"},
		{call(user("lee"), boto+" app/console-sync"), "sdk by lee (person)", "no console"},
		{call(dana(), boto+" exec-env/CloudShell", flagged), "cli by dana (person) with CloudShell", "CloudShell"},
		{call(dana(), terraform+" exec-env/CloudShell", flagged), "iac by dana (person) with Terraform", "Terraform"},
		{call(dana(), terraform+" Pulumi/1.0"), "iac by dana (person) with Pulumi", "Pulumi"},
		{call(dana(), terraform+" crossplane-provider-aws/2"), "iac by dana (person) with Crossplane", "Crossplane"},
		{call(dana(), "OpenTofu-S3-Backend"), "iac by dana (person) with OpenTofu", "OpenTofu"},
		{call(dana(), boto+" app/terragrunt/0.90"), "iac by dana (person) with Terragrunt", "Terragrunt"},

		// A service that acts for someone.
		{call(dana(), "", through("cloudformation"), flagged), "iac by dana (person) with CloudFormation", "instructions"},
		{call(session("cdk-x-cfn-exec-role-1", "AWSCloudFormation", "K"), "", through("cloudformation")), "iac by cdk-x-cfn-exec-role-1 with CDK, awaits K", "instructions"},
		{call(dana(), "", through("q")), "sdk by dana (person) with Amazon Q", "instructions"},
		{call(scripts, "", through("aws-mcp")), "sdk by scripts with AWS MCP server, awaits K", "instructions"},
		{call(session("chat", "chatbot-session-slack-U1", ""), ""), "sdk by chatbot-session-slack-U1 (person) with AWS Chatbot", "instructions"},
		{call(dana(), "", through("rds")), "sdk by dana (person)", "caller's credentials"},
		{call(scripts, "", through("rds"), sourced("kim")), "sdk by kim (person)", "source identity"},

		// A service that acts by itself.
		{call(session("aws-service-role/eks.amazonaws.com/AWSServiceRoleForEKS", "s", "K"), ""), "service by eks.amazonaws.com", "only AWS"},
		{call(scripts, "", through("eks")), "service by eks.amazonaws.com, awaits K", "no sign of a person"},
		{call(root(), "", through("autoscaling")), "service by autoscaling.amazonaws.com", "no root session"},
		{call(dana(), "", through("rds"), named("CreateNetworkInterface"), flagged), "service by rds.amazonaws.com", "its own"},
		{call(cloudtrail.Identity{InvokedBy: "AWS Internal"}, ""), "service by ec2.amazonaws.com", "no customer"},

		// What a caller chooses earns nothing.
		{call(session("AWSServiceRoleForMe", "s", "K"), "autoscaling.amazonaws.com"), "sdk by AWSServiceRoleForMe, awaits K", "no configured"},
		{call(session("other/apply", "gha-1", "K"), terraform), "iac by apply with Terraform, awaits K", "no configured"},
		{call(session("team/deploy", "s", "K"), boto), "sdk by deploy, awaits K", "without its path"},

		// Configured roles.
		{call(apply, boto), "pipeline by infra, unverified, awaits K", "has not been seen"},
		{call(apply, boto, govCloud), "pipeline by infra, unverified, awaits K", "belongs to pipeline infra"},
		{call(apply, boto, onInstance), "pipeline by infra, unverified", "instance"},
		{call(apply, terraform, flagged), "iac by apply with Terraform, awaits K", "from the console"},
		{call(apply, browser), "console by apply (person), awaits K", "from the console"},
		{call(session("ci/apply", "laptop", "K"), boto), "sdk by apply, awaits K", `"laptop" does not match gha-*`},
		{call(session("deploy", "s", "K"), "", through("cloudformation")), "pipeline by deploy with CloudFormation, awaits K", "pipeline deploy"},
		{call(session("backup", "s", "K"), boto), "automation by backups", "automation backups"},
		{call(session("backup", "s", "K"), browser), "console by backup (person)", "from the console"},

		// Other roles.
		{call(scripts, boto, onInstance), "sdk by scripts", "no configured"},
		{call(scripts, boto+" exec-env/AWS_Lambda_python3.13"), "sdk by scripts", "no configured"},
		{call(session("Admin", "kim@example.com", "K"), boto), "sdk by kim@example.com (person), awaits K", "only the session's name"},
	} {
		v := origin.Of(tc.record, cfg, nil)
		if got := brief(v); got != tc.want || !strings.Contains(strings.Join(v.Reasons, "\n"), tc.reason) {
			t.Errorf("got %s: %q\nwant %s: %q", got, v.Reasons, tc.want, tc.reason)
		}
		if v.Actor.Root != (v.Actor.Name == "root") {
			t.Errorf("%s: Root is %t", tc.want, v.Actor.Root)
		}
	}
}

func BenchmarkOf(b *testing.B) {
	cfg, sessions := estate(b), learn(assume(oidc(mainRef), "ci/apply", "K"))
	for name, r := range map[string]*cloudtrail.Record{
		"pipeline": call(session("ci/apply", "gha-1", "K"), terraform),
		"console":  call(dana(), browser, flagged),
	} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				origin.Of(r, cfg, sessions.find)
			}
		})
	}
}
