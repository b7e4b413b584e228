package fix

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/zclconf/go-cty/cty"

	"github.com/driftledger/driftledger/internal/catalog"
	"github.com/driftledger/driftledger/internal/terraform/code"
	"github.com/driftledger/driftledger/internal/terraform/setting"
)

// fields are the arguments of a block or of a resource.
type fields map[string]cty.Value

// changes sets each of them in the block at a path.
func (f fields) changes(block ...cty.Value) []code.Change {
	var all []code.Change
	for _, name := range slices.Sorted(maps.Keys(f)) {
		all = append(all, code.Change{Path: append(slices.Clone(block), cty.StringVal(name)), Value: f[name]})
	}
	return all
}

// inlinePart adds, alters or removes the nested block that holds a part.
func (p *patcher) inlinePart(d *drift, in code.Instance, argument string) ([]code.Change, error) {
	path := code.Path{cty.StringVal(argument)}
	for i, block := range gjson.Get(in.Values, argument).Array() {
		parts := setting.Read(setting.Source{Type: in.Type, JSON: fmt.Sprintf("{%q:[%s]}", argument, block.Raw)})
		if _, has := parts[d.Path]; !has {
			continue
		}
		here := append(path, cty.NumberIntVal(int64(i)))
		switch {
		case len(parts) > 1:
			return p.leaveBlock(d, in.Type, here, block)
		case d.Current == setting.Absent:
			return []code.Change{{Op: code.Remove, Path: path, Value: code.FromJSON(block.Raw)}}, nil
		}
		_, content, err := p.block(d, in.Type)
		return content.changes(here...), err
	}
	return p.newBlock(d, in.Type, path)
}

func (p *patcher) newBlock(d *drift, typ string, path code.Path) ([]code.Change, error) {
	if d.Current == setting.Absent {
		return nil, nil
	}
	identity, content, err := p.block(d, typ)
	if err != nil {
		return nil, err
	}
	maps.Copy(identity, content)
	return []code.Change{{Op: code.Add, Path: path, Value: cty.ObjectVal(identity)}}, nil
}

// leaveBlock takes one peer out of a rule that has several. If the peer remains, it gets a block of its own.
func (p *patcher) leaveBlock(d *drift, typ string, here code.Path, block gjson.Result) ([]code.Change, error) {
	_, key := split(d.Path)
	r := readRule(key)
	argument := r.peerArgument("cidr_blocks", "ipv6_cidr_blocks", "prefix_list_ids", "security_groups")
	peers := texts(block.Get(argument))
	i := slices.IndexFunc(peers, func(peer string) bool { return setting.Peer(peer) == r.peer })
	if i < 0 {
		return nil, errNoArgument
	}
	added, err := p.newBlock(d, typ, here[:1:1])
	return append([]code.Change{membership(append(here, cty.StringVal(argument)), peers[i], setting.Absent)}, added...), err
}

// block gives the arguments of a part's nested block: those that its key gives, and those that its value does.
func (p *patcher) block(d *drift, typ string) (identity, content fields, err error) {
	name, key := split(d.Path)
	if name == "tags" {
		return p.groupTag(key, d.Current)
	}
	value, err := p.entry(d.Current)
	if err != nil {
		return nil, nil, err
	}
	text := value.AsString()
	switch {
	case name == "route":
		return fields{destinationArgument(key, ""): cty.StringVal(key)}, routeTarget(typ, "route.", text), nil
	case name == "inline_policy":
		return fields{"name": cty.StringVal(key)}, fields{"policy": value}, nil
	case name == "parameter":
		identity = fields{"name": cty.StringVal(key)}
		if method := p.request("parameterName", key).Get("applyMethod").Str; method == "pending-reboot" {
			identity["apply_method"] = cty.StringVal(method)
		}
		return identity, fields{"value": value}, nil
	case name != "ingress" && name != "egress":
		return nil, nil, errNoArgument
	case strings.HasSuffix(typ, "network_acl"):
		return aclEntry(key, text)
	}
	r := readRule(key)
	identity = fields{"protocol": cty.StringVal(r.protocol), "from_port": cty.NumberIntVal(r.from), "to_port": cty.NumberIntVal(r.to)}
	if r.peer == p.attribute(d.address, "id") {
		identity["self"] = cty.True
	} else {
		identity[r.peerArgument("cidr_blocks", "ipv6_cidr_blocks", "prefix_list_ids", "security_groups")] = listOf(r.peer)
	}
	return identity, fields{"description": orNull(text)}, nil
}

func orNull(text string) cty.Value {
	if text == "" {
		return null
	}
	return cty.StringVal(text)
}

// groupTag finds an Auto Scaling group's tag, whose setting has only a digest.
func (p *patcher) groupTag(key string, current setting.Value) (identity, content fields, err error) {
	tag := p.request("key", key)
	text, propagates := tag.Get("value").String(), tag.Get("propagateAtLaunch").Bool()
	if setting.OfGroupTag(key, text, propagates) != current {
		return nil, nil, errNoValue
	}
	return fields{"key": cty.StringVal(key)}, fields{"value": cty.StringVal(text), "propagate_at_launch": cty.BoolVal(propagates)}, nil
}

