package setting

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/catalog"
)

// Code is what the evaluated code says of one instance. It is stored, and holds no secret.
type Code struct {
	Values Values `json:"values,omitempty"`
	// Sets lists, in order, the arguments and blocks that are set. Unknown lists the paths that could
	// not be evaluated, and so may or may not be set. The empty path is the whole instance.
	Sets    []string `json:"sets,omitempty"`
	Unknown []string `json:"unknown,omitempty"`
	// Nulls lists the top-level arguments that are written, and come to null.
	Nulls []string `json:"nulls,omitempty"`
	// Ignores is ignore_changes, spelt as settings are. "*" is all.
	Ignores []string `json:"ignores,omitempty"`
	// DefaultTags lists the keys that only the provider's default_tags give.
	DefaultTags []string `json:"default_tags,omitempty"`
	// IgnoredTags and IgnoredTagPrefixes are the provider's ignore_tags. They are empty if UnknownIgnoredTags is set.
	IgnoredTags        []string `json:"ignored_tags,omitempty"`
	IgnoredTagPrefixes []string `json:"ignored_tag_prefixes,omitempty"`
	UnknownIgnoredTags bool     `json:"unknown_ignored_tags,omitzero"`
	// Awaited lists, in order, the instance's parts for which the code has an instance of their own, and the state has none.
	Awaited []string `json:"awaited,omitempty"`
}

// Treatment is what plans do about one setting.
type Treatment string

// The treatments.
const (
	// Undecided means that it cannot be told: the code was not read or not evaluated, or the catalog does not say.
	Undecided Treatment = ""
	Enforced  Treatment = "enforced" // a plan compares it with the code, or with the provider's default
	LeftToAWS Treatment = "left"     // the code omits it, and a plan accepts whatever AWS has
	Ignored   Treatment = "ignored"  // it is under ignore_changes
	// Unread means that the provider does not read it from AWS, so a plan shows nothing of it.
	Unread Treatment = "unread"
)

// Intent is what the code wants of one setting. Only an Enforced one can have a Value.
type Intent struct {
	Treatment Treatment `json:"treatment,omitempty"`
	Value     Value     `json:"value,omitempty"`
}

// SetPaths lists the arguments and blocks that an instance's JSON has, in order.
func SetPaths(typ, json string) []string {
	var (
		paths []string
		walk  func(prefix string, block gjson.Result)
	)
	walk = func(prefix string, block gjson.Result) {
		for name, value := range block.ForEach {
			a, ok := catalog.TerraformArgument(typ, prefix+name.Str)
			if !ok || value.Type == gjson.Null {
				continue
			}
			paths = append(paths, a.Name)
			if a.Form == catalog.Block {
				for _, inner := range value.Array() {
					walk(a.Name+".", inner)
				}
			}
		}
	}
	walk("", gjson.Parse(json))
	slices.Sort(paths)
	return slices.Compact(paths)
}

// Intent says what the code wants of a setting that an instance of a type holds. The code may be nil.
func (c *Code) Intent(typ, path string, h Holding) Intent {
	switch {
	case c.unread(typ, path):
		return Intent{Treatment: Unread}
	case c == nil:
		return Intent{}
	case c.Ignoring(path) || h.Argument != "" && c.Ignoring(h.Argument) && !c.isDefaultTag(path):
		return Intent{Treatment: Ignored}
	case h.Argument == "" || h.Exclusive:
		return c.ofInstance(typ, path)
	case isTag(path) && c.UnknownIgnoredTags:
		return Intent{}
	}
	return c.ofArgument(typ, path, h.Argument)
}

// ofInstance is for a setting that is an instance's whole job. Any of its ignore_changes may hide a part of it.
func (c *Code) ofInstance(typ, path string) Intent {
	if len(c.Ignores) > 0 {
		return Intent{}
	}
	return Intent{Enforced, c.value(typ, path)}
}

