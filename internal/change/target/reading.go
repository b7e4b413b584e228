package target

import (
	"cmp"
	"slices"

	"github.com/driftledger/driftledger/internal/base/memo"
	"github.com/driftledger/driftledger/internal/catalog"
)

// reading is what a call's name and the catalog tell, before any record of it is seen.
type reading struct {
	noun       string // folded; "" if the name is only a verb
	twoObjects bool   // the name has a preposition
	tagging    bool
	// enrolling is true of RegisterInstancesWithLoadBalancer and its like, which change their second object.
	enrolling  bool
	candidates []ranked // likeliest first
}

// ranked is a candidate for every record of a call.
type ranked struct {
	candidate
	rank int
	// unlisted means that IAM lists other kinds for the call, so this one counts only where a record shows it made.
	unlisted bool
}

var (
	readings       memo.Table[*reading]
	enrollingVerbs = []string{"Add", "Associate", "Deregister", "Disassociate", "Register", "Remove"}
)

func readingOf(call catalog.Call) *reading {
	return readings.GetPair(call.Service, call.Name, func(_, _ string) *reading {
		direct, indirect := objects(call.Noun)
		r := &reading{noun: fold(direct), twoObjects: indirect != ""}
		r.tagging = aboutTags(call.Verb, r.noun)
		r.enrolling = r.twoObjects && !r.tagging && slices.Contains(enrollingVerbs, call.Verb)
		if r.enrolling {
			r.noun = fold(indirect)
			r.tagging = aboutTags(call.Verb, r.noun)
		}
		r.candidates = candidates(call, r.noun)
		return r
	})
}

func aboutTags(verb, noun string) bool {
	return verb == "Tag" || verb == "Untag" || noun == "tag" || noun == "orupdatetag"
}

// candidates orders the kinds that IAM lists for the call, and any other that is the call's noun: for
// a create, IAM often lists only the parent. Where it lists none, the kinds that the name mentions stand in.
func candidates(call catalog.Call, noun string) []ranked {
	resources := slices.Clip(call.Resources)
	for _, k := range catalog.Kinds(call.Prefix) {
		if !slices.ContainsFunc(call.Resources, func(r catalog.Resource) bool { return r.Kind == k }) {
			resources = append(resources, catalog.Resource{Kind: k})
		}
	}
	var all []ranked
	fullNoun := fold(call.Noun)
	for n, r := range resources {
		if r.Setting {
			continue
		}
		if r.Version {
			r.Kind = r.Whole
		}
		c, length := describe(r.Kind), 0
		for i, name := range c.names {
			// A variable is often a borrowed word (an alias's ARN may end in {FunctionName}), so it ranks just lower.
			if f := fitOf(name, noun, fullNoun); f > c.fit {
				c.fit, length = f, 2*min(len(name), len(fullNoun))-i
			}
		}
		other := n >= len(call.Resources)
		unlisted := other && c.fit != equal && len(call.Resources) > 0
		if other && c.fit == unrelated || unlisted && c.fit != qualified {
			continue
		}
		c.subject = c.fit >= qualified
		all = append(all, ranked{c, rank(c, call.Prefix, r.Required)<<8 + length, unlisted})
	}
	slices.SortStableFunc(all, func(a, b ranked) int { return cmp.Compare(b.rank, a.rank) })
	return all
}

func rank(c candidate, prefix string, required bool) int {
	if c.kind.Prefix != prefix && c.fit != equal && !required {
		return 0 // another service's resource, such as a role to assume, is only mentioned
	}
	rank := 1 + 2*int(c.fit)
	if required {
		rank++
	}
	return rank
}
