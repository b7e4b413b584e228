package lambdatest

import (
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

// matches judges a value by a mapping's filter pattern. An operator that it lacks fails the test.
func matches(t testing.TB, pattern, value gjson.Result) bool {
	t.Helper()
	if pattern.IsObject() {
		fields := value.Map()
		for name, part := range pattern.Map() {
			if !matches(t, part, fields[name]) {
				return false
			}
		}
		return true
	}
	return slices.ContainsFunc(pattern.Array(), func(rule gjson.Result) bool {
		switch {
		case rule.Type == gjson.String:
			return value.Type == gjson.String && value.Str == rule.Str
		case rule.Get("prefix").Type == gjson.String:
			return value.Type == gjson.String && strings.HasPrefix(value.Str, rule.Get("prefix").Str)
		case rule.Get("exists").IsBool(): // as on AWS, only of a leaf
			return rule.Get("exists").Bool() == (value.Exists() && !value.IsObject())
		}
		t.Fatalf("lambdatest does not know the filter rule %s", rule.Raw)
		return false
	})
}
