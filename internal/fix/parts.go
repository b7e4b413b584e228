package fix

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/zclconf/go-cty/cty"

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
		here := code.Path{path[0], cty.NumberIntVal(int64(i))}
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
	argument := r.inlineArgument()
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
	maps.Copy(identity, p.peers(d))
	return identity, fields{"description": orNull(text)}, nil
}

// peers gives those of all the drifted rules that differ from one only by peer, as the provider reads them into one block.
func (p *patcher) peers(d *drift) fields {
	traffic, _, _ := strings.Cut(d.Path, " ")
	f, lists := fields{}, map[string][]string{}
	for _, other := range p.drifts {
		peer, same := strings.CutPrefix(other.Path, traffic+" ")
		r := rule{peer: strings.TrimSuffix(peer, "]")}
		switch {
		case !same || other.address != d.address || other.Current != d.Current || other != d && p.kept(other):
		case r.peer == p.attribute(d.address, "id"):
			f["self"] = cty.True
		default:
			argument := r.inlineArgument()
			lists[argument] = append(lists[argument], r.peer)
			f[argument] = listOf(lists[argument]...)
		}
	}
	return f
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
