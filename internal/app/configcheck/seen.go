package configcheck

import (
	"maps"
	"slices"

	"github.com/driftledger/driftledger/internal/catalog"
	"github.com/driftledger/driftledger/internal/change/edit"
	"github.com/driftledger/driftledger/internal/change/ownership"
	"github.com/driftledger/driftledger/internal/change/target"
	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/config"
)

// Seen is what rules are compared with. What was not read is not checked.
type Seen struct {
	// Locations are those of the configured states.
	Locations        []string
	Trail, States    bool // whether each was read, in full
	Roles, Addresses []string

	accounts, tagKeys set
}

// Claim notes a managed resource's address, account and tag keys.
func (s *Seen) Claim(c *ownership.Claim) {
	s.Addresses = append(s.Addresses, c.Address)
	s.accounts.add(c.Account)
	for key := range c.Tags {
		s.tagKeys.add(key)
	}
}

// Record notes a record's account, and the keys of the tags that it sets or removes.
func (s *Seen) Record(r *cloudtrail.Record) {
	s.accounts.add(r.Account())
	call := catalog.Lookup(r.Source, r.Name)
	naming := target.Of(r, call)
	for _, t := range naming.Targets {
		for key := range edit.Tags(edit.Input{Record: r, Call: call, Action: naming.Action, Target: t}) {
			s.tagKeys.add(key)
		}
	}
}

// unseen checks a rule's accounts and tag keys. That takes both the states and a trail, since a rule may be meant
// for resources that only one of them shows, and at least one account: with none, there is nothing to compare.
func (c *checker) unseen(at string, m config.Match) {
	if !c.seen.States || !c.seen.Trail || len(c.seen.accounts) == 0 {
		return
	}
	for i, account := range m.Accounts {
		if !c.seen.accounts[account] {
			c.warn(index(at+".accounts", i), "no state or write in the input has the account %q; %s", account,
				config.Suggest(account, c.seen.accounts.sorted(), "check its digits, or give its trail too"))
		}
	}
	for _, key := range slices.Sorted(maps.Keys(m.Tags)) {
		if !c.seen.tagKeys[key] {
			c.warn(at+".tags."+key, "no state or write in the input has the tag key %q; %s", key,
				config.Suggest(key, c.seen.tagKeys.sorted(), "check its spelling and letter case"))
		}
	}
}

// set holds strings that are not empty.
type set map[string]bool

func (s *set) add(value string) {
	if *s == nil {
		*s = set{}
	}
	if value != "" {
		(*s)[value] = true
	}
}

func (s *set) sorted() []string { return slices.Sorted(maps.Keys(*s)) }
