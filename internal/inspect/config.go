package inspect

import (
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/zclconf/go-cty/cty"

	"github.com/driftledger/driftledger/internal/terraform/schema"
)

// configOf gives the configuration that Terraform would send for an instance. What is under ignore_changes has its
// live value, as it does there. So has what could not be evaluated, whose settings are listed, since nothing is known of them.
func configOf(i *instance, t Type, live cty.Value) (config cty.Value, unevaluated []string, err error) {
	config, err = t.Config(i.code.Values)
	if err != nil {
		return cty.NilVal, nil, err
	}
	asIs := t.AsConfig(live)
	for _, path := range unknownIn(i, live) {
		kept, spelt, paired := schema.Keep(config, asIs, path)
		if !paired { // then nothing is known of any of those blocks
			kept, _, _ = schema.Keep(config, asIs, spelt)
		}
		config, unevaluated = kept, append(unevaluated, spelt)
	}
	for _, path := range i.code.Ignores {
		config, _, _ = schema.Keep(config, asIs, strings.TrimPrefix(path, "*"))
	}
	// Code does not set these: the provider works them out.
	values := config.AsValueMap()
	for _, name := range []string{"tags_all", "id"} {
		if t.Attributes[name].Computed {
			values[name] = cty.NullVal(t.Attributes[name].Type)
		}
	}
	slices.Sort(unevaluated)
	return cty.ObjectVal(values), slices.Compact(unevaluated), nil
}

// unknownIn lists the paths whose values the code does not give.
func unknownIn(i *instance, live cty.Value) []string {
	var paths []string
	for _, path := range slices.Concat(i.code.Unknown, i.code.Withheld) {
		switch key, isDefault := strings.CutPrefix(path, "tags_all."); {
		case path == "tags_all":
			paths = append(paths, possibleDefaultTags(i, live)...)
		case isDefault:
			paths = append(paths, "tags."+key)
		default:
			paths = append(paths, path)
		}
	}
	if i.code.IgnoredTagsUnknown {
		paths = append(paths, "tags")
	}
	return paths
}

// possibleDefaultTags lists the tags that the provider's default_tags may give, when those are not known: any that the code does not.
func possibleDefaultTags(i *instance, live cty.Value) []string {
	seen := gjson.Get(i.stored.Values, "tags_all").Map()
	maps.Copy(seen, gjson.Get(asJSON(live), "tags_all").Map())
	given := gjson.Get(i.code.Values, "tags").Map()
	var paths []string
	for key := range seen {
		if !given[key].Exists() {
			paths = append(paths, "tags."+key)
		}
	}
	return paths
}
