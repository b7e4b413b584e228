package catalog

import (
	_ "embed"
	"slices"
	"strings"
	"sync"

	"github.com/driftledger/driftledger/internal/base/memo"
)

//go:embed names.txt
var renameRows string

// Inputs says which arguments of a Terraform type the inputs of one call set. An input is a dotted path
// in the request, in snake case, and may end in the key of a pair: "attributes[idle_timeout.timeout_seconds]".
type Inputs struct {
	// Overwritten lists the arguments that the call sets even if its request leaves them out.
	// Callers must not modify it.
	Overwritten []string

	typ, prefix string
	derived     map[string]string // arguments by folded input; "" for an input that sets none
}

var inputsMemo memo.Table[*Inputs]

// InputsOf never fails. The caller must know that the call is about an instance of the type:
// an input that has an argument's name is taken for that argument.
func InputsOf(typ, prefix, call string) *Inputs {
	return inputsMemo.GetPair(typ, prefix+":"+call, func(typ, call string) *Inputs {
		prefix, name, _ := strings.Cut(call, ":")
		in := &Inputs{typ: typ, prefix: prefix, derived: map[string]string{}}
		alias := builtin().value(aliasRule, prefix, name)
		for _, r := range names.find(strings.Replace(typ, "aws_alb", "aws_lb", 1)) {
			if r[1] != name && r[1] != alias {
				continue
			}
			for _, entry := range list(r.field(2)) {
				input, argument, _ := strings.Cut(entry, "=")
				in.derived[input] = argument
			}
			in.Overwritten = list(r.field(3))
		}
		return in
	})
}

// Steers reports whether an input only says which instance is meant, or makes the call safe to repeat.
func (in *Inputs) Steers(input string) bool {
	argument, listed := in.derived[foldPath(input)]
	return listed && argument == ""
}

// Argument finds the argument that an input is or lies in, and what is left of the input's path below it:
// "parameter" and "[max_connections]" for "parameters[max_connections]". It never looks inside a list of blocks.
func (in *Inputs) Argument(input string) (a Argument, rest string, ok bool) {
	for path := input; path != ""; path = parent(path) {
		a, ok = in.find(path)
		if !ok {
			continue
		}
		rest = input[len(path):]
		for inner := rest; a.Form == Block && inner != ""; inner = parent(inner) {
			if deeper, ok := spelt(in.typ, a.Name+inner); ok {
				return deeper, rest[len(inner):], true
			}
		}
		return a, rest, true
	}
	return Argument{}, "", false
}

func (in *Inputs) find(input string) (Argument, bool) {
	for _, name := range renames()[in.prefix+" "+input] {
		if a, ok := TerraformArgument(in.typ, name); ok {
			return a, true
		}
	}
	if name, listed := in.derived[foldPath(input)]; listed {
		return TerraformArgument(in.typ, name)
	}
	return spelt(in.typ, input)
}

// Facet finds the argument for the side of a resource that a call's noun names:
// enable_key_rotation for "key_rotation".
func (in *Inputs) Facet(noun string) (Argument, bool) {
	for _, name := range [...]string{
		noun, "enable_" + noun, noun + "_enabled", noun + "_configuration", noun + "_config",
		strings.TrimSuffix(noun, "_configuration"), strings.TrimSuffix(noun, "_config"),
	} {
		if a, ok := in.find(name); ok {
			return a, true
		}
	}
	return Argument{}, false
}

// UsualName gives the name that most types of a service have for an input, as far as that is written down.
func UsualName(prefix, input string) string {
	if arguments := renames()[prefix+" "+input]; len(arguments) > 0 {
		return arguments[0]
	}
	return input
}

var renames = sync.OnceValue(func() map[string][]string {
	all := map[string][]string{}
	for line := range strings.Lines(renameRows) {
		if fields := strings.Fields(line); len(fields) > 2 && fields[0] != "#" {
			all[fields[0]+" "+fields[1]] = fields[2:]
		}
	}
	return all
})

// parent drops a path's key, or else its last name.
func parent(path string) string {
	if name, _, keyed := strings.Cut(path, "["); keyed {
		return name
	}
	return path[:max(0, strings.LastIndexByte(path, '.'))]
}

var foldedMemo memo.Table[map[string][]Argument]

// spelt finds the argument whose name differs from a path only in underscores and plurals.
func spelt(typ, path string) (Argument, bool) {
	alike := foldedMemo.Get(typ, foldArguments)[foldPath(path)]
	if len(alike) == 1 {
		return alike[0], true
	}
	if i := slices.IndexFunc(alike, func(a Argument) bool { return a.Name == path }); i >= 0 {
		return alike[i], true
	}
	return Argument{}, false
}

// foldArguments indexes the arguments that an instance can have only once.
func foldArguments(typ string) map[string][]Argument {
	all := map[string][]Argument{}
	repeated := map[string]bool{}
	for a := range TerraformArguments(typ) {
		inside := repeated[parent(a.Name)]
		repeated[a.Name] = inside || a.Form == Blocks
		if !inside {
			all[foldPath(a.Name)] = append(all[foldPath(a.Name)], a)
		}
	}
	return all
}

var foldMemo memo.Table[string]

// foldPath drops case, underscores and a final s from each name of a path, as tools/catalog does.
func foldPath(path string) string {
	return foldMemo.Get(path, func(path string) string {
		return strings.TrimSuffix(plurals.Replace(strings.ToLower(strings.ReplaceAll(path, "_", ""))), "s")
	})
}

var plurals = strings.NewReplacer("s.", ".", "s[", "[", "s]", "]")