// ownPart alters an instance that is itself a part, where no setting of its arguments has done so.
func (p *patcher) ownPart(d *drift, in code.Instance) ([]code.Change, error) {
	name, key := split(d.Path)
	if name == "records" {
		return p.recordSet(key)
	}
	value, err := p.entry(d.Current)
	switch {
	case err != nil:
		return nil, err
	case name == "route":
		return routeTarget(in.Type, "", value.AsString()).changes(), nil
	case name == "inline_policy":
		return fields{"policy": value}.changes(), nil
	case strings.Contains(in.Type, "security_group"):
		return fields{"description": orNull(value.AsString())}.changes(), nil
	}
	return nil, errNoArgument
}

// recordSet gives a DNS record the answers and the time to live that the latest call gave it.
func (p *patcher) recordSet(key string) ([]code.Change, error) {
	for set := range p.recorded() {
		kind := set.Get("type").Str
		answers := texts(set.Get("resourceRecords"))
		if len(answers) == 0 || setting.RecordKey(set.Get("name").Str, kind, set.Get("setIdentifier").Str) != key {
			continue
		}
		for i, answer := range answers {
			if kind == "TXT" || kind == "SPF" { // the provider adds the quotes
				answers[i] = strings.TrimSuffix(strings.TrimPrefix(answer, `"`), `"`)
			}
		}
		return fields{"records": listOf(answers...), "ttl": cty.NumberIntVal(cmp.Or(set.Get("tTL").Int(), set.Get("ttl").Int()))}.changes(), nil
	}
	return nil, errNoValue
}

// rule is what a security group rule's key says: "tcp/22 10.0.0.0/8".
type rule struct {
	protocol, peer string
	from, to       int64
	ports          bool
}

func readRule(key string) rule {
	traffic, peer, _ := strings.Cut(key, " ")
	protocol, ports, _ := strings.Cut(traffic, "/")
	r := rule{protocol: strings.TrimPrefix(protocol, "protocol-"), peer: peer, ports: ports != ""}
	from, to, ranged := strings.Cut(ports, "-")
	r.from, _ = strconv.ParseInt(from, 10, 64) // with no ports, both are 0
	r.to, _ = strconv.ParseInt(to, 10, 64)
	switch icmp := setting.ICMP(protocol); {
	case protocol == "all":
		r.protocol = "-1"
	case icmp && !r.ports:
		r.from, r.to, r.ports = -1, -1, true
	case icmp && !ranged:
		r.to = -1
	case !ranged:
		r.to = r.from
	}
	return r
}

// peerArgument picks the name that goes with the rule's kind of peer.
func (r rule) peerArgument(ipv4, ipv6, prefixList, group string) string {
	switch {
	case strings.HasPrefix(r.peer, "sg-"):
		return group
	case strings.HasPrefix(r.peer, "pl-"):
		return prefixList
	case strings.Contains(r.peer, ":"):
		return ipv6
	}
	return ipv4
}

// aclEntry reads an entry of a network ACL: "allow tcp/22 10.0.0.0/8".
func aclEntry(number, text string) (identity, content fields, err error) {
	action, rest, _ := strings.Cut(text, " ")
	r := readRule(rest)
	n, err := cty.ParseNumberVal(number)
	if err != nil || setting.ICMP(r.protocol) {
		return nil, nil, errNoArgument
	}
	content = fields{"action": cty.StringVal(action), "protocol": cty.StringVal(r.protocol), "from_port": cty.NumberIntVal(r.from), "to_port": cty.NumberIntVal(r.to)}
	content[destinationArgument(r.peer, "")] = cty.StringVal(r.peer)
	return fields{"rule_no": n}, content, nil
}

func destinationArgument(destination, prefix string) string {
	return rule{peer: destination}.peerArgument(prefix+"cidr_block", prefix+"ipv6_cidr_block", "destination_prefix_list_id", "")
}

// routeTargets gives the argument for each kind of target, by how its id starts.
var routeTargets = map[string]string{
	"igw": "gateway_id", "vgw": "gateway_id", "local": "gateway_id", "nat": "nat_gateway_id", "tgw": "transit_gateway_id",
	"pcx": "vpc_peering_connection_id", "vpce": "vpc_endpoint_id", "eigw": "egress_only_gateway_id",
	"cagw": "carrier_gateway_id", "lgw": "local_gateway_id", "eni": "network_interface_id",
}

// routeTarget sets the argument for a target, and unsets the others. prefix is the path of their block.
func routeTarget(typ, prefix, target string) fields {
	f := fields{}
	for _, name := range routeTargets {
		if _, ok := catalog.TerraformArgument(typ, prefix+name); ok {
			f[name] = null
		}
	}
	kind, _, _ := strings.Cut(target, "-")
	if name, ok := routeTargets[kind]; ok {
		f[name] = cty.StringVal(target)
	}
	return f
}
