//go:build integration

package inspect_test

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/catalog"
	"github.com/driftledger/driftledger/internal/change/forecast"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/inspect"
	"github.com/driftledger/driftledger/internal/terraform/setting"
)

// mirrored lists, by block, the arguments that show what another instance holds. A plan has them as drift with no edit,
// since the whole was stored before its parts were made. They count only where an edit adds a part that no instance holds.
var mirrored = map[string][]string{
	"aws_route_table.apart":    {"route"},
	"aws_security_group.apart": {"ingress", "egress"},
	"aws_network_acl.apart":    {"ingress"},
	"aws_iam_role.apart":       {"inline_policy", "managed_policy_arns"},
	"aws_s3_bucket.apart":      {"cors_rule", "policy", "server_side_encryption_configuration", "versioning", "website"},
	"aws_sns_topic.delays":     {"policy"},
}

// agreement holds each instance's result against the plan. In a line of edits, "of" is the instance that the call
// changes, and "only" is in the name of the one part that it adds or removes.
func (e *estate) agreement(t *testing.T, plan gjson.Result, edits string, found results) {
	edited, parts := map[string]bool{}, map[string]string{}
	for line := range strings.Lines(edits) {
		address := gjson.Get(line, "of").Str
		edited[address], parts[address] = true, gjson.Get(line, "only").Str
	}
	drift, changes := byAddress(plan.Get("resource_drift")), byAddress(plan.Get("resource_changes"))
	agreed, all, editedTypes, types := map[bool]int{}, map[bool]int{}, map[string]bool{}, map[string]bool{}
	for _, address := range slices.Sorted(maps.Keys(e.instances)) {
		if slices.Contains(unread, address) {
			continue
		}
		p := planned{address: address, drift: drift[address], change: changes[address], part: parts[address]}
		if edited[address] && !p.drift.Exists() {
			t.Fatalf("the estate is at fault: the plan has no drift in %s", address)
		}
		types[typeOf(address)] = true
		all[edited[address]]++
		if edited[address] {
			editedTypes[typeOf(address)] = true
		}
		if err := p.agrees(found[address]); err != nil {
			t.Errorf("%s: %v", address, err)
			continue
		}
		agreed[edited[address]]++
	}
	t.Logf("of %d types, %d of %d edited instances agree", len(editedTypes), agreed[true], all[true])
	t.Logf("%d of %d others agree; %d types were read in all", agreed[false], all[false], len(types))
}

func byAddress(list gjson.Result) map[string]gjson.Result {
	changes := map[string]gjson.Result{}
	for _, element := range list.Array() {
		changes[element.Get("address").Str] = element.Get("change")
	}
	return changes
}

// planned is what a plan has of one instance under resource_drift and resource_changes.
type planned struct {
	address       string
	drift, change gjson.Result
	part          string
}

func (p planned) agrees(got inspect.Result) error {
	if p.drift.Get("actions.0").Str == "delete" {
		if got.Outcome != inspect.Gone || got.Edits[0].NextApply != forecast.Recreates {
			return fmt.Errorf("want it gone, got %+v", got)
		}
		return nil
	}
	want, outcome := p.arguments(), inspect.Differs
	if len(want) == 0 {
		outcome = inspect.Same
	}
	var arguments []string
	for _, d := range got.Edits {
		arguments = append(arguments, d.Attribute())
	}
	slices.Sort(arguments)
	if got.Outcome != outcome || !slices.Equal(slices.Compact(arguments), want) || len(got.Unapplied) > 0 {
		return fmt.Errorf("want %s %v, got %+v", outcome, want, got)
	}
	if p.part != "" && (len(got.Edits) != 1 || !strings.Contains(got.Edits[0].Setting, p.part)) {
		return fmt.Errorf("want only the part %s, got %+v", p.part, got.Edits)
	}
	var faults []error
	for _, d := range got.Edits {
		faults = append(faults, p.agreesOn(d))
	}
	return errors.Join(faults...)
}

