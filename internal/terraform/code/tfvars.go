package code

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// assignments are what variable files give the root module's variables.
type assignments struct {
	values map[string]hcl.Expression
	// incomplete means that a file could not be read, so any variable not in values may have been in it.
	incomplete bool
}

func newAssignments() assignments { return assignments{values: map[string]hcl.Expression{}} }

// forget takes note of a file that could not be read, which may have set any variable.
func (all *assignments) forget() {
	clear(all.values)
	all.incomplete = true
}

// addAutomatic reads the files that Terraform loads by itself. Later files win.
// Nobody asked for these, which may well be encrypted, so one that is malformed is no error.
func (all *assignments) addAutomatic(ctx context.Context, files Files, work workingFolder) error {
	for _, name := range automaticFiles(sortedKeys(work.files)) {
		text, err := readText(ctx, files, work.files[name])
		if err != nil && !unreadable(err) {
			return err
		}
		if err != nil || all.add(work.files[name], text) != nil {
			all.forget()
		}
	}
	return nil
}

// addNamed reads a root's VarFiles.
func (all *assignments) addNamed(ctx context.Context, files Files, root Root) error {
	for _, name := range root.VarFiles {
		name = join(root.Folder, name)
		text, err := readText(ctx, files, name)
		if err != nil {
			return fmt.Errorf("read the variable file %s (`var_files` is relative to `code`): %w", name, err)
		}
		if err := all.add(name, text); err != nil {
			return err
		}
	}
	return nil
}

func automaticFiles(names []string) []string {
	var first, auto []string
	for _, name := range names {
		switch native := strings.TrimSuffix(name, ".json"); {
		case native == "terraform.tfvars":
			first = append(first, name)
		case strings.HasSuffix(native, ".auto.tfvars"):
			auto = append(auto, name)
		}
	}
	return append(first, auto...)
}

// add reads one file. Its error leaves out the parser's words, which may quote a secret.
func (all *assignments) add(name string, text []byte) error {
	file, faults := parse(name, text)
	if !faults.HasErrors() {
		var arguments hcl.Attributes
		arguments, faults = file.JustAttributes()
		for variable, argument := range arguments {
			all.values[variable] = argument.Expr
			if native, ok := argument.Expr.(hclsyntax.Expression); ok && len(native.Variables()) > 0 {
				faults = append(faults, &hcl.Diagnostic{Severity: hcl.DiagError, Subject: &argument.Range})
			}
		}
	}
	if place, fault := firstFault(name, faults); fault != nil {
		return fmt.Errorf("%s: not a valid variable file: it must give each name one constant value, as in region = \"eu-west-1\"", place)
	}
	return nil
}

// unreadable tells a file that will be refused every time from a failure that may pass.
func unreadable(err error) bool {
	return errors.Is(err, fs.ErrPermission) || errors.Is(err, fs.ErrNotExist) || errors.Is(err, errTooLarge)
}
