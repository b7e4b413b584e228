package config

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/driftledger/driftledger/internal/base/input"
)

// Names is one name or a list of them.
type Names []string

// Path resolves a path in the configuration against Dir. A URL stays as it is.
func (c *Config) Path(p string) string {
	switch {
	case p == "" || IsURL(p):
		return p
	case IsURL(c.Dir):
		scheme, prefix, _ := strings.Cut(c.Dir, "://")
		bucket, folder, _ := strings.Cut(prefix, "/")
		return scheme + "://" + bucket + path.Join("/", folder, filepath.ToSlash(p)) // so that .. never leads to another's bucket
	case filepath.IsAbs(p):
		return p
	}
	return filepath.Join(c.Dir, p)
}

// IsURL reports whether a location has a scheme, and so is not a path.
func IsURL(p string) bool { return strings.Contains(p, "://") }

func dirOf(name string) string {
	if IsURL(name) {
		return name[:strings.LastIndex(name, "/")]
	}
	return filepath.Dir(name)
}

// AccountName is the account's configured name, or "".
func (c *Config) AccountName(id string) string { return c.Accounts[id] }

// Owner finds an owner by name.
func (c *Config) Owner(name string) (Owner, bool) {
	for _, o := range c.Owners {
		if o.Name == name {
			return o, true
		}
	}
	return Owner{}, false
}

// Basis is how an owner was found.
type Basis string

// The bases, best first.
const (
	ByState   Basis = "state"
	ByTag     Basis = "tag"
	ByAccount Basis = "account"
	ByDefault Basis = "default"
)

// Clear reports whether anything but the default gave a resource its owner.
func (b Basis) Clear() bool { return b != "" && b != ByDefault }

// OwnerOf finds the owner of a resource that no state gives one: by tag, then account, then the default.
// Tags that fit two owners fit none, and so does an account that two owners share.
// With no default owner, both results may be empty.
func (c *Config) OwnerOf(tags map[string]string, account string) (string, Basis) {
	if name, ok := c.soleOwner(func(o Owner) bool { return o.fits(tags) }); ok {
		return name, ByTag
	}
	if name, ok := c.soleOwner(func(o Owner) bool { return slices.Contains(o.Accounts, account) }); ok {
		return name, ByAccount
	}
	if c.DefaultOwner != "" {
		return c.DefaultOwner, ByDefault
	}
	return "", ""
}

func (c *Config) soleOwner(claims func(Owner) bool) (name string, ok bool) {
	for _, o := range c.Owners {
		if !claims(o) {
			continue
		}
		if ok {
			return "", false
		}
		name, ok = o.Name, true
	}
	return name, ok
}

// fits reports whether a resource has every one of the owner's tags.
func (o Owner) fits(tags map[string]string) bool {
	for key, want := range o.Tags {
		if got, ok := tags[key]; !ok || got != want {
			return false
		}
	}
	return len(o.Tags) > 0
}

// UsesTag reports whether any owner or rule looks at this tag key.
func (c *Config) UsesTag(key string) bool {
	return c.anyTags(func(tags map[string]string) bool {
		_, ok := tags[key]
		return ok
	})
}

// UsesTags reports whether any owner or rule looks at a tag.
func (c *Config) UsesTags() bool { return c.anyTags(hasTags) }

// SelectsByTag reports whether any rule does, owners aside.
func (c *Config) SelectsByTag() bool { return c.anyRuleTags(hasTags) }

func hasTags(tags map[string]string) bool { return len(tags) > 0 }

func (c *Config) anyTags(has func(map[string]string) bool) bool {
	return slices.ContainsFunc(c.Owners, func(o Owner) bool { return has(o.Tags) }) || c.anyRuleTags(has)
}

func (c *Config) anyRuleTags(has func(map[string]string) bool) bool {
	return slices.ContainsFunc(c.Automation, func(a Automation) bool { return has(a.Tags) }) ||
		slices.ContainsFunc(c.Ignore, func(i Ignore) bool { return has(i.Tags) }) ||
		slices.ContainsFunc(c.Severity, func(s SeverityRule) bool { return has(s.Tags) })
}

// Globs are patterns in which * matches any characters, / included. No other character is special.
type Globs []string

// Match reports whether any pattern matches all of s.
func (g Globs) Match(s string) bool {
	for _, pattern := range g {
		if input.Match(pattern, s) {
			return true
		}
	}
	return false
}
