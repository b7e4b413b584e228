// Package code reads Terraform and OpenTofu code, works out the values that it wants, and patches it.
package code

import (
	"errors"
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

// Root says where a root module or a Terragrunt unit is.
type Root struct {
	Folder string // local, or in s3://
	// VarFiles are the files that Terraform is given with -var-file, relative to the folder.
	VarFiles []string
	// Variables is as in Inputs. A module's source and version may depend on it.
	Variables map[string]string
	// RepositoryFolder is the folder of a repository that Folder is a copy of, if that is known.
	RepositoryFolder string
}

// Code is a root module and the modules that it calls. The zero value knows nothing.
type Code struct {
	// Calls holds the module calls by their dotted names: "vpc.subnets" for module.vpc.module.subnets.
	Calls map[string]Call

	modules  map[string]*module // by the same names, with the root at ""; nil where the folder is absent
	assigned assignments
	root     string
	unit     *unit // nil unless the root's folder has a terragrunt.hcl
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
	Source    string // as the code gives it, or else as modules.json has it
	Version   string // the constraint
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
	if len(c.modules) == 0 || c.partial() {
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

func local(source string) bool {
	source = strings.ReplaceAll(source, `\`, "/")
	return strings.HasPrefix(source, "./") || strings.HasPrefix(source, "../")
}
