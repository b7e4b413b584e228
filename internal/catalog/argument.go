package catalog

import (
	"strings"

	"github.com/driftledger/driftledger/internal/memo"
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
	Replaces  bool
	Sensitive bool
}

var argumentMemo memo.Table[map[string]Argument]

// TerraformArgument finds an argument or a block of a type, at the top level or inside blocks.
func TerraformArgument(typ, name string) (Argument, bool) {
	a, ok := argumentMemo.Get(typ, parseArguments)[name]
	return a, ok
}

func parseArguments(typ string) map[string]Argument {
	all := map[string]Argument{}
	for _, r := range arguments.find(typ) {
		for _, entry := range list(r.field(1)) {
			name, flags, _ := strings.Cut(entry, ":")
			a := Argument{Name: name, Form: Form(flags[0]), Required: flags[1:] == "r"}
			switch {
			case flags[1:] == "c":
				a.Omitted = Kept
			case a.Form != Block:
				a.Omitted = Reset
			}
			all[name] = a
		}
	}
	return all
}
