// Package code reads Terraform and OpenTofu code, works out the values that it wants, and patches it.
package code

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/driftledger/driftledger/internal/terraform"
)

// The limits of one root module.
const (
	MaxFileSize = 8 << 20 // bytes
	MaxCalls    = 10_000  // module calls, nested ones included
)

// ErrNoCode means that the root module's folder is absent, or holds no code.
var ErrNoCode = errors.New("not a folder with .tf files or a modules.json")

// Code is a root module and the modules that it calls. The zero value knows nothing.
type Code struct {
	// Calls holds the module calls by their dotted names: "vpc.subnets" for module.vpc.module.subnets.
	Calls map[string]Call

	modules  map[string]*module // by the same names, with the root at ""; nil where the folder is absent
	assigned assignments
	root     string
	// dataFiles holds the texts for file and templatefile, by location. That of an unreadable file is unknown.
	dataFiles map[string]cty.Value
}

// Resource is what a resource block says. Its instances share the slices, which must not be altered.
type Resource struct {
	// Ignores is ignore_changes, with no list indexes: "tags[Name]", "scaling_config.desired_size". "*" is all.
	Ignores []string
}

// Call is one call of a module.
type Call struct {
	Source    string // as written, or else as modules.json has it
	Version   string // the constraint as written
	Installed string // the version in modules.json
}

// Resource gives the block of the instance at an address, unless its module is unknown or has no such block.
func (c *Code) Resource(address string) (Resource, bool) {
	if len(c.modules) == 0 {
		return Resource{}, false
	}
	key, block := terraform.Split(address)
	m := c.modules[key]
	if m == nil {
		return Resource{}, false
	}
	r, ok := m.resources[block]
	return r.Resource, ok
}

// Uncalled reports whether an address lies in a module that its parent's code, which was read, does not call.
func (c *Code) Uncalled(address string) bool {
	if len(c.modules) == 0 {
		return false
	}
	key, _ := terraform.Split(address)
	parent := ""
	for name := range strings.SplitSeq(key, ".") {
		if name == "" || c.modules[parent] == nil {
			return false
		}
		parent = terraform.Join(parent, name)
		if _, called := c.Calls[parent]; !called {
			return true
		}
	}
	return false
}

// Module gives the folder of a call's module, and its resource blocks as "type.name", in order.
// The root's key is "". The folder is empty if the module's code was not found.
func (c *Code) Module(key string) (folder string, blocks []string) {
	m := c.modules[key]
	if m == nil {
		return "", nil
	}
	return m.folder, sortedKeys(m.resources)
}

// Local reports whether the source is a path from the calling module.
func (c Call) Local() bool { return local(c.Source) }

// Read reads the root module in a local or s3:// folder, and the modules that its modules.json or local sources
// lead to. A module whose folder is absent is unknown. It is an error for the root to have no code and no modules.json.
// It also reads the variable files that Terraform loads by itself, and then varFiles, which are relative to the root,
// and the files that the code gives to file and templatefile.
func Read(ctx context.Context, files Files, root string, varFiles ...string) (*Code, error) {
	c, err := readSource(ctx, files, root, varFiles)
	if err != nil {
		return nil, err
	}
	if err := c.readDataFiles(ctx, files); err != nil {
		return nil, err
	}
	return c, nil
}

// readSource reads the modules and the variable files.
func readSource(ctx context.Context, files Files, root string, varFiles []string) (*Code, error) {
	r := reader{files: files, folders: map[string]*module{}, code: &Code{Calls: map[string]Call{}, modules: map[string]*module{}}}
	root = join(root, ".")
	r.code.root = root
	installed, err := readManifest(ctx, files, root)
	if err != nil {
		return nil, err
	}
	r.installed = installed
	if err := r.visit(ctx, "", []string{root}); err != nil {
		return nil, err
	}
	if r.code.modules[""] == nil && r.installed == nil {
		return nil, fmt.Errorf("%s is %w: `code` is relative to the configuration", root, ErrNoCode)
	}
	r.code.assigned, err = readAssignments(ctx, files, root, varFiles)
	if err != nil {
		return nil, err
	}
	return r.code, nil
}

type reader struct {
	files     Files
	installed manifest
	folders   map[string]*module // each is parsed once, however often it is called
	code      *Code
}

// visit reads the module in the last of the folders. The others are those of its callers.
func (r reader) visit(ctx context.Context, key string, folders []string) error {
	folder := folders[len(folders)-1]
	m, err := r.module(ctx, folder)
	if err != nil {
		return err
	}
	r.code.modules[key] = m
	for _, name := range r.called(m, key) {
		key := terraform.Join(key, name)
		call, at := Call{}, r.installed[key].Dir
		if m != nil {
			call = m.call(name)
		}
		if call.Source == "" {
			call.Source = r.installed[key].Source
		}
		if local(call.Source) {
			at = join(folder, call.Source)
		} else {
			call.Installed = r.installed[key].Version
		}
		r.code.Calls[key] = call
		switch {
		case len(r.code.Calls) > MaxCalls:
			return fmt.Errorf("%s makes more module calls than the limit of %d", folders[0], MaxCalls)
		case slices.Contains(folders, at):
			return fmt.Errorf("module %q in %s leads back to %s, which calls it", name, folder, at)
		case at != "":
			if err := r.visit(ctx, key, append(slices.Clip(folders), at)); err != nil {
				return err
			}
		}
	}
	return nil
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
	names, err := codeFiles(ctx, r.files, folder)
	if err != nil {
		return nil, err
	}
	var m *module
	if len(names) > 0 {
		m = newModule(folder)
	}
	for _, name := range names {
		path := join(folder, name)
		text, err := readText(ctx, r.files, path)
		if err != nil {
			return nil, err
		}
		if err := m.add(path, text); err != nil {
			return nil, err
		}
	}
	r.folders[folder] = m
	return m, nil
}

func local(source string) bool {
	source = strings.ReplaceAll(source, `\`, "/")
	return strings.HasPrefix(source, "./") || strings.HasPrefix(source, "../")
}
