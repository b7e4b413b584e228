package catalog

import "testing"

func TestAccountSettingsAreInTheProvider(t *testing.T) {
	for typ, selector := range accountSettings {
		if _, ok := TerraformType(typ); !ok {
			t.Errorf("%s is no type", typ)
		}
		if _, ok := TerraformArgument(typ, selector); !ok && selector != "" {
			t.Errorf("%s has no argument %s", typ, selector)
		}
	}
}
