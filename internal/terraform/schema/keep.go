package schema

import (
	"maps"
	"strings"

	"github.com/zclconf/go-cty/cty"
)

// Keep gives a configuration with the live value at one path, so that a plan leaves that alone. The path has no list
// indexes, and a map's key is either "tags[team]" or "tags.team". live is as AsConfig gives it.
//
// It also gives the path as settings are spelt. If the blocks on the way cannot be paired, because the two sides have
// different numbers of them, it alters nothing and gives the path of those blocks, with false.
func Keep(config, live cty.Value, path string) (_ cty.Value, spelt string, paired bool) {
	typ := config.Type()
	switch {
	case path == "":
		return live, "", true
	case typ.IsMapType():
		key := strings.TrimPrefix(path, ".")
		if strings.HasPrefix(path, "[") {
			key = strings.TrimSuffix(path[1:], "]")
		}
		return keepEntry(config, live, key), "[" + key + "]", true
	case config.IsNull() || live.IsNull():
		return config, "", false
	case typ.IsObjectType():
		return keepAttribute(config, live, path)
	case typ.IsListType() || typ.IsSetType():
		return keepInEach(config, live, path)
	}
	return live, "", true
}

func keepAttribute(config, live cty.Value, path string) (cty.Value, string, bool) {
	name, rest := path, ""
	if i := strings.IndexAny(path[1:], ".["); i >= 0 {
		name, rest = path[:i+1], path[i+1:]
	}
	attribute := strings.TrimPrefix(name, ".")
	if !config.Type().HasAttribute(attribute) {
		return config, name, true
	}
	values := config.AsValueMap()
	kept, spelt, paired := Keep(values[attribute], live.GetAttr(attribute), rest)
	values[attribute] = kept
	return cty.ObjectVal(values), name + spelt, paired
}

func keepInEach(config, live cty.Value, path string) (cty.Value, string, bool) {
	blocks, liveBlocks, isSet := config.AsValueSlice(), live.AsValueSlice(), config.Type().IsSetType()
	if len(blocks) == 0 || len(blocks) != len(liveBlocks) || isSet && len(blocks) > 1 {
		return config, "", false
	}
	var spelt string
	for i := range blocks {
		kept, inner, paired := Keep(blocks[i], liveBlocks[i], path)
		if !paired {
			return config, inner, false
		}
		blocks[i], spelt = kept, inner
	}
	if isSet {
		return cty.SetVal(blocks), spelt, true
	}
	return cty.ListVal(blocks), spelt, true
}

func keepEntry(config, live cty.Value, key string) cty.Value {
	entries := map[string]cty.Value{}
	if !config.IsNull() {
		maps.Copy(entries, config.AsValueMap())
	}
	delete(entries, key)
	if !live.IsNull() && live.HasIndex(cty.StringVal(key)).True() {
		entries[key] = live.Index(cty.StringVal(key))
	}
	if len(entries) == 0 {
		return cty.NullVal(config.Type())
	}
	return cty.MapVal(entries)
}
