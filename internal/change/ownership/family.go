package ownership

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/driftledger/driftledger/internal/terraform/setting"
)

// Identity stands for the resource that a claim is on. It stays the same when the resource moves to
// another address or state.
type Identity string

// Identity is empty for a nil claim.
func (c *Claim) Identity() Identity {
	if c == nil {
		return ""
	}
	name := cmp.Or(c.ARN, c.ID)
	if name == "" {
		name = fmt.Sprint(c.lastingIdentifiers()) // which prints a map in order
	}
	sum := sha256.Sum256([]byte(c.Type + "\x00" + c.Account + "\x00" + c.Region + "\x00" + name))
	return Identity(hex.EncodeToString(sum[:8]))
}

// lastingIdentifiers leaves out the list of an instance that lists all of a whole's parts. It stays the same instance as those come and go.
func (c *Claim) lastingIdentifiers() map[string]string {
	if !strings.HasSuffix(c.Type, "_exclusive") {
		return c.Identifiers
	}
	lasting := maps.Clone(c.Identifiers)
	maps.DeleteFunc(lasting, func(name, _ string) bool {
		h, _ := c.Values.Holder(c.Type, name)
		return h.Exclusive
	})
	return lasting
}

// Family is the instances that have a say in one resource's settings.
type Family struct {
	// Holder is the instance that a call joined to, and Whole the one that it is a part of, or Holder
	// itself. Either's Claim may be nil.
	Holder, Whole Candidate
	// Others may hold any claims. Those that are parts of Whole count.
	Others []Candidate
}

// Parts yields the instances that are parts or settings of the whole.
func (f Family) Parts(yield func(Candidate) bool) {
	if f.Whole.Claim == nil {
		return
	}
	for _, c := range f.Others {
		if c.Claim != nil && !c.Deposed && c.PartOf(f.Whole.Claim) && !yield(c) {
			return
		}
	}
}

// Manager is the instance whose code decides one setting.
type Manager struct {
	Candidate
	setting.Holding
	Path string
}

// Manager finds the instance that decides a setting. A rule, a route or an attachment is decided by an
// instance of its own, else by one that lists all there may be, else by its whole.
func (f Family) Manager(path string) (Manager, bool) {
	holds := func(c Candidate) (Manager, bool) {
		if c.Claim == nil {
			return Manager{}, false
		}
		h, ok := c.Values.Holder(c.Type, path)
		return Manager{c, h, path}, ok
	}
	if setting.Shared(path) {
		var exclusive Manager
		for part := range f.Parts {
			switch m, ok := holds(part); {
			case !ok:
			case m.Exclusive:
				exclusive = m
			case m.Argument == "" || m.Value() != setting.Absent:
				return m, true
			}
		}
		if exclusive.Claim != nil {
			return exclusive, true
		}
	}
	if m, ok := holds(f.Holder); ok {
		return m, true
	}
	return holds(f.Whole)
}

// RuleLists gives the managers of a security group's inbound and outbound rules, where it has any. They
// decide a rule that a call names only by its id, which does not say which way the rule points.
func (f Family) RuleLists(path string) []Manager {
	if !setting.Under(path, "rule") || f.Whole.Claim == nil || !strings.HasSuffix(f.Whole.Type, "_security_group") {
		return nil
	}
	var lists []Manager
	for _, direction := range [...]string{"ingress", "egress"} {
		if m := (Manager{f.Whole, setting.Holding{Argument: direction}, direction}); m.Value() != setting.Absent {
			lists = append(lists, m)
		}
	}
	return lists
}

// Value is what the manager's state holds for the setting.
func (m Manager) Value() setting.Value { return m.normal(m.Claim.Value(m.Path)) }

// Intent is what the code, as last read, wants of the setting.
func (m Manager) Intent() setting.Intent {
	intent := m.Code.Intent(m.Type, m.Path, m.Holding)
	if m.Code == nil && slices.ContainsFunc(m.Ignores, func(ignored string) bool { return ignored == "*" || setting.Under(m.Path, ignored) }) {
		intent.Treatment = setting.Ignored
	}
	intent.Value = m.normal(intent.Value)
	return intent
}

