package catalog

import (
	"iter"
	"slices"
	"strings"

	"github.com/driftledger/driftledger/internal/base/memo"
)

// Form is how code writes an argument.
type Form byte

// The forms.
const (
	String Form = 's'
	Number Form = 'n'
	Bool   Form = 't'
	Map    Form = 'm' // of plain values
	List   Form = 'l' // of plain values, in an order that matters
	Set    Form = 'u' // of plain values
	Block  Form = 'b' // one nested block or object at most
	Blocks Form = 'B' // any number of nested blocks or objects
)

// Omission is what a plan does with an argument that the code leaves out.
type Omission byte

// The omissions.
const (
	Undetermined Omission = iota // the provider did not say
	Kept                         // it takes whatever value AWS has
	Reset                        // it goes back to its Default, or is emptied if it has none
)

// Argument is something that code can set on a resource type.
type Argument struct {
	// Name is dotted, and has no list indexes: "health_check.matcher".
	Name     string
	Form     Form
	Required bool
	// Omitted is about an argument inside a block only while the code has that block.
	Omitted Omission
	// Default is the text of the value that the provider gives an omitted argument, if it has one.
	Default string
	// Replaces means that an apply changes it by destroying the resource and making another.
	Replaces bool
	// Probed means that the provider's plans for it agreed. If not, an empty Default and a false
	// Replaces say nothing: some of its changes may replace the resource, and others not.
	Probed    bool
	Sensitive bool
	// WriteOnly means that its value is in no plan and no state.
	WriteOnly bool
}

var argumentMemo memo.Table[[]Argument]

// TerraformArgument finds an argument or a block of a type, at the top level or inside blocks.
func TerraformArgument(typ, name string) (Argument, bool) {
	all := argumentMemo.Get(typ, parseArguments)
	i, ok := slices.BinarySearchFunc(all, name, func(a Argument, name string) int { return strings.Compare(a.Name, name) })
	if !ok {
		return Argument{}, false
	}
	return all[i], true
}

// TerraformArguments yields a type's arguments and blocks in order of name, so a block comes just before
// its content. Names have three parts at most, and fewer in the few types that have thousands.
// It leaves out id, region, tags_all and timeouts, which are not settings of the resource.
func TerraformArguments(typ string) iter.Seq[Argument] {
	return slices.Values(argumentMemo.Get(typ, parseArguments))
}

// parseArguments reads a type's row. Each field is name:flags or name:flags=default, and
// has a dot in front for each block that it is in.
func parseArguments(typ string) []Argument {
	var all []Argument
	var path []string
	for _, r := range arguments.find(typ) {
		for _, field := range r[1:] {
			entry := strings.TrimLeft(field, ".")
			name, facts, _ := strings.Cut(entry, ":")
			path = append(path[:len(field)-len(entry)], name)
			all = append(all, parseArgument(strings.Join(path, "."), facts))
		}
	}
	return all
}

func parseArgument(name, facts string) Argument {
	flags, text, _ := strings.Cut(facts, "=")
	a := Argument{Name: name, Form: Form(flags[0]), Default: text, Probed: true}
	for _, flag := range flags[1:] {
		switch flag {
		case 'r':
			a.Required = true
		case 'k':
			a.Omitted = Kept
		case 'e':
			a.Omitted = Reset
		case '!':
			a.Replaces = true
		case '?':
			a.Probed = false
		case 's':
			a.Sensitive = true
		case 'w':
			a.WriteOnly = true
		}
	}
	return a
}
