// Package policy compares the AWS calls that a program made with its IAM policy. It knows as much
// of IAM as driftledger's policies use, and refuses the rest.
package policy

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// A Policy is all that a role is allowed.
type Policy []grant

// grant is one action of one statement.
type grant struct {
	action    string
	resources []string
	condition gjson.Result
}

// Parse reads policy documents. Wildcard actions are refused: no run could show that they are needed.
func Parse(documents ...string) (Policy, error) {
	var p Policy
	for _, document := range documents {
		for _, statement := range gjson.Get(document, "Statement").Array() {
			actions, resources := texts(statement.Get("Action")), texts(statement.Get("Resource"))
			if statement.Get("Effect").Str != "Allow" || len(actions) == 0 || len(resources) == 0 {
				return nil, fmt.Errorf("a statement does not allow actions on resources: %s", statement.Raw)
			}
			for _, action := range actions {
				if strings.ContainsAny(action, "*?") {
					return nil, fmt.Errorf("the action %s is a wildcard: name each action", action)
				}
				p = append(p, grant{action, resources, statement.Get("Condition")})
			}
		}
	}
	return p, nil
}

// Compare gives the requests that the policy does not allow, and the allowed actions that no
// allowed request used.
func (p Policy) Compare(requests []Request) (denied []Request, unused []string) {
	idle := map[string]bool{}
	for _, g := range p {
		idle[g.action] = true
	}
	for _, request := range requests {
		if slices.ContainsFunc(p, func(g grant) bool { return g.allows(request) }) {
			delete(idle, request.Action)
		} else {
			denied = append(denied, request)
		}
	}
	return denied, slices.Sorted(maps.Keys(idle))
}

// allows takes a condition that it cannot judge as unmet.
func (g grant) allows(r Request) bool {
	if g.action != r.Action || !like(r.Resource, g.resources) {
		return false
	}
	judged := map[string]string{"StringLike s3:prefix": r.Prefix, "ForAllValues:StringLike dynamodb:LeadingKeys": r.Partition}
	for operator, tests := range g.condition.Map() {
		for key, values := range tests.Map() {
			value, known := judged[operator+" "+key]
			if !known || !like(value, texts(values)) {
				return false
			}
		}
	}
	return true
}

func like(value string, patterns []string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		expression := strings.NewReplacer(`\*`, ".*", `\?`, ".").Replace(regexp.QuoteMeta(pattern))
		return regexp.MustCompile("^" + expression + "$").MatchString(value)
	})
}

// texts reads a string or a list of them.
func texts(value gjson.Result) (all []string) {
	for _, item := range value.Array() {
		all = append(all, item.Str)
	}
	return all
}