// Agreed reports whether the state holds the value that the code gives the setting. Code alone may
// be a working copy and a state alone may have taken in drift, but together they show what is wanted.
func (m Manager) Agreed() bool {
	held := m.Value()
	return held.Equals(m.Intent().Value) || held.Equals(m.normal(m.AppliedCode.Intent(m.Type, m.Path, m.Holding).Value))
}

// AppliedValue is the value that the code gave the setting when the state version was written, as far as that is known.
func (m Manager) AppliedValue() setting.Value {
	return m.normal(cmp.Or(m.AppliedCode, m.Code).Intent(m.Type, m.Path, m.Holding).Value)
}

// normal reads a list of rule ids as lacking a rule that has no instance, which would have been the manager.
func (m Manager) normal(v setting.Value) setting.Value {
	if v == setting.Unknown && m.ListsRuleIDs() && m.Code != nil && len(m.Code.Unknown) == 0 {
		return setting.Absent
	}
	return setting.Normal(m.Type, m.Path, v)
}

// ListsRuleIDs reports whether the manager knows a security group's rules only by their ids.
func (m Manager) ListsRuleIDs() bool {
	return m.Exclusive && strings.HasSuffix(m.Type, "_security_group_rules_exclusive") && !setting.Under(m.Path, "rule")
}

// IgnoredPaths is the code's ignore_changes.
func (c *Claim) IgnoredPaths() []string {
	if c.Code == nil {
		return c.Ignores
	}
	return c.Code.Ignores
}

// Coded reports whether the code has a block for the instance.
func (c *Claim) Coded() bool { return c.Code != nil || c.Sets != nil }

// Recoded gives the claim with the code that was applied to it: of its own and an earlier reading's
// of the same state version, the copy that the state agrees with best.
func (c *Claim) Recoded(earlier *Claim) *Claim {
	if earlier == nil || earlier.Identity() != c.Identity() {
		return c
	}
	applied := cmp.Or(earlier.AppliedCode, earlier.Code)
	if applied == nil || reflect.DeepEqual(applied, c.Code) {
		return c
	}
	if c.Code != nil && len(c.Disagreements(c.Code)) < max(1, len(c.Disagreements(applied))) {
		return c
	}
	recoded := *c
	recoded.AppliedCode = applied
	return &recoded
}

// Disagreements lists, in order, the settings for which some code wants another value than the state has.
func (c *Claim) Disagreements(code *setting.Code) (paths []string) {
	if code == nil {
		return nil
	}
	coded := *c
	coded.Code = code
	compare := func(path string) {
		if m, ok := (Family{Holder: Candidate{Claim: &coded}}).Manager(path); ok && m.Value().Differs(m.Intent().Value) {
			paths = append(paths, path)
		}
	}
	for path := range c.Values {
		compare(path)
	}
	for path := range code.Values {
		if _, compared := c.Values[path]; !compared {
			compare(path)
		}
	}
	slices.Sort(paths)
	return paths
}

// StandsAlone reports whether an instance lives inside another and is still a resource in its own right, with a name and
// settings of its own: a user pool's client, or an API's stage. It has its own findings, unlike a rule or an attachment.
func (c *Claim) StandsAlone() bool {
	return c != nil && len(c.Wholes) > 0 && len(c.Names) > 0 && shapeOf(c.Type).standsAlone()
}

// WholeAmong gives the claim that an instance is a part of, if the same state has that. A resource with
// an ARN and a name of its own is a part of none.
func (c Candidate) WholeAmong(others []Candidate) (Candidate, bool) {
	if len(c.Names) == 0 || c.ARN == "" || shapeOf(c.Type).wholeIsTarget() {
		for _, other := range others {
			if other.Claim != nil && other.State == c.State && other.Address != c.Address && c.PartOf(other.Claim) {
				return other, true
			}
		}
	}
	return Candidate{}, false
}

// wholeIsTarget reports whether the calls that change an instance name its whole, though it has an ARN.
func (s *shape) wholeIsTarget() bool {
	return strings.Contains(s.name, "security_group") && s.overridden
}
