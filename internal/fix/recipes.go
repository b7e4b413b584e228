package fix

import (
	"slices"

	"github.com/driftledger/driftledger/internal/catalog"
	"github.com/driftledger/driftledger/internal/cloudtrail"
)

// paths gives, by argument, where a request has its value, in gjson's syntax.
type paths map[string]string

// A recipe says how to write arguments of a resource from a call that gives each of them whole.
type recipe struct {
	typ       string
	arguments paths
	// passed lists the request's members that set no argument, beside those of passedByAll.
	passed []string
	// name is the argument that names the resource, if the call creates it.
	name string
	// link is the argument by which a part names its whole, if the call is about one.
	link string
	// key tells the parts of one whole apart, if there can be several. The import id is the whole's name, separator and key.
	key, separator string
}

// passedByAll are the members that say which resource a call is about, or only carry the request.
var passedByAll = []string{"xmlns", "Host", "bucketName", "logGroupName", "repositoryName", "registryId", "roleName", "x-amz-expected-bucket-owner"}

// wholes gives the type that a link leads to, and its argument that has the name.
var wholes = map[string]struct{ typ, name string }{
	"bucket":     {"aws_s3_bucket", "bucket"},
	"repository": {"aws_ecr_repository", "name"},
	"role":       {"aws_iam_role", "name"},
}

// recipes holds only calls whose resource a real plan has accepted. A call that merges into a list has no place here.
var recipes = map[string]recipe{
	"dynamodb:CreateTable": {typ: "aws_dynamodb_table", name: "name", passed: []string{"keySchema"}, arguments: paths{
		"name": "tableName", "attribute": "attributeDefinitions", "billing_mode": "billingMode", "tags": "tags",
		"hash_key": `keySchema.#(keyType=="HASH").attributeName`, "range_key": `keySchema.#(keyType=="RANGE").attributeName`,
		"read_capacity": "provisionedThroughput.readCapacityUnits", "write_capacity": "provisionedThroughput.writeCapacityUnits",
		"table_class": "tableClass", "deletion_protection_enabled": "deletionProtectionEnabled",
	}},

	"ecr:CreateRepository": {typ: "aws_ecr_repository", name: "name", arguments: paths{
		"name": "repositoryName", "image_tag_mutability": "imageTagMutability", "tags": "tags",
		"image_scanning_configuration": "imageScanningConfiguration", "encryption_configuration": "encryptionConfiguration",
	}},
	"ecr:PutLifecyclePolicy": {typ: "aws_ecr_lifecycle_policy", link: "repository", arguments: paths{"policy": "lifecyclePolicyText"}},

	"ecs:UpdateCluster":         {typ: "aws_ecs_cluster", arguments: paths{"setting": "settings"}},
	"ecs:UpdateClusterSettings": {typ: "aws_ecs_cluster", arguments: paths{"setting": "settings"}},

	"iam:CreateGroup": {typ: "aws_iam_group", name: "name", arguments: paths{"name": "groupName", "path": "path"}},
	"iam:CreatePolicy": {typ: "aws_iam_policy", name: "name", arguments: paths{
		"name": "policyName", "path": "path", "description": "description", "policy": "policyDocument", "tags": "tags",
	}},
	"iam:CreateRole": {typ: "aws_iam_role", name: "name", arguments: paths{
		"name": "roleName", "path": "path", "description": "description", "assume_role_policy": "assumeRolePolicyDocument",
		"max_session_duration": "maxSessionDuration", "permissions_boundary": "permissionsBoundary", "tags": "tags",
	}},
	"iam:CreateUser": {typ: "aws_iam_user", name: "name", arguments: paths{
		"name": "userName", "path": "path", "permissions_boundary": "permissionsBoundary", "tags": "tags",
	}},
	"iam:AttachRolePolicy": {typ: "aws_iam_role_policy_attachment", link: "role", key: "policy_arn", separator: "/", arguments: paths{"policy_arn": "policyArn"}},
	"iam:PutRolePolicy":    {typ: "aws_iam_role_policy", link: "role", key: "name", separator: ":", arguments: paths{"name": "policyName", "policy": "policyDocument"}},

	"logs:CreateLogGroup": {typ: "aws_cloudwatch_log_group", name: "name", arguments: paths{
		"name": "logGroupName", "kms_key_id": "kmsKeyId", "log_group_class": "logGroupClass", "tags": "tags",
	}},
	"logs:PutRetentionPolicy": {typ: "aws_cloudwatch_log_group", arguments: paths{"retention_in_days": "retentionInDays"}},

	"s3:CreateBucket": {
		typ: "aws_s3_bucket", name: "bucket", passed: []string{"CreateBucketConfiguration.LocationConstraint", "x-amz-object-ownership"},
		arguments: paths{"bucket": "bucketName", "object_lock_enabled": "x-amz-bucket-object-lock-enabled"},
	},
	"s3:PutBucketTagging":    {typ: "aws_s3_bucket", arguments: paths{"tags": "Tagging.TagSet.Tag"}},
	"s3:PutBucketCors":       bucketPart("cors_configuration", paths{"cors_rule": "CORSConfiguration.CORSRule"}),
	"s3:PutBucketEncryption": bucketPart("server_side_encryption_configuration", paths{"rule": "ServerSideEncryptionConfiguration.Rule"}),
	"s3:PutBucketLifecycle": bucketPart("lifecycle_configuration", paths{
		"rule": "LifecycleConfiguration.Rule", "transition_default_minimum_object_size": "x-amz-transition-default-minimum-object-size",
	}),
	"s3:PutBucketOwnershipControls": bucketPart("ownership_controls", paths{"rule": "OwnershipControls.Rule"}),
	"s3:PutBucketVersioning":        bucketPart("versioning", paths{"versioning_configuration": "VersioningConfiguration"}),
	"s3:PutBucketPublicAccessBlock": bucketPart("public_access_block", paths{
		"block_public_acls": "PublicAccessBlockConfiguration.BlockPublicAcls", "ignore_public_acls": "PublicAccessBlockConfiguration.IgnorePublicAcls",
		"block_public_policy": "PublicAccessBlockConfiguration.BlockPublicPolicy", "restrict_public_buckets": "PublicAccessBlockConfiguration.RestrictPublicBuckets",
	}),

	"sns:CreateTopic": {typ: "aws_sns_topic", name: "name", arguments: paths{
		"name": "name", "display_name": "attributes.DisplayName", "kms_master_key_id": "attributes.KmsMasterKeyId", "tags": "tags",
	}},
}

func bucketPart(name string, arguments paths) recipe {
	return recipe{typ: "aws_s3_bucket_" + name, link: "bucket", arguments: arguments}
}

func recipeOf(record *cloudtrail.Record) (recipe, bool) {
	r, ok := recipes[catalog.Lookup(record.Source, record.Name).Prefix+":"+record.Name]
	return r, ok
}

// lastLike gives the latest record of the same call as one, unless two share its second, whose order is not known.
func lastLike(records []*cloudtrail.Record, record *cloudtrail.Record) (*cloudtrail.Record, error) {
	like := slices.DeleteFunc(slices.Clone(records), func(other *cloudtrail.Record) bool { return other.Name != record.Name })
	last := like[len(like)-1]
	if len(like) > 1 && like[len(like)-2].Time.Equal(last.Time) {
		return nil, errTie
	}
	return last, nil
}
