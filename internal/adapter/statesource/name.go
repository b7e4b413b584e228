package statesource

import (
	"cmp"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/driftledger/driftledger/internal/config"
)

// state fills in the entry's captures. What they yield is dropped unless the configuration knows it.
func (p *pattern) state(cfg *config.Config, f filling) config.State {
	pairs, fill := p.captured(f), p.filler(f)
	s := p.entry
	s.Name, s.Source = p.name(f, fill), cmp.Or(s.Source, p.text)
	s.Region, s.Code = fill(s.Region), cfg.Path(fill(s.Code))
	s.Workspace = cmp.Or(f.workspace, fill(s.Workspace))
	s.Repository, s.RepositoryFolder = fill(s.Repository), fill(s.RepositoryFolder)
	s.Encryption = s.Encryption.Filled(fill)
	s.VarFiles = slices.Clone(s.VarFiles)
	for i, name := range s.VarFiles {
		s.VarFiles[i] = fill(name)
	}
	s.Variables = maps.Clone(s.Variables)
	for name, value := range s.Variables {
		s.Variables[name] = value.Replace(pairs...)
	}
	s.Owner = fill(s.Owner)
	if s.Owner != p.entry.Owner {
		owner, _ := cfg.Owner(s.Owner)
		s.Owner = owner.Name
	}
	s.Account = fill(s.Account)
	if s.Account != p.entry.Account {
		s.Account = accountID(cfg, s.Account)
	}
	s.Pipeline = nil
	for _, written := range p.entry.Pipeline {
		name := fill(written)
		if name == written || slices.ContainsFunc(cfg.Pipelines, func(known config.Pipeline) bool { return known.Name == name }) {
			s.Pipeline = append(s.Pipeline, name)
		}
	}
	return s
}

// captured lists each capture, followed by its value.
func (p *pattern) captured(f filling) (pairs []string) {
	for i, hole := range p.holes {
		if hole != star {
			pairs = append(pairs, hole, f.values[i])
		}
	}
	return pairs
}

func (p *pattern) filler(f filling) func(string) string {
	return strings.NewReplacer(p.captured(f)...).Replace
}

// name is the entry's name followed by whatever it leaves out of the location, or else a part of the path.
func (p *pattern) name(f filling, fill func(string) string) string {
	var name string
	switch {
	case p.entry.Name != "":
		name = fill(p.entry.Name)
		for i, hole := range p.holes {
			if hole == star || !strings.Contains(p.entry.Name, hole) && slices.Index(p.holes, hole) == i {
				name += "/" + filepath.ToSlash(f.values[i])
			}
		}
		name = trim(name)
	case strings.HasPrefix(f.path, hcpScheme) && (p.byPath || p.literal()):
		name = strings.TrimPrefix(f.path, hcpScheme)
	case p.byPath:
		name = trim(strings.TrimPrefix(filepath.ToSlash(f.path), s3Scheme))
	case p.literal():
		name = trim(strings.TrimPrefix(path.Clean(filepath.ToSlash(p.entry.Source)), path.Clean(s3Scheme)+"/"))
	default:
		fixed := filepath.ToSlash(p.literals[0])
		name = trim(filepath.ToSlash(f.path)[strings.LastIndexByte(fixed, '/')+1:])
	}
	if f.workspace != "" {
		name += ":" + f.workspace
	}
	return name
}

func trim(name string) string { return strings.TrimSuffix(name, ".tfstate") }

// accountID takes an account's id or its configured name, and gives "" for anything else.
func accountID(cfg *config.Config, account string) string {
	if len(account) == 12 && strings.Trim(account, "0123456789") == "" {
		return account
	}
	var found string
	for id, name := range cfg.Accounts {
		if name == account {
			if found != "" {
				return ""
			}
			found = id
		}
	}
	return found
}
