package edit_test

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/driftledger/driftledger/internal/catalog"
	"github.com/driftledger/driftledger/internal/change/edit"
	"github.com/driftledger/driftledger/internal/change/target"
	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/terraform/setting"
)

func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

// input reads "ec2:CreateRoute route-table {…}": a call, its target's kind and its request. The target is named "it".
func input(spec string) edit.Input {
	fields := strings.SplitN(spec, " ", 3)
	prefix, name, _ := strings.Cut(fields[0], ":")
	in := edit.Input{
		Record: &cloudtrail.Record{Request: []byte(fields[2])},
		Call:   catalog.Call{Prefix: prefix, Name: name},
		Action: target.Update,
		Target: target.Target{Ref: target.Ref{ID: "it", Name: "it", Prefix: prefix, Kind: fields[1]}},
	}
	switch kind := strings.ReplaceAll(fields[1], "-", ""); strings.ToLower(name) {
	case "create" + kind:
		in.Action = target.Create
	case "delete" + kind:
		in.Action = target.Delete
	}
	return in
}

func rule(verb, protocol string, port int, cidr string) string {
	return fmt.Sprintf(`ec2:%s security-group {"groupId":"it","ipPermissions":{"items":[{"ipProtocol":%q,"fromPort":%d,"toPort":%[3]d,"ipRanges":{"items":[{"cidrIp":%q}]}}]}}`,
		verb, protocol, port, cidr)
}

func dns(action, name, kind string) string {
	return fmt.Sprintf(`route53:ChangeResourceRecordSets hostedzone {"changeBatch":{"changes":[{"action":%q,"resourceRecordSet":{"name":%q,"type":%q,"tTL":60,"resourceRecords":[{"value":"192.0.2.1"}]}}]}}`,
		action, name, kind)
}

