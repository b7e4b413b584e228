package importid

import (
	"slices"
	"strings"

	"github.com/driftledger/driftledger/internal/catalog"
	"github.com/driftledger/driftledger/internal/change/edit"
	"github.com/driftledger/driftledger/internal/change/target"
)

// part is how one kind of part is imported: by its whole's id, then any separator and its key.
type part struct{ typ, separator string }

// parts goes by the whole's kind and the edit's attribute.
var parts = map[string]part{
	"ec2:route-table route":         {"aws_route", "_"},
	"iam:group inline_policy":       {"aws_iam_group_policy", ":"},
	"iam:group managed_policy_arns": {"aws_iam_group_policy_attachment", "/"},
	"iam:role inline_policy":        {"aws_iam_role_policy", ":"},
	"iam:role managed_policy_arns":  {"aws_iam_role_policy_attachment", "/"},
	"iam:user groups":               {"aws_iam_user_group_membership", "/"},
	"iam:user inline_policy":        {"aws_iam_user_policy", ":"},
	"iam:user login_profile":        {"aws_iam_user_login_profile", ""},
	"iam:user managed_policy_arns":  {"aws_iam_user_policy_attachment", "/"},
	"events:rule target":            {"aws_cloudwatch_event_target", "/"},
	"kms:key grant":                 {"aws_kms_grant", ":"},
	"kms:key policy":                {"aws_kms_key_policy", ""},
	"lambda:function policy":        {"aws_lambda_permission", "/"},
	"ecr:repository policy":         {"aws_ecr_repository_policy", ""},
	"sns:topic policy":              {"aws_sns_topic_policy", ""},
	"sqs:queue policy":              {"aws_sqs_queue_policy", ""},
	"route53:hostedzone records":    {"aws_route53_record", "_"},
}

// Part says how to import the part or setting that an edit added to a resource.
func Part(whole target.Ref, call catalog.Call, e edit.Edit) Import {
	attribute, key := e.Attribute(), e.Key()
	name := whole.ID + " " + key[strings.LastIndexByte(key, ':')+1:]
	p, ok := parts[whole.Prefix+":"+whole.Kind+" "+attribute]
	switch {
	case whole.Kind == "security-group" && (attribute == "ingress" || attribute == "egress"):
		return Import{Type: "aws_vpc_security_group_" + attribute + "_rule", ID: edit.Edit{Setting: e.Alias}.Key(), Name: name}
	case whole.Prefix == "iam" && whole.Kind == "group" && attribute == "users":
		return Import{Type: "aws_iam_user_group_membership", ID: key + "/" + whole.ID, Name: name}
	case !ok || whole.Prefix == "ecr" && strings.Contains(call.Noun, "Lifecycle"):
		return setting(whole, call, key)
	}
	i := Import{Type: p.typ, ID: Resource(whole, call).ID, Name: name}
	switch {
	case p.separator == "":
	case i.ID == "" || key == "" || strings.Contains(key, "…"):
		i.ID = ""
	case p.typ == "aws_route53_record":
		i.ID += "_" + strings.Replace(key, " ", "_", 2)
	case p.typ == "aws_lambda_permission" && strings.Contains(key, " "): // a qualifier, then the statement
		i.ID += ":" + strings.Replace(key, " ", "/", 1)
	default:
		i.ID += p.separator + key
	}
	return i
}

// setting finds the one type that Terraform creates by this call, and that is named for what the call sets.
// Any other only makes the call along the way.
func setting(whole target.Ref, call catalog.Call, key string) Import {
	noun := strings.TrimPrefix(squash(call.Noun), squash(whole.Kind))
	resource, i := Resource(whole, call), Import{Name: whole.ID}
	var found []string
	for _, caller := range call.TerraformTypes {
		if !caller.Create || caller.Type == resource.Type || noun == "" || !strings.Contains(squash(caller.Type), noun) {
			continue
		}
		found = append(found, caller.Type)
	}
	foreign := func(typ string) bool { return !strings.HasPrefix(typ, resource.Type+"_") }
	if len(found) > 1 { // aws_s3_bucket_policy, and not aws_s3control_bucket_policy
		found = slices.DeleteFunc(found, foreign)
	}
	if len(found) != 1 {
		return Import{}
	}
	i.Type = found[0]
	t, ok := catalog.TerraformType(i.Type)
	if ok && key == "" && (whole.Kind == "bucket" && slices.Equal(t.Keys, []string{"bucket"}) || whole.Kind != "" && t.ImportKey == whole.Kind) {
		i.ID = resource.ID
	}
	return i
}
