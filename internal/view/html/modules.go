package html

import "github.com/driftledger/driftledger/internal/modules"

const maxFlags = 10

// moduleSection is the part of a review that the page has room for.
type moduleSection struct {
	*modules.Report
	ApprovedShare *float64
	Largest       []modules.Module
	Pressing      []modules.Flag
}

// modulesOf gives nil if there is nothing to show.
func modulesOf(r *modules.Report) *moduleSection {
	if r == nil || r.Total.Total() == 0 {
		return nil
	}
	m := &moduleSection{Report: r, Largest: first(r.Modules, maxRows), Pressing: first(r.Flags, maxFlags)}
	if r.Total.Unknown == 0 { // otherwise any share would be a guess
		m.ApprovedShare = new(float64(r.Total.Approved()) / float64(r.Total.Total()))
	}
	return m
}