func TestSummary(t *testing.T) {
	instances := map[string]string{
		"ec2":    `aws_vpc_security_group_ingress_rule {"ip_protocol":"tcp","from_port":5432,"to_port":5432,"cidr_ipv4":"10.0.0.0/8"}`,
		"lambda": `aws_lambda_function {"memory_size":128,"timeout":30}`,
		"logs":   `aws_cloudwatch_log_group {"retention_in_days":90}`,
		"rds":    `aws_db_instance {"instance_class":"db.t3.small"}`,
		"s3":     `aws_s3_bucket_versioning {"versioning_configuration":[{"status":"Enabled"}]}`,
		"sqs":    `aws_sqs_queue {"tags":{"team":"web"}}`,

		"PutBucketTagging": `aws_s3_bucket {"tags":{"team":"web"}}`,
	}
	for _, tc := range [][2]string{
		{rule("AuthorizeSecurityGroupIngress", "tcp", 22, "0.0.0.0/0"), "opened tcp/22 to 0.0.0.0/0"},
		{`s3:PutBucketLogging bucket {"bucketName":"it","logging":"","BucketLoggingStatus":{"xmlns":"x"}}`, "disabled access logging"},
		{`s3:PutBucketLifecycle bucket {"LifecycleConfiguration":{"Rule":[{"Status":"Disabled","Expiration":{"Days":9}},{"Status":"Enabled","Expiration":{"Days":1}}]}}`,
			"set lifecycle configuration: expires objects after 1 day"},
		{`organizations:LeaveOrganization account null`, "left organization"},
		{`cloudtrail:PutEventSelectors trail {"trailName":"it","eventSelectors":[{"readWriteType":"ReadOnly"}]}`, "set event selectors that log no management write events"},
		{`iam:UpdateAssumeRolePolicy role {"policyDocument":{"Statement":{"Effect":"Allow","Action":"sts:AssumeRoleWithWebIdentity","Principal":{"Federated":"arn:aws:iam::111111111111:oidc-provider/id.example"}}}}`,
			"changed the trust policy: trusts any subject of id.example"},
		{rule("RevokeSecurityGroupEgress", "-1", 0, "0.0.0.0/0"), "closed outbound all traffic to 0.0.0.0/0"},
		{`ec2:RevokeSecurityGroupIngress security-group {"securityGroupRuleIds":{"items":[{"securityGroupRuleId":"sgr-1"},{"securityGroupRuleId":"sgr-2"}]}}`,
			"removed ingress rule sgr-2; closed tcp/5432 to 10.0.0.0/8"},
		{`ec2:ModifySecurityGroupRules security-group {"ModifySecurityGroupRulesRequest":{"GroupId":"it","SecurityGroupRule":{"tag":1,"SecurityGroupRuleId":"sgr-1","SecurityGroupRule":{"IpProtocol":"tcp","FromPort":5432,"ToPort":5432,"CidrIpv4":"0.0.0.0/0"}}}}`,
			"changed rule tcp/5432 to 10.0.0.0/8 → tcp/5432 to 0.0.0.0/0"},
		{`ec2:CreateNetworkAclEntry network-acl {"networkAclId":"it","ruleNumber":90,"egress":false,"ruleAction":"allow","portRange":{"from":22,"to":22},"aclProtocol":"6","cidrBlock":"0.0.0.0/0"}`,
			"added ingress rule 90: allow tcp/22 0.0.0.0/0"},
		{`iam:AttachRolePolicy role {"roleName":"it","policyArn":"arn:aws:iam::aws:policy/AdministratorAccess"}`, "attached AdministratorAccess"},
		{`iam:PutRolePolicy role {"roleName":"it","policyName":"p","policyDocument":"%7B%22Statement%22%3A%7B%22Effect%22%3A%22Allow%22%2C%22Action%22%3A%22iam%3A*%22%2C%22Resource%22%3A%22*%22%7D%7D"}`,
			"set inline policy p: allows iam:* on *"},
		{`lambda:UpdateFunctionConfiguration function {"functionName":"it","timeout":30,"description":"","memorySize":1024,"revisionId":"r"}`, "memory_size 128 → 1024"},
		{`lambda:UpdateFunctionConfiguration function {"functionName":"it","environment":{"variables":{"KEY":"hunter2"}}}`, "changed environment"},
		{`rds:ModifyDBInstance db {"dBInstanceIdentifier":"it","dBInstanceClass":"db.r6g.large","applyImmediately":true,"masterUserPassword":"hunter2"}`,
			"changed password; instance_class db.t3.small → db.r6g.large"},
		{`rds:ModifyDBParameterGroup pg {"dBParameterGroupName":"it","parameters":[{"parameterName":"rds.force_ssl","parameterValue":"0"}]}`, "parameter[rds.force_ssl] → 0"},
		{`logs:PutRetentionPolicy log-group {"logGroupName":"it","retentionInDays":1}`, "retention_in_days 90 → 1"},
		{`s3:PutBucketVersioning bucket {"bucketName":"it","Host":"h","versioning":"","VersioningConfiguration":{"xmlns":"x","Status":"Suspended"}}`,
			"versioning_configuration.status Enabled → Suspended"},
		{`s3:PutBucketPolicy bucket {"bucketName":"it","policy":"","bucketPolicy":{"Statement":[{"Effect":"Allow","Principal":"*","Action":"s3:GetObject"}]}}`,
			"changed policy: allows s3:GetObject to anyone"},
		{`s3:PutBucketTagging bucket {"bucketName":"it","tagging":"","Tagging":{"xmlns":"x","TagSet":{"Tag":{"Key":"env","Value":"dev"}}}}`, "removed tag team; tagged env=dev"},
		{`sqs:TagQueue queue {"queueUrl":"it","tags":{"team":"data"}}`, "changed tag team web → data"},
		{dns("UPSERT", "API.example.com.", "A"), "set api.example.com A → 192.0.2.1 (ttl 60)"},
		{`logs:DeleteLogGroup log-group {"logGroupName":"it"}`, "deleted log group it"},
		{`wafv2:UpdateWebACL webacl {"name":"it","id":"1","defaultAction":{"allow":{}},"rules":[{"name":"it","priority":1,"action":{"count":{}}}]}`,
			"changed rule (1 in all); default_action → allow"},
		{`new:FrobnicateWidget thing null`, "called frobnicate widget"},
	} {
		call := input(tc[0]).Call
		instance, ok := instances[call.Name]
		if !ok {
			instance = instances[call.Prefix]
		}
		in := on(instance, tc[0])
		if in.Holder != nil {
			in.Holder.ID, in.Holder.Tags = "sgr-1", map[string]string{"team": "web"}
		}
		if got := edit.Describe(in).Summary; got != tc[1] {
			t.Errorf("%s\n got %q\nwant %q", tc[0], got, tc[1])
		}
	}
}

