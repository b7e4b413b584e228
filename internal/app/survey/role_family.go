package survey

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/driftledger/driftledger/internal/base/input"
)

// roleFamily is the roles that do one job in several accounts or clusters.
type roleFamily struct {
	// name is a pattern for their paths and names.
	name  string
	roles []*role
	usage
}

func (f *roleFamily) add(roles ...*role) {
	for _, r := range roles {
		f.roles = append(f.roles, r)
		f.merge(&r.usage)
	}
}

// pattern matches the family's ARNs. It leaves open only what was seen to vary.
func (f *roleFamily) pattern() string {
	if len(f.roles) == 1 {
		return f.roles[0].arn
	}
	first := parseRole(f.roles[0].arn)
	for _, r := range f.roles {
		other := parseRole(r.arn)
		if other.account != first.account {
			first.account = "*"
		}
		if other.name != first.name {
			first.name = f.name
		}
	}
	return first.head + first.account + ":role/" + first.name
}

// roleARN is an ARN in three parts: "arn:aws:iam::", the account, and the path with the name.
type roleARN struct{ head, account, name string }

func parseRole(arn string) roleARN {
	before, name, _ := strings.Cut(arn, ":role/")
	i := strings.LastIndexByte(before, ':') + 1
	return roleARN{before[:i], before[i:], name}
}

var (
	// Terraform's name_prefix adds a time and a counter; other tools add an id or a hash.
	generatedID = regexp.MustCompile(`([-_])[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|([-_])[a-f]*[0-9][0-9a-f]{7,}|[0-9]{8}[0-9a-f]*`)
	// CloudFormation ends a name with 12 or 13 random characters.
	stackSuffix = regexp.MustCompile(`-[0-9A-Za-z]{12,13}$`)
	nameWord    = regexp.MustCompile(`[^-_./]+`)
)

// withoutGenerated puts a * for each part of a role's name that a tool generated.
func withoutGenerated(name string) string {
	plain := generatedID.ReplaceAllString(name, "${1}${3}*")
	plain = stackSuffix.ReplaceAllStringFunc(plain, func(suffix string) string {
		const fewestInRandom = 4 // capitals and digits: more than a few words in camel case have
		if len(strings.Map(unlessLower, suffix[1:])) < fewestInRandom {
			return suffix
		}
		return "-*"
	})
	if !namesSomething(plain) {
		return name
	}
	return plain
}

func unlessLower(r rune) rune {
	if unicode.IsLower(r) {
		return -1
	}
	return r
}

// namesSomething reports whether a pattern keeps enough of a name to mean particular roles.
func namesSomething(pattern string) bool { return len(strings.Trim(lastPart(pattern), "*-_.")) >= 2 }

// families groups roles by name, whatever their accounts and generated suffixes. The busiest come first.
func families(roles []*role) []*roleFamily {
	byName := map[string]*roleFamily{}
	for _, r := range slices.SortedFunc(slices.Values(roles), func(a, b *role) int { return cmp.Compare(a.arn, b.arn) }) {
		arn := parseRole(r.arn)
		name := withoutGenerated(arn.name)
		if byName[arn.head+name] == nil {
			byName[arn.head+name] = &roleFamily{name: name}
		}
		byName[arn.head+name].add(r)
	}
	return busiestFirst(slices.Collect(maps.Values(byName)))
}

func busiestFirst(all []*roleFamily) []*roleFamily {
	return slices.SortedFunc(slices.Values(all), func(a, b *roleFamily) int {
		return cmp.Or(b.changes-a.changes, cmp.Compare(a.roles[0].arn, b.roles[0].arn))
	})
}

// fewestVariants is how many names must differ in one place for that to count as a convention.
const fewestVariants = 3

// mergeVariants joins families whose names differ in one place, as "deploy-prod" and "deploy-dev" do.
// It leaves apart those that belong says do not, and those whose pattern would match any other role that was seen.
func (s *Survey) mergeVariants(all []*roleFamily, belong func([]*roleFamily) bool) []*roleFamily {
	variants := map[string][]*roleFamily{}
	for _, f := range all {
		for _, pattern := range widenings(f.name) {
			variants[pattern] = append(variants[pattern], f)
		}
	}
	maps.DeleteFunc(variants, func(_ string, group []*roleFamily) bool { return len(group) < fewestVariants })
	var merged []*roleFamily
	taken := map[*roleFamily]bool{}
	for _, pattern := range slices.SortedFunc(maps.Keys(variants), func(a, b string) int {
		return cmp.Or(len(variants[b])-len(variants[a]), len(b)-len(a), cmp.Compare(a, b))
	}) {
		group := variants[pattern]
		if slices.ContainsFunc(group, func(f *roleFamily) bool { return taken[f] }) || !belong(group) {
			continue
		}
		wide := &roleFamily{name: pattern}
		for _, f := range group {
			wide.add(f.roles...)
		}
		if s.matchesOthers(wide) {
			continue
		}
		merged = append(merged, wide)
		for _, f := range group {
			taken[f] = true
		}
	}
	return busiestFirst(append(merged, slices.DeleteFunc(slices.Clone(all), func(f *roleFamily) bool { return taken[f] })...))
}

// widenings gives the patterns that have a * for one run of a name's words. The path stays.
func widenings(name string) []string {
	start := strings.LastIndexByte(name, '/') + 1
	words := nameWord.FindAllStringIndex(name[start:], -1)
	var patterns []string
	for i, first := range words {
		for _, last := range words[i:] {
			if pattern := name[:start+first[0]] + "*" + name[start+last[1]:]; namesSomething(pattern) {
				patterns = append(patterns, pattern)
			}
		}
	}
	slices.Sort(patterns)
	return slices.Compact(patterns)
}

// matchesOthers reports whether a family's pattern matches a role that is not of it, and that changed something.
func (s *Survey) matchesOthers(f *roleFamily) bool {
	pattern := f.pattern()
	for _, r := range s.roles {
		if r.changes > 0 && input.Match(pattern, r.arn) && !slices.Contains(f.roles, r) {
			return true
		}
	}
	return false
}

// inSeparateAccounts reports whether no account has two of the families. Two in one account have different jobs.
func inSeparateAccounts(group []*roleFamily) bool {
	in := map[string]*roleFamily{}
	for _, f := range group {
		for _, r := range f.roles {
			account := parseRole(r.arn).account
			if other := in[account]; other != nil && other != f {
				return false
			}
			in[account] = f
		}
	}
	return true
}
