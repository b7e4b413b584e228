package code

import (
	"bytes"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// module is the code of one folder.
type module struct {
	folder    string
	files     []string            // the location of each
	resources map[string]resource // by "type.name"
	data      map[string]body     // by "data.type.name"
	calls     map[string]body     // by name, as are the next three
	outputs   map[string]body
	variables map[string]variable
	locals    map[string]hclsyntax.Expression
	providers map[string]body // by "name" or "name.alias"
	moves     moves
	// readsFiles means that it may call file or templatefile.
	readsFiles bool
}

func newModule(folder string) *module {
	return &module{
		folder: folder, resources: map[string]resource{}, data: map[string]body{}, calls: map[string]body{},
		outputs: map[string]body{}, variables: map[string]variable{}, locals: map[string]hclsyntax.Expression{},
		providers: map[string]body{}, moves: newMoves(),
	}
}

var (
	// A fault in one of these blocks is an error.
	essentialSchema = &hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{
		{Type: "resource", LabelNames: []string{"type", "name"}},
		{Type: "module", LabelNames: []string{"name"}},
	}}
	// A fault in one of these only leaves values unknown.
	supportingSchema = &hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{
		{Type: "data", LabelNames: []string{"type", "name"}},
		{Type: "variable", LabelNames: []string{"name"}},
		{Type: "output", LabelNames: []string{"name"}},
		{Type: "provider", LabelNames: []string{"name"}},
		{Type: "locals"},
		{Type: "moved"},
	}}
)

// add reads one file. A block that an earlier file declared is overridden, argument by argument.
func (m *module) add(name string, text []byte) error {
	file, faults := parse(name, text)
	if faults.HasErrors() {
		return firstError(name, faults)
	}
	m.files = append(m.files, name)
	m.readsFiles = m.readsFiles || bytes.Contains(text, []byte("file("))
	essential, _, faults := file.PartialContent(essentialSchema)
	for _, block := range essential.Blocks {
		if block.Type == "module" {
			override(m.calls, block.Labels[0], readBlock(block, onlyArguments))
		} else {
			faults = append(faults, m.addResource(block)...)
		}
	}
	supporting, _, _ := file.PartialContent(supportingSchema)
	for _, block := range supporting.Blocks {
		m.addSupporting(block)
	}
	return firstError(name, faults)
}

func (m *module) addSupporting(block *hcl.Block) {
	name := strings.Join(block.Labels, ".")
	switch block.Type {
	case "data":
		override(m.data, "data."+name, readBody(block.Body, onlyArguments))
	case "variable":
		m.variables[name] = m.variables[name].overriddenBy(block.Body)
	case "output":
		override(m.outputs, name, readBody(block.Body, onlyArguments))
	case "provider":
		b := readBody(block.Body, providerSchema)
		if alias := literal(b.arguments["alias"]); alias != "" {
			name += "." + alias
		}
		b.remove("alias")
		b.remove("version")
		override(m.providers, name, b)
	case "locals":
		for name, expr := range readBody(block.Body, onlyArguments).arguments {
			m.locals[name] = expr
		}
	case "moved":
		b := readBody(block.Body, onlyArguments)
		m.moves.add(written(b.arguments["from"]), written(b.arguments["to"]))
	}
}

func override(bodies map[string]body, name string, later body) {
	bodies[name] = bodies[name].overriddenBy(later)
}

// callOf gives what a module block says of where its module comes from. OpenTofu lets both arguments use locals and variables.
func (s *scope) callOf(name string) Call {
	if s.module == nil {
		return Call{}
	}
	text := func(argument string) string {
		expr := s.module.calls[name].arguments[argument]
		if written := literal(expr); written != "" {
			return written
		}
		value := s.evaluate(expr, nil)
		if value.IsMarked() {
			return ""
		}
		evaluated, _ := asText(value)
		return evaluated
	}
	return Call{Source: text("source"), Version: text("version")}
}
