// Package catalog holds generated facts on every AWS call and Terraform type, and the overrides to them.
package catalog

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/driftledger/driftledger/internal/base/memo"
)

// Call is one API operation. Its slices are shared: callers must not modify them.
type Call struct {
	Service string // eventSource without its domain: "ec2", "monitoring"
	Prefix  string // the IAM and ARN namespace: "ec2", "cloudwatch"
	Name    string // eventName without its API version
	// Verb and Noun are the two halves of Name, without a leading Batch or Admin: "Delete", "RolePolicy".
	Verb, Noun string
	Class      Class
	Known      bool
	API        bool   // an SDK has it, so it is not only a permission or a console action
	Reason     string // why it has this class, for a verdict
	// TerraformTypes make this call, with the handlers that can reach it.
	TerraformTypes []Caller
	// Resources are the kinds that IAM says the call acts on.
	Resources []Resource
	Hints     Hints
}

// Resource is a kind of resource that a call acts on.
type Resource struct {
	*Kind
	Required bool
}

// Hints are the overrides to how a call's resource is named.
type Hints struct {
	Subject []Field // where the subject is, ahead of any other rule
	Owner   []Field // where the whole is, if no other rule finds a subject
	Action  string  // "create", "update" or "delete"
}

// Field is a key of a request or a response, and the kind of resource that its value names.
type Field struct{ Key, Kind string }

type event struct{ source, name string }

var callMemo memo.Table[*Call]

// Lookup never fails. It is cheap enough to call on every record, and safe for concurrent use.
func Lookup(eventSource, eventName string) Call {
	return *callMemo.GetPair(eventSource, eventName, func(source, name string) *Call {
		return new(builtin().lookup(event{source, name}))
	})
}

// All yields every call that AWS lists, reads included, by prefix and name.
func All() iter.Seq[Call] {
	return func(yield func(Call) bool) {
		for e := range listed {
			if !yield(builtin().lookup(e)) {
				return
			}
		}
	}
}

func listed(yield func(event) bool) {
	for line := range strings.Lines(string(calls)) {
		key, _, _ := strings.Cut(line, "\t")
		prefix, name, _ := strings.Cut(key, ":")
		if !yield(event{prefix, name}) {
			return
		}
	}
}

func (rs rules) lookup(e event) Call {
	service, _, _ := strings.Cut(strings.ToLower(e.source), ".amazonaws.")
	c := Call{Service: service, Name: withoutVersion(e.name)}
	c.Verb, c.Noun = Split(c.Name)

	prefixes := rs.prefixes(service)
	c.Prefix = prefixes[0]
	var own row
	for _, prefix := range prefixes {
		if rows := calls.find(prefix + ":" + c.Name); len(rows) > 0 {
			c.Prefix, own = prefix, rows[0]
			break
		}
	}
	var alias row
	if rows := calls.find(c.Prefix + ":" + rs.value(aliasRule, c.Prefix, c.Name)); len(rows) > 0 {
		alias = rows[0]
	}
	flags := own.field(1) + alias.field(1)
	c.Known, c.API = flags != "", strings.Contains(flags, "a")
	c.TerraformTypes = parseCallers(own.field(3) + "," + alias.field(3))
	for _, entry := range list(cmp.Or(own.field(2), alias.field(2))) {
		name, required := strings.CutSuffix(entry, "*")
		if kind := KindNamed(c.Prefix, name); kind != nil {
			c.Resources = append(c.Resources, Resource{kind, required})
		}
	}
	c.Hints = Hints{
		Subject: parseFields(rs.value(subjectRule, c.Prefix, c.Name)),
		Owner:   parseFields(rs.value(ownerRule, c.Prefix, c.Name)),
		Action:  rs.value(actionRule, c.Prefix, c.Name),
	}
	rs.classify(&c, flags)
	return c
}

// prefixes lists the IAM services that may log under an event source, likeliest first.
func (rs rules) prefixes(service string) []string {
	var found []string
	if prefix := rs.value(sourceRule, service, ""); prefix != "" {
		found = append(found, prefix)
	}
	for _, r := range sources.find(service) {
		found = append(found, r[1])
	}
	if len(Kinds(service)) > 0 {
		return slices.Insert(found, 0, service)
	}
	return append(found, service)
}

func parseFields(value string) []Field {
	var fields []Field
	for entry := range strings.FieldsSeq(value) {
		key, kind, _ := strings.Cut(entry, "=")
		fields = append(fields, Field{key, kind})
	}
	return fields
}

// withoutVersion strips what Lambda (20150331v2) and CloudFront (2020_05_31) append to their event names.
func withoutVersion(name string) string {
	const digits = "0123456789"
	rest := name
	if v := strings.TrimRight(name, digits); v != name && (strings.HasSuffix(v, "v") || strings.HasSuffix(v, "V")) {
		rest = v[:len(v)-1]
	}
	var field string
	for _, width := range [...]int{2, 2, 4} { // the day, the month and the year
		start := len(rest) - width
		if start < 0 || strings.Trim(rest[start:], digits) != "" {
			return name
		}
		rest, field = strings.TrimSuffix(rest[:start], "_"), rest[start:]
	}
	if !strings.HasPrefix(field, "20") {
		return name
	}
	return cmp.Or(rest, name)
}
