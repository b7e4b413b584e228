package catalog

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/driftledger/driftledger/internal/base/memo"
)

// Type is one resource type of the AWS provider.
type Type struct {
	Name        string
	Prefix      string   // the IAM and ARN namespace of its service
	Keys        []string // the attributes that identify an instance
	BorrowedARN bool     // its arn attribute is another resource's
	Regional    bool
	// ImportKey is the attribute whose value imports an instance, if the provider declares a single one.
	ImportKey string
}

// Caller is a Terraform type that makes a call.
type Caller struct {
	Type                   string
	Create, Update, Delete bool
}

var typeMemo memo.Table[Type]

// TerraformType describes a type such as aws_iam_role. Callers must not modify its Keys.
func TerraformType(name string) (Type, bool) {
	t := typeMemo.Get(name, func(name string) Type {
		rows := types.find(name)
		if len(rows) == 0 {
			return Type{}
		}
		r := rows[0]
		return Type{Name: r[0], Prefix: r[1], Keys: list(r[2]), BorrowedARN: r[3] == "borrowed", Regional: r[4] == "1", ImportKey: r.field(5)}
	})
	return t, t.Name != ""
}

// OnlyReplaced reports whether the provider has calls to make an instance of a type, and none to update one.
func OnlyReplaced(typ string) bool { return onlyReplaced()[typ] }

var onlyReplaced = sync.OnceValue(func() map[string]bool {
	made, updated := map[string]bool{}, map[string]bool{}
	for line := range strings.Lines(string(calls)) {
		fields := row(strings.Split(strings.TrimSuffix(line, "\n"), "\t"))
		for _, c := range parseCallers(fields.field(3)) {
			made[c.Type], updated[c.Type] = made[c.Type] || c.Create, updated[c.Type] || c.Update
		}
	}
	maps.DeleteFunc(made, func(typ string, _ bool) bool { return updated[typ] })
	return made
})

func parseCallers(field string) []Caller {
	var callers []Caller
	for _, entry := range list(field) {
		name, phases, _ := strings.Cut(entry, ":")
		callers = append(callers, Caller{
			Type:   name,
			Create: strings.Contains(phases, "C"),
			Update: strings.Contains(phases, "U"),
			Delete: strings.Contains(phases, "D"),
		})
	}
	return callers
}

// Deletions gives the calls by which the provider deletes an instance of a type.
func Deletions(typ string) []Call {
	var found []Call
	for _, e := range deleting()[typ] {
		call := builtin().lookup(e)
		if call.OnlyDeletes(typ) || call.Verb == "Delete" {
			found = append(found, call)
		}
	}
	return found
}

// OnlyDeletes reports whether the provider makes the call to delete an instance of a type, and at no other time.
func (c Call) OnlyDeletes(typ string) bool {
	return slices.Contains(c.TerraformTypes, Caller{Type: typ, Delete: true})
}

// deleting lists, by type, the calls that deleting an instance can make.
var deleting = sync.OnceValue(func() map[string][]event {
	byType := map[string][]event{}
	for line := range strings.Lines(string(calls)) {
		fields := row(strings.Split(strings.TrimSuffix(line, "\n"), "\t"))
		prefix, name, _ := strings.Cut(fields[0], ":")
		for _, c := range parseCallers(fields.field(3)) {
			if c.Delete {
				byType[c.Type] = append(byType[c.Type], event{prefix, name})
			}
		}
	}
	return byType
})
