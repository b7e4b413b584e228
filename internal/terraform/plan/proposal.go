package plan

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/driftledger/driftledger/internal/terraform/setting"
)

// Proposal is a plan that someone means to apply. It may be of any branch and leave resources out, so it is never evidence.
type Proposal struct {
	Plan
	// Scope is Partial, RefreshOnly or DestroysAll, or else empty.
	Scope Inconclusive
	// Forgets holds the addresses that leave the state while their resources stay in AWS.
	Forgets map[string]bool
	// NewInstances lists what the apply would make for the first time, or import.
	NewInstances []NewInstance
}

// NewInstance is an instance that the state does not have yet, with the values that an apply would give it.
type NewInstance struct {
	Type   string
	Values setting.Values
}

// RefersTo reports whether one of the instance's arguments is one of the names.
func (n NewInstance) RefersTo(names ...string) bool { return refersTo(n.Values, names...) }

func refersTo(values setting.Values, names ...string) bool {
	for _, value := range values {
		if slices.ContainsFunc(names, func(name string) bool { return name != "" && setting.Of(name) == value }) {
			return true
		}
	}
	return false
}

// ReadProposal reads a plan of any scope. One with no timestamp is taken to be of now. A plan that failed is refused.
func ReadProposal(in io.Reader, now time.Time) (Proposal, error) {
	doc, err := decode(in)
	if err != nil {
		return Proposal{}, err
	}
	if err := doc.checkKind(); err != nil {
		return Proposal{}, err
	}
	scope, _ := errors.AsType[Inconclusive](doc.checkScope())
	if scope == Errored {
		return Proposal{}, fmt.Errorf("%w, so the plan does not say what an apply would do", Errored)
	}
	at, err := doc.time()
	if err != nil {
		return Proposal{}, err
	}
	p := Proposal{Plan: doc.observe("", cmp.Or(at, now).UTC()), Scope: scope, Forgets: map[string]bool{}}
	p.Exhaustive = p.Exhaustive && scope != Partial
	for c := range managed(doc.Changes) {
		if c.does("forget") {
			p.Forgets[c.Address] = true
		}
		if c.Imported {
			p.NewParts = append(p.NewParts, c.parts()...)
		}
	}
	refreshed := doc.refreshed()
	for c := range managed(doc.Changes) {
		o, found := p.Observations[c.Address], cmp.Or(refreshed[c.Address], refreshed[c.PreviousAddress])
		switch {
		case o == nil:
		case c.Imported, o.Action == Create && !o.Gone:
			p.NewInstances = append(p.NewInstances, NewInstance{c.Type, c.After})
		case found == nil, found.does("delete"):
		case o.Action == Destroy && p.Destroys(c.Address):
			o.Drifted, o.Undoes = found.Altered, doc.lostWith(c, found)
		default:
			o.Undoes = slices.DeleteFunc(o.Undoes, func(path string) bool { return c.spares(found, path) })
		}
	}
	return p, nil
}

// lostWith lists the settings that the refresh found changed in a resource that is to be destroyed.
// It leaves out those that only mirror another instance, as a bucket's policy mirrors its aws_s3_bucket_policy.
func (d *document) lostWith(c, found *change) []string {
	undone, left := c.sortOut(found, nil)
	lost := slices.Concat(undone, left)
	for other := range managed(d.Changes) {
		if other == c || !refersTo(other.Before, c.ID, c.ARN) {
			continue
		}
		lost = slices.DeleteFunc(lost, func(path string) bool {
			if setting.Shared(path) {
				_, listed := other.Before[path]
				return listed
			}
			topic, _, _ := strings.Cut(setting.Attribute(path), "_")
			return strings.HasPrefix(other.Type, c.Type+"_"+topic)
		})
	}
	slices.Sort(lost)
	return lost
}

// spares reports whether the change alters only other members of an argument than those that the refresh found changed.
// It can tell so of an argument whose values are secret, such as a function's environment.
func (c *change) spares(found *change, argument string) bool {
	drifted, planned := found.Members[argument], c.Members[argument]
	if len(drifted) == 0 || len(planned) == 0 || slices.Contains(c.Unknown, argument) {
		return false
	}
	return !slices.ContainsFunc(drifted, func(a string) bool {
		return slices.ContainsFunc(planned, func(b string) bool { return strings.HasPrefix(a, b) || strings.HasPrefix(b, a) })
	})
}

// IsFirst reports whether the plan starts from an empty state, as that of a new stack does.
func (p Proposal) IsFirst() bool {
	for _, o := range p.Observations {
		if o.Action != Create || o.Gone {
			return false
		}
	}
	return p.Scope == ""
}

// Follow gives the address that the code has for an address of the state, after any moved block.
func (p Proposal) Follow(address string) string {
	for to, o := range p.Observations {
		if o.MovedFrom == address && address != "" {
			return to
		}
	}
	return address
}

// AddressOf gives the code's address for a resource that exists, or "". Its id counts only where an ARN is lacking.
func (p Proposal) AddressOf(id, arn string) (found string) {
	for address, o := range p.Observations {
		same := id != "" && o.ID == id
		if arn != "" && o.ARN != "" {
			same = strings.TrimSuffix(o.ARN, ":*") == strings.TrimSuffix(arn, ":*")
		}
		if same && (found == "" || address < found) {
			found = address
		}
	}
	return found
}

// Destroys reports whether an apply would delete the resource at an address of the code, to replace it or for good.
func (p Proposal) Destroys(address string) bool {
	o := p.Observations[address]
	return o != nil && (o.Action == Replace || o.Action == Destroy) && !p.Forgets[address]
}