// arguments lists those that code can set, and that the refresh found changed.
func (p planned) arguments() (names []string) {
	block, _, _ := strings.Cut(p.address, "[")
	for name := range p.drift.Get("after").Map() {
		_, settable := catalog.TerraformArgument(typeOf(p.address), name)
		mirrors := slices.Contains(mirrored[block], name) && (p.part == "" || !strings.Contains(p.drift.Get("after."+name).Raw, lastWord(p.part)))
		if settable && !mirrors && name != "tags_all" && differs(p.drift, name) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

func lastWord(text string) string { return text[strings.LastIndex(text, " ")+1:] }

// agreesOn checks the forecast and the values of one difference.
func (p planned) agreesOn(d finding.Difference) error {
	path, next := d.Setting, forecast.Blind
	isPart := len(at(p.drift.Get("before"), path))+len(at(p.drift.Get("after"), path)) == 0
	if isPart {
		path = d.Attribute()
	}
	wanted, live := at(p.drift.Get("before"), path), at(p.drift.Get("after"), path)
	switch {
	case slices.ContainsFunc(p.change.Get("replace_paths.#.0").Array(), func(name gjson.Result) bool { return name.Str == d.Attribute() }):
		next = forecast.Replaces
	case differs(p.change, path):
		next = forecast.Reverts
	}
	if d.NextApply != next {
		return fmt.Errorf("%s: want the forecast %s, got %s", d.Setting, next, d.NextApply)
	}
	if !isPart && slices.Equal(wanted, live) {
		return fmt.Errorf("%s has not changed", d.Setting)
	}
	if isPart || strings.HasSuffix(path, "]") && d.Old+d.Value == "" {
		return nil // its name is all that is shown
	}
	if !shows(d.Old, wanted, live) || !shows(d.Value, live, wanted) {
		return fmt.Errorf("%s: want %q -> %q, got %q -> %q", d.Setting, wanted, live, d.Old, d.Value)
	}
	return nil
}

// shows reports whether some text gives the values that only one side has. It may be empty if they are secret, long or documents.
func shows(text string, side, other []string) bool {
	own := slices.DeleteFunc(slices.Clone(side), func(value string) bool { return slices.Contains(other, value) })
	if text == "" {
		return len(own) == 0 || slices.ContainsFunc(own, func(value string) bool {
			return strings.Contains(value, planted) || len(value) > setting.MaxText || strings.HasPrefix(value, "{")
		})
	}
	isZero := len(side) == 0 && (text == "0" || text == "false")
	return isZero || slices.Equal(slices.Sorted(strings.SplitSeq(text, ",")), own)
}

func differs(change gjson.Result, path string) bool {
	before, after := at(change.Get("before"), path), at(change.Get("after"), path)
	return !slices.EqualFunc(before, after, func(a, b string) bool {
		return a == b || strings.HasPrefix(a, "{") && slices.Equal(leaves("", gjson.Parse(a)), leaves("", gjson.Parse(b)))
	})
}

// leaves lists, in order, the values in a block or a document that are not zeros, each after its path.
func leaves(path string, value gjson.Result) (all []string) {
	switch {
	case value.Type == gjson.JSON:
		for name, inner := range value.ForEach {
			all = append(all, leaves(path+"."+name.Str, inner)...)
		}
	case !slices.Contains(zeros, value.String()):
		all = append(all, path+"="+value.String())
	}
	slices.Sort(all)
	return all
}

// zeros are what the provider has in the place of nulls.
var zeros = []string{"", "0", "false", "{}"}

// at gives, in order, the values at a setting: "health_check.path", "tags[team]", or "addresses[192.0.2.0/24]" for
// a set's element. It leaves out zeros.
func at(instance gjson.Result, path string) (values []string) {
	dotted, key, keyed := strings.Cut(strings.TrimSuffix(path, "]"), "[")
	if dotted == "tags" {
		dotted = "tags_all"
	}
	nodes := []gjson.Result{instance}
	for name := range strings.SplitSeq(dotted, ".") {
		var inner []gjson.Result
		for _, node := range nodes {
			inner = append(inner, node.Get(name).Array()...)
		}
		nodes = inner
	}
	for _, node := range nodes {
		switch {
		case keyed && node.IsObject():
			node = node.Map()[key]
		case keyed && node.Str != key:
			continue
		}
		if !slices.Contains(zeros, node.String()) {
			values = append(values, node.String())
		}
	}
	slices.Sort(values)
	return values
}
