// Package target names the resources that a call changed.
//
// One algorithm serves every service: it flattens the request and the response, and scores their
// keys against the kinds of resource that the catalog says the call acts on.
package target

import (
	"slices"
	"sync"

	"github.com/driftledger/driftledger/internal/catalog"
	"github.com/driftledger/driftledger/internal/cloudtrail"
)

// Action is what a call did to its subject.
type Action string

// The actions.
const (
	Create Action = "create"
	Update Action = "update"
	Delete Action = "delete"
)

// Target is one changed resource.
type Target struct {
	Ref
	Parent *Ref `json:"parent,omitempty"` // the whole that the subject is a part of, if the record names it
	// Part tells apart the targets of one call that share a Ref: the name and type of each DNS record in a zone.
	Part  string `json:"part,omitempty"`
	Guess bool   `json:"guess,omitzero"` // named by a low-confidence rule
}

// Naming is what a record changed. With no Targets, the write is unresolved.
type Naming struct {
	Action  Action   `json:"action"`
	Targets []Target `json:"targets,omitempty"`
	Reason  string   `json:"reason"` // the rule that fired
}

// Of names what a change, or a failed call, was aimed at.
func Of(r *cloudtrail.Record, call catalog.Call) Naming {
	s, _ := searches.Get().(*search)
	defer searches.Put(s)
	s.begin(r, call)
	for _, rule := range rules {
		if h := rule(s); h.leaf != nil {
			return s.withOtherSides(h, Naming{Action: s.action(h), Targets: withRecordSets(r, s.targets(h)), Reason: h.reason()})
		}
	}
	return Naming{Action: s.action(hit{subject: true}), Reason: "the record names no resource"}
}

// search is the naming of one record.
type search struct {
	record *cloudtrail.Record
	call   catalog.Call
	reading
	leaves   []leaf
	refusals bool        // the response may list the failures of a batch
	kinds    []candidate // likeliest first
}

// searches lets one record's leaves take the memory of another's.
var searches = sync.Pool{New: func() any { return new(search) }}

func (s *search) begin(r *cloudtrail.Record, call catalog.Call) {
	s.record, s.call, s.reading = r, call, *readingOf(call)
	s.leaves, s.refusals = flatten(s.leaves[:0], r)
	s.kinds = s.kinds[:0]
	for _, c := range s.candidates {
		if !c.unlisted || s.made(c.candidate) {
			s.kinds = append(s.kinds, c.candidate)
		}
	}
}

// hit is a rule's answer. With no leaf, the rule found nothing.
type hit struct {
	leaf    *leaf
	kind    *catalog.Kind // nil if the catalog has none for it
	subject bool          // the call's noun is this resource, not a part or a setting of it
	guess   bool
	whole   *hit
	why     string
}

func (h hit) reason() string {
	return "resource from " + string(h.leaf.side) + h.leaf.path + ": " + h.why
}

var (
	creatingVerbs = []string{"Allocate", "Clone", "Copy", "Create", "Import", "Provision", "Purchase", "Register", "Request", "Restore", "Run"}
	deletingVerbs = []string{"Delete", "Deprovision", "Deregister", "Release", "Terminate"}
)

func (s *search) creating() bool {
	return s.call.Hints.Action == string(Create) || slices.Contains(creatingVerbs, s.call.Verb) && !s.enrolling
}

// action is Create or Delete only for the resource itself: DeleteRoute updates a route table.
func (s *search) action(h hit) Action {
	switch {
	case s.call.Hints.Action != "":
		return Action(s.call.Hints.Action)
	case s.tagging, s.enrolling, len(RemovedVersions(s.record, s.call)) > 0:
		return Update
	case s.call.Verb == "Restore" && h.leaf != nil && !s.restoresToNew(h):
		return Update
	case s.call.Verb == "Import" && s.holdsARN(request, h.kind): // over one that exists
		return Update
	case s.creating() && (h.subject || s.isNew(h.leaf)):
		return Create
	case h.subject && slices.Contains(deletingVerbs, s.call.Verb):
		return Delete
	}
	return Update
}

// restoresToNew tells RestoreTableFromBackup, which makes a table, from RestoreSecret, which undeletes one.
func (s *search) restoresToNew(h hit) bool {
	return s.twoObjects || s.isNew(h.leaf)
}

// isNew reports whether only the response knows of a resource, and the request gave no id in its place.
func (s *search) isNew(l *leaf) bool {
	if l.side != response {
		return false
	}
	name := l.shortName()
	return !slices.ContainsFunc(s.leaves, func(other leaf) bool {
		return other.side == request && (other.stem == l.stem && other.stem != "" || other.shortName() == name)
	})
}

// targets gives one target for each value at the winning path, except those that the response says failed.
func (s *search) targets(h hit) []Target {
	arns, refused := s.arnsByName(), s.refused()
	var parent *Ref
	if h.whole != nil {
		ref := s.ref(h.whole.leaf, h.whole.kind, "", arns)
		parent = &ref
	}
	within := s.within(h)
	var applied, failed []Target
	seen := map[Ref]bool{}
	for i := range s.leaves {
		l := &s.leaves[i]
		if l.side != h.leaf.side || l.path != h.leaf.path || l.side == listed && l.kind() != h.leaf.kind() {
			continue
		}
		t := Target{Ref: s.ref(l, h.kind, within, arns), Guess: h.guess}
		if seen[t.Ref] {
			continue
		}
		seen[t.Ref] = true
		if parent != nil && (parent.Kind != t.Kind || parent.Name != t.Name) {
			t.Parent = parent
		}
		if refused[l.value] {
			failed = append(failed, t)
		} else {
			applied = append(applied, t)
		}
	}
	if len(applied) == 0 {
		return failed
	}
	return applied
}
