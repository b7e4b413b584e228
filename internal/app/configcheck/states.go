package configcheck

import (
	"maps"
	"slices"
	"strings"

	"github.com/driftledger/driftledger/internal/adapter/statesource"
	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/config"
)

// captures warns once of each key of an entry whose captures name nothing, for all the states that it is so of.
func (c *checker) captures() {
	type key struct {
		entry int
		name  string
	}
	values, states := map[key]map[string]bool{}, map[key]int{}
	var keys []key
	for _, location := range c.seen.Locations {
		for _, u := range statesource.UnfilledAt(c.file.Config, location) {
			k := key{u.Entry, u.Key}
			if values[k] == nil {
				values[k], keys = map[string]bool{}, append(keys, k)
			}
			values[k][u.Value] = true
			states[k]++
		}
	}
	for _, k := range keys {
		const shown = 3
		names := slices.Sorted(maps.Keys(values[k]))
		listed := `"` + strings.Join(names[:min(shown, len(names))], `", "`) + `"`
		if len(names) > shown {
			listed += " and more"
		}
		c.warn(index("states", k.entry)+"."+k.name, "its capture gives %s, which %ss lacks, so there is no %[2]s for %s", listed, k.name, text.Count(states[k], "state"))
	}
}

// LocalCode names each entry of a state in S3 or HCP Terraform whose code a hub could not reach.
func LocalCode(file *config.File) []*config.Mistake {
	var found []*config.Mistake
	for i, s := range file.States {
		if s.Code != "" && !config.IsURL(s.Code) && config.IsURL(s.Source) {
			found = append(found, file.At(index("states", i)+".code",
				"a hub cannot read code from a local folder, and indexes the state without it; copy it to S3, and give that s3:// prefix"))
		}
	}
	return found
}
