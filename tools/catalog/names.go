package main

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// nameTable says which argument each input of a call sets. It leaves out what internal/catalog finds by
// itself: an input with the argument's own name, at the top level or inside a block that is matched.
type nameTable struct {
	rows           []string
	inputs, mapped int // the plain inputs of the calls by which Terraform updates a resource
}

func (t nameTable) coverage() string {
	return fmt.Sprintf("%d of the %d inputs of update calls have an argument", t.mapped, t.inputs)
}

// overwriting calls, like those named Put, empty what their request leaves out.
var overwriting = []string{
	"cloudfront:UpdateCachePolicy", "cloudfront:UpdateDistribution", "cloudfront:UpdateOriginRequestPolicy",
	"cloudfront:UpdateResponseHeadersPolicy", "cognito-identity:UpdateIdentityPool", "cognito-idp:UpdateResourceServer",
	"cognito-idp:UpdateUserPool", "cognito-idp:UpdateUserPoolClient", "glue:UpdateJob", "iam:UpdateAccountPasswordPolicy",
	"scheduler:UpdateSchedule", "wafv2:UpdateIPSet", "wafv2:UpdateRegexPatternSet", "wafv2:UpdateRuleGroup", "wafv2:UpdateWebACL",
}

// merging calls are named Put, but keep what their request leaves out.
var merging = []string{"ssm:PutParameter", "autoscaling:PutLifecycleHook", "application-autoscaling:PutScheduledAction"}

var (
	settingVerb = regexp.MustCompile(`^(Admin)?(Update|Modify|Put|Set|Change|Configure|Apply|Replace|Increase|Decrease|Upgrade|Resize|Rename|Scale|Enable)[A-Z]`)
	taggingCall = regexp.MustCompile(`Tags|Tagging`)
	wholeNoun   = regexp.MustCompile(`(Attributes?|Configuration|Config|Settings|Properties)$`)
)

// addNames adds a row for each call that sets something of a type: those that its provider makes,
// and those that are named for the resource that it deletes.
func (c *catalog) addNames(typ string, schema resourceSchema, identity []string, uses []use) {
	if strings.HasPrefix(typ, "aws_alb") { // another name for aws_lb
		return
	}
	all := schema.arguments()
	arguments := places(all, nil, listedDepth(all))
	phases := map[operation]string{}
	for _, u := range uses {
		phases[u.operation] = u.phases
	}
	own := ownNouns(phases)
	for noun := range own {
		for name := range c.services[noun.service].required {
			if op := (operation{noun.service, name}); phases[op] == "" && isAbout(name, noun.name) {
				phases[op] = "other"
			}
		}
	}
	for op, phase := range phases {
		service, ok := c.services[op.service]
		if !ok || phase == "D" || !settingVerb.MatchString(op.name) || taggingCall.MatchString(op.name) {
			continue
		}
		n := naming{typ: typ, service: service, call: op.name, arguments: arguments, identity: identity, steering: service.tokens(op.name)}
		for noun := range own {
			if noun.service == op.service && isAbout(op.name, noun.name) {
				n.steering = append(n.steering, service.required["Delete"+noun.name]...)
			}
		}
		c.names.add(n, strings.Contains(phase, "U"))
	}
}

// ownNouns finds what a type is by the calls that end it: Alias, for DeleteAlias. A Delete that an
// update makes too, or that has no Create or Put to go with it, is of something else.
func ownNouns(phases map[operation]string) map[operation]bool {
	nouns := map[operation]bool{}
	for op, phase := range phases {
		noun, deletes := strings.CutPrefix(op.name, "Delete")
		creates := phases[operation{op.service, "Create" + noun}] + phases[operation{op.service, "Put" + noun}]
		if deletes && phase == "D" && strings.Contains(creates, "C") {
			nouns[operation{op.service, noun}] = true
		}
	}
	return nouns
}

// isAbout reports whether a call sets the thing that a noun names, and not a part of it.
func isAbout(call, noun string) bool {
	verb := settingVerb.FindString(call)
	if verb == "" {
		return false
	}
	object := call[len(verb)-1:]
	return object == noun || wholeNoun.ReplaceAllString(object, "") == noun
}

// tokens lists the inputs that only make a call safe to repeat.
func (s sdkService) tokens(call string) []string {
	var names []string
	for name, m := range s.model.Shapes[s.model.Operations[call].Input.Shape].Members {
		if m.IdempotencyToken {
			names = append(names, name)
		}
	}
	return names
}

// naming is one call on one type.
type naming struct {
	typ, call string
	service   sdkService
	arguments []*place
	identity  []string // the arguments that identify an instance
	steering  []string // the inputs that only say which resource is meant
}

func (t *nameTable) add(n naming, updates bool) {
	entries := map[string]string{}
	top := slices.DeleteFunc(n.service.model.inputs(n.service.model.Operations[n.call].Input.Shape, nil, 0), func(in *input) bool {
		steers := slices.Contains(n.steering, in.name)
		if steers {
			entries[in.path(in.name)] = ""
			entries[in.path(cmp.Or(in.logged, in.name))] = ""
		}
		return steers || in.name == "DryRun" || in.name == "Tags"
	})
	inputs := walk(top)
	found := match(inputs, n.arguments, slices.Concat(wordsOf(n.call)[1:], wordsOf(n.typ)[1:]))
	var overwritten []string
	for _, in := range inputs {
		p := found[in]
		if p != nil && slices.Contains(n.identity, p.path) && !strings.HasPrefix(in.name, "New") && n.implied(in, in.name, found) != p {
			continue // it names the instance, or else a part of it
		}
		if updates && len(in.inner) == 0 {
			t.count(in, found)
		}
		if p == nil {
			continue
		}
		for _, name := range []string{in.name, in.logged} {
			if name != "" && n.implied(in, name, found) != p {
				entries[in.path(name)] = p.path
			}
		}
		if n.overwrites() && p.form != blockForm && !slices.Contains(n.identity, p.path) {
			overwritten = append(overwritten, p.path)
		}
	}
	var pairs []string
	for _, path := range slices.Sorted(maps.Keys(entries)) {
		pairs = append(pairs, path+"="+entries[path])
	}
	if len(pairs)+len(overwritten) > 0 {
		slices.Sort(overwritten)
		row := []string{n.typ, n.call, strings.Join(pairs, ","), strings.Join(overwritten, ",")}
		t.rows = append(t.rows, strings.TrimRight(strings.Join(row, "\t"), "\t"))
	}
}

// count takes an input as mapped if it has an argument, or lies in one that is set as a whole.
func (t *nameTable) count(in *input, found map[*input]*place) {
	t.inputs++
	for at := in; at != nil; at = at.parent {
		if p := found[at]; p != nil && (at == in || p.form != blockForm) {
			t.mapped++
			return
		}
	}
}

func (n naming) overwrites() bool {
	call := n.service.prefix + ":" + n.call
	return strings.HasPrefix(n.call, "Put") && !slices.Contains(merging, call) || slices.Contains(overwriting, call)
}

// implied gives the argument that internal/catalog takes an input for when the table has no entry for it.
func (n naming) implied(in *input, name string, found map[*input]*place) *place {
	path := in.path(name)
	if p := found[in.parent]; p != nil && !in.keyed {
		path = foldPath(p.path + "." + name)
	} else if in.parent != nil {
		return nil
	}
	var only *place
	for _, p := range n.arguments {
		if foldPath(p.path) != path {
			continue
		}
		if only != nil {
			return nil
		}
		only = p
	}
	return only
}
