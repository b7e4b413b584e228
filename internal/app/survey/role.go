package survey

import (
	"cmp"
	"slices"

	"github.com/driftledger/driftledger/internal/catalog"
	"github.com/driftledger/driftledger/internal/change/origin"
	"github.com/driftledger/driftledger/internal/change/target"
	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/config/preset"
)

// role is what the records show of one role.
type role struct {
	arn string
	usage
}

// usage is what was done through one role, or through several.
type usage struct {
	changes, terraform, byPeople  int
	calls, tools, sessions        tally
	people, subjects, parentRoles tally
	// presets are those whose controller it resembled.
	presets tally
}

func (u *usage) merge(other *usage) {
	u.changes += other.changes
	u.terraform += other.terraform
	u.byPeople += other.byPeople
	u.calls.merge(other.calls)
	u.tools.merge(other.tools)
	u.sessions.merge(other.sessions)
	u.people.merge(other.people)
	u.subjects.merge(other.subjects)
	u.parentRoles.merge(other.parentRoles)
	u.presets.merge(other.presets)
}

// looksHuman reports whether people made most of the changes, or are all that was seen to assume the role.
func (u *usage) looksHuman() bool {
	if len(u.subjects)+len(u.parentRoles) > 0 {
		return u.byPeople == u.changes
	}
	return 2*u.byPeople > u.changes || u.byPeople == 0 && len(u.people) > 0
}

// comparePresets notes each preset that could cover a change, if the caller also resembles its controller.
func (r *role) comparePresets(record *cloudtrail.Record, call catalog.Call, by origin.Origin) {
	asked := preset.Call{Name: call.Prefix + ":" + call.Name, Sender: origin.SenderOf(record), Request: record.Request}
	for _, p := range preset.All {
		// A stack that holds a service or a load balancer makes a controller's calls, but is none.
		if by == origin.IaC && len(p.Roles) == 0 || !p.Lists(asked.Name) || !p.Resembles(lastPart(r.arn), record.UserAgent, string(record.Request)) {
			continue
		}
		var resources []preset.Resource
		for _, t := range target.Of(record, call).Targets {
			resources = append(resources, preset.Resource{Kind: t.Kind, Name: cmp.Or(t.Part, t.ID)})
		}
		if len(resources) == 0 {
			resources = []preset.Resource{{}}
		}
		if p.Covers(asked, resources) {
			r.presets.add(p.Name)
		}
	}
}

// beyondPresets counts the calls that none of the resembled controllers makes.
func (u *usage) beyondPresets() tally {
	var beyond tally
	for call, n := range u.calls {
		if !slices.ContainsFunc(preset.All, func(p *preset.Preset) bool { return u.presets[p.Name] > 0 && p.Lists(call) }) {
			beyond.addMany(call, n)
		}
	}
	return beyond
}
