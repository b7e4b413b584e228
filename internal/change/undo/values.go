package undo

import (
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/terraform/setting"
)

type keyValue struct {
	Key   string `json:"Key"`
	Value string `json:"Value,omitempty"`
}

// tag removes a tag that was added, or gives one its wanted value again.
func tag(d drift) *call {
	key := d.key()
	value, known := d.Wanted.Value.Text()
	if setting.Attribute(d.Path) != "tags" || d.Part != "" || key == "" || !known && !d.added() {
		return nil
	}
	tags, keys := []keyValue{{key, value}}, []string{key}
	switch r := d.resource; {
	case r.Service == "autoscaling": // its tags also say whether instances get them
		return nil
	case r.Service == "ec2" && known:
		return aws("ec2", "CreateTags").with("resources", r.ID).withJSON("tags", tags)
	case r.Service == "ec2":
		return aws("ec2", "DeleteTags").with("resources", r.ID).withJSON("tags", tags)
	case r.Service == "iam" && (r.Type == "role" || r.Type == "user") && known:
		return aws("iam", "tag-"+r.Type).withParams(d, r.Type+"Name").withJSON("tags", tags)
	case r.Service == "iam" && (r.Type == "role" || r.Type == "user"):
		return aws("iam", "untag-"+r.Type).withParams(d, r.Type+"Name").withJSON("tagKeys", keys)
	case known:
		return byARN("TagResources", r.ARN).withJSON("tags", map[string]string{key: value})
	default:
		return byARN("UntagResources", r.ARN).withJSON("tagKeys", keys)
	}
}

// byARN begins a call of the API that tags the resources of most services.
func byARN(operation, arn string) *call {
	return aws("resourcegroupstaggingapi", operation).with("resourceArnList", strings.TrimSuffix(arn, ":*"))
}

// mirrored are the services whose requests CloudTrail logs as the API takes them, and that the CLI knows by their IAM prefix.
var mirrored = []string{"dynamodb", "ecr", "ecs", "elasticache", "iam", "kms", "lambda", "logs", "rds", "redshift", "secretsmanager"}

// formerValue makes the same call again, with the wanted value in place of the one that it set.
func formerValue(d drift) *call {
	wanted, known := d.Wanted.Value.Text()
	if !slices.Contains(mirrored, d.call.Prefix) || !slices.Contains([]string{"Modify", "Put", "Update"}, d.call.Verb) {
		return nil
	}
	if d.call.Name == "PutRetentionPolicy" && (wanted == "0" || d.added()) {
		return aws(d.call.Prefix, "DeleteRetentionPolicy").withParams(d, "logGroupName")
	}
	if !known {
		return nil
	}
	c, members := aws(d.call.Prefix, d.call.Name), d.request.Map()
	var named, set, others int
	for _, name := range slices.Sorted(maps.Keys(members)) {
		switch value := members[name]; {
		case d.isSetBy(name, value) && value.IsBool():
			c.withSwitch(name, wanted == "true")
			set++
		case d.isSetBy(name, value):
			c.with(name, wanted)
			set++
		case d.isNamedBy(name, value.Str):
			c.with(name, value.Str)
			named++
		case name == "applyImmediately":
			c.withSwitch(name, value.Bool())
		default:
			others++
		}
	}
	// A Put resets what it leaves out.
	if set != 1 || named == 0 || others > 0 && d.call.Verb == "Put" {
		return nil
	}
	return c
}

// isSetBy reports whether a member of the request is the one that gave the setting its value.
func (d drift) isSetBy(name string, value gjson.Result) bool {
	alike := strings.HasSuffix(strings.ReplaceAll(kebab(name), "-", "_"), d.Path)
	return alike && value.Type != gjson.JSON && setting.Of(value.String()).Equals(d.Current)
}

// isNamedBy reports whether a member of the request says which resource the call is for.
func (d drift) isNamedBy(name, value string) bool {
	r := d.resource
	return value != "" && (name == "cluster" || value == r.ID || value == r.ARN || strings.HasSuffix(r.ARN, ":"+value) || strings.HasSuffix(r.ARN, "/"+value))
}
