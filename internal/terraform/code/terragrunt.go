package code

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

const (
	unitFile   = "terragrunt.hcl"
	valuesFile = "terragrunt.values.hcl" // which a Terragrunt stack writes beside each of its units
	// maxUnitFiles bounds the files that one unit looks for, whether it finds them or not.
	maxUnitFiles = 1000
)

// terragrunt evaluates the Terragrunt configurations of one unit. It runs nothing and looks at no environment.
type terragrunt struct {
	*checkout
	run     *run
	configs map[string]*config // by path, but for those that are included
}

// config is one Terragrunt file, as it is evaluated for one folder.
type config struct {
	*terragrunt
	scope  *scope
	path   string
	folder string // what get_terragrunt_dir gives: that of the file itself, unless it is included
	syntax *hclsyntax.Body
	// included means that another file includes it, so that it can have no includes of its own.
	included bool
	includes []include
}

// include is an include block.
type include struct {
	name, strategy string
	header         hcl.Range
	config         *config // nil if its file was not found
}

// The values of merge_strategy, but for the default, which is shallow.
const (
	noMerge   = "no_merge"
	deepMerge = "deep"
)

// unitConfig reads the unit's own file, and those that it includes.
func (r *run) unitConfig(files *checkout) *config {
	t := &terragrunt{checkout: files, run: r, configs: map[string]*config{}}
	return t.load(path.Join(files.unit, unitFile))
}

// load reads a file and its includes. It gives nil if there is none.
func (t *terragrunt) load(name string) *config {
	if c, loaded := t.configs[name]; loaded {
		return c
	}
	c := t.parse(name, path.Dir(name))
	t.configs[name] = c
	if c == nil {
		return nil
	}
	for _, block := range c.blocks("include") {
		in := include{name: strings.Join(block.Labels, "."), header: block.DefRange()}
		in.strategy, _ = asText(c.argument(block.Body, "merge_strategy"))
		if written, ok := asText(c.argument(block.Body, "path")); ok {
			in.config = t.parse(resolvePath(c.folder, written), c.folder)
		}
		if in.config != nil {
			in.config.included = true
			if folder := path.Dir(in.config.path); within(folder, t.top) {
				t.top = folder
			}
		}
		c.includes = append(c.includes, in)
	}
	return c
}

func (t *terragrunt) parse(name, folder string) *config {
	if path.Ext(name) != ".hcl" || t.read(name) == nil {
		return nil
	}
	location := t.location(name)
	file, faults := parse(location, t.read(name))
	syntax, native := file.(*hclsyntax.Body)
	if faults.HasErrors() || !native {
		t.fail(firstError(location, faults))
		return nil
	}
	c := &config{terragrunt: t, scope: t.run.newScope(newModule(folder)), path: name, folder: folder, syntax: syntax}
	c.scope.config = c
	for _, block := range c.blocks("locals") {
		maps.Copy(c.scope.module.locals, nativeBody(block.Body).arguments)
	}
	return c
}

func (c *config) blocks(typ string) hclsyntax.Blocks { return blocksOfType(c.syntax, typ) }

func blocksOfType(b *hclsyntax.Body, typ string) hclsyntax.Blocks {
	return slices.DeleteFunc(slices.Clone(b.Blocks), func(block *hclsyntax.Block) bool { return block.Type != typ })
}

// argument gives the value of an argument of the file or one of its blocks, which is null if it is not written.
func (c *config) argument(b *hclsyntax.Body, name string) cty.Value {
	if b.Attributes[name] == nil {
		return null
	}
	return c.scope.evaluate(b.Attributes[name].Expr, nil)
}

// merged lists the files that make up a configuration, the one that wins last.
func (c *config) merged() []*config {
	var all []*config
	for _, in := range c.includes {
		if in.config != nil && in.strategy != noMerge {
			all = append(all, in.config)
		}
	}
	return append(all, c)
}

// missing gives an include that would be merged, and whose file was not found.
func (c *config) missing() (include, bool) {
	for _, in := range c.includes {
		if in.config == nil && in.strategy != noMerge {
			return in, true
		}
	}
	return include{}, false
}

// source gives the value and the place of terraform.source. It is null if no file sets it.
func (c *config) source() (cty.Value, hcl.Range) {
	for _, file := range slices.Backward(c.merged()) {
		for _, block := range file.blocks("terraform") {
			if source := file.argument(block.Body, "source"); !source.IsNull() {
				return source, block.Body.Attributes["source"].SrcRange
			}
		}
	}
	return null, hcl.Range{}
}

// variable gives what a name stands for in a file. A dependency is unknown, whatever its mock_outputs, and so is a feature flag.
func (c *config) variable(name string) cty.Value {
	return c.scope.remember(reference{name: name}, func() cty.Value {
		switch name {
		case "local":
			return c.locals()
		case "include":
			return c.exposed()
		case "values":
			return c.stackValues()
		}
		return unknown
	})
}

func (c *config) locals() cty.Value {
	all := map[string]cty.Value{}
	for _, name := range sortedKeys(c.scope.module.locals) {
		all[name] = c.scope.local(name)
	}
	return cty.ObjectVal(all)
}

func (c *config) exposed() cty.Value {
	all := map[string]cty.Value{}
	for _, in := range c.includes {
		all[in.name] = unknown
		if in.config != nil {
			all[in.name] = in.config.value()
		}
	}
	if bare, ok := all[""]; ok && len(all) == 1 {
		return bare
	}
	return cty.ObjectVal(all)
}

func (c *config) stackValues() cty.Value {
	file := c.parse(path.Join(c.folder, valuesFile), c.folder)
	if file == nil {
		return unknown
	}
	all := map[string]cty.Value{}
	for name, argument := range file.syntax.Attributes {
		all[name] = c.run.fixed(argument.Expr)
	}
	return cty.ObjectVal(all)
}

// value is a file as read_terragrunt_config and an exposed include give it.
func (c *config) value() cty.Value {
	return c.scope.remember(reference{name: "config", attribute: "value"}, func() cty.Value {
		all := map[string]cty.Value{}
		for _, file := range c.merged() { // what is there must not seem absent to try
			for _, name := range nativeBody(file.syntax).names() {
				all[name] = unknown
			}
		}
		all["locals"], all["inputs"], all["generate"] = c.locals(), c.allInputs(), c.generateValue()
		if source, _ := c.source(); !source.IsNull() {
			all["terraform"] = cty.ObjectVal(map[string]cty.Value{"source": source})
		}
		return cty.ObjectVal(all)
	})
}