// covers reports whether the later call names every setting that the earlier one edits.
func covers(later, earlier edit.Input) bool {
	edits := edit.Describe(later).Edits
	return !slices.ContainsFunc(edit.Describe(earlier).Edits, func(old edit.Edit) bool {
		return !slices.ContainsFunc(edits, func(e edit.Edit) bool {
			same := e.Setting == old.Setting || e.Alias != "" && (e.Alias == old.Setting || e.Alias == old.Alias) || old.Alias == e.Setting
			inside := (e.All || e.Op != edit.Set) && setting.Under(old.Setting, e.Setting)
			return e.Setting != edit.Unlisted && (same || inside || e.Upsert && old.Setting == edit.Whole && old.Op == edit.Remove)
		})
	})
}

func TestLaterCallCoversOnlyTheSameThing(t *testing.T) {
	for _, tc := range []struct{ drift, repair, other string }{
		{rule("AuthorizeSecurityGroupIngress", "tcp", 22, "0.0.0.0/0"), rule("RevokeSecurityGroupIngress", "6", 22, "0.0.0.0/0"), rule("RevokeSecurityGroupEgress", "tcp", 22, "0.0.0.0/0")},
		{dns("DELETE", "a.example.com.", "A"), dns("CREATE", "a.example.com", "A"), dns("CREATE", "a.example.com", "TXT")},
		{`events:DisableRule rule {"name":"it"}`, `events:PutRule rule {"name":"it","state":"ENABLED"}`, `events:PutTargets rule {"rule":"it","targets":[{"id":"a"}]}`},
		{`events:TagResource rule {"tags":[{"key":"a","value":"1"}]}`, `events:UntagResource rule {"tagKeys":["a"]}`, `events:PutRule rule {"name":"it","state":"ENABLED","tags":[{"key":"a","value":"2"}]}`},
		{`ssm:DeleteParameter parameter {"name":"it"}`, `ssm:PutParameter parameter {"name":"it","value":"***"}`, `ssm:AddTagsToResource parameter {"tags":[{"key":"a","value":"1"}]}`},
		{`kms:DisableKeyRotation key {"keyId":"it"}`, `kms:EnableKeyRotation key {"keyId":"it"}`, `kms:EnableKey key {"keyId":"it"}`},
		{`s3:DeleteBucketPublicAccessBlock bucket {"bucketName":"it"}`, `s3:PutBucketPublicAccessBlock bucket {"bucketName":"it","PublicAccessBlockConfiguration":{"BlockPublicAcls":true,"IgnorePublicAcls":true}}`, `s3:DeleteBucketPolicy bucket {"bucketName":"it"}`},
		{`s3:PutBucketTagging bucket {"Tagging":{"TagSet":{"Tag":{"Key":"a","Value":"1"}}}}`, `s3:DeleteBucketTagging bucket {"bucketName":"it"}`, `s3:UntagResource bucket {"tagKeys":["b"]}`},
		{`logs:DeleteRetentionPolicy log-group {"logGroupName":"it"}`, `logs:PutRetentionPolicy log-group {"logGroupName":"it","retentionInDays":7}`, `logs:AssociateKmsKey log-group {"kmsKeyId":"k"}`},
		{`logs:DeleteMetricFilter log-group {"logGroupName":"it","filterName":"a"}`, `logs:PutMetricFilter log-group {"logGroupName":"it","filterName":"a","filterPattern":"x"}`, `logs:PutMetricFilter log-group {"logGroupName":"it","filterName":"b","filterPattern":"x"}`},
		{`lambda:AddPermission function {"statementId":"a","principal":"*"}`, `lambda:RemovePermission function {"statementId":"a"}`, `lambda:RemovePermission function {"statementId":"a","qualifier":"live"}`},
		{`sns:SetTopicAttributes topic {"topicArn":"it","attributeName":"DisplayName","attributeValue":"x"}`, `sns:SetTopicAttributes topic {"topicArn":"it","attributeName":"DisplayName","attributeValue":""}`, `sns:SetTopicAttributes topic {"topicArn":"it","attributeName":"Policy","attributeValue":"x"}`},
		{`elasticloadbalancing:RegisterTargets targetgroup {"targetGroupArn":"it","targets":[{"id":"i-1","port":80}]}`, `elasticloadbalancing:DeregisterTargets targetgroup {"targetGroupArn":"it","targets":[{"port":80,"id":"i-1"},{"id":"i-2","port":80}]}`, `elasticloadbalancing:DeregisterTargets targetgroup {"targetGroupArn":"it","targets":[{"id":"i-1","port":81}]}`},
		{`ec2:ModifyImageAttribute image {"imageId":"it","launchPermission":{"add":{"items":[{"group":"all"}]}}}`, `ec2:ModifyImageAttribute image {"imageId":"it","launchPermission":{"remove":{"items":[{"group":"all"}]}}}`, `ec2:ModifyImageAttribute image {"imageId":"it","launchPermission":{"remove":{"items":[{"userId":"1"}]}}}`},
		{`ses:SetIdentityNotificationTopic identity {"identity":"it","notificationType":"Bounce","snsTopic":"a"}`, `ses:SetIdentityNotificationTopic identity {"identity":"it","notificationType":"Bounce"}`, `ses:SetIdentityNotificationTopic identity {"identity":"it","notificationType":"Complaint"}`},
		{`dynamodb:UpdateTable table {"tableName":"it","globalSecondaryIndexUpdates":[{"delete":{"indexName":"a"}}]}`, `dynamodb:UpdateTable table {"tableName":"it","globalSecondaryIndexUpdates":[{"create":{"indexName":"a","projection":{"projectionType":"ALL"}}}]}`, `dynamodb:UpdateTable table {"tableName":"it","globalSecondaryIndexUpdates":[{"delete":{"indexName":"b"}}]}`},
		{`apigateway:UpdateStage stage {"stageName":"it","patchOperations":[{"op":"replace","path":"/a","value":"1"}]}`, `apigateway:UpdateStage stage {"stageName":"it","patchOperations":[{"op":"remove","path":"/a"}]}`, `apigateway:UpdateStage stage {"stageName":"it","patchOperations":[{"op":"replace","path":"/b","value":"1"}]}`},
	} {
		if !covers(input(tc.repair), input(tc.drift)) {
			t.Errorf("%s\ndoes not cover %s", tc.repair, tc.drift)
		}
		if covers(input(tc.other), input(tc.drift)) {
			t.Errorf("%s\nfalsely covers %s", tc.other, tc.drift)
		}
	}
}

