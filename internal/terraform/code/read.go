package code

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/driftledger/driftledger/internal/terraform"
)

// Read reads a root module, and the modules that its modules.json or local sources lead to. A module whose folder
// is absent is unknown. It is an error for the root to have no code and no modules.json.
// It also reads the variable files that Terraform loads by itself, and then the root's VarFiles,
// and the files that the code gives to file and templatefile.
// A folder with a terragrunt.hcl is read as Terragrunt would put it together.
func Read(ctx context.Context, files Files, root Root) (*Code, error) {
	c, err := readSource(ctx, files, root)
	if err != nil {
		return nil, err
	}
	if err := c.readDataFiles(ctx, files); err != nil {
		return nil, err
	}
	return c, nil
}

// readSource reads the modules and the variable files.
func readSource(ctx context.Context, files Files, root Root) (*Code, error) {
	root.Folder = join(root.Folder, ".")
	c := &Code{Calls: map[string]Call{}, modules: map[string]*module{}, root: root.Folder, assigned: newAssignments()}
	r := reader{files: files, folders: map[string]*module{}, code: c}
	work, err := listFolder(ctx, files, root.Folder)
	if err != nil {
		return nil, err
	}
	r.installed, err = readManifest(ctx, files, root.Folder)
	if err != nil {
		return nil, err
	}
	if work.files[unitFile] != "" {
		err = r.readUnit(ctx, root, work)
	} else {
		err = r.readRoot(ctx, work)
	}
	if err != nil {
		return nil, err
	}
	if err := c.assigned.addNamed(ctx, files, root); err != nil {
		return nil, err
	}
	if c.unit != nil {
		work = c.unit.work
	}
	if err := r.visit(ctx, c.start(Inputs{Variables: root.Variables}), []string{work.location}); err != nil {
		return nil, err
	}
	return c, nil
}

type reader struct {
	files     Files
	installed manifest
	folders   map[string]*module // each is parsed once, however often it is called
	code      *Code
}

// readRoot reads a root module that Terraform is run in as it is, and its automatic variable files.
func (r reader) readRoot(ctx context.Context, work workingFolder) error {
	m, err := r.parse(ctx, work)
	if err != nil {
		return err
	}
	if m == nil && r.installed == nil {
		return fmt.Errorf("%s is %w: `code` is relative to the configuration", work.location, ErrNoCode)
	}
	r.code.modules[""] = m
	return r.code.assigned.addAutomatic(ctx, r.files, work)
}

// visit reads the modules that one calls. It is in the last of the folders, and the others are those of its callers.
func (r reader) visit(ctx context.Context, s *scope, folders []string) error {
	folder := folders[len(folders)-1]
	for _, name := range r.called(s.module, s.key) {
		key := terraform.Join(s.key, name)
		call, at := s.callOf(name), r.installed[key].Dir
		if call.Source == "" {
			call.Source = r.installed[key].Source
		}
		if local(call.Source) {
			at = join(r.callerFolder(s, name, folder), call.Source)
		} else {
			call.Installed = r.installed[key].Version
		}
		r.code.Calls[key] = call
		switch {
		case len(r.code.Calls) > MaxCalls:
			return fmt.Errorf("%s makes more module calls than the limit of %d", folders[0], MaxCalls)
		case slices.Contains(folders, at):
			return fmt.Errorf("module %q in %s leads back to %s, which calls it", name, folder, at)
		case at == "":
			continue
		}
		m, err := r.module(ctx, at)
		if err != nil {
			return err
		}
		r.code.modules[key] = m
		if err := r.visit(ctx, s.called(name, repetition{}), append(slices.Clip(folders), at)); err != nil {
			return err
		}
	}
	return nil
}

// callerFolder gives the folder that a call's local source starts from. That is the caller's,
// but Terragrunt copies a unit's own folders along with the code that calls them.
func (r reader) callerFolder(s *scope, name, folder string) string {
	if s.parent == nil && r.code.UnitDeclares("module."+name) && strings.HasPrefix(s.callOf(name).Source, "./") {
		return r.code.root
	}
	return folder
}

// called names a module's calls. Where its code is absent, modules.json may still know them.
func (r reader) called(m *module, key string) []string {
	var names []string
	if m != nil {
		for name := range m.calls {
			names = append(names, name)
		}
	} else {
		for other := range r.installed {
			if name := other[strings.LastIndexByte(other, '.')+1:]; name != "" && terraform.Join(key, name) == other {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return names
}

// module gives nil for a folder that is absent or has no code.
func (r reader) module(ctx context.Context, folder string) (*module, error) {
	if m, ok := r.folders[folder]; ok {
		return m, nil
	}
	work, err := listFolder(ctx, r.files, folder)
	if err != nil {
		return nil, err
	}
	r.folders[folder], err = r.parse(ctx, work)
	return r.folders[folder], err
}

// parse gives nil for a folder with no code.
func (r reader) parse(ctx context.Context, work workingFolder) (*module, error) {
	var m *module
	for _, name := range work.codeFiles() {
		text, err := readText(ctx, r.files, work.files[name])
		if err != nil {
			return nil, err
		}
		if m == nil {
			m = newModule(work.location)
		}
		if err := m.add(work.files[name], text); err != nil {
			return nil, err
		}
	}
	return m, nil
}
