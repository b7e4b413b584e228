package edit

import (
	"cmp"
	"slices"
	"strings"

	"github.com/driftledger/driftledger/internal/terraform/setting"
)

// families holds the calls that deserve more care than their names and requests alone allow.
// If one notes nothing, the call is described like any other.
var families = map[string]func(*call){
	"ec2:AuthorizeSecurityGroupIngress":              groupRules,
	"ec2:AuthorizeSecurityGroupEgress":               groupRules,
	"ec2:RevokeSecurityGroupIngress":                 groupRules,
	"ec2:RevokeSecurityGroupEgress":                  groupRules,
	"ec2:ModifySecurityGroupRules":                   modifyGroupRules,
	"ec2:UpdateSecurityGroupRuleDescriptionsIngress": describeGroupRules,
	"ec2:UpdateSecurityGroupRuleDescriptionsEgress":  describeGroupRules,
	"ec2:CreateRoute":                                route,
	"ec2:ReplaceRoute":                               route,
	"ec2:DeleteRoute":                                route,
	"ec2:CreateTransitGatewayRoute":                  route,
	"ec2:ReplaceTransitGatewayRoute":                 route,
	"ec2:DeleteTransitGatewayRoute":                  route,
	"ec2:CreateNetworkAclEntry":                      aclEntry,
	"ec2:ReplaceNetworkAclEntry":                     aclEntry,
	"ec2:DeleteNetworkAclEntry":                      aclEntry,

	"route53:ChangeResourceRecordSets": recordSets,

	"iam:AttachRolePolicy":        managedPolicy,
	"iam:AttachUserPolicy":        managedPolicy,
	"iam:AttachGroupPolicy":       managedPolicy,
	"iam:DetachRolePolicy":        managedPolicy,
	"iam:DetachUserPolicy":        managedPolicy,
	"iam:DetachGroupPolicy":       managedPolicy,
	"iam:PutRolePolicy":           inlinePolicy,
	"iam:PutUserPolicy":           inlinePolicy,
	"iam:PutGroupPolicy":          inlinePolicy,
	"iam:DeleteRolePolicy":        inlinePolicy,
	"iam:DeleteUserPolicy":        inlinePolicy,
	"iam:DeleteGroupPolicy":       inlinePolicy,
	"iam:UpdateAssumeRolePolicy":  trustPolicy,
	"iam:CreatePolicyVersion":     policyVersion,
	"iam:SetDefaultPolicyVersion": policyVersion,
	"iam:AddUserToGroup":          membership,
	"iam:RemoveUserFromGroup":     membership,
	"iam:CreateLoginProfile":      fixed("login_profile", Add, "added", "a console password"),
	"iam:UpdateLoginProfile":      fixed("login_profile.password", Set, "changed", "the console password"),

	"s3:PutBucketAcl":                    bucketACL,
	"s3:PutBucketLogging":                bucketLogging,
	"s3:PutBucketLifecycle":              bucketLifecycle,
	"s3:PutBucketLifecycleConfiguration": bucketLifecycle,

	"cloudtrail:PutEventSelectors": eventSelectors,

	"kms:CreateGrant":         keyGrant,
	"kms:ScheduleKeyDeletion": keyDeletion,
	"kms:CancelKeyDeletion":   fixed(Whole, Add, "cancelled", "the key's deletion"),

	"lambda:UpdateFunctionCode": functionCode,

	"lambda:AddPermission":    permission,
	"lambda:RemovePermission": permission,
	"sqs:AddPermission":       permission,
	"sqs:RemovePermission":    permission,
	"sns:AddPermission":       permission,
	"sns:RemovePermission":    permission,
	"events:PutPermission":    permission,
	"events:RemovePermission": permission,

	"rds:ModifyDBSnapshotAttribute":        snapshotSharing,
	"rds:ModifyDBClusterSnapshotAttribute": snapshotSharing,

	"logs:AssociateKmsKey":    logKey,
	"logs:DisassociateKmsKey": logKey,

	"events:PutTargets":    ruleTargets,
	"events:RemoveTargets": ruleTargets,

	"secretsmanager:PutSecretValue": fixed("secret_string", Set, "changed", "the secret's value"),
	"secretsmanager:RestoreSecret":  fixed(Whole, Add, "cancelled", "the secret's deletion"),
}

// fixed describes a call whose name says all that can be shown.
func fixed(path string, op Op, verb, object string) func(*call) {
	e := Edit{Setting: path, Op: op}
	if op == Add {
		e.Result = setting.Present
	}
	return func(c *call) { c.note(e, verb, object) }
}

func keyDeletion(c *call) {
	days := cmp.Or(c.param("pendingWindowInDays"), "30")
	c.note(Edit{Setting: Whole, Op: Remove, Result: setting.Absent}, "scheduled", "the key's deletion in "+days+" days")
}

// functionCode names the attribute by which Terraform notices new code.
func functionCode(c *call) {
	if image := c.param("imageUri"); image != "" {
		e := Edit{Setting: "image_uri", Op: Set, Value: image, Old: c.old("image_uri"), Result: given("image_uri", image)}
		c.note(e, "deployed", "image "+image[strings.IndexByte(image, '/')+1:])
		return
	}
	object := "new code"
	if key := c.param("s3Key"); key != "" {
		object += " from s3://" + c.param("s3Bucket") + "/" + key
	}
	e := Edit{Setting: "source_code_hash", Op: Set, Value: get(c.response(), "codeSha256").Str, Old: c.old("source_code_hash")}
	e.Result = given(e.Setting, e.Value)
	c.note(e, "deployed", object)
}

func snapshotSharing(c *call) {
	for _, account := range texts(c.Request.get("valuesToAdd")) {
		c.note(Edit{Setting: part("shared_accounts", account), Op: Add, Result: setting.Present}, "shared the snapshot with", account)
	}
	for _, account := range texts(c.Request.get("valuesToRemove")) {
		c.note(Edit{Setting: part("shared_accounts", account), Op: Remove, Result: setting.Absent}, "stopped sharing the snapshot with", account)
	}
}

func logKey(c *call) {
	e := Edit{Setting: "kms_key_id", Op: Set, Value: c.param("kmsKeyId"), Old: c.old("kms_key_id")}
	if c.verb == "disassociate" {
		e.Op, e.Result = Remove, setting.Absent
		c.note(e, "removed", "the KMS key")
		return
	}
	e.Result = given(e.Setting, e.Value)
	c.note(e, "", transition(e.Setting, e.Old, e.Value))
}

func ruleTargets(c *call) {
	for _, t := range items(c.Request.get("targets")) {
		o := open(t)
		id, arn := o.get("id").Str, o.get("arn").Str
		e := Edit{Setting: part("target", id), Op: Set, Value: arn}
		other := func(m member) bool { return !oneOf(m.key, []string{"id", "arn", "roleArn", "inputPath"}) }
		if !slices.ContainsFunc(o, other) && !c.failedEntries() {
			e.Result = setting.OfEventTarget(arn, o.get("roleArn").Str, o.get("inputPath").Str)
		}
		c.note(e, "set target", transition(id, "", arn))
	}
	for _, id := range texts(c.Request.get("ids")) {
		e := Edit{Setting: part("target", id), Op: Remove}
		if !c.failedEntries() {
			e.Result = setting.Absent
		}
		c.note(e, "removed target", id)
	}
}

// failedEntries reports whether a call that succeeded did only some of what it was asked.
func (c *call) failedEntries() bool { return get(c.response(), "failedEntryCount").Int() > 0 }
