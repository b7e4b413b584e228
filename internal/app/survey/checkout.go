package survey

import (
	"context"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/driftledger/driftledger/internal/adapter/blob"
	"github.com/driftledger/driftledger/internal/terraform"
	"github.com/driftledger/driftledger/internal/terraform/code"
)

// checkout holds every folder of the user's code, by its path with forward slashes.
type checkout map[string]*codeFolder

// codeFolder is what one folder says of the states that it could be the code of.
type codeFolder struct {
	path, top string // top is that of its checkout
	// backends are where it keeps state: "s3://bucket/key" and "tfc://org/workspace" in full, and otherwise how a path ends.
	backends []string
	blocks   map[string]bool // "module.vpc", "aws_vpc.main"
	called   bool            // other code uses it as a module
	// unit marks a Terragrunt unit, and included a folder with a file that units include.
	unit, included bool
}

func (c checkout) has(folder string) bool { return c[folder] != nil }

// read adds a checkout. It passes over hidden folders, and files that it cannot parse.
func (c checkout) read(ctx context.Context, top string) error {
	top = filepath.Clean(top)
	var called []string
	// With the separator, a link to a checkout is followed, and a file is refused.
	err := filepath.WalkDir(top+string(filepath.Separator), func(name string, entry fs.DirEntry, err error) error {
		name = filepath.Clean(name)
		switch {
		case err != nil:
			return err
		case !entry.IsDir():
			called = append(called, c[filepath.ToSlash(filepath.Dir(name))].add(ctx, name)...)
		case name != top && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules"):
			return fs.SkipDir
		default:
			c[filepath.ToSlash(name)] = &codeFolder{path: filepath.ToSlash(name), top: filepath.ToSlash(top), blocks: map[string]bool{}}
		}
		return ctx.Err()
	})
	if err != nil {
		return fmt.Errorf("read the checkout: %w", err)
	}
	for _, folder := range called {
		if c.has(folder) {
			c[folder].called = true
		}
	}
	c.liftBackends()
	return nil
}

// add reads one of a folder's files, and gives the folders that it calls as modules.
func (f *codeFolder) add(ctx context.Context, file string) (called []string) {
	switch name := filepath.Base(file); {
	case name == "terragrunt.hcl":
		f.unit, f.included = true, true
	case name == "root.hcl":
		f.included = true
	case path.Ext(name) == ".tf" || path.Ext(name) == ".tofu":
		return f.addCode(parse(ctx, file))
	case backendFile.MatchString(path.Join(path.Base(f.path), name)):
		f.addBackend("s3", parse(ctx, file))
	}
	return nil
}

// backendFile matches the usual names of a file for -backend-config, with its folder's.
var backendFile = regexp.MustCompile(`\.tfbackend$|backend.*\.(hcl|conf|config|tfvars)$`)

func (f *codeFolder) addCode(body *hclsyntax.Body) (called []string) {
	for _, block := range body.Blocks {
		switch {
		case block.Type == "resource" && len(block.Labels) == 2 && terraform.IsAWS(block.Labels[0]):
			f.blocks[strings.Join(block.Labels, ".")] = true
		case block.Type == "module" && len(block.Labels) == 1:
			f.blocks["module."+block.Labels[0]] = true
			if source := literal(block.Body, "source"); strings.HasPrefix(source, ".") {
				called = append(called, path.Join(f.path, source))
			}
		case block.Type == "terraform":
			for _, inner := range block.Body.Blocks {
				f.addBackend(strings.Join(inner.Labels, ""), inner.Body)
			}
		}
	}
	return called
}

// addBackend notes where a backend or cloud block keeps its state, if it says so in plain text.
func (f *codeFolder) addBackend(kind string, body *hclsyntax.Body) {
	bucket, key, organisation := literal(body, "bucket"), literal(body, "key"), literal(body, "organization")
	switch {
	case kind == "s3" && key != "" && bucket != "":
		f.backends = append(f.backends, "s3://"+bucket+"/"+key)
	case kind == "s3" && key != "":
		f.backends = append(f.backends, key)
	case kind == "local" && literal(body, "path") != "":
		f.backends = append(f.backends, path.Join(f.path, literal(body, "path")))
	case organisation != "":
		for _, workspaces := range body.Blocks {
			f.backends = append(f.backends, "tfc://"+organisation+"/"+literal(workspaces.Body, "name"))
		}
	}
}

// liftBackends gives the settings in a folder such as stack/backends to the code above it.
func (c checkout) liftBackends() {
	for _, f := range c {
		above := f
		for len(above.blocks) == 0 && above.path != above.top {
			above = c[path.Dir(above.path)]
		}
		if above != f {
			above.backends, f.backends = append(above.backends, f.backends...), nil
		}
	}
}

// parse gives an empty body for a file that is too large, unreadable or not HCL.
func parse(ctx context.Context, file string) *hclsyntax.Body {
	if body, ok := code.ReadNative(ctx, blob.Finder{}, file); ok {
		return body
	}
	return &hclsyntax.Body{}
}

// literal gives an attribute that is written as plain text, or "".
func literal(body *hclsyntax.Body, name string) string {
	attribute, ok := body.Attributes[name]
	if !ok {
		return ""
	}
	quoted, ok := attribute.Expr.(*hclsyntax.TemplateExpr)
	if !ok || !quoted.IsStringLiteral() {
		return ""
	}
	value, _ := quoted.Value(nil)
	if value.Type() != cty.String {
		return ""
	}
	return value.AsString()
}
