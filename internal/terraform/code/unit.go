package code

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
)

// unit is what a folder's terragrunt.hcl makes of it.
type unit struct {
	root  Root
	files snapshot // all that evaluating its configuration reads

	// call is terraform.source, if hasSource. Its Source is empty if that is unknown.
	call      Call
	hasSource bool
	sourceAt  hcl.Range

	work      workingFolder
	generated map[string]hcl.Range // the block that writes each file, by the file's location
	own       *module              // the code beside terragrunt.hcl, and what is generated; nil if there is none
	inputs    map[string]cty.Value // as the root module's variables get them

	// partial means that the root module may have more code than was read.
	partial  bool
	warnings []string
}

// UnitSource gives the call of the module that a Terragrunt unit names in terraform.source, if the code is such a unit.
// A path is from the unit's folder. The call's Source is empty if it cannot be evaluated.
func (c *Code) UnitSource() (Call, bool) {
	if c.unit == nil {
		return Call{}, false
	}
	return c.unit.call, c.unit.hasSource
}

// UnitDeclares reports whether a Terragrunt unit adds a block, "type.name" or "module.name", to those of its module.
func (c *Code) UnitDeclares(block string) bool {
	if c.unit == nil || c.unit.own == nil {
		return false
	}
	if name, isCall := strings.CutPrefix(block, "module."); isCall {
		return c.unit.own.calls[name].arguments != nil
	}
	return c.unit.own.resources[block].typ != ""
}

// Warnings says what a Terragrunt unit names that was not found, and so is unknown.
func (c *Code) Warnings() []string {
	if c.unit == nil {
		return nil
	}
	return c.unit.warnings
}

func (c *Code) partial() bool { return c.unit != nil && c.unit.partial }

// terragrunt gives the unit's configuration for following a value back, or nil if the code is no unit.
func (r *run) terragrunt() *config {
	if u := r.code.unit; u != nil && r.config == nil {
		r.config = r.unitConfig(newCheckout(context.Background(), u.files, u.root)) // all from memory
	}
	return r.config
}

// unitReader puts together what Terragrunt would run Terraform in.
type unitReader struct {
	reader
	*unit
	config *config
}

// readUnit reads the root module of a Terragrunt unit, and its variables. own holds the files beside terragrunt.hcl.
func (r *reader) readUnit(ctx context.Context, root Root, own workingFolder) error {
	files := newSnapshot(r.files)
	checkout := newCheckout(ctx, files, root)
	config := r.code.start(Inputs{}).run.unitConfig(checkout)
	if config == nil && checkout.err == nil {
		return fmt.Errorf("%s cannot be opened, or is %w", own.files[unitFile], errTooLarge)
	} else if config == nil {
		return checkout.err
	}
	files.source = nil // the checkout's copy goes on filling it
	r.code.unit = &unit{root: root, files: files, generated: map[string]hcl.Range{}, inputs: map[string]cty.Value{}}
	u := unitReader{*r, r.code.unit, config}
	err := u.read(ctx, own)
	r.installed = u.installed
	return cmp.Or(checkout.err, err) // the first makes files seem absent, which may be all that the second says
}

func (u *unitReader) read(ctx context.Context, own workingFolder) error {
	found, err := u.findModule(ctx, own)
	if err != nil {
		return err
	}
	if in, missing := u.config.missing(); missing {
		u.warn(in.header, "the included file was not found, so what it sets is not known: keep the folders above the unit with it")
		u.hasSource = true // it may be in that file
	}
	maps.Copy(u.work.files, own.files)
	variablesKnown := u.generate(own)

	u.own, err = u.parse(ctx, own)
	if err != nil {
		return err
	}
	var m *module
	if found {
		m, err = u.parse(ctx, u.work)
		if err != nil {
			return err
		}
	}
	u.code.modules[""] = m
	if m == nil && !u.hasSource && u.installed == nil {
		return fmt.Errorf("%s is %w, and its %s has no terraform.source: `code` is the folder of one unit", own.location, ErrNoCode, unitFile)
	}
	return u.assign(ctx, m, variablesKnown)
}

func (u *unitReader) warn(at hcl.Range, text string) {
	u.warnings = append(u.warnings, fmt.Sprintf("%s:%d: %s", at.Filename, at.Start.Line, text))
}

