package code

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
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

// readAssignments reads the files that Terraform loads by itself, and then the named ones. Later files win.
// Nobody asked for the first kind, which may well be encrypted, so one that is malformed is no error.
func readAssignments(ctx context.Context, files Files, root string, named []string) (assignments, error) {
	all := assignments{values: map[string]hcl.Expression{}}
	names, err := files.List(ctx, root)
	if err != nil {
		return all, err
	}
	for _, name := range automaticFiles(names) {
		name = join(root, name)
		text, err := readText(ctx, files, name)
		if err != nil && !unreadable(err) {
			return all, err
		}
		if err != nil || all.add(name, text) != nil {
			clear(all.values)
			all.incomplete = true
		}
	}
	for _, name := range named {
		name = join(root, name)
		text, err := readText(ctx, files, name)
		if err != nil {
			return all, fmt.Errorf("read the variable file %s (`var_files` is relative to `code`): %w", name, err)
		}
		if err := all.add(name, text); err != nil {
			return all, err
		}
	}
	return all, nil
}

func automaticFiles(names []string) []string {
	var first, auto []string
	for _, name := range slices.Sorted(slices.Values(names)) {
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
func (all assignments) add(name string, text []byte) error {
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