// ofArgument goes from the outermost block inwards. The first name that the code omits decides.
func (c *Code) ofArgument(typ, path, argument string) Intent {
	for name := range enclosing(argument) {
		a, ok := catalog.TerraformArgument(typ, name)
		switch {
		case !ok:
			return Intent{}
		case a.Required, c.sets(name) && !slices.Contains(c.Unknown, name):
		case c.mayBeNull(name):
			if a.Omitted != catalog.Reset {
				return Intent{}
			}
		case c.sets(alternatives[typ+"."+name]):
			return Intent{Treatment: Enforced}
		case a.Omitted == catalog.Kept:
			return Intent{Treatment: LeftToAWS}
		case a.Omitted == catalog.Undetermined:
			return Intent{}
		case isTag(path): // default_tags apply all the same
		case name != path:
			return Intent{Enforced, Absent}
		case a.Probed:
			return Intent{Enforced, Unset(a)}
		default:
			return Intent{Treatment: Enforced}
		}
	}
	return Intent{Enforced, c.value(typ, path)}
}

// enclosing yields "a", "a.b" and "a.b.c" for "a.b.c".
func enclosing(argument string) func(func(string) bool) {
	return func(yield func(string) bool) {
		for i := range len(argument) {
			if argument[i] == '.' && !yield(argument[:i]) {
				return
			}
		}
		yield(argument)
	}
}

func (c *Code) value(typ, path string) Value {
	if slices.Contains(c.Unknown, "") {
		return Unknown
	}
	return c.Values.Get(typ, path)
}

func (c *Code) sets(name string) bool {
	if c == nil {
		return false
	}
	_, found := slices.BinarySearch(c.Sets, name)
	return found
}

// Awaits reports whether the next apply is to make an instance for a part. The code may be nil.
func (c *Code) Awaits(path string) bool { return c != nil && slices.Contains(c.Awaited, path) }

// Mentions reports whether the code has an expression for a top-level argument, even one that comes to null.
func (c *Code) Mentions(name string) bool { return c.sets(name) || slices.Contains(c.Nulls, name) }

func (c *Code) mayBeNull(name string) bool {
	return slices.ContainsFunc(c.Unknown, func(unknown string) bool { return unknown == "" || Under(name, unknown) })
}

// Ignoring reports whether ignore_changes hides a setting. It does not hide a default tag, since
// that is no part of the resource's own arguments.
func (c *Code) Ignoring(path string) bool {
	if c == nil {
		return false
	}
	return slices.ContainsFunc(c.Ignores, func(ignored string) bool {
		if rest, ok := strings.CutPrefix(ignored, "tags_all"); ok {
			return Under(path, "tags"+rest)
		}
		return (ignored == "*" || Under(path, ignored)) && !c.isDefaultTag(path)
	})
}

// IgnoringTag reports whether a setting is a tag that the provider's ignore_tags hide.
func (c *Code) IgnoringTag(path string) bool {
	key, ok := tagKey(path)
	return ok && c != nil && (slices.Contains(c.IgnoredTags, key) ||
		slices.ContainsFunc(c.IgnoredTagPrefixes, func(prefix string) bool { return strings.HasPrefix(key, prefix) }))
}

// ShadowsDefaultTag reports whether a setting is a default tag of an instance that ignores its own tags.
// The provider takes a changed value of such a tag for one of the instance's own.
func (c *Code) ShadowsDefaultTag(path string) bool {
	return c != nil && c.isDefaultTag(path) &&
		slices.ContainsFunc(c.Ignores, func(ignored string) bool { return ignored == "*" || Under(path, ignored) })
}

func (c *Code) isDefaultTag(path string) bool {
	key, ok := tagKey(path)
	return ok && slices.Contains(c.DefaultTags, key)
}

func isTag(path string) bool { return Under(path, "tags") }

func tagKey(path string) (string, bool) {
	key, ok := strings.CutPrefix(path, "tags[")
	return strings.TrimSuffix(key, "]"), ok
}
