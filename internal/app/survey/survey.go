// Package survey gathers what a trail and its states show of an estate, and drafts a first configuration from it.
package survey

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/driftledger/driftledger/internal/app/scan"
	"github.com/driftledger/driftledger/internal/catalog"
	"github.com/driftledger/driftledger/internal/change/effect"
	"github.com/driftledger/driftledger/internal/change/origin"
	"github.com/driftledger/driftledger/internal/change/ownership"
	"github.com/driftledger/driftledger/internal/change/tenure"
	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/config"
)

// Survey keeps counts by role, account and state, and no record. It is not safe for concurrent use.
type Survey struct {
	roles    map[string]*role // by ARN without the path, which an AssumeRole request may leave out
	accounts map[string]int   // changes
	states   []state
}

type role struct {
	arn                           string
	changes, terraform, byPeople  int
	calls, tools, sessions        tally
	people, subjects, parentRoles tally
}

type state struct {
	name, source      string
	resources         int
	accounts, regions tally
	owners            map[string]tally // the values of each tag key that names a team
}

// New starts an empty survey.
func New() *Survey { return &Survey{roles: map[string]*role{}, accounts: map[string]int{}} }

var (
	terraformTools = []string{"Terraform", "OpenTofu", "Terragrunt"}
	// ownerKeys are the tag keys that name a team, likeliest first.
	ownerKeys = []string{"team", "owner", "squad", "department"}
	varying   = regexp.MustCompile(`[0-9a-f]{8}(-?[0-9a-f]+)*|[0-9]+`)
	accountID = regexp.MustCompile(`^[0-9]{12}$`)
)

// Record counts one record.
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
	if verdict.Actor.Person {
		used.byPeople++
		used.people.add(verdict.Actor.Name)
		return
	}
	used.calls.add(call.Prefix + ":" + call.Name)
	if slices.Contains(terraformTools, verdict.Tool) {
		used.terraform++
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

// State counts one state. source is its location, as the configuration is to spell it.
func (s *Survey) State(name, source string, claims []ownership.Claim) {
	st := state{name: name, source: source, resources: len(claims), owners: map[string]tally{}}
	for i := range claims {
		c := &claims[i]
		if accountID.MatchString(c.Account) {
			st.accounts.add(c.Account)
			s.accounts[c.Account] += 0
		}
		st.regions.add(c.Region)
		for key, value := range c.Tags {
			// Braces would be read as a capture, and outer spaces are dropped.
			if slices.Contains(ownerKeys, strings.ToLower(key)) && !strings.ContainsAny(value, "{}") && value == strings.TrimSpace(value) {
				values := st.owners[key]
				values.add(value)
				st.owners[key] = values
			}
		}
	}
	s.states = append(s.states, st)
}

func lastPart(arn string) string { return arn[strings.LastIndexByte(arn, '/')+1:] }

// tallySize bounds memory where every value differs, as session names may.
const tallySize = 500

// tally counts the first tallySize distinct values that are not empty.
type tally map[string]int

func (t *tally) add(value string) {
	if *t == nil {
		*t = tally{}
	}
	if value != "" && ((*t)[value] > 0 || len(*t) < tallySize) {
		(*t)[value]++
	}
}

// ranked lists the values, commonest first.
func (t tally) ranked() []string {
	return slices.SortedFunc(maps.Keys(t), func(a, b string) int { return cmp.Or(t[b]-t[a], cmp.Compare(a, b)) })
}

// DraftFrom reads states and records, and drafts the configuration that is to be kept in a file.
func DraftFrom(ctx context.Context, scanner scan.Scanner, found scan.Inputs, file string) (Draft, scan.Reading, error) {
	seen := New()
	err := scanner.EachState(ctx, found.States, func(v tenure.Version) {
		seen.State(v.Name, relativeTo(filepath.Dir(file), v.Location), v.Claims)
	})
	if err != nil {
		return Draft{}, scan.Reading{}, err
	}
	read, err := scanner.Each(ctx, found, seen.Record)
	if err != nil {
		return Draft{}, read, err
	}
	draft := seen.Draft()
	if _, err := config.Parse(file, []byte(draft.Text)); err != nil {
		return Draft{}, read, fmt.Errorf("the draft would not be valid, so it was not written: %w", err)
	}
	return draft, read, nil
}

// relativeTo respells a relative path for a configuration that is kept in dir.
func relativeTo(dir, location string) string {
	if strings.Contains(location, "://") || filepath.IsAbs(location) {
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
