package severity_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/driftledger/driftledger/internal/catalog"
	"github.com/driftledger/driftledger/internal/change/edit"
	"github.com/driftledger/driftledger/internal/change/origin"
	"github.com/driftledger/driftledger/internal/change/ownership"
	"github.com/driftledger/driftledger/internal/change/severity"
	"github.com/driftledger/driftledger/internal/change/target"
	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/terraform/setting"
)

// instances hold the targets of some services.
var instances = map[string]setting.Source{
	"logs": {Type: "aws_cloudwatch_log_group", JSON: `{"retention_in_days":90}`},
	"rds":  {Type: "aws_db_instance", JSON: `{"storage_encrypted":false}`},
}

// rank reads "ec2:CreateRoute route-table {…}": a call, its target's kind and its request. The target is named "it".
func rank(spec string, actor origin.Actor) string {
	fields := strings.SplitN(spec, " ", 3)
	prefix, name, _ := strings.Cut(fields[0], ":")
	in := edit.Input{
		Record: &cloudtrail.Record{Recipient: "111111111111", Request: []byte(fields[2])},
		Call:   catalog.Lookup(prefix, name),
		Action: target.Update,
		Target: target.Target{Ref: target.Ref{ID: "it", Name: "it", Kind: fields[1]}},
	}
	if state, held := instances[prefix]; held {
		in.Holder = &ownership.Claim{Type: state.Type, Names: []string{"it"}, Values: setting.Read(state)}
	}
	switch strings.ToLower(name) {
	case "create" + fields[1]:
		in.Action = target.Create
	case "delete" + fields[1]:
		in.Action = target.Delete
	}
	level, reason := severity.Of(in, edit.Describe(in), actor)
	return level.String() + ": " + reason
}

func allow(statement string) string {
	return strconv.Quote(`{"Statement":[{"Effect":"Allow",` + statement + `}]}`)
}

func ports(call string, cidrs ...string) string {
	return `ec2:` + call + ` security-group {"ipPermissions":{"items":[{"ipProtocol":"tcp","fromPort":22,"toPort":22,"ipRanges":{"items":[{"cidrIp":"` +
		strings.Join(cidrs, `"},{"cidrIp":"`) + `"}]}}]}}`
}

