package catalog

import (
	_ "embed"
	"slices"
	"strings"
	"sync"

	"github.com/driftledger/driftledger/internal/base/input"
)

// The tables that are written, not generated. Each explains its own format.
var (
	//go:embed overrides.txt
	overrides string
	//go:embed classes.txt
	classRows string
	//go:embed families.txt
	families string
)

// The sorts of rule.
const (
	sourceRule  = "source"
	aliasRule   = "alias"
	classRule   = "class"
	familyRule  = "family"
	subjectRule = "subject"
	ownerRule   = "owner"
	actionRule  = "action"
	arnRule     = "arn"
	idRule      = "id"
	globalRule  = "global"
)

// rule is one row of overrides.txt, classes.txt or families.txt.
type rule struct {
	sort          string
	value, reason string
	selection     string // the text of its selectors
	// selectors are parsed on first use, since a process needs only the rows on the services that it meets.
	selectors func() []selector
}

// selector picks calls or kinds of one service, or of all ("*").
type selector struct {
	prefix, glob string
	unlisted     bool // it is for events that AWS logs but does not list as calls
}

type rules []rule

var builtin = sync.OnceValue(func() rules { return parseRules(overrides, classRows, families) })

// parseRules reads "sort | selectors | value | reason" rows. An indented line continues the one above.
func parseRules(tables ...string) rules {
	var rs rules
	for _, text := range tables {
		for text != "" {
			var row string
			row, text = cutRow(text)
			if strings.HasPrefix(row, "#") {
				continue
			}
			if fields := strings.Split(row, " | "); len(fields) == 4 {
				rs = append(rs, rule{
					sort: fields[0], selection: fields[1], value: unwrap(fields[2]), reason: unwrap(fields[3]),
					selectors: sync.OnceValue(func() []selector { return parseSelectors(fields[1]) }),
				})
			}
		}
	}
	return rs
}

// cutRow cuts text after its first line, and the lines that continue it.
func cutRow(text string) (row, rest string) {
	rest = text
	for {
		_, rest, _ = strings.Cut(rest, "\n")
		if !strings.HasPrefix(rest, "  ") {
			return text[:len(text)-len(rest)], rest
		}
	}
}

func unwrap(field string) string { return strings.ReplaceAll(strings.TrimSpace(field), "\n  ", " ") }

func parseSelectors(field string) []selector {
	var selectors []selector
	for entry := range strings.FieldsSeq(field) {
		prefix, globs, _ := strings.Cut(entry, ":")
		for glob := range strings.SplitSeq(globs, ",") {
			glob, unlisted := strings.CutPrefix(glob, "+")
			selectors = append(selectors, selector{prefix, glob, unlisted})
		}
	}
	return selectors
}

// match returns the first rule of a sort that selects a name, or nil.
func (rs rules) match(sort, prefix, name string) *rule {
	for i := range rs {
		if rs[i].sort == sort && rs[i].selects(prefix, name) {
			return &rs[i]
		}
	}
	return nil
}

func (rs rules) value(sort, prefix, name string) string {
	if r := rs.match(sort, prefix, name); r != nil {
		return r.value
	}
	return ""
}

func (r *rule) selects(prefix, name string) bool {
	if !strings.Contains(r.selection, prefix) && !strings.Contains(r.selection, "*:") {
		return false
	}
	return slices.ContainsFunc(r.selectors(), func(s selector) bool { return s.selects(prefix, name) })
}

func (s selector) selects(prefix, name string) bool {
	return (s.prefix == "*" || s.prefix == prefix) && input.Match(s.glob, name)
}
