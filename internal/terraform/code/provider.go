package code

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// Provider is what is known of the settings that alter what a provider reads. It leaves out credentials and endpoints.
type Provider struct {
	Region string
	// DefaultTags may hold secrets.
	DefaultTags                  map[string]string
	S3PathStyle, FIPS, DualStack bool
}

// provider is what a provider's configuration says. The zero value says nothing.
type provider struct {
	Provider
	defaultTags    tags
	keys, prefixes []string // of ignore_tags
	ignoredUnknown bool
}

var unknownProvider = provider{defaultTags: tags{incomplete: true}, prefixes: []string{""}, ignoredUnknown: true}

func providerSchema(path string) shape {
	if path == "default_tags" || path == "ignore_tags" {
		return asBlock
	}
	return asArgument
}

// providerOf finds a resource's configuration. It is unknown where OpenTofu picks one by a key.
func (s *scope) providerOf(r resource) provider {
	if expr := r.body.arguments["provider"]; expr != nil {
		return s.provider(written(expr))
	}
	return s.provider("aws")
}

func (s *scope) provider(name string) provider {
	if _, ok := s.providers[name]; !ok {
		s.providers[name] = s.findProvider(name)
	}
	return s.providers[name]
}

func (s *scope) findProvider(name string) provider {
	b, declared := s.module.providers[name]
	switch {
	case name == "" || b.repeated():
		return unknownProvider
	case declared && (s.parent == nil || len(b.names()) > 0): // an empty block in a module only awaits its caller's
		return s.configure(b)
	}
	if passed, ok := s.call.arguments["providers"].(*hclsyntax.ObjectConsExpr); ok {
		for _, item := range passed.Items {
			if written(item.KeyExpr) == name {
				return s.parent.provider(written(item.ValueExpr))
			}
		}
	}
	switch {
	case strings.Contains(name, "."): // an alias is never inherited
		return unknownProvider
	case s.parent == nil: // a wrapper such as Terragrunt may generate the block, with default tags of its own
		return provider{defaultTags: tags{incomplete: true}}
	}
	return s.parent.provider(name)
}

func (s *scope) configure(b body) provider {
	setting := func(block, name string) cty.Value {
		return s.run.apart(func() cty.Value {
			blocks := s.setting(b, block, nil)
			if !present(blocks) {
				return blocks
			}
			first := blocks.Index(cty.Zero)
			if first.IsKnown() && !first.Type().HasAttribute(name) {
				return null
			}
			return first.GetAttr(name)
		})
	}
	p := provider{defaultTags: tagsOf(setting("default_tags", "tags"))}
	p.Region, _ = asText(s.argument(b, "region", nil))
	isSet := func(name string) bool {
		text, _ := asText(s.argument(b, name, nil))
		return text == "true"
	}
	p.S3PathStyle, p.FIPS, p.DualStack = isSet("s3_use_path_style"), isSet("use_fips_endpoint"), isSet("use_dualstack_endpoint")
	p.DefaultTags = p.defaultTags.known()
	var keysKnown, prefixesKnown bool
	p.keys, keysKnown = texts(setting("ignore_tags", "keys"))
	p.prefixes, prefixesKnown = texts(setting("ignore_tags", "key_prefixes"))
	if !keysKnown || !prefixesKnown {
		p.prefixes, p.ignoredUnknown = []string{""}, true
	}
	return p
}

// texts gives the known strings of a list, and whether that is all. It leaves out secrets.
func texts(list cty.Value) ([]string, bool) {
	if list.IsNull() {
		return nil, true
	}
	if !list.IsKnown() || list.IsMarked() || !list.CanIterateElements() {
		return nil, false
	}
	var all []string
	for _, element := range list.Elements() {
		if text, ok := asText(element); ok && !element.IsMarked() {
			all = append(all, text)
		}
	}
	return all, len(all) == list.LengthInt()
}

// tags are the known keys of a map of tags. Their values may be unknown.
type tags struct {
	values     map[string]cty.Value
	incomplete bool           // there may be other keys
	marks      cty.ValueMarks // of the map as a whole, whose keys are then secret
}

func tagsOf(marked cty.Value) tags {
	v, marks := marked.Unmark()
	if !present(v) || !keyed(v.Type()) {
		return tags{incomplete: !v.IsNull()}
	}
	t := tags{values: map[string]cty.Value{}, marks: marks}
	for key, value := range v.AsValueMap() {
		text, err := conform(value, cty.String)
		switch {
		case err != nil:
			t.values[key] = unknown
		case !text.IsNull():
			t.values[key] = text.WithMarks(marks)
		}
	}
	return t
}

// known gives the tags whose values are known. It is nil if there are none.
func (t tags) known() map[string]string {
	var all map[string]string
	for key, value := range t.values {
		if text, ok := asText(value); ok {
			if all == nil {
				all = map[string]string{}
			}
			all[key] = text
		}
	}
	return all
}

// over gives a resource's tags together with the defaults, and the keys that only the defaults have.
// Tags with unknown keys may override any default, so then none of those is known.
func (t tags) over(defaults tags) (tags, []string) {
	if t.incomplete {
		return t, nil
	}
	all := tags{values: map[string]cty.Value{}, incomplete: defaults.incomplete}
	maps.Copy(all.values, defaults.values)
	maps.Copy(all.values, t.values)
	return all, slices.DeleteFunc(sortedKeys(defaults.values), func(key string) bool {
		_, own := t.values[key]
		return own || len(defaults.marks) > 0
	})
}
