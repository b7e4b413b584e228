package account

import (
	"encoding/json"
	"maps"
)

// object is a JSON object in a record, a state or a plan.
type object map[string]any

func (o object) with(more object) object {
	maps.Copy(o, more)
	return o
}

func encode(o object) []byte {
	text, err := json.Marshal(o)
	if err != nil {
		panic(err)
	}
	return text
}

// Arguments that no history alters.
const (
	functionRole     = "arn:aws:iam::" + ID + ":role/runtime"
	vpc              = "vpc-0123456789abcdef0"
	groupDescription = "Managed by Terraform"
	ruleSource       = "10.0.0.0/8"
	trustPolicy      = `{"Statement":[{"Action":"sts:AssumeRole","Effect":"Allow","Principal":{"Service":"lambda.amazonaws.com"}}],"Version":"2012-10-17"}`
)

const (
	provider       = "registry.terraform.io/hashicorp/aws"
	attachmentType = "aws_iam_role_policy_attachment"
	exclusiveType  = "aws_iam_role_policy_attachments_exclusive"
)

// instance is a resource instance in a state or a plan.
type instance struct {
	resourceType, label string
	attributes          object
}

func (i instance) address() string { return i.resourceType + "." + i.label }

func stateFile(held []*History, lineage string, serial int) []byte {
	resources := []object{}
	for _, h := range held {
		for _, i := range h.instances(h.stateLabel, h.state, h.attached, h.listed) {
			resources = append(resources, object{
				"mode": "managed", "type": i.resourceType, "name": i.label, "provider": `provider["` + provider + `"]`,
				"instances": []object{{"schema_version": 0, "attributes": i.attributes, "sensitive_attributes": []any{}}},
			})
		}
	}
	return encode(object{"version": 4, "terraform_version": "1.15.5", "serial": serial, "lineage": lineage, "outputs": object{}, "resources": resources})
}

// instances gives the resource with some values, and then the instances of its attachments.
func (h *History) instances(label string, v, attached, listed values) []instance {
	if v[existence] == "" {
		return nil
	}
	own := h.tags(v)
	if v[defaultTag] == "prod" {
		delete(own, "env")
	}
	attributes := h.kind.attributes(h, v).with(object{"id": h.id(), "arn": h.arn(), "tags": own, "tags_all": h.tags(v)})
	all := []instance{{h.kind.terraform, label, attributes}}
	for _, s := range h.kind.settings {
		if s.class == number {
			attributes[s.name] = json.Number(v[s.name])
		}
		if attached[s.name] != "" {
			all = append(all, instance{attachmentType, h.partLabel(s), object{"id": h.name + "/" + s.policyARN(), "role": h.name, "policy_arn": s.policyARN()}})
		}
	}
	if h.exclusive {
		all = append(all, instance{exclusiveType, h.name, object{"role_name": h.name, "policy_arns": h.policyARNs(listed)}})
	}
	return all
}

func (h *History) partLabel(s setting) string { return h.name + "_" + s.suffix() }

func (h *History) tags(v values) object {
	tags := object{}
	for _, s := range h.kind.settings {
		if s.class == tag && v[s.name] != "" {
			tags[s.key] = v[s.name]
		}
	}
	return tags
}

func (h *History) policyARNs(v values) []string {
	arns := []string{}
	for _, s := range h.kind.settings {
		if s.class == attachment && v[s.name] != "" {
			arns = append(arns, s.policyARN())
		}
	}
	return arns
}

func functionAttributes(h *History, _ values) object {
	return object{
		"function_name": h.name, "role": functionRole, "runtime": "python3.12", "handler": "main.handle", "filename": "handler.zip",
		"description": "", "environment": []any{}, "layers": []any{}, "package_type": "Zip", "publish": false,
		"qualified_arn": h.arn() + ":$LATEST", "region": Region, "reserved_concurrent_executions": -1, "version": "$LATEST",
	}
}

func queueAttributes(h *History, v values) object {
	return object{
		"name": h.name, "url": h.id(), "region": Region, "policy": h.policy(v["policy"], 0), "delay_seconds": 0, "fifo_queue": false,
		"max_message_size": 262144, "message_retention_seconds": 345600, "redrive_policy": "", "sqs_managed_sse_enabled": true,
	}
}

func groupAttributes(h *History, v values) object {
	ingress := []object{}
	for _, s := range h.where(func(s setting) bool { return s.class == rule && v[s.name] != "" }) {
		ingress = append(ingress, object{
			"protocol": "tcp", "from_port": json.Number(s.key), "to_port": json.Number(s.key), "description": v[s.name], "self": false,
			"cidr_blocks": []string{ruleSource}, "ipv6_cidr_blocks": []any{}, "prefix_list_ids": []any{}, "security_groups": []any{},
		})
	}
	return object{
		"name": h.name, "description": groupDescription, "vpc_id": vpc, "owner_id": ID, "region": Region,
		"ingress": ingress, "egress": []any{}, "revoke_rules_on_delete": false,
	}
}

func roleAttributes(h *History, v values) object {
	return object{
		"name": h.name, "path": "/", "description": "", "assume_role_policy": trustPolicy, "permissions_boundary": "",
		"force_detach_policies": false, "inline_policy": []any{}, "managed_policy_arns": h.policyARNs(v),
	}
}
