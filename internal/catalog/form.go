package catalog

import (
	"regexp"
	"strings"

	"github.com/driftledger/driftledger/internal/base/memo"
)

// form is one way to write the resource part of a kind's ARN: a template, or an override's pattern.
type form struct {
	template string // with {Variables}
	name     string // the variable that names the resource
	head     string // what every such resource part starts with
	weight   int    // of two forms that fit, the heavier is the more specific
	pattern  func() *regexp.Regexp
}

func templateForm(template string) form {
	head, _, _ := strings.Cut(template, "{")
	f := form{template: template, head: head, weight: len(template)}
	for _, v := range variables(template) {
		f.weight -= len("{}") + len(v)
	}
	return f
}

// overrideForm takes a regular expression with the groups "name" and "within". It outweighs any template.
func overrideForm(expression string) form {
	return form{weight: 1 << 10, pattern: memo.Pattern(expression)}
}

// cutVariable cuts a template around its first variable.
func cutVariable(template string) (before, variable, after string, found bool) {
	before, after, _ = strings.Cut(template, "{")
	variable, after, found = strings.Cut(after, "}")
	if !found {
		return template, "", "", false
	}
	return before, variable, after, true
}

func variables(template string) []string {
	var all []string
	for {
		_, variable, after, found := cutVariable(template)
		if !found {
			return all
		}
		all, template = append(all, variable), after
	}
}

// read gives the name of a resource of kind k and that of what it is within, if it has this form.
func (f *form) read(k *Kind, resource string) (name, within string, ok bool) {
	if f.pattern != nil {
		return readGroups(f.pattern(), resource)
	}
	for template := f.template; ; {
		before, variable, after, found := cutVariable(template)
		if !found {
			return name, within, resource == template
		}
		if !strings.HasPrefix(resource, before) {
			return "", "", false
		}
		end := len(before) + valueLength(resource[len(before):], after)
		if end <= len(before) {
			return "", "", false
		}
		// What precedes a variable in its segment is part of the name, as in ou/o-{OrganizationId}/ou-{Id}.
		value := resource[strings.LastIndexAny(before, "/:")+1 : end]
		switch {
		case variable == f.name && strings.HasSuffix(variable, "WithPath"):
			name = value[strings.LastIndexByte(value, '/')+1:]
			if name == "" {
				return "", "", false
			}
		case variable == f.name:
			name = value
		case k.Within != nil && variable == k.Within.Variable:
			within = value
		}
		template, resource = after, resource[end:]
	}
}

// valueLength measures the value at the start of text, given what follows its variable. It is not
// positive if there is none.
func valueLength(text, after string) int {
	switch {
	case after == "":
		return len(text)
	case after[0] == '{': // the second of two adjacent variables brings its own slash
		return strings.IndexByte(text, '/')
	}
	return strings.IndexByte(text, after[0])
}

func readGroups(pattern *regexp.Regexp, resource string) (name, within string, ok bool) {
	match := pattern.FindStringSubmatch(resource)
	if match == nil {
		return "", "", false
	}
	if i := pattern.SubexpIndex("within"); i >= 0 {
		within = match[i]
	}
	return match[pattern.SubexpIndex("name")], within, true
}

// admits is a quick test that rules out most of a service's forms.
func (f *form) admits(resource string) bool {
	return f.head == "" || f.head[0] == resource[0] && strings.HasPrefix(resource, f.head)
}
