package input

import (
	"strings"

	"github.com/tidwall/gjson"
)

// Member gives the member with the first of the names that a JSON object has. Services differ in letter case, so it is ignored.
func Member(object gjson.Result, names ...string) (found gjson.Result) {
	if !object.IsObject() {
		return found
	}
	object.ForEach(func(key, value gjson.Result) bool {
		if i := IndexOfName(key.Str, names); i >= 0 {
			found, names = value, names[:i]
		}
		return len(names) > 0
	})
	return found
}

// IndexOfName gives the place of a key among some names, in any letter case, or -1.
func IndexOfName(key string, names []string) int {
	for i, name := range names {
		if len(key) == len(name) && strings.EqualFold(key, name) {
			return i
		}
	}
	return -1
}