// findModule sets the working folder to that of the unit's module, and reports whether that has code.
func (u *unitReader) findModule(ctx context.Context, own workingFolder) (found bool, err error) {
	u.work = workingFolder{location: own.location, files: map[string]string{}}
	value, at := u.config.source()
	written, known := asText(value)
	u.hasSource, u.sourceAt = !value.IsNull(), at
	switch {
	case !u.hasSource:
		return true, u.findInstalled(ctx, "", u.config.downloads())
	case !known:
		u.warn(at, "terraform.source cannot be evaluated, so the module's code is not known")
		return false, nil
	}

	source := splitSource(withoutMark(written))
	folder, downloads := resolvePath(u.config.unit, source.origin), u.config.downloads()
	advice := "keep the module's folder with the unit's"
	if source.remote() {
		u.call.Source, advice = written, "run `terragrunt init` in the unit, and keep its "+cacheFolder
		folder, found = u.config.download(source)
		downloads = []string{folder}
	} else {
		u.call.Source, found = "./"+relativePath(u.config.unit, path.Join(folder, source.folder)), true
	}
	if found {
		u.work, err = listFolder(ctx, u.reader.files, u.config.location(path.Join(folder, source.folder)))
	}
	switch {
	case err != nil:
		return false, err
	case len(u.work.codeFiles()) == 0 && u.work.location != own.location || !found:
		u.warn(at, "the code of terraform.source was not found, so its values and ignore_changes are not known: "+advice)
		return false, nil
	}
	return true, u.findInstalled(ctx, source.folder, downloads)
}

// findInstalled looks in the cache for what terraform init installed, unless the unit's own folder says.
func (u *unitReader) findInstalled(ctx context.Context, folder string, downloads []string) (err error) {
	for _, download := range downloads {
		if u.installed == nil && err == nil {
			u.installed, err = readManifest(ctx, u.reader.files, u.config.location(path.Join(download, folder)))
		}
	}
	return err
}

// generate adds the generated files to both folders. It reports false if one that is not known may be a variable file.
func (u *unitReader) generate(own workingFolder) (variablesKnown bool) {
	files, complete := u.config.generates()
	texts := map[string][]byte{}
	u.partial, variablesKnown = !complete, true
	for _, label := range sortedKeys(files) {
		file := files[label]
		written, named := asText(file.setting("path"))
		name := path.Clean(written)
		_, exists := u.work.files[name]
		ifExists, _ := asText(file.setting("if_exists"))
		disable := file.setting("disable")
		isVariables, isCode := len(automaticFiles([]string{name})) > 0, len(codeFiles([]string{name})) > 0
		switch {
		case present(disable) && !isFalse(disable), exists && ifExists == "skip":
			continue
		case named && (strings.Contains(name, "/") || !isVariables && !isCode):
			continue
		}
		delete(u.work.files, name)
		delete(own.files, name)
		text := file.text(name)
		if !named || !disable.IsKnown() || text == nil {
			u.partial, variablesKnown = true, variablesKnown && !isVariables
			continue
		}
		location := join(own.location, name)
		u.work.files[name], own.files[name] = location, location
		texts[location], u.generated[location] = text, file.header
	}
	u.reader.files = withGenerated{u.reader.files, texts}
	return variablesKnown
}

// assign gives the module's variables their values. Terraform lets every variable file win over an input.
func (u *unitReader) assign(ctx context.Context, m *module, variablesKnown bool) error {
	assigned := &u.code.assigned
	if err := assigned.addAutomatic(ctx, u.reader.files, u.work); err != nil {
		return err
	}
	if !variablesKnown {
		assigned.forget()
	}
	for _, extra := range u.config.extras() {
		extra.assign(assigned, u.work)
	}
	if m == nil || assigned.incomplete {
		return nil
	}
	run := u.config.run
	for _, name := range sortedKeys(m.variables) {
		if input, set := u.config.input(name); set {
			u.inputs[name] = run.apart(func() cty.Value { return run.throughEnvironment(withoutMachinePaths(input), m.variables[name]) })
		}
	}
	return nil
}

// owns reports whether a file is the unit's alone: in its folder, and not in its cache.
func (u *unit) owns(name string) bool { return within(u.root.Folder, name) && !u.cached(name) }

func (u *unit) cached(name string) bool {
	return slices.Contains(strings.Split(relativePath(u.root.Folder, name), "/"), cacheFolder)
}

// written gives the place that a person can edit for one in a file that Terragrunt makes.
func (u *unit) written(at hcl.Range) hcl.Range {
	if block, ok := u.generated[at.Filename]; ok {
		return block
	}
	if u.cached(at.Filename) {
		return u.sourceAt
	}
	return at
}
