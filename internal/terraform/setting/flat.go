package setting

import (
	"strings"

	"github.com/driftledger/driftledger/internal/catalog"
	"github.com/driftledger/driftledger/internal/terraform/state"
)

// ReadFlat gives the settings that an instance's plain attributes show, which is all that state v3 has.
// They leave out documents and most maps, so whatever they do not list is Unknown.
func ReadFlat(typ string, attributes []state.Attribute) Values {
	values := Values{"": Unknown}
	for _, attribute := range attributes {
		name, key, _ := strings.Cut(attribute.Path, ".")
		a, ok := catalog.TerraformArgument(typ, attribute.Path)
		switch {
		case name == "tags" || name == "tags_all":
			if key != "#" {
				members{values, "tags"}.put(key, OfEntry(key, attribute.Value))
			}
		case !ok || a.Sensitive || !single(typ, a.Name):
		case a.Form == catalog.Number || a.Form == catalog.Bool:
			values[a.Name] = Of(attribute.Value)
		case a.Form == catalog.String:
			values[a.Name] = OfString(a.Name, attribute.Value)
		}
	}
	values.bound()
	return values
}

// single reports whether an instance can have an argument only once, since it lies in no repeated block.
func single(typ, path string) bool {
	for i := range len(path) {
		if path[i] != '.' {
			continue
		}
		if a, _ := catalog.TerraformArgument(typ, path[:i]); a.Form != catalog.Block {
			return false
		}
	}
	return true
}
