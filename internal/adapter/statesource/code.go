package statesource

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/driftledger/driftledger/internal/base/parallel"
	"github.com/driftledger/driftledger/internal/change/tenure"
	"github.com/driftledger/driftledger/internal/terraform/code"
	"github.com/driftledger/driftledger/internal/terraform/state"
)

var errNoCode = errors.New("it is read without its code, so ignore_changes is not known")

// Code reads a state's code and variable files. A state with none gives a Code that knows nothing.
// The error never matches fs.ErrNotExist, which is kept for a state that is gone.
func (l Loader) Code(ctx context.Context, s tenure.Source) (*code.Code, error) {
	if s.Code == "" {
		return &code.Code{}, nil
	}
	code, err := code.Read(ctx, l.Files, Root(s))
	if err != nil && s.CodeIsLocal && l.outOfReach(ctx, s.Code) {
		return nil, fmt.Errorf("the code of state %s is in a local folder, which a configuration in S3 cannot lead to: %w", s.Name, errNoCode)
	}
	if err != nil && s.CodeCaptured && l.absent(ctx, s.Code) {
		return nil, fmt.Errorf("state %s has no code at %s: %w", s.Name, s.Code, errNoCode)
	}
	if err != nil {
		return nil, fmt.Errorf("read the code of state %s: %s", s.Name, err.Error())
	}
	return code, nil
}

// Root says where a source's code is.
func Root(s tenure.Source) code.Root {
	return code.Root{Folder: s.Code, VarFiles: s.VarFiles, Variables: Inputs(s, nil).Variables, RepositoryFolder: s.RepositoryFolder}
}

// CodeOf gives the code of the sources by their names, reading each when it is asked for.
// Code that cannot be read is reported to Warn, and is nil.
func (l Loader) CodeOf(ctx context.Context, sources []tenure.Source) func(state string) *code.Code {
	byName := make(map[string]tenure.Source, len(sources))
	for _, source := range sources {
		byName[source.Name] = source
	}
	return func(state string) *code.Code {
		found, err := l.Code(ctx, byName[state])
		if err != nil && l.Warn != nil {
			l.Warn(err.Error())
		}
		return found
	}
}

// Inputs gives what the source's code is evaluated with, for one version of its state.
func Inputs(s tenure.Source, state *state.State) code.Inputs {
	in := code.Inputs{State: state, Workspace: s.Workspace, Variables: map[string]string{}}
	for name, value := range s.Variables {
		in.Variables[name] = value.JSON()
	}
	return in
}

// checkCode reads each code folder once for each list of variable files,
// and names every one that is broken, or missing though named outright.
func (l Loader) checkCode(ctx context.Context, sources []tenure.Source) error {
	seen := map[string]bool{"": true}
	distinct := slices.DeleteFunc(slices.Clone(sources), func(s tenure.Source) bool {
		read := strings.Join(append([]string{s.Code}, s.VarFiles...), "\x00")
		repeated := seen[read]
		seen[read] = true
		return repeated
	})
	faults, err := parallel.Map(ctx, distinct, func(ctx context.Context, s tenure.Source) (fault, _ error) {
		if _, err := l.Code(ctx, s); !errors.Is(err, errNoCode) {
			fault = err
		}
		return fault, ctx.Err()
	})
	return cmp.Or(err, errors.Join(faults...))
}

// absent reports that a folder certainly holds nothing.
func (l Loader) absent(ctx context.Context, folder string) bool {
	files, err := l.Files.Glob(ctx, strings.TrimSuffix(folder, "/")+"/*")
	return err == nil && len(files) == 0
}

// outOfReach reports that a folder holds nothing, or may not be listed.
func (l Loader) outOfReach(ctx context.Context, folder string) bool {
	files, err := l.Files.Glob(ctx, strings.TrimSuffix(folder, "/")+"/*")
	return errors.Is(err, fs.ErrPermission) || err == nil && len(files) == 0
}
