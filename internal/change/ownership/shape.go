package ownership

import (
	"slices"
	"strings"
	"sync"

	"github.com/driftledger/driftledger/internal/catalog"
	"github.com/driftledger/driftledger/internal/terraform"
	"github.com/driftledger/driftledger/internal/terraform/setting"
	"github.com/driftledger/driftledger/internal/terraform/state"
)

// shape is how the instances of one Terraform type are identified: the catalog's keys, sorted by role.
type shape struct {
	name, prefix string   // for an awscc type, the name is that of the AWS provider's type for the same resource
	keys         []string // together they tell an instance from every other
	own          []string // the keys that name the instance itself
	wholes       []string // the keys that name what it is a part of
	optional     []string
	borrowedARN  bool
	global       bool
	overridden   bool
	unkeyed      bool // the catalog knows no key but id
	link         bool // it joins two resources
	// accountSetting is for a type such as the password policy, whose calls have the account as their target.
	accountSetting bool

	// wholeTypes lists the types that this one is a part or a setting of, as far as names tell.
	wholeTypes func() []string
	// ownWords are the words of its name that theirs lack.
	ownWords func() []string
	// standsAlone reports whether an instance has a name of its own, and settings that can be changed in place.
	standsAlone func() bool

	referents sync.Map // attribute -> the type that it names, or ""
}

var shapes sync.Map // type -> *shape

func shapeOf(name string) *shape {
	if cached, ok := shapes.Load(name); ok {
		if s, ok := cached.(*shape); ok {
			return s
		}
	}
	s := newShape(name)
	shapes.Store(name, s)
	return s
}

func newShape(name string) *shape {
	t, _ := catalog.TerraformType(name) // a type newer than the catalog goes by its id and ARN
	cloudControl := terraform.IsCloudControl(name)
	if cloudControl {
		t = catalog.CloudControlType(name)
		name = t.Name
	}
	s := &shape{name: name, prefix: t.Prefix, borrowedARN: t.BorrowedARN, global: catalog.Global(t.Prefix)}
	s.wholeTypes = sync.OnceValue(s.findWholeTypes)
	s.ownWords = sync.OnceValue(func() []string { return ownWords(name, s.wholeTypes()) })
	s.standsAlone = sync.OnceValue(func() bool {
		return len(s.own) > 0 && !s.overridden && !s.link && !setting.HoldsOnlyParts(name) && !catalog.OnlyReplaced(name)
	})
	if selector, ok := catalog.AccountSetting(name); ok {
		s.accountSetting, s.overridden, s.optional = true, true, strings.Fields(selector)
		return s
	}
	if cloudControl { // its attributes are not the catalog's: see identifyByID
		s.unkeyed = true
		return s
	}
	if o, ok := overrides[strings.Replace(name, "aws_alb", "aws_lb", 1)]; ok {
		s.overridden, s.borrowedARN = true, s.borrowedARN || o.borrowedARN
		s.own, s.wholes, s.optional = o.own, o.wholes, o.optional
		s.keys = slices.Concat(o.wholes, o.marks)
		return s
	}
	s.link = slices.Contains(linkWords, name[strings.LastIndexByte(name, '_')+1:])
	s.keys = slices.DeleteFunc(slices.Clone(t.Keys), secretName)
	s.unkeyed = len(s.keys) == 0 || slices.Equal(s.keys, []string{"id"})
	for _, key := range s.keys {
		switch {
		case key == "id" && s.unkeyed: // it may be borrowed or made up, which only its value shows
		case s.namesItself(key):
			s.own = append(s.own, key)
		case widelyShared[key]:
		case s.referent(key) != "" || stem(key) != key || key == "arn":
			s.wholes = append(s.wholes, key)
		case len(s.keys) == 1:
			s.own = append(s.own, key)
		}
	}
	return s
}

// stem is an attribute's name without the ending that makes it an identifier.
func stem(attribute string) string {
	for _, ending := range [...]string{"_id", "_name", "_arn", "_identifier", "_url", "_ids", "_names", "_arns"} {
		if s, ok := strings.CutSuffix(attribute, ending); ok {
			return s
		}
	}
	return attribute
}

