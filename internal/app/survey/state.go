package survey

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/driftledger/driftledger/internal/catalog"
	"github.com/driftledger/driftledger/internal/change/ownership"
	"github.com/driftledger/driftledger/internal/change/target"
	"github.com/driftledger/driftledger/internal/change/tenure"
	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/terraform"
)

// ownerKeys are the tag keys that name a team, likeliest first.
var ownerKeys = []string{"team", "owner", "squad", "department"}

// state is what is known of one state.
type state struct {
	name, location string
	// path is the location with forward slashes, less any env:/WORKSPACE.
	path              string
	resources         int
	accounts, regions tally
	owners            map[string]tally // the values of each tag key that names a team
	blocks            map[string]bool  // of its root module: "module.vpc", "aws_vpc.main"
	appliers          map[*role]bool

	// What the draft is to give it. The pipelines' names are in order, a line each.
	owner, pipelines, code string
}

// State counts one state. One that could not be read has no claims.
func (s *Survey) State(source tenure.Source, claims []ownership.Claim) {
	st := &state{
		name: source.Name, location: source.Location, resources: len(claims),
		path:   strings.Replace(filepath.ToSlash(source.Location), "/env:/"+source.Workspace+"/", "/", 1),
		owners: map[string]tally{}, blocks: map[string]bool{}, appliers: map[*role]bool{},
	}
	s.states[st.name] = st
	for _, c := range claims {
		if accountID.MatchString(c.Account) {
			st.accounts.add(c.Account)
			s.accounts[c.Account] += 0
		}
		st.regions.add(c.Region)
		st.countOwners(c.Tags)
		st.blocks[rootBlock(c.Address)] = true

		c.Values, c.Tags = nil, nil // a join needs neither, and every state's claims are kept
		for _, key := range c.Keys() {
			s.claims[key] = append(s.claims[key], ownership.Candidate{State: st.name, Claim: &c})
		}
	}
}

func (st *state) countOwners(tags map[string]string) {
	for key, value := range tags {
		// Braces would be read as a capture, and outer spaces are dropped.
		if slices.Contains(ownerKeys, strings.ToLower(key)) && !strings.ContainsAny(value, "{}") && value == strings.TrimSpace(value) {
			values := st.owners[key]
			values.add(value)
			st.owners[key] = values
		}
	}
}

// rootBlock gives the block of the root module that an address comes from.
func rootBlock(address string) string {
	modules, block := terraform.Split(address)
	if modules == "" {
		return block
	}
	outermost, _, _ := strings.Cut(modules, ".")
	return "module." + outermost
}

// applied notes that a role ran Terraform on the states that hold what a call changed.
// To add a part to another state's resource is not to apply that state.
func (s *Survey) applied(by *role, r *cloudtrail.Record, call catalog.Call) {
	if len(s.claims) == 0 {
		return
	}
	naming := target.Of(r, call)
	for _, t := range naming.Targets {
		question := ownership.Question{Record: r, Call: call, Action: naming.Action, Target: t}
		var candidates []ownership.Candidate
		for _, key := range question.Keys() {
			candidates = append(candidates, s.claims[key]...)
		}
		if answer := ownership.Join(question, candidates); answer.Match == ownership.Exact {
			for _, holder := range answer.Holders {
				s.states[holder.State].appliers[by] = true
			}
		}
	}
}

func (s *Survey) statesByName() []*state {
	return slices.SortedFunc(maps.Values(s.states), func(a, b *state) int { return strings.Compare(a.name, b.name) })
}

// pipelinesAmong names the proposed pipelines that applied a state.
func (st *state) pipelinesAmong(pipelineOf map[*role]string) string {
	var names []string
	for r := range st.appliers {
		names = append(names, pipelineOf[r])
	}
	return distinctLines(names)
}

// distinctLines joins the distinct lines of some texts, in order.
func distinctLines(texts []string) string {
	lines := strings.FieldsFunc(strings.Join(texts, "\n"), func(r rune) bool { return r == '\n' })
	slices.Sort(lines)
	return strings.Join(slices.Compact(lines), "\n")
}
