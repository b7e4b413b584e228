package setting

import (
	"slices"
	"strings"

	"github.com/driftledger/driftledger/internal/base/memo"
	"github.com/driftledger/driftledger/internal/catalog"
)

const managedPolicies = "managed_policy_arns"

// sharedAttributes are those whose parts can be written inside their whole or apart from it.
var sharedAttributes = map[string]bool{
	"ingress": true, "egress": true, "route": true, managedPolicies: true, "inline_policy": true,
	"users": true, "groups": true, "records": true, "target": true, "policy": true, "parameter": true,
}

// part is how a type holds the parts of one attribute.
type part struct {
	attribute string
	Holding
	// ownKeys means that an instance says nothing of the parts that it does not list.
	ownKeys bool
	// lists, if set, reports whether a part would be listed under this key if it existed.
	lists func(key string) bool
	read  readPart
}

type readPart func(object, members)

// itself describes a type whose instance is the part.
func itself(attribute string, read readPart) part {
	return part{attribute: attribute, ownKeys: true, read: read}
}

// inline describes a type that has a block for each part.
func inline(attribute, argument string, read readPart) part {
	return part{attribute: attribute, Holding: Holding{Argument: argument}, read: func(o object, m members) {
		blocks, known := o.blocks(argument)
		if !known || len(blocks) == 0 && o.hides(argument) {
			m.incomplete()
		}
		for _, block := range blocks {
			read(block, m)
		}
	}}
}

// named describes a type that lists the keys of parts, each of which then has the value given.
func named(attribute, argument string, value Value) part {
	return part{attribute: attribute, Holding: Holding{Argument: argument}, read: keysIn(value, argument)}
}

func keysIn(value Value, arguments ...string) readPart {
	return func(o object, m members) {
		if o.hides(arguments...) {
			m.incomplete()
		}
		for _, argument := range arguments {
			for _, key := range o.texts(argument) {
				m.put(key, value)
			}
		}
	}
}

func (p part) exclusive() part {
	p.Exclusive = true
	return p
}

func (p part) onlyOwnKeys() part {
	p.ownKeys = true
	return p
}

func (p part) listing(lists func(key string) bool) part {
	p.lists = lists
	return p
}

// keyedParts gives the parts of a type, other than its tags.
func keyedParts(typ string) []part {
	switch typ {
	case "aws_security_group", "aws_default_security_group":
		return []part{inlineRules("ingress"), inlineRules("egress")}
	case "aws_security_group_rule":
		return []part{itself("ingress", readDirectedRule), itself("egress", readDirectedRule), itself("rule", readRuleID)}
	case "aws_vpc_security_group_ingress_rule":
		return []part{itself("ingress", readSingleRule), itself("rule", readRuleID)}
	case "aws_vpc_security_group_egress_rule":
		return []part{itself("egress", readSingleRule), itself("rule", readRuleID)}
	case "aws_vpc_security_group_rules_exclusive":
		return exclusiveRules()
	case "aws_route_table", "aws_default_route_table":
		return []part{inline("route", "route", readRoute)}
	case "aws_route", "aws_ec2_transit_gateway_route":
		return []part{itself("route", readRoute)}
	case "aws_network_acl", "aws_default_network_acl":
		return []part{inline("ingress", "ingress", readACLEntry), inline("egress", "egress", readACLEntry)}
	case "aws_network_acl_rule":
		return []part{itself("ingress", readACLRule), itself("egress", readACLRule)}

	case "aws_iam_role":
		return []part{named(managedPolicies, managedPolicies, Present), inline("inline_policy", "inline_policy", readInlinePolicy)}
	case "aws_iam_role_policy", "aws_iam_user_policy", "aws_iam_group_policy":
		return []part{itself("inline_policy", readInlinePolicy)}
	case "aws_iam_role_policy_attachment", "aws_iam_user_policy_attachment", "aws_iam_group_policy_attachment":
		return []part{itself(managedPolicies, keysIn(Present, "policy_arn"))}
	case "aws_iam_policy_attachment":
		return []part{itself(managedPolicies, readPolicyAttachment)}
	case "aws_iam_role_policies_exclusive", "aws_iam_user_policies_exclusive", "aws_iam_group_policies_exclusive":
		return []part{named("inline_policy", "policy_names", Unknown).exclusive()}
	case "aws_iam_role_policy_attachments_exclusive", "aws_iam_user_policy_attachments_exclusive", "aws_iam_group_policy_attachments_exclusive":
		return []part{named(managedPolicies, "policy_arns", Present).exclusive()}
	case "aws_iam_group_membership":
		return []part{named("users", "users", Present).exclusive()}
	case "aws_iam_user_group_membership":
		return []part{named("groups", "groups", Present).onlyOwnKeys()}
	case "aws_lambda_permission":
		return []part{itself("policy", readFunctionPermission)}
	case "aws_cloudwatch_event_permission":
		return []part{itself("policy", readBusPermission)}

	case "aws_route53_record":
		return []part{itself("records", readRecord)}
	case "aws_route53_records_exclusive":
		return []part{inline("records", "resource_record_set", readRecordKey).exclusive().listing(notOfZone)}
	case "aws_cloudwatch_event_target":
		return []part{itself("target", readEventTarget)}
	}
	if strings.HasSuffix(typ, "_parameter_group") && has(typ, "parameter") {
		return []part{inline("parameter", "parameter", readParameter)}
	}
	return nil
}

func has(typ, argument string) bool {
	_, ok := catalog.TerraformArgument(typ, argument)
	return ok
}

var partsMemo memo.Table[[]part]

func partsOf(typ string) []part {
	return partsMemo.Get(typ, func(typ string) []part { return append(keyedParts(typ), tagParts(typ)...) })
}

// HoldsOnlyParts reports whether a type is there to hold parts that its whole could list, as aws_iam_role_policy is.
func HoldsOnlyParts(typ string) bool {
	return slices.ContainsFunc(keyedParts(typ), func(p part) bool { return p.ownKeys || p.Exclusive })
}

func partOf(typ, attribute string) (part, bool) {
	for _, p := range partsOf(typ) {
		if p.attribute == attribute {
			return p, true
		}
	}
	return part{}, false
}

func readParameter(o object, m members) {
	name := o.text("name")
	m.put(name, o.unless(OfEntry(name, o.text("value")), "value"))
}

// OfEventTarget gives the value of an event rule's target that has no settings but these.
func OfEventTarget(arn, role, inputPath string) Value {
	if arn == "" {
		return Unknown
	}
	return ofFields(arn, role, inputPath)
}

// plainTarget lists the attributes that name a target, steer the provider, or are compared.
var plainTarget = []string{"id", "region", "rule", "event_bus_name", "target_id", "force_destroy", "arn", "role_arn", "input_path"}

func readEventTarget(o object, m members) {
	other := func(name string) bool { return !slices.Contains(plainTarget, Attribute(name)) }
	value := o.unless(OfEventTarget(o.text("arn"), o.text("role_arn"), o.text("input_path")), "role_arn", "input_path")
	if slices.ContainsFunc(o.hidden, other) || slices.ContainsFunc(o.members, func(m member) bool { return other(m.name) }) {
		value = Unknown
	}
	m.put(o.text("target_id"), value)
}
