package catalog

import (
	"slices"
	"strings"
	"sync"

	"github.com/driftledger/driftledger/internal/base/memo"
)

// Kind is an IAM resource type.
type Kind struct {
	Name     string // "role", "security-group"
	Prefix   string // the namespace of its ARNs, which is not always the service that lists it
	Regional bool
	// Variable is the part of its ARN template that names it: "RoleNameWithPath", "SecurityGroupId".
	Variable string
	// Setting marks a kind with no name of its own, such as /apis/{ApiId}/cors or hub/default.
	Setting bool
	// Version marks a numbered revision of its Whole. Its ARNs are read as the whole's.
	Version bool
	// Within is the kind in which its names are unique, if not the region: an ECS service's cluster.
	Within *Kind
	// Whole is the kind whose ARN its own extends: a REST API, for its stage.
	Whole *Kind

	forms []form
}

// service is what the catalog knows of one IAM service's resources.
type service struct {
	kinds  []*Kind
	byID   map[string]*Kind // by what their ids start with
	global bool
}

var (
	serviceMemo memo.Table[*service]
	// canonical keeps each service that has kinds for good, since callers compare kinds by address.
	canonical sync.Map
)

func serviceOf(prefix string) *service {
	return serviceMemo.Get(prefix, func(prefix string) *service {
		s := builtin().service(prefix)
		if len(s.kinds) > 0 {
			kept, _ := canonical.LoadOrStore(prefix, s)
			s, _ = kept.(*service)
		}
		return s
	})
}

func (rs rules) service(prefix string) *service {
	all := rs.kinds(prefix)
	s := &service{kinds: all, byID: make(map[string]*Kind, len(all))}
	own, regional := false, false
	for _, k := range all {
		s.byID[k.Name] = k
		own, regional = own || k.Prefix == prefix, regional || k.Prefix == prefix && k.Regional
	}
	for _, f := range parseFields(rs.value(idRule, prefix, "")) {
		s.byID[f.Key] = named(all, f.Kind)
	}
	s.global = !regional && (own || rs.match(globalRule, prefix, "") != nil)
	return s
}

// Kinds lists the resource types of an IAM service. Callers must not modify them.
func Kinds(prefix string) []*Kind { return serviceOf(prefix).kinds }

// KindNamed finds one of a service's resource types, or returns nil.
func KindNamed(prefix, name string) *Kind { return named(Kinds(prefix), name) }

// KindOfID finds the kind that an id's prefix stands for ("sg-0abc"), or returns nil.
func KindOfID(prefix, id string) *Kind {
	end := strings.LastIndexByte(id, '-')
	if end < 0 {
		return nil
	}
	return serviceOf(prefix).byID[id[:end]]
}

// Global reports whether a service's resources have no region.
func Global(prefix string) bool { return serviceOf(prefix).global }

func named(all []*Kind, name string) *Kind {
	if i := slices.IndexFunc(all, func(k *Kind) bool { return k.Name == name }); i >= 0 {
		return all[i]
	}
	return nil
}

func (rs rules) kinds(prefix string) []*Kind {
	var all []*Kind
	for _, r := range kinds.find(prefix) {
		k := named(all, r[1])
		if k == nil {
			k = &Kind{Name: r[1], Prefix: r[2], Regional: r[3] == "1", Variable: namingVariable(r[1], r[4])}
			k.Setting = k.Variable == "" || endsInWord(r[4])
			all = append(all, k)
		}
		k.forms = append(k.forms, templateForm(r[4]))
	}
	for _, k := range all {
		k.relate(all)
		k.Version = k.Whole != nil && (strings.HasSuffix(k.Name, "version") || strings.HasSuffix(k.Name, "revision"))
		for i := range k.forms {
			k.forms[i].name = k.nameIn(i)
		}
		if expression := rs.value(arnRule, prefix, k.Name); expression != "" {
			k.forms = append(k.forms, overrideForm(expression))
		}
	}
	return all
}

// nameIn gives the variable that names the resource in one of k's templates.
func (k *Kind) nameIn(form int) string {
	switch {
	case k.Version:
		return k.Whole.Variable
	case form == 0:
		return k.Variable
	}
	return namingVariable(k.Name, k.forms[form].template)
}

// relate finds the kinds that k's templates mention.
func (k *Kind) relate(all []*Kind) {
	for _, f := range k.forms {
		before, _, _ := strings.Cut(f.template, "{"+k.Variable+"}")
		mentioned := variables(before)
		if len(mentioned) == 0 {
			continue
		}
		for _, other := range all {
			if other.Prefix != k.Prefix || other.Variable == k.Variable || other.Setting {
				continue
			}
			outer := other.forms[0].template
			if !slices.Contains(mentioned, other.Variable) {
				continue
			}
			if strings.Contains(k.Variable, "Name") && (k.Within == nil || len(outer) < len(k.Within.forms[0].template)) {
				k.Within = other
			}
			if strings.HasPrefix(before, outer) && (k.Whole == nil || len(outer) < len(k.Whole.forms[0].template)) {
				k.Whole = other
			}
		}
	}
}

// endsInWord reports whether a template's last segment is a fixed word.
func endsInWord(template string) bool {
	rest := strings.TrimRightFunc(template, func(r rune) bool { return r == '-' || 'a' <= r && r <= 'z' })
	return rest != template && strings.HasSuffix(rest, "/")
}

// namingVariable prefers the kind's name to an id that follows it, as in stack/{StackName}/{Id},
// because calls give the name.
func namingVariable(kind, template string) string {
	kind, last := strings.ReplaceAll(kind, "-", ""), ""
	for _, v := range slices.Backward(variables(template)) {
		if stem, ok := strings.CutSuffix(strings.ToLower(v), "name"); ok && (stem == "" || strings.HasPrefix(stem, kind)) {
			return v
		}
		if last == "" {
			last = v
		}
	}
	return last
}
