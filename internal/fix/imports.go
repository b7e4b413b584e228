package fix

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/zclconf/go-cty/cty"

	"github.com/driftledger/driftledger/internal/terraform/code"
	"github.com/driftledger/driftledger/internal/terraform/state"
)

// link is the argument by which a part names its whole, and the whole's attribute that it takes.
type link struct{ argument, attribute string }

// links holds the types whose resource can be written from a setting and its record.
var links = map[string]link{
	"aws_vpc_security_group_ingress_rule": {"security_group_id", "id"},
	"aws_vpc_security_group_egress_rule":  {"security_group_id", "id"},
	"aws_route":                           {"route_table_id", "id"},
	"aws_iam_role_policy":                 {"role", "name"},
	"aws_iam_user_policy":                 {"user", "name"},
	"aws_iam_group_policy":                {"group", "name"},
	"aws_iam_role_policy_attachment":      {"role", "name"},
	"aws_iam_user_policy_attachment":      {"user", "name"},
	"aws_iam_group_policy_attachment":     {"group", "name"},
	"aws_lambda_permission":               {"function_name", "function_name"},
	"aws_s3_bucket_policy":                {"bucket", "id"},
	"aws_sqs_queue_policy":                {"queue_url", "id"},
	"aws_sns_topic_policy":                {"arn", "arn"},
	"aws_kms_key_policy":                  {"key_id", "id"},
	"aws_ecr_repository_policy":           {"repository", "name"},
}

// importPart adds an import block and a resource for a part that was added beside the code.
func (p *patcher) importPart(d *drift) error {
	part := d.Forecast.Step.Import
	if part.Type == "" || part.ID == "" {
		return errors.New("it needs a resource of its own, whose type or import id is not known")
	}
	l, known := links[part.Type]
	whole := p.attribute(d.address, l.attribute)
	if !known || whole == "" {
		return fmt.Errorf("it needs a resource of its own: import %s with the id %q, and let terraform plan -generate-config-out write it", part.Type, part.ID)
	}
	if address, ok := p.imported(d, l.argument, whole); ok {
		d.address = address
		return nil
	}
	f, err := p.resource(d)
	if err != nil {
		return err
	}
	link := code.Argument{Name: l.argument, HCL: reference(d.address, l.attribute, whole)}
	address, err := p.addImport(d.address, newResource{typ: part.Type, id: part.ID, label: part.Name, link: link, arguments: f})
	if err == nil {
		d.address = address
	}
	return err
}

// imported finds the resource that the code has for a part already.
func (p *patcher) imported(d *drift, argument, whole string) (string, bool) {
	for _, address := range slices.Sorted(maps.Keys(p.instances)) {
		in := p.instances[address]
		if in.Type == d.Forecast.Step.Import.Type && gjson.Get(in.Values, argument).Str == whole && wants(in, d.Path, d.Current) {
			return address, true
		}
	}
	return "", false
}

// resource gives the arguments of a part's own resource, other than its link.
func (p *patcher) resource(d *drift) (fields, error) {
	typ := d.Forecast.Step.Import.Type
	name, key := split(d.Path)
	if typ == "aws_lambda_permission" {
		return p.permission(key), nil
	}
	value, err := p.entry(d.Current)
	if err != nil || value.IsNull() {
		return nil, errNoValue
	}
	switch name {
	case "managed_policy_arns":
		return fields{"policy_arn": cty.StringVal(key)}, nil
	case "inline_policy":
		return fields{"name": cty.StringVal(key), "policy": value}, nil
	case "route":
		f := routeTarget(typ, "", value.AsString())
		f[destinationArgument(key, "destination_")] = cty.StringVal(key)
		return f, nil
	case "ingress", "egress":
		r := readRule(key)
		f := fields{"ip_protocol": cty.StringVal(r.protocol), "description": orNull(value.AsString())}
		f[r.peerArgument("cidr_ipv4", "cidr_ipv6", "prefix_list_id", "referenced_security_group_id")] = cty.StringVal(r.peer)
		if r.ports {
			f["from_port"], f["to_port"] = cty.NumberIntVal(r.from), cty.NumberIntVal(r.to)
		}
		return f, nil
	}
	return fields{"policy": value}, nil
}

// permission reads a statement of a function's policy from the call that added it.
func (p *patcher) permission(key string) fields {
	request := p.request("statementId", key[strings.LastIndexByte(key, ' ')+1:])
	f := fields{}
	for argument, member := range map[string]string{
		"statement_id": "statementId", "action": "action", "principal": "principal", "qualifier": "qualifier", "source_arn": "sourceArn",
		"source_account": "sourceAccount", "principal_org_id": "principalOrgID", "function_url_auth_type": "functionUrlAuthType",
	} {
		f[argument] = orNull(request.Get(member).Str)
	}
	return f
}

// attribute gives what state has for an attribute of the instance at an address in the code.
func (p *patcher) attribute(address, name string) string {
	in := p.stored(address)
	return in.Get(name)
}

func (p *patcher) stored(address string) state.Instance {
	for _, in := range p.Code.Inputs.State.Instances {
		if p.Code.Destination(in.Address) == address {
			return in
		}
	}
	return state.Instance{}
}
