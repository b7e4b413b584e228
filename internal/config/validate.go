package config

import (
	"maps"
	"slices"
	"strings"
)

// validator checks what the types cannot, and puts account ids in their one form.
type validator struct {
	lines lines
	wrong *mistakes
}

func (v validator) fail(path, format string, args ...any) {
	v.wrong.add(v.lines[path], format, args...)
}

// names holds the line on which each name of one kind is defined.
type names struct {
	kind  string
	lines map[string]int
}

func newNames(kind string) names { return names{kind, map[string]int{}} }

func (v validator) check(c *Config) {
	if c.Version < 0 {
		v.fail("version", "there is no version %d; write version: %d", c.Version, Version)
	}
	v.accounts(c.Accounts)

	pipelines := newNames("pipeline")
	for i, p := range c.Pipelines {
		at := index("pipelines", i)
		v.define(pipelines, at, p.Name)
		v.runs(at, p)
		v.roles(at+".roles", p.Roles)
		v.patterns(at+".sessions", p.Sessions)
		v.patterns(at+".assumed_by", p.AssumedBy)
	}
	v.rules(c)
	owners := newNames("owner")
	for i, o := range c.Owners {
		at := index("owners", i)
		v.define(owners, at, o.Name)
		v.patterns(at+".approvers", o.Approvers)
		if o.DigestOnly.Below != "" {
			c.Owners[i].DigestOnly.Below = oneOf(v, at, "digest_only.below", o.DigestOnly.Below, Levels)
		}
		for j, id := range o.Accounts {
			o.Accounts[j] = v.account(index(at+".accounts", j), id)
		}
	}
	v.refer(owners, "default_owner", c.DefaultOwner)
	v.routes(c, owners, v.sinks(c))

	states := newNames("state")
	for i := range c.States {
		v.state(index("states", i), &c.States[i], states, owners, pipelines)
	}
	v.patterns("modules.approved", c.Modules.Approved)
	for i, m := range c.Modules.Owners {
		at := index("modules.owners", i)
		if m.Owner == "" || len(m.Sources) == 0 {
			v.fail(at, "this entry needs both an owner and sources")
		}
		v.refer(owners, at+".owner", m.Owner)
		v.patterns(at+".sources", m.Sources)
	}
	v.followUp(c)
}

func (v validator) state(at string, s *State, states, owners, pipelines names) {
	// A name that is left out, or holds a capture, is only known once the source has been listed.
	if s.Name != "" && !hasCapture(s.Name) {
		v.define(states, at, s.Name)
	}
	scheme, _, _ := strings.Cut(s.Source, "://")
	switch {
	case s.Source == "":
		v.fail(at, "this state has no source; give a path, s3://bucket/key or tfc://org/workspace")
	case IsURL(s.Source) && scheme != "s3" && scheme != "tfc":
		v.fail(at+".source", "source %q is not a path, s3://bucket/key or tfc://org/workspace", s.Source)
	}
	// filled reports whether a value waits for a capture, and checks that the source will give it.
	filled := func(path, value string) bool {
		for _, capture := range captures(value) {
			if !strings.Contains(s.Source, capture) {
				v.fail(path, "the source has no capture %q; %s", capture, Suggest(capture, captures(s.Source), "add it there"))
			}
		}
		return hasCapture(value)
	}
	v.patterns(at+".exclude", s.Exclude)
	filled(at+".name", s.Name)
	filled(at+".code", s.Code)
	filled(at+".workspace", s.Workspace)
	for i, name := range s.VarFiles {
		filled(index(at+".var_files", i), name)
	}
	if s.Code == "" && (len(s.VarFiles) > 0 || len(s.Variables) > 0 || s.Workspace != "") {
		v.fail(at, "var_files, variables and workspace are for a state's code; give its folder as code")
	}
	v.encryption(at, s)
	filled(at+".repository_folder", s.RepositoryFolder)
	if !filled(at+".repository", s.Repository) {
		v.repository(at, s.Repository)
	}
	if s.Repository != "" && s.Code == "" || s.RepositoryFolder != "" && s.Repository == "" {
		v.fail(at, "repository needs the state's code, and repository_folder needs repository")
	}
	if !filled(at+".owner", s.Owner) {
		v.refer(owners, at+".owner", s.Owner)
	}
	for i, name := range s.Pipeline {
		if path := index(at+".pipeline", i); !filled(path, name) {
			v.refer(pipelines, path, name)
		}
	}
	if s.Account != "" && !filled(at+".account", s.Account) {
		s.Account = v.account(at+".account", s.Account)
	}
	if s.Region != "" && !filled(at+".region", s.Region) && !IsRegion(s.Region) {
		v.fail(at+".region", "%q is not a region code, such as eu-west-1", s.Region)
	}
}

func (v validator) define(known names, entry, name string) {
	first, taken := known.lines[name]
	switch {
	case name == "":
		v.fail(entry, "this %s has no name", known.kind)
	case taken:
		v.fail(entry+".name", "%s %q is already defined on line %d", known.kind, name, first)
	default:
		known.lines[name] = v.lines[entry+".name"]
	}
}

func (v validator) refer(known names, path, name string) {
	if _, ok := known.lines[name]; !ok && name != "" && !v.wrong.full() {
		v.fail(path, "unknown %s %q; %s", known.kind, name,
			Suggest(name, slices.Sorted(maps.Keys(known.lines)), "define it under "+known.kind+"s"))
	}
}

func (v validator) accounts(accounts map[string]string) {
	for _, typed := range slices.Sorted(maps.Keys(accounts)) {
		id := v.account("accounts."+typed, typed)
		if id == typed {
			continue
		}
		if _, taken := accounts[id]; taken {
			v.fail("accounts."+typed, "account %s is named twice", id)
		}
		accounts[id] = accounts[typed]
		delete(accounts, typed)
	}
}

// account gives an id without the hyphens that the console shows in it.
func (v validator) account(path, typed string) string {
	id := strings.ReplaceAll(typed, "-", "")
	if len(id) != 12 || !onlyOf(id, digits) {
		v.fail(path, "%q is not an account id, which has 12 digits, leading zeros included", typed)
		return typed
	}
	return id
}

func (v validator) patterns(path string, globs Globs) {
	for i, pattern := range globs {
		if pattern == "" {
			v.fail(index(path, i), "an empty pattern matches nothing; remove it")
		}
	}
}

func (v validator) roles(path string, globs Globs) {
	for i, pattern := range globs {
		if fix := roleFix(pattern); fix != "" {
			v.fail(index(path, i), "%q is not a role ARN pattern; %s", pattern, fix)
		}
	}
}
