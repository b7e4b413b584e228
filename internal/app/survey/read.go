package survey

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/driftledger/driftledger/internal/adapter/statesource"
	"github.com/driftledger/driftledger/internal/app/scan"
	"github.com/driftledger/driftledger/internal/change/tenure"
	"github.com/driftledger/driftledger/internal/config"
)

// Request is what a draft is made from.
type Request struct {
	Found scan.Inputs
	// Given are the locations, folders and globs under which the states were found.
	Given []string
	// Checkouts are the folders in which to look for the states' code.
	Checkouts []string
	// AccountNames are those that Organizations gave, by id.
	AccountNames map[string]string
	// File is where the configuration is to be kept.
	File string
}

// DraftFrom reads states, code and records, and drafts a configuration.
func DraftFrom(ctx context.Context, scanner scan.Scanner, r Request) (Draft, error) {
	s := New()
	for _, top := range r.Checkouts {
		if err := s.checkout.read(ctx, top); err != nil {
			return Draft{}, err
		}
	}
	for _, source := range r.Found.States {
		s.State(source, nil)
	}
	unreadStates := scanner.EachState(ctx, r.Found.States, func(v tenure.Version) { s.State(v.Source, v.Claims) })
	for _, m := range r.Found.Missing {
		unreadStates = errors.Join(unreadStates, m.Err)
	}
	read, err := scanner.Each(ctx, r.Found, s.Record)
	if err := cmp.Or(ctx.Err(), err); err != nil {
		return Draft{}, err
	}
	s.linkCode(ctx, scanner)
	s.nameAccounts(r.AccountNames)

	draft := s.draft(filepath.Dir(r.File), func() []entry { return s.entries(ctx, scanner.Loader, r.Given) })
	if _, err := config.Parse(r.File, []byte(draft.Text)); err != nil {
		return Draft{}, fmt.Errorf("the draft would not be valid, so it was not written: %w", err)
	}
	draft.Unread = errors.Join(unreadStates, read.Err())
	return draft, ctx.Err()
}

// linkCode gives each state its folder in the checkout, unless a scan could not read that.
func (s *Survey) linkCode(ctx context.Context, scanner scan.Scanner) {
	readable := map[string]bool{"": false}
	for _, st := range s.statesByName() {
		folder := s.checkout.codeOf(st)
		if _, tried := readable[folder]; !tried {
			_, err := scanner.Loader.Code(ctx, tenure.Source{State: config.State{Name: st.name, Code: folder}})
			readable[folder] = err == nil
			if err != nil {
				scanner.Warn(fmt.Sprintf("%v; the draft leaves that code out", err))
			}
		}
		if readable[folder] && !strings.ContainsAny(folder, "{}") {
			st.code = folder
		}
	}
}

// entries covers the states with a family for each folder or glob that was given, and one for those that were named one by one.
// A family stands only if it finds just the states that it was made from.
func (s *Survey) entries(ctx context.Context, loader statesource.Loader, given []string) []entry {
	var entries []entry
	left := s.statesByName()
	cover := func(root string) {
		inside := slices.DeleteFunc(slices.Clone(left), func(st *state) bool { return !under(root, st) })
		if len(inside) == 0 {
			return
		}
		f := folder{root: root, ending: stateEnding}
		if slices.ContainsFunc(inside, func(st *state) bool { return !strings.HasSuffix(st.path, stateEnding) }) {
			f.ending = ""
		}
		for _, family := range [][]entry{s.openFamily(f, inside), s.closedFamily(f, inside)} {
			if findsJust(ctx, loader, family, inside) {
				entries = append(entries, family...)
				left = slices.DeleteFunc(left, func(st *state) bool { return under(root, st) })
				return
			}
		}
	}
	for _, location := range given {
		for _, root := range s.rootsOf(location) {
			cover(root)
		}
	}
	if root := commonFolder(left); len(left) >= fewestVariants && strings.Trim(root, "./") != "" && !strings.HasSuffix(root, "//") {
		cover(root)
	}
	var single []entry
	for _, st := range left {
		single = append(single, entryOf(st))
	}
	return append(single, entries...)
}

// rootsOf gives how the paths of a --state's states begin, the widest first. One that names a single state has none.
func (s *Survey) rootsOf(given string) []string {
	if !config.IsURL(given) {
		given = filepath.ToSlash(filepath.Clean(given))
	}
	fixed, _, isGlob := strings.Cut(given, "*")
	switch {
	case isGlob:
		parent, _ := path.Split(fixed)
		return slices.Compact([]string{parent, fixed})
	case given == ".":
		return []string{""}
	case slices.ContainsFunc(s.statesByName(), func(st *state) bool { return st.path == given }):
		return nil
	}
	return []string{strings.TrimSuffix(given, "/") + "/"}
}

func under(root string, st *state) bool {
	if root == "" {
		return filepath.IsLocal(st.location) && !config.IsURL(st.location)
	}
	return strings.HasPrefix(st.path, root)
}

func commonFolder(states []*state) string {
	if len(states) == 0 {
		return ""
	}
	root, _ := path.Split(states[0].path)
	for _, st := range states {
		for !strings.HasPrefix(st.path, root) {
			root, _ = path.Split(strings.TrimSuffix(root, "/"))
		}
	}
	return root
}

// findsJust reports whether some entries find these states, under the names that they have now, and no others.
func findsJust(ctx context.Context, loader statesource.Loader, entries []entry, states []*state) bool {
	cfg := config.Default()
	for _, e := range entries {
		if slices.ContainsFunc(cfg.States, func(earlier config.State) bool { return earlier.Name == e.name }) {
			return false
		}
		cfg.States = append(cfg.States, config.State{Name: e.name, Source: e.source})
	}
	found, err := loader.Find(ctx, cfg, nil)
	return err == nil && slices.EqualFunc(found, states, func(source tenure.Source, st *state) bool {
		return source.Name == st.name && source.Location == st.location
	})
}

// relativeTo respells a relative path for a configuration that is kept in dir.
func relativeTo(dir, location string) string {
	if location == "" || config.IsURL(location) || filepath.IsAbs(location) {
		return location
	}
	from, errFrom := filepath.Abs(dir)
	to, errTo := filepath.Abs(location)
	relative, err := filepath.Rel(from, to)
	if errors.Join(errFrom, errTo, err) != nil {
		return cmp.Or(to, location)
	}
	return filepath.ToSlash(relative)
}