func TestOf(t *testing.T) {
	var many []string
	for i := range edit.MaxEdits {
		many = append(many, "10.0.0."+strconv.Itoa(i)+"/32")
	}
	const (
		bucketPolicy = `s3:PutBucketPolicy bucket {"bucketName":"it","bucketPolicy":`
		rolePolicy   = `iam:PutRolePolicy role {"policyName":"p","policyDocument":`
		trust        = `iam:UpdateAssumeRolePolicy role {"policyDocument":`
		selectors    = `cloudtrail:PutEventSelectors trail {"trailName":"it",`
		management   = `"advancedEventSelectors":[{"fieldSelectors":[{"field":"eventCategory","equals":["Management"]}`
		oidc         = `"Action":"sts:AssumeRoleWithWebIdentity","Principal":{"Federated":"arn:aws:iam::111111111111:oidc-provider/id.example"}`
	)
	for want, specs := range map[string][]string{
		"critical: opens tcp/22 to the world": {
			ports("AuthorizeSecurityGroupIngress", "0.0.0.0/0"),
			ports("AuthorizeSecurityGroupIngress", append(many, "::/0")...),
			ports("AuthorizeSecurityGroupIngress", "128.0.0.0/1"),
		},
		"critical: grants access to anyone": {
			bucketPolicy + allow(`"Principal":"*","Action":"s3:GetObject"`) + `}`,
			bucketPolicy + allow(`"Principal":{"AWS":["*"]},"Action":"s3:*","Condition":{"Bool":{"aws:SecureTransport":"true"}}`) + `}`,
			bucketPolicy + allow(`"Principal":"*","Action":"s3:*","Condition":{"IpAddress":{"aws:SourceIp":"0.0.0.0/0"}}`) + `}`,
			bucketPolicy + `"%7B%22Statement%22%3A%7B%22Effect%22%3A%22Allow%22%2C%22Principal%22%3A%22*%22%7D%7D"}`,
			`s3:PutBucketAcl bucket {"x-amz-acl":["public-read"]}`,
			`lambda:AddPermission function {"statementId":"a","principal":"*","action":"lambda:InvokeFunction"}`,
			`sqs:SetQueueAttributes queue {"attributes":{"Policy":` + allow(`"Principal":"*","Action":"sqs:*"`) + `}}`,
		},
		"critical: lifts a block on public access": {
			`s3:DeleteBucketPublicAccessBlock bucket {"bucketName":"it"}`,
			`s3:PutBucketPublicAccessBlock bucket {"PublicAccessBlockConfiguration":{"BlockPublicAcls":true}}`,
			`s3:PutBucketPublicAccessBlock bucket {"PublicAccessBlockConfiguration":{"BlockPublicAcls":true,"BlockPublicPolicy":false}}`,
		},
		"critical: makes it reachable from the internet": {
			`rds:ModifyDBInstance db {"dBInstanceIdentifier":"it","publiclyAccessible":true}`,
			`rds:CreateDBInstance dbinstance {"dBInstanceIdentifier":"it","publiclyAccessible":true}`,
		},
		"critical: shares it with every AWS account": {
			`rds:ModifyDBSnapshotAttribute snapshot {"attributeName":"restore","valuesToAdd":["all"]}`,
			`ec2:ModifySnapshotAttribute snapshot {"snapshotId":"it","createVolumePermission":{"add":{"items":[{"group":"all"}]}}}`,
		},
		"critical: routes its subnets straight to the internet":           {`ec2:CreateRoute route-table {"destinationCidrBlock":"0.0.0.0/0","gatewayId":"igw-1"}`},
		"critical: allows every action":                                   {rolePolicy + allow(`"NotAction":"s3:*","Resource":"*"`) + `}`},
		"critical: allows iam:Put* on every resource, a way to gain more": {rolePolicy + allow(`"Action":"iam:Put*","Resource":"*"`) + `}`},
		"critical: lets account 333333333333 assume the role":             {trust + allow(`"Action":"sts:AssumeRole","Principal":{"AWS":"arn:aws:iam::333333333333:root"}`) + `}`},
		"critical: attaches a policy with administrative or full access": {
			`iam:AttachRolePolicy role {"policyArn":"arn:aws:iam::aws:policy/AdministratorAccess"}`,
			`sso:AttachManagedPolicyToPermissionSet PermissionSet {"permissionSetArn":"it","managedPolicyArn":"arn:aws:iam::aws:policy/PowerUserAccess"}`,
		},
		"critical: removes a permissions boundary": {`iam:DeleteRolePermissionsBoundary role {"roleName":"it"}`},
		"critical: turns off encryption": {
			`s3:DeleteBucketEncryption bucket {"bucketName":"it"}`,
			`ec2:DisableEbsEncryptionByDefault account {}`,
			`logs:DisassociateKmsKey log-group {"logGroupName":"it"}`,
		},
		"critical: trusts an OIDC provider with no condition on the subject": {
			trust + allow(oidc) + `}`,
			trust + allow(oidc+`,"Condition":{"StringLike":{"id.example:aud":"sts","id.example:sub":"*"}}`) + `}`,
		},
		"critical: turns off logging": {
			selectors + `"eventSelectors":[{"readWriteType":"ReadOnly"}]}`,
			selectors + `"eventSelectors":[{"readWriteType":"All","includeManagementEvents":false}]}`,
			selectors + management + `,{"field":"readOnly","equals":["true"]}]}]}`,
			`cloudtrail:StopLogging trail {"name":"it"}`,
			`s3:PutBucketLogging bucket {"bucketName":"it","BucketLoggingStatus":{"xmlns":"x"}}`,
			`elasticloadbalancing:ModifyLoadBalancerAttributes loadbalancer {"attributes":[{"key":"access_logs.s3.enabled","value":"false"}]}`,
			`rds:ModifyDBCluster cluster {"cloudwatchLogsExportConfiguration":{"disableLogTypes":["audit"]}}`,
		},
		"critical: deletes data":                                 {`dynamodb:DeleteTable table {"tableName":"it"}`, `kms:ScheduleKeyDeletion key {"keyId":"it"}`},
		"critical: shortens retention, which deletes older data": {`logs:PutRetentionPolicy log-group {"retentionInDays":1}`},
		"high: changes the network": {
			ports("RevokeSecurityGroupIngress", "0.0.0.0/0"),
			ports("AuthorizeSecurityGroupEgress", "0.0.0.0/0"),
			ports("AuthorizeSecurityGroupIngress", "10.0.0.0/8"),
		},
		"high: changes identities or permissions": {
			trust + allow(oidc+`,"Condition":{"StringEquals":{"id.example:sub":"ci"}}`) + `}`,
			trust + allow(oidc+`,"Condition":{"ForAllValues:StringEquals":{"id.example:sub":"ci"}}`) + `}`,
			`iam:DetachRolePolicy role {"policyArn":"arn:aws:iam::aws:policy/AdministratorAccess"}`,
			rolePolicy + allow(`"Action":"s3:*","Resource":"arn:aws:s3:::b/*"`) + `}`,
			trust + allow(`"Action":"sts:AssumeRole","Principal":{"AWS":"111111111111"}`) + `}`,
		},
		"high: changes who has access": {
			bucketPolicy + allow(`"Principal":"*","Action":"s3:*","Condition":{"StringEquals":{"aws:PrincipalOrgID":"o-1"}}`) + `}`,
			bucketPolicy + `{"Statement":[{"Effect":"Deny","Principal":"*","Action":"s3:*"}]}}`,
			`kms:PutKeyPolicy key {"keyId":"it","policy":` + allow(`"Principal":{"AWS":"111111111111"},"Action":"kms:*","Resource":"*"`) + `}`,
		},
		"high: changes a store of data, keys or secrets": {
			`logs:PutRetentionPolicy log-group {"retentionInDays":365}`,
			`rds:ModifyDBInstance db {"dBInstanceIdentifier":"it","storageEncrypted":false,"allocatedStorage":50}`,
			`s3:PutBucketEncryption bucket {"ServerSideEncryptionConfiguration":{"Rule":{"BucketKeyEnabled":false}}}`,
		},
		"high: removes protection from deletion": {`ec2:ModifyInstanceAttribute instance {"disableApiTermination":{"value":false}}`},
		"high: deletes a resource":               {`lambda:DeleteFunction function {"functionName":"it"}`},
		"medium: changes configuration": {
			`lambda:UpdateFunctionConfiguration function {"memorySize":1024,"description":"x"}`,
			selectors + `"eventSelectors":[{"readWriteType":"ReadOnly"},{"readWriteType":"WriteOnly"}]}`,
			selectors + management + `]}]}`,
		},
		"low: changes only tags": {`iam:UntagRole role {"tagKeys":["encryption"]}`, `s3:DeleteBucketTagging bucket {}`},
	} {
		for _, spec := range specs {
			if got := rank(spec, origin.Actor{}); got != want {
				t.Errorf("%s\n got %s\nwant %s", spec, got, want)
			}
		}
	}
}

