// Package survey gathers what a trail and its states show of an estate, and drafts a first configuration from it.
package survey

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/driftledger/driftledger/internal/catalog"
	"github.com/driftledger/driftledger/internal/change/effect"
	"github.com/driftledger/driftledger/internal/change/origin"
	"github.com/driftledger/driftledger/internal/change/ownership"
	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/config"
)

// Survey keeps counts by role, account and state, and no record. It is not safe for concurrent use.
type Survey struct {
	roles    map[string]*role // by ARN without the path, which an AssumeRole request may leave out
	accounts map[string]int   // changes
	states   map[string]*state
	claims   map[ownership.Key][]ownership.Candidate

	officialNames, folderNames map[string]string // of accounts, by id
	accountsByName             map[string]tally
	checkout                   checkout
}

// New starts an empty survey.
func New() *Survey {
	return &Survey{
		roles: map[string]*role{}, accounts: map[string]int{},
		states: map[string]*state{}, claims: map[ownership.Key][]ownership.Candidate{}, checkout: checkout{},
	}
}

var (
	terraformTools = []string{"Terraform", "OpenTofu", "Terragrunt"}
	varying        = regexp.MustCompile(`[0-9a-f]{8}(-?[0-9a-f]+)*|[0-9]+`)
	accountID      = regexp.MustCompile(`^[0-9]{12}$`)
)

// Record counts one record. It is linked to the states that were counted before it.
func (s *Survey) Record(r *cloudtrail.Record) {
	verdict := origin.Of(r, &config.Config{}, nil)
	if session, ok := origin.SessionOf(r); ok && config.IsRole(session.Role) {
		switch assumed := s.role(session.Role); {
		case r.Name == "AssumeRoleWithWebIdentity":
			assumed.subjects.add(session.By.Name)
		case verdict.Actor.Person:
			assumed.people.add(verdict.Actor.Name)
		default:
			assumed.parentRoles.add(session.By.Role)
		}
	}
	call := catalog.Lookup(r.Source, r.Name)
	outcome, _ := effect.Of(r, call)
	if outcome == effect.Change {
		s.accounts[r.Account()]++
	}
	if !config.IsRole(verdict.Actor.Role) {
		return
	}
	used := s.role(verdict.Actor.Role)
	if len(verdict.Actor.Role) > len(used.arn) {
		used.arn = verdict.Actor.Role
	}
	if outcome != effect.Change || verdict.Origin == origin.Service {
		return
	}
	used.changes++
	used.tools.add(cmp.Or(verdict.Tool, string(verdict.Origin)))
	used.sessions.add(varying.ReplaceAllString(lastPart(r.Identity.ARN), "*"))
	switch {
	case verdict.Actor.Person:
		used.byPeople++
		used.people.add(verdict.Actor.Name)
	case slices.Contains(terraformTools, verdict.Tool):
		used.terraform++
		s.applied(used, r, call)
	default:
		used.calls.add(call.Prefix + ":" + call.Name)
		used.comparePresets(r, call, verdict.Origin)
	}
}

func (s *Survey) role(arn string) *role {
	account, _, _ := strings.Cut(arn, ":role/")
	key := account + "/" + lastPart(arn)
	if s.roles[key] == nil {
		s.roles[key] = &role{arn: arn}
	}
	return s.roles[key]
}

// Roles lists the ARNs of the roles that were used or assumed.
func (s *Survey) Roles() []string {
	var arns []string
	for _, r := range s.roles {
		arns = append(arns, r.arn)
	}
	slices.Sort(arns)
	return arns
}

func lastPart(arn string) string { return arn[strings.LastIndexByte(arn, '/')+1:] }

// tallySize bounds memory where every value differs, as session names may.
const tallySize = 500

// tally counts the first tallySize distinct values that are not empty.
type tally map[string]int

func (t *tally) add(value string) { t.addMany(value, 1) }

func (t *tally) addMany(value string, n int) {
	if *t == nil {
		*t = tally{}
	}
	if value != "" && ((*t)[value] > 0 || len(*t) < tallySize) {
		(*t)[value] += n
	}
}

func (t *tally) merge(other tally) {
	for _, value := range other.ranked() {
		t.addMany(value, other[value])
	}
}

// ranked lists the values, commonest first.
func (t tally) ranked() []string {
	return slices.SortedFunc(maps.Keys(t), func(a, b string) int { return cmp.Or(t[b]-t[a], cmp.Compare(a, b)) })
}

// sole gives the value if there is just one.
func (t tally) sole() string {
	if len(t) != 1 {
		return ""
	}
	return t.ranked()[0]
}
