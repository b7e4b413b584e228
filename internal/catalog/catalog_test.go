package catalog

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

func TestLookup(t *testing.T) {
	for _, want := range []struct {
		source, event, prefix, name string
		class                       Class
		known                       bool
	}{
		{"ec2.amazonaws.com", "CreateVpc", "ec2", "CreateVpc", Change, true},
		{"ec2.amazonaws.com.cn", "DescribeVpcs", "ec2", "DescribeVpcs", Read, true},
		{"monitoring.amazonaws.com", "PutMetricAlarm", "cloudwatch", "PutMetricAlarm", Change, true},
		{"lambda.amazonaws.com", "UpdateFunctionCode20150331v2", "lambda", "UpdateFunctionCode", Change, true},
		{"cloudfront.amazonaws.com", "UpdateDistribution2020_05_31", "cloudfront", "UpdateDistribution", Change, true},
		{"route53domains.amazonaws.com", "updateDomainContact", "route53domains", "updateDomainContact", Change, true},
		{"amazonmq.amazonaws.com", "CreateBroker", "mq", "CreateBroker", Change, true},
		{"rdsdata.amazonaws.com", "ExecuteStatement", "rds-data", "ExecuteStatement", Operation, true},
		{"rdsdataapi.amazonaws.com", "CommitTransaction", "rds-data", "CommitTransaction", Operation, true},
		{"tagging.amazonaws.com", "TagResources", "tag", "TagResources", Change, true},
		{"glue.amazonaws.com", "CreateJob", "glue", "CreateJob", Change, true},
		{"glue.amazonaws.com", "StartJobRun", "glue", "StartJobRun", Operation, true},
		{"cloudtrail.amazonaws.com", "StopLogging", "cloudtrail", "StopLogging", Change, true},
		{"iam.amazonaws.com", "CreateLoginProfile", "iam", "CreateLoginProfile", Change, true},
		{"ecr.amazonaws.com", "PutImage", "ecr", "PutImage", Operation, true},
		{"sqs.amazonaws.com", "DeleteMessageBatch", "sqs", "DeleteMessageBatch", Operation, true},
		{"new.amazonaws.com", "FrobWidget", "new", "FrobWidget", Change, false},
		{"ec2.amazonaws.com", "StartMirroring", "ec2", "StartMirroring", Change, false},
		{"new.amazonaws.com", "CreateSyncJob", "new", "CreateSyncJob", Change, false},
		{"new.amazonaws.com", "ExecuteMigration", "new", "ExecuteMigration", Change, false},
		{"new.amazonaws.com", "SendWidget", "new", "SendWidget", Change, false},
		{"new.amazonaws.com", "InvokeWidget", "new", "InvokeWidget", Operation, false},
		{"ssm.amazonaws.com", "SendCommand", "ssm", "SendCommand", Operation, true},
		{"cloudshell.amazonaws.com", "SendWidget", "cloudshell", "SendWidget", Operation, false},
		{"cloudshell.amazonaws.com", "CreateWidgetSession", "cloudshell", "CreateWidgetSession", Operation, false},
		{"organizations.amazonaws.com", "CreateWidgetAccountResult", "organizations", "CreateWidgetAccountResult", Operation, false},
		{"new.amazonaws.com", "BatchGetWidgets", "new", "BatchGetWidgets", Read, false},
		{"", "", "", "", Change, false},
	} {
		got := Lookup(want.source, want.event)
		if got.Prefix != want.prefix || got.Name != want.name || got.Class != want.class || got.Known != want.known || got.Reason == "" {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}

func TestAnAliasHasItsAPIsTerraformTypes(t *testing.T) {
	callers := Lookup("s3.amazonaws.com", "PutBucketPublicAccessBlock").TerraformTypes
	if !slices.Contains(callers, Caller{Type: "aws_s3_bucket_public_access_block", Create: true, Update: true}) {
		t.Errorf("callers are %+v", callers)
	}
}

func TestTerraformType(t *testing.T) {
	if got, ok := TerraformType("aws_iam_role"); !ok || got.Prefix != "iam" || got.Regional || !slices.Equal(got.Keys, []string{"name"}) {
		t.Errorf("aws_iam_role is %+v", got)
	}
	if got, _ := TerraformType("aws_cloudwatch_event_target"); got.Prefix != "events" || !got.BorrowedARN || !got.Regional {
		t.Errorf("aws_cloudwatch_event_target is %+v", got)
	}
	if got, ok := TerraformType("aws_iam"); ok {
		t.Errorf("aws_iam is %+v", got)
	}
}

func TestParseARN(t *testing.T) {
	for text, want := range map[string]string{
		"arn:aws-us-gov:iam::111111111111:role/ci/deploy":                              "role deploy",
		"arn:aws-cn:s3:::logs.example.com":                                             "bucket logs.example.com",
		"arn:aws:ecr:eu-west-1:111111111111:repository/shop/api":                       "repository shop/api",
		"arn:aws:ecs:eu-west-1:111111111111:service/blue/api":                          "service api blue",
		"arn:aws:eks:eu-west-1:111111111111:nodegroup/blue/spot/5ec4":                  "nodegroup spot blue",
		"arn:aws:events:eu-west-1:111111111111:rule/orders/paid":                       "rule paid orders",
		"arn:aws:events:eu-west-1:111111111111:rule/nightly":                           "rule nightly",
		"arn:aws:cloudformation:eu-west-1:111111111111:stack/web/7d1f":                 "stack web",
		"arn:aws:elasticloadbalancing:eu-west-1:111111111111:loadbalancer/app/web/50d": "loadbalancer web",
		"arn%3Aaws%3Akafka%3Aeu-west-1%3A111111111111%3Acluster%2Fbus%2F1a-2":          "cluster bus",
	} {
		a, _ := ParseARN(text)
		if got := strings.TrimSpace(KindOf(text) + " " + a.Name + " " + a.Within); got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
	for _, text := range []string{"", "web", "arn:aws:s3", "arn:aws:s3:::", "arn%zz"} {
		if a, ok := ParseARN(text); ok {
			t.Errorf("%q parsed as %+v", text, a)
		}
	}
}

func TestGlobal(t *testing.T) {
	for prefix, want := range map[string]bool{"iam": true, "route53": true, "cloudfront": true, "route53domains": true, "s3": false, "ec2": false, "new": false} {
		if Global(prefix) != want {
			t.Errorf("Global(%q) is not %v", prefix, want)
		}
	}
}

func TestEveryRowCanBeFound(t *testing.T) {
	for _, table := range []table{calls, kinds, sources, types} {
		for line := range strings.Lines(string(table)) {
			if key, _, _ := strings.Cut(line, "\t"); len(table.find(key)) == 0 {
				t.Fatalf("%q is out of order: run make catalog", key)
			}
		}
	}
	if _, err := time.Parse(time.DateOnly, Date()); err != nil {
		t.Error(err)
	}
}

func TestEveryTemplateFitsItsOwnARNs(t *testing.T) {
	variable := regexp.MustCompile(`\{[^{}]*\}`)
	for line := range strings.Lines(string(kinds)) {
		r := strings.Split(strings.TrimSpace(line), "\t")
		resource := variable.ReplaceAllString(strings.ReplaceAll(r[4], "}{", "}/{"), "x")
		k := KindNamed(r[0], r[1])
		if !slices.ContainsFunc(k.forms, func(f form) bool { _, _, ok := f.read(k, resource); return ok }) {
			t.Errorf("%s:%s does not fit %s", r[0], r[1], resource)
		}
	}
}

func BenchmarkLookup(b *testing.B) {
	b.Run("first", func(b *testing.B) {
		for b.Loop() {
			builtin().lookup(event{"ec2.amazonaws.com", "RunInstances"})
		}
	})
	b.Run("again", func(b *testing.B) {
		for b.Loop() {
			Lookup("ec2.amazonaws.com", "RunInstances")
		}
	})
}

func TestWithoutVersion(t *testing.T) {
	for name, want := range map[string]string{
		"CreateFunction20150331": "CreateFunction", "AddPermission20150331v2": "AddPermission", "TagResource20170331V2": "TagResource",
		"UpdateDistribution2020_05_31": "UpdateDistribution", "Create_2020_05_31": "Create", "PutEc220150331": "PutEc2",
		"ListObjectsV2": "ListObjectsV2", "Put19991231": "Put19991231", "Put2015033": "Put2015033", "20150331": "20150331", "": "",
	} {
		if got := withoutVersion(name); got != want {
			t.Errorf("%q gives %q, want %q", name, got, want)
		}
	}
}

func TestAKindHasOneAddress(t *testing.T) {
	found := make([]*Kind, 8)
	var group sync.WaitGroup
	for i := range found {
		group.Go(func() {
			for n := range 1500 { // together, more services than a memo holds
				Kinds(fmt.Sprint("unknown", i, "-", n))
			}
			found[i] = KindNamed("sagemaker", "endpoint")
		})
	}
	first := KindNamed("sagemaker", "endpoint")
	group.Wait()
	if first == nil || slices.ContainsFunc(found, func(k *Kind) bool { return k != first }) {
		t.Errorf("the kind is at %p, and then at %v", first, found)
	}
}
