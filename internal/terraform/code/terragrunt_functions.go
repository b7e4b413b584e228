package code

import (
	"path"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
)

// function calls one of Terragrunt's own functions. Those that ask the machine, the environment or AWS,
// such as get_env and run_cmd, are unknown like any that is not implemented.
func (c *config) function(name string, args []cty.Value) (cty.Value, hcl.Diagnostics) {
	var first string
	if len(args) > 0 {
		var known bool
		if first, known = asText(args[0]); !known {
			return unknown, nil
		}
	}
	switch name {
	case "find_in_parent_folders":
		return c.findInParentFolders(first, args)
	case "read_terragrunt_config":
		return c.readConfig(first, args)
	case "get_terragrunt_dir":
		return absoluteValue(c.folder), nil
	case "get_original_terragrunt_dir":
		return absoluteValue(c.unit), nil
	case "get_parent_terragrunt_dir", "path_relative_to_include", "path_relative_from_include":
		folder, ok := c.includedFolder(first)
		return c.pathFunction(name, folder, ok), nil
	case "get_repo_root", "get_path_from_repo_root", "get_path_to_repo_root":
		folder, ok := c.repository()
		return c.pathFunction(name, folder, ok), nil
	case "get_terraform_commands_that_need_vars":
		return commandsThatNeedVars, nil
	case "mark_as_read":
		return cty.StringVal(first), nil
	case "fileexists":
		if file := resolvePath(path.Dir(c.path), first); c.mayRead(file) {
			return cty.BoolVal(c.exists(file)), nil
		}
	}
	return unknown, nil
}

// commandsThatNeedVars has the two commands that decide what the code wants. Terragrunt's list has more.
var commandsThatNeedVars = cty.ListVal([]cty.Value{cty.StringVal("apply"), cty.StringVal("plan")})

// pathFunction gives a folder above the unit, or the way from one to the other.
func (c *config) pathFunction(name, above string, known bool) cty.Value {
	switch {
	case !known:
		return unknown
	case name == "path_relative_to_include", name == "get_path_from_repo_root":
		return cty.StringVal(relativePath(above, c.folder))
	case name == "path_relative_from_include", name == "get_path_to_repo_root":
		return cty.StringVal(relativePath(c.folder, above))
	}
	return absoluteValue(above)
}

// includedFolder gives the folder of the included file that a function means: the one that calls it, the only one, or the named one.
func (c *config) includedFolder(name string) (string, bool) {
	if c.included || len(c.blocks("include")) == 0 {
		return path.Dir(c.path), true
	}
	for _, in := range c.includes {
		if in.config != nil && (in.name == name || len(c.includes) == 1) {
			return path.Dir(in.config.path), true
		}
	}
	return "", false
}

func (c *config) findInParentFolders(name string, args []cty.Value) (cty.Value, hcl.Diagnostics) {
	if name == "" {
		name = unitFile
	}
	if folder, ok := c.findUpwards(path.Dir(c.folder), name); ok {
		return absoluteValue(path.Join(folder, name)), nil
	}
	return fallback(args)
}

func (c *config) readConfig(written string, args []cty.Value) (cty.Value, hcl.Diagnostics) {
	name := resolvePath(c.folder, written)
	if path.Ext(name) == "" {
		name = path.Join(name, unitFile)
	}
	if path.Ext(name) != ".hcl" {
		return unknown, nil
	}
	if file := c.load(name); file != nil {
		return file.value(), nil
	}
	return fallback(args)
}

// fallback is the result of a function that found no file: its second argument, without which it fails.
func fallback(args []cty.Value) (cty.Value, hcl.Diagnostics) {
	if len(args) < 2 {
		return unknown, failure
	}
	return args[1], nil
}

// file gives the text of a file, whose path is from the folder of the file that asks.
func (c *config) file(name cty.Value) cty.Value {
	written, ok := asText(name)
	if !ok {
		return unknown
	}
	return c.data(resolvePath(path.Dir(c.path), written))
}
