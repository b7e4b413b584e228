// Package preset knows what common controllers do, so that one line of configuration can trust a role with just that.
//
// A preset only narrows trust that a role has been given. Nothing that a caller chooses can earn any.
package preset

import (
	"slices"
	"strings"

	"github.com/driftledger/driftledger/internal/base/input"
)

// Preset is the work of one controller.
type Preset struct {
	Name string
	// Roles are patterns for its roles' names, where AWS chooses them.
	Roles []string

	// senders, if set, are the AWS services that must have sent the call.
	senders patterns
	// marks are what the controller leaves in its user agent, its requests or its role's usual name, in
	// lower case and without punctuation. They serve only to propose the preset.
	marks  []string
	grants []grant
}

// grant allows some calls on resources that no state holds. Its other fields narrow or extend that.
type grant struct {
	calls patterns // by IAM's names
	kinds patterns // if set, the IAM resource types
	names patterns // if set, the resources' names

	// parts are the parts that it may add to or remove from a managed resource, unless an instance holds the part itself.
	parts patterns
	// settings are those that it may change on a managed resource.
	settings patterns
	// request, if set, must accept the request before either of those applies.
	request func([]byte) bool
}

// Call is what a preset asks of a record.
type Call struct {
	Name    string // service:Call, by IAM's name for the service
	Sender  string // the AWS service that sent it, if one did
	Request []byte // nil if some of it is missing
}

// Holding is how Terraform holds the thing that a call changed.
type Holding int

// The holdings.
const (
	Unmanaged Holding = iota
	InManaged         // no instance holds it, but one holds the resource that it is a part of
	Managed
)

// Resource is what a preset asks of one resource. That of an unresolved write is empty.
type Resource struct {
	Kind    string // the IAM resource type
	Name    string // its id or, for a DNS record, its name and type
	Holding Holding
	// Edited lists the settings that the call changed.
	Edited []string
}

// Named finds a preset.
func Named(name string) (*Preset, bool) {
	i := slices.IndexFunc(All, func(p *Preset) bool { return p.Name == name })
	if i < 0 {
		return nil, false
	}
	return All[i], true
}

// Names lists the presets.
func Names() []string {
	names := make([]string, len(All))
	for i, p := range All {
		names[i] = p.Name
	}
	return names
}

// Lists reports whether the controller makes a call at all, given as service:Call.
func (p *Preset) Lists(call string) bool {
	return slices.ContainsFunc(p.grants, func(g grant) bool { return g.calls.match(call) })
}

// Covers reports whether the controller makes a call on each of these resources, of which there must be one.
func (p *Preset) Covers(c Call, resources []Resource) bool {
	beyond := func(r Resource) bool {
		return !slices.ContainsFunc(p.grants, func(g grant) bool { return g.covers(c, r) })
	}
	return len(resources) > 0 && p.senders.allow(c.Sender) && !slices.ContainsFunc(resources, beyond)
}

func (g grant) covers(c Call, r Resource) bool {
	unresolved := r.Name == ""
	switch {
	case !g.calls.match(c.Name), !g.names.allow(r.Name), !unresolved && !g.kinds.allow(r.Kind):
		return false
	case r.Holding == Unmanaged:
		return true
	case g.request != nil && !g.request(c.Request):
		return false
	}
	allowed := g.settings
	if r.Holding == InManaged {
		allowed = slices.Concat(g.settings, g.parts)
	}
	return len(allowed) > 0 && !slices.ContainsFunc(r.Edited, func(setting string) bool { return !allowed.match(setting) })
}

// Resembles reports whether a caller looks like the controller, by its role's name and any other texts of its record.
// The caller chooses all of those, so this is a reason to propose the preset and never to trust.
func (p *Preset) Resembles(role string, texts ...string) bool {
	if len(p.Roles) > 0 {
		return patterns(p.Roles).match(role)
	}
	plain := withoutPunctuation.Replace(strings.ToLower(role + " " + strings.Join(texts, " ")))
	return slices.ContainsFunc(p.marks, func(mark string) bool { return strings.Contains(plain, mark) })
}

var withoutPunctuation = strings.NewReplacer("-", "", "_", "", ".", "", ":", "", `"`, "")

// patterns match in any letter case, with * for any characters.
type patterns []string

func (ps patterns) match(value string) bool {
	value = strings.ToLower(value)
	return slices.ContainsFunc(ps, func(p string) bool { return input.Match(strings.ToLower(p), value) })
}

// allow is match for a condition that need not be set.
func (ps patterns) allow(value string) bool { return len(ps) == 0 || ps.match(value) }

// calls spells the calls of one service.
func calls(service string, names ...string) patterns {
	spelled := make(patterns, len(names))
	for i, name := range names {
		spelled[i] = service + ":" + name
	}
	return spelled
}
