package statesource

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/driftledger/driftledger/internal/adapter/blob"
	"github.com/driftledger/driftledger/internal/change/tenure"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/terraform"
	"github.com/driftledger/driftledger/internal/terraform/state"
)

// Find lists every configured state, and those of --state, each under a name of its own and in name order.
// A bad path, a glob that matches nothing, or code that cannot be read is an error.
func (l Loader) Find(ctx context.Context, cfg *config.Config, extra []string) ([]tenure.Source, error) {
	sources, missing, err := l.Search(ctx, cfg, extra)
	if len(missing) > 0 {
		return nil, missing[0].Err
	}
	if err != nil {
		return nil, err
	}
	return sources, l.checkCode(ctx, sources)
}

// Missing is a configured entry that gave no state, or a state that is too large or has another's name.
type Missing struct {
	// Name is the state's, or the entry's source if that stands for many.
	Name, Location string
	Entry          int // its place in the configuration's states
	Err            error
}

// Search is Find for a caller that goes on past what is missing. It reads no code. It fails only for a bad --state.
func (l Loader) Search(ctx context.Context, cfg *config.Config, extra []string) (sources []tenure.Source, missing []Missing, _ error) {
	all := configured(cfg)
	for _, path := range extra {
		all = append(all, given(path))
	}
	f := finder{files: l.Files, hcp: l.HCP, workspaces: map[string][]blob.File{}}
	seen, named := map[string]bool{}, map[string]string{}
	for entry, p := range all {
		files, err := f.list(ctx, p)
		switch {
		case err != nil && (p.byPath || ctx.Err() != nil):
			return nil, missing, err
		case err != nil && p.literal():
			missing = append(missing, Missing{p.state(cfg, filling{path: p.text}).Name, p.text, entry, err})
		case err != nil:
			missing = append(missing, Missing{p.entry.Source, p.text, entry, err})
		}
		for _, file := range files {
			place, err := identity(file.Name)
			if err != nil {
				return nil, missing, err
			}
			if seen[place] {
				continue
			}
			seen[place] = true
			s, _ := all.at(cfg, file.Name) // p matches it, if no other does
			switch other, taken := named[s.Name]; {
			case file.Size > terraform.MaxSize:
				missing = append(missing, Missing{s.Name, s.Location, entry, fmt.Errorf("read state %s: %w", file.Name, state.ErrTooLarge)})
			case taken:
				missing = append(missing, Missing{s.Name, s.Location, entry, fmt.Errorf(
					"%s and %s would both be the state %q: give one of them an entry with a name of its own", other, s.Location, s.Name)})
			default:
				named[s.Name] = s.Location
				sources = append(sources, s)
			}
		}
	}
	// Of two files with one name neither is read, or the first would take the other's place.
	sources = slices.DeleteFunc(sources, func(s tenure.Source) bool {
		return slices.ContainsFunc(missing, func(m Missing) bool { return m.Name == s.Name })
	})
	slices.SortFunc(sources, func(a, b tenure.Source) int { return strings.Compare(a.Name, b.Name) })
	return sources, missing, nil
}

// At gives the configured state that is kept at an s3:// or tfc:// location, if one is.
func At(cfg *config.Config, location string) (tenure.Source, bool) {
	return configured(cfg).at(cfg, location)
}

// identity is the same for every spelling of one file's path.
func identity(location string) (string, error) {
	if config.IsURL(location) {
		return location, nil
	}
	path, err := filepath.Abs(location)
	if err != nil {
		return "", fmt.Errorf("find state %s: %w", location, err)
	}
	return path, nil
}

type finder struct {
	files      blob.Finder
	hcp        Workspaces
	workspaces map[string][]blob.File // by bucket, which is listed once however many entries are in it
}

func (f finder) glob(ctx context.Context, p *pattern) ([]blob.File, error) {
	switch {
	case !config.IsURL(p.text) || strings.HasPrefix(p.text, s3Scheme):
		return f.files.Glob(ctx, p.glob())
	case !strings.HasPrefix(p.text, hcpScheme):
		return nil, fmt.Errorf("%s: only files, s3:// and tfc:// can be read: save it with `terraform state pull`, and give that file", p.text)
	case f.hcp == nil:
		return nil, fmt.Errorf("%s: %w", p.text, errNoHCP)
	}
	locations, err := f.hcp.Glob(ctx, p.glob())
	files := make([]blob.File, len(locations))
	for i, location := range locations {
		files[i].Name = location
	}
	return files, err
}

func (f finder) list(ctx context.Context, p *pattern) ([]blob.File, error) {
	files, err := f.glob(ctx, p)
	if err != nil {
		return nil, fmt.Errorf("find states: %w", err)
	}
	if bucket, _, ok := splitS3(p.text); ok {
		if _, listed := f.workspaces[bucket]; !listed {
			if f.workspaces[bucket], err = f.files.Glob(ctx, s3Scheme+bucket+"/"+workspacePrefix+"*"); err != nil {
				return nil, fmt.Errorf("find workspaces: %w", err)
			}
		}
		files = append(files, f.workspaces[bucket]...)
	}
	files = slices.DeleteFunc(files, func(file blob.File) bool {
		_, ok := p.match(file.Name)
		return !ok
	})
	switch {
	case len(files) > 0:
		return files, nil
	case p.literal():
		return nil, fmt.Errorf("state %s: %w", p.text, os.ErrNotExist)
	case strings.HasPrefix(p.text, hcpScheme):
		return nil, fmt.Errorf("no workspace matches %s (those with no state yet, or hidden from the token, are left out)", p.text)
	}
	return nil, fmt.Errorf("no state matches %s (lock files and backups are left out)", p.text)
}

// List gives the configured states that can be found, and tells Warn of the rest.
func (l Loader) List(ctx context.Context, cfg *config.Config) ([]tenure.Source, error) {
	sources, missing, err := l.Search(ctx, cfg, nil)
	for _, m := range missing {
		if len(sources) == 0 {
			return nil, m.Err
		}
		if l.Warn != nil {
			l.Warn(m.Err.Error())
		}
	}
	return sources, err
}