func TestRevokingByIDCoversTheRuleItWasGivenTo(t *testing.T) {
	opened := input(rule("AuthorizeSecurityGroupIngress", "tcp", 22, "0.0.0.0/0"))
	opened.Record.Response = []byte(`{"securityGroupRuleSet":{"items":[{"securityGroupRuleId":"sgr-1","ipProtocol":"tcp","fromPort":22,"toPort":22,"cidrIpv4":"0.0.0.0/0"}]}}`)
	for id, want := range map[string]bool{"sgr-1": true, "sgr-2": false} {
		revoked := input(`ec2:RevokeSecurityGroupIngress security-group {"securityGroupRuleIds":{"items":[{"securityGroupRuleId":"` + id + `"}]}}`)
		if got := covers(revoked, opened); got != want {
			t.Errorf("revoking %s covers sgr-1: %v", id, got)
		}
	}
}

func TestDisassociatingCoversOnlyItsOwnAssociation(t *testing.T) {
	made := input(`ec2:AssociateRouteTable route-table {"routeTableId":"it","subnetId":"subnet-1"}`)
	made.Record.Response = []byte(`{"associationId":"rtbassoc-1"}`)
	for id, want := range map[string]bool{"rtbassoc-1": true, "rtbassoc-2": false} {
		if got := covers(input(`ec2:DisassociateRouteTable route-table {"associationId":"`+id+`"}`), made); got != want {
			t.Errorf("removing %s covers rtbassoc-1: %v", id, got)
		}
	}
}

func TestEditsThatAreNotListedAreNeverCovered(t *testing.T) {
	var keys []string
	for i := range 50 {
		keys = append(keys, fmt.Sprintf(`"k%d"`, i))
	}
	many := input(`sqs:UntagQueue queue {"tagKeys":[` + strings.Join(keys, ",") + `]}`)
	cut := input(`sqs:UntagQueue queue {"tagKeys":["a"]}`)
	cut.Record.Cut = true
	for _, in := range []edit.Input{many, cut, input(`wafv2:UpdateWebACL webacl null`), input(`x:DeleteThingPart thing {"partName":"***"}`)} {
		if n := len(edit.Describe(in).Edits); n > edit.MaxEdits || covers(in, in) {
			t.Errorf("%s: %d edits, covers itself: %v", in.Call.Name, n, covers(in, in))
		}
	}
}

