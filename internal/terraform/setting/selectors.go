package setting

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/base/input"
)

// SelectsWrites reports whether any of a trail's basic or advanced event selectors takes management write events.
// Each list may be spelled as in a call or as in a state.
func SelectsWrites(basic, advanced gjson.Result) bool {
	return slices.ContainsFunc(basic.Array(), basicSelectsWrites) || slices.ContainsFunc(advanced.Array(), advancedSelectsWrites)
}

// basicSelectsWrites reads a selector that by default takes every management event.
func basicSelectsWrites(selector gjson.Result) bool {
	return input.Member(selector, "includeManagementEvents", "include_management_events").String() != "false" &&
		input.Member(selector, "readWriteType", "read_write_type").Str != "ReadOnly"
}

func advancedSelectsWrites(selector gjson.Result) bool {
	management := false
	for _, f := range input.Member(selector, "fieldSelectors", "field_selector").Array() {
		values := input.Member(f, "equals").Array()
		equals := func(want string) bool {
			return slices.ContainsFunc(values, func(v gjson.Result) bool { return strings.EqualFold(v.String(), want) })
		}
		switch input.Member(f, "field").Str {
		case "eventCategory":
			management = equals("Management")
		case "readOnly":
			if len(values) > 0 && !equals("false") {
				return false
			}
		}
	}
	return management
}