func TestTagsAreLowEvenWhenTheRecordDoesNotListThem(t *testing.T) {
	for _, call := range []string{
		"elasticloadbalancing:AddTags", "elasticloadbalancing:RemoveTags", "rds:AddTagsToResource", "rds:RemoveTagsFromResource",
		"route53:ChangeTagsForResource", "kinesis:AddTagsToStream", "s3:PutBucketTagging", "iam:TagRole",
	} {
		for _, request := range []string{`{}`, `{"resourceArns":["it"],"tags":[{"key":"a","value":"b"}]}`} {
			if got := rank(call+" thing "+request, origin.Actor{}); got != "low: changes only tags" {
				t.Errorf("%s %s: %s", call, request, got)
			}
		}
	}
	if got := rank(`lakeformation:AddLFTagsToResource thing {}`, origin.Actor{}); !strings.HasPrefix(got, "high") {
		t.Errorf("LF-tags: %s", got)
	}
}

func TestAMissingRequestIsNotTakenForAnEmptyOne(t *testing.T) {
	for name, want := range map[string]severity.Level{
		"PutBucketLogging": severity.High, "PutBucketPublicAccessBlock": severity.High, "DeleteBucketPublicAccessBlock": severity.Critical,
	} {
		in := edit.Input{Record: &cloudtrail.Record{FromCSV: true}, Call: catalog.Call{Prefix: "s3", Name: name}, Action: target.Update}
		if got, reason := severity.Of(in, edit.Describe(in), origin.Actor{}); got != want {
			t.Errorf("%s is %s (%s), want %s", name, got, reason, want)
		}
	}
}

func TestAnythingByRootIsCritical(t *testing.T) {
	if got := rank(`sqs:TagQueue queue {"tags":{"a":"b"}}`, origin.Actor{Root: true}); got != "critical: made by the root user" {
		t.Error(got)
	}
}

func TestLevelAsText(t *testing.T) {
	for want := severity.Level(0); want <= severity.Critical; want++ {
		text, err := want.MarshalText()
		got := severity.High
		if err != nil || got.UnmarshalText([]byte(strings.ToUpper(string(text)))) != nil || got != want {
			t.Errorf("%q came back as %q (%v)", want, got, err)
		}
	}
	if _, err := severity.Parse("urgent"); err == nil || !strings.Contains(err.Error(), "use low, medium, high or critical") {
		t.Errorf("an unknown level gave %v", err)
	}
}
