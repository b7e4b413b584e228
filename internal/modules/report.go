// Package modules says how much of an estate comes through approved modules, and which modules need attention.
package modules

import "time"

// Class is the way in which a resource is declared.
type Class string

// The classes.
const (
	ApprovedPinned   Class = "approved_pinned"
	ApprovedUnpinned Class = "approved_unpinned"
	Unapproved       Class = "unapproved"
	Local            Class = "local"
	Direct           Class = "direct"
	Unknown          Class = "unknown" // in a module whose source is not known
)

// Counts holds managed instances by class.
type Counts struct {
	ApprovedPinned   int `json:"approved_pinned"`
	ApprovedUnpinned int `json:"approved_unpinned"`
	Unapproved       int `json:"unapproved"`
	Local            int `json:"local"`
	Direct           int `json:"direct"`
	Unknown          int `json:"unknown"`
}

// Approved counts the instances from approved modules, pinned or not.
func (c Counts) Approved() int { return c.ApprovedPinned + c.ApprovedUnpinned }

// Total counts every instance.
func (c Counts) Total() int { return c.Approved() + c.Unapproved + c.Local + c.Direct + c.Unknown }

// ApprovedShare is the part that approved modules declare. It is nil if that would be a guess.
func (c Counts) ApprovedShare() *float64 {
	if c.Total() == 0 || c.Unknown > 0 {
		return nil
	}
	return new(float64(c.Approved()) / float64(c.Total()))
}

func (c Counts) with(class Class) Counts {
	switch class {
	case ApprovedPinned:
		c.ApprovedPinned++
	case ApprovedUnpinned:
		c.ApprovedUnpinned++
	case Unapproved:
		c.Unapproved++
	case Local:
		c.Local++
	case Direct:
		c.Direct++
	case Unknown:
		c.Unknown++
	}
	return c
}

// Report is the result of a review. It holds no credential from a module's source.
type Report struct {
	Time    time.Time         `json:"time"`
	Total   Counts            `json:"total"`
	States  map[string]Counts `json:"states"`
	Owners  map[string]Counts `json:"owners"` // by the owner of the state
	New     Intake            `json:"new"`
	Modules []Module          `json:"modules"` // most resources first
	Flags   []Flag            `json:"flags"`   // in the order of the kinds

	arrivals []arrival
}

// An arrival is an instance that entered a state, and left it at until unless that is zero.
type arrival struct {
	class       Class
	from, until time.Time
}

// At counts the instances that the indexed states held at a time. It classes them by today's code.
func (r *Report) At(t time.Time) Counts {
	var c Counts
	for _, a := range r.arrivals {
		if !a.from.After(t) && (a.until.IsZero() || a.until.After(t)) {
			c = c.with(a.class)
		}
	}
	return c
}

// Intake is the resources that first appeared in a state lately.
type Intake struct {
	Since  time.Time `json:"since"`
	Counts Counts    `json:"counts"`
	// ApprovedShare is the part of them, from 0 to 1, that came through approved modules. It is nil if there are none.
	ApprovedShare *float64 `json:"approved_share"`
}

// Module is one module, over all its versions and calls.
type Module struct {
	// Source has no version. That of a local module is its path from the root module.
	Source string `json:"source"`
	// Class is ApprovedUnpinned if any call of an approved module is.
	Class     Class    `json:"class"`
	Owner     string   `json:"owner"`
	Versions  []string `json:"versions"` // in use, newest first, and then branches and commits
	States    []string `json:"states"`
	Resources int      `json:"resources"`
	// Findings and Exceptions count those of its resources within the Window.
	Findings   int `json:"findings"`
	Exceptions int `json:"exceptions"`
}

// Kind is a reason to look at a module.
type Kind string

// The kinds, most pressing first. The first two call for a redesign.
const (
	Patched       Kind = "patched"
	SameException Kind = "same_exception"
	NotApproved   Kind = "unapproved"
	Unpinned      Kind = "unpinned"
	LocalCopy     Kind = "local_copy"
	Behind        Kind = "behind"
	NoOwner       Kind = "no_owner"
	Bypassed      Kind = "bypassed" // a direct resource of a type that an approved module covers
	UnknownSource Kind = "unknown_source"
)

// Redesign reports whether the fault lies in the module itself, not in how it is called.
func (k Kind) Redesign() bool { return k == Patched || k == SameException }

// Flag is one thing to put right.
type Flag struct {
	Kind   Kind   `json:"kind"`
	Module string `json:"module"`          // a Module's Source, or empty if that is not known
	State  string `json:"state,omitempty"` // empty if it concerns the module wherever it is called
	// Addresses are the calls or resources concerned, and Findings the ids of the findings behind it.
	Addresses []string `json:"addresses,omitempty"`
	Findings  []string `json:"findings,omitempty"`
	Summary   string   `json:"summary"` // a sentence that stands alone, with the fix
}

// Window is how far back a review looks for new resources, findings and exceptions.
const Window = 90 * 24 * time.Hour