func (s *shape) namesItself(key string) bool {
	switch key {
	case "arn":
		return !s.borrowedARN
	case "id", "name", "identifier", "url", "uuid":
		return true
	}
	if referent := s.referent(key); referent != "" {
		return referent == s.name
	}
	// "alarm_name" of aws_cloudwatch_metric_alarm, "layer_name" of aws_lambda_layer_version
	noun := stem(key)
	return noun != key && (strings.HasSuffix(s.name, "_"+noun) || strings.HasSuffix(s.name, "_"+noun+"_version"))
}

// referent finds the type, of the same service, that an attribute names: aws_eks_cluster for the
// cluster_name of aws_eks_addon. It tries the attribute's stem after each beginning of this type's name.
func (s *shape) referent(attribute string) string {
	if cached, ok := s.referents.Load(attribute); ok {
		if name, ok := cached.(string); ok {
			return name
		}
	}
	var found string
	for i := range len(s.name) {
		if s.name[i] != '_' {
			continue
		}
		name := s.name[:i+1] + stem(attribute)
		if t, ok := catalog.TerraformType(name); ok && t.Prefix == s.prefix {
			found = name
			break
		}
	}
	s.referents.Store(attribute, found)
	return found
}

// refers reports whether an attribute outside the keys names a resource that this one belongs to.
func (s *shape) refers(attribute, value string) bool {
	if attribute == "id" || attribute == "arn" || secretName(attribute) {
		return false
	}
	referent := s.referent(attribute)
	if referent == s.name || !isARN(value) && strings.ContainsAny(value, " \n") {
		return false
	}
	return referent != "" || attribute == "resource_arn" || s.link && strings.HasSuffix(attribute, "_arn")
}

// ownARN finds an instance's ARN, which some types keep only under id or a longer name.
func (s *shape) ownARN(in *state.Instance) string {
	var found string
	if !s.borrowedARN {
		found = in.Get("arn")
	}
	for _, a := range in.Attributes {
		if noun, ok := strings.CutSuffix(a.Path, "_arn"); ok && found == "" && strings.HasSuffix(s.name, "_"+noun) &&
			(!s.link || strings.HasSuffix(a.Value, "/"+in.Get("id"))) && !slices.Contains(s.wholes, a.Path) && !widelyShared[a.Path] {
			found = a.Value
		}
	}
	if id := in.Get("id"); found == "" && !strings.ContainsAny(id, ",|") {
		found = id
	}
	if !isARN(found) || s.borrowedARN && found == in.Get("arn") {
		return ""
	}
	for _, a := range in.Attributes {
		// An id is borrowed if it starts with a reference: the ARN of a topic, in that of its policy.
		reference := slices.Contains(s.wholes, a.Path) || s.unkeyed && a.Path != "id" && strings.HasSuffix(a.Path, "_arn") && !s.namesItself(a.Path)
		if reference && isARN(a.Value) && strings.HasPrefix(found, a.Value) && found != in.Get("arn") {
			return ""
		}
	}
	return found
}

// secondID finds an id that AWS gave an instance beside the name that it goes by: the key_pair_id of an aws_key_pair.
func (s *shape) secondID(in *state.Instance) string {
	if s.prefix == "iam" { // no call takes one
		return ""
	}
	for _, a := range in.Attributes {
		noun, ok := strings.CutSuffix(a.Path, "_id")
		if !ok || a.Literal || widelyShared[a.Path] || !strings.HasSuffix(Squash(s.name), Squash(noun)) {
			continue
		}
		if _, given := catalog.TerraformArgument(s.name, a.Path); !given {
			return a.Value
		}
	}
	return ""
}

func (s *shape) findWholeTypes() []string {
	var types []string
	for _, attribute := range s.wholes {
		if referent := s.referent(attribute); referent != "" {
			types = append(types, referent)
		}
	}
	for i := range len(s.name) {
		if s.name[i] != '_' {
			continue
		}
		if t, ok := catalog.TerraformType(s.name[:i]); ok && t.Prefix == s.prefix {
			types = append(types, t.Name)
		}
	}
	return types
}