func TestTags(t *testing.T) {
	set, removed := map[string]string{"team": "web"}, map[string]string{"team": ""}
	for spec, want := range map[string]map[string]string{
		`ec2:CreateTags vpc {"tagSet":{"items":[{"key":"team","value":"web"}]}}`:      set,
		`ec2:DeleteTags vpc {"tagSet":{"items":[{"key":"team","value":"web"}]}}`:      removed,
		`kms:CreateKey key {"tags":[{"tagKey":"team","tagValue":"web"}]}`:             set,
		`logs:CreateLogGroup log-group {"tags":{"team":"web"}}`:                       set,
		`route53:ChangeTagsForResource hostedzone {"removeTagKeys":["team"]}`:         removed,
		`lambda:TagResource function {"tags":"HIDDEN_DUE_TO_SECURITY_REASONS"}`:       nil,
		`ec2:CreateFlowLogs vpc {"vpcId":"it","tags":[{"key":"team","value":"web"}]}`: nil,

		`s3:CreateBucket bucket {"CreateBucketConfiguration":{"Tags":{"Tag":{"Key":"team","Value":"web"}}}}`:                                                                            set,
		`ec2:CreateVpc vpc {"CreateVpcRequest":{"TagSpecification":{"ResourceType":"vpc","tag":1,"Tag":{"Value":"web","tag":1,"Key":"team"}}}}`:                                         set,
		`ec2:CreateVpc vpc {"tagSpecificationSet":{"items":[{"resourceType":"volume","tags":[{"key":"a","value":"b"}]},{"resourceType":"vpc","tags":[{"key":"team","value":"web"}]}]}}`: set,
		`autoscaling:CreateOrUpdateTags group {"tags":[{"resourceId":"it","key":"team","value":"web"},{"resourceId":"other","key":"a","value":"b"}]}`:                                   set,
	} {
		if diff := cmp.Diff(want, edit.Tags(input(spec))); diff != "" {
			t.Errorf("%s\n%s", spec, diff)
		}
	}
}

func anyJSON(t *rapid.T, depth int) any {
	switch rapid.IntRange(0, depth).Draw(t, "shape") {
	case 0:
		return rapid.OneOf(rapid.String(), rapid.StringN(100, 300, -1), rapid.SampledFrom([]string{"it", "", "{", "%7B", "a\x1b[2J\u202e"})).Draw(t, "text")
	case 1:
		return []any{anyJSON(t, depth-1), anyJSON(t, depth-1), true, nil}
	}
	keys := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{
		"items", "tags", "key", "value", "name", "policyName", "policyArn", "add", "Statement", "ipPermissions", "statementId", "Request",
	}))
	object := map[string]any{}
	for range rapid.IntRange(0, 4).Draw(t, "members") {
		object[keys.Draw(t, "key")] = anyJSON(t, depth-1)
	}
	return object
}

func TestAnyRequestIsDescribedWithinTheLimits(t *testing.T) {
	calls := []string{
		"x:", "x:Put", "x:CreateThing", "x:UpdateThing", "x:PutThingPolicy", "x:UpdateThingPart", "x:AttachPartToThing", "x:DisableThing", "x:TagResource",
		"x:RebootThing", "s3:PutBucketAcl", "s3:PutBucketTagging", "ec2:AuthorizeSecurityGroupIngress", "iam:PutRolePolicy", "lambda:AddPermission",
	}
	rapid.Check(t, func(t *rapid.T) {
		request, err := json.Marshal(anyJSON(t, 4), json.Deterministic(true))
		if err != nil {
			t.Fatal(err)
		}
		for _, call := range calls {
			d := edit.Describe(input(call + " thing " + string(request)))
			if n := utf8.RuneCountInString(d.Summary); n == 0 || n > edit.MaxSummary || strings.ContainsFunc(d.Summary, func(r rune) bool { return !unicode.IsPrint(r) }) {
				t.Fatalf("%s: summary %q", call, d.Summary)
			}
			sorted := slices.IsSortedFunc(d.Edits, func(a, b edit.Edit) int { return strings.Compare(a.Setting, b.Setting) })
			if len(d.Edits) == 0 || len(d.Edits) > edit.MaxEdits || !sorted {
				t.Fatalf("%s: edits %v", call, d.Edits)
			}
		}
	})
}

func BenchmarkDescribe(b *testing.B) {
	for _, spec := range []string{
		rule("AuthorizeSecurityGroupIngress", "tcp", 22, "0.0.0.0/0"),
		`lambda:UpdateFunctionConfiguration function {"functionName":"it","timeout":30,"memorySize":1024}`,
		`sqs:TagQueue queue {"queueUrl":"it","tags":{"team":"data"}}`,
	} {
		in := input(spec)
		b.Run(in.Call.Name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				edit.Describe(in)
			}
		})
	}
}
