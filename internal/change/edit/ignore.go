package edit

import (
	"slices"
	"strings"

	"github.com/driftledger/driftledger/internal/terraform/setting"
)

// Under reports whether an edit is to something under a resource's ignore_changes. The ignores are spelt as
// settings are, and "*" is all. To create or delete the resource is never ignored, and nor are edits that are not listed.
func (e Edit) Under(ignores []string) bool {
	return e.Setting != Whole && e.Setting != Unlisted && slices.ContainsFunc(ignores, e.ignoredBy)
}

// alternatives gives the other arguments by which code may set the same thing as an attribute.
var alternatives = map[string][]string{
	"environment":      {"environment.variables"},
	redeploy:           {"task_definition"},
	"source_code_hash": {"filename", "s3_bucket", "s3_key", "s3_object_version", "code_sha256"},
	"tags":             {"tags_all", "tag"},
	"value":            {"insecure_value"},
}

func (e Edit) ignoredBy(ignore string) bool {
	if path, key, ok := strings.Cut(ignore, "["); ok && strings.HasSuffix(key, "]") {
		ignore = part(path, strings.TrimSuffix(key, "]")) // a long key is shortened as the edit's was
	}
	attribute := e.Attribute()
	return ignore == "*" || setting.Under(e.Setting, ignore) || slices.ContainsFunc(alternatives[attribute], func(other string) bool {
		return setting.Under(other+e.Setting[len(attribute):], ignore)
	})
}

// Incidental reports whether an edit alters nothing by itself: it restarts a service's tasks,
// or says that all tags were replaced, beside an edit for each one that came or went.
func (e Edit) Incidental() bool {
	return e.Setting == redeploy || e.Setting == "tags" && e.Op == Set && e.All
}
