package plan

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"
)

// Proposal is a plan that someone means to apply. It may be of any branch and leave resources out, so it is never evidence.
type Proposal struct {
	Plan
	// Scope is Partial, RefreshOnly or DestroysAll, or else empty.
	Scope Inconclusive
	// Forgets holds the addresses that leave the state while their resources stay in AWS.
	Forgets map[string]bool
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
	return p, nil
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
