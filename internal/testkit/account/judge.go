package account

import (
	"fmt"
	"maps"
	"slices"
	"time"
)

// Finding is what the oracle needs to know of a finding.
type Finding struct {
	ID, Status, How    string
	Address, NextApply string
	OpenedAt           time.Time
	ClosedAt           time.Time // zero unless it is reconciled
	ByHand             bool
	EventIDs           []string
}

func (f Finding) String() string {
	events := make([]string, len(f.EventIDs))
	for i, id := range f.EventIDs {
		events[i] = fmt.Sprintf("%.4s", id)
	}
	status := f.Status
	if !f.ClosedAt.IsZero() {
		status += " " + f.How + " at " + f.ClosedAt.Format(time.TimeOnly)
	}
	return fmt.Sprintf("%s %s: %s, events %v, next apply %s", f.ID, f.Address, status, events, f.NextApply)
}

// Score counts what the oracle found.
type Score struct {
	Histories, Findings int
	Closed              int // other than by hand
	FalseCloses         int // of those closed
	Unreported          int // resources that end with evident drift and no finding for it
	RepairedButOpen     int
	OpenAfterPlan       int // of those repaired but open
}

// Judge adds one history's findings to the score, and returns their faults.
func (s *Score) Judge(h *History, findings []Finding) (faults []string) {
	s.Histories++
	s.Findings += len(findings)
	repairedAt, repaired := h.repaired()
	open := false
	for _, f := range findings {
		switch {
		case f.ClosedAt.IsZero():
			open = true
			if repaired {
				s.RepairedButOpen++
			}
			if repaired && slices.ContainsFunc(h.plans, func(t time.Time) bool { return !t.Before(repairedAt) }) {
				s.OpenAfterPlan++
			}
		case !f.ByHand:
			s.Closed++
			if fault := h.falseClose(f); fault != "" {
				s.FalseCloses++
				faults = append(faults, fault)
			}
		}
	}
	if fault := h.unreported(); fault != "" && !open {
		s.Unreported++
		faults = append(faults, fault)
	}
	return faults
}

func (h *History) falseClose(f Finding) string {
	var settings []string
	for _, id := range f.EventIDs {
		settings = append(settings, h.touched[id]...)
	}
	if slices.ContainsFunc(h.plans, f.OpenedAt.Equal) {
		for _, name := range slices.Sorted(maps.Keys(h.at(f.OpenedAt).drifts)) {
			if d, known := h.knowable(name, f.OpenedAt); known && !d.ignored && (name == existence || !h.succeeded(f)) {
				settings = append(settings, name)
			}
		}
	}
	for _, name := range settings {
		if d, known := h.knowable(name, f.ClosedAt); known && !d.ignored {
			return fmt.Sprintf("false close: %s was closed (%s) while %s was %q and %q was wanted", f.ID, f.How, name, d.live, d.want)
		}
	}
	return ""
}

// succeeded reports whether, by a finding's close, a resource with another id had taken the place of the one that it opened on.
func (h *History) succeeded(f Finding) bool {
	return h.kind == group && h.at(f.ClosedAt).generation != h.at(f.OpenedAt).generation
}

// unreported describes drift that must have a finding at the end, if there is any.
func (h *History) unreported() string {
	for _, name := range slices.Sorted(maps.Keys(h.shown)) {
		if d, known := h.knowable(name, h.account.End); known && h.shown[name].After(h.closedByHand) {
			return fmt.Sprintf("unreported: no finding is open, but %s is %q and %q is wanted", name, d.live, d.want)
		}
	}
	return ""
}

// repaired says since when the whole resource has been in line, other than in what the code ignores.
func (h *History) repaired() (since time.Time, ok bool) {
	for _, m := range slices.Backward(h.moments) {
		if slices.ContainsFunc(slices.Collect(maps.Values(m.drifts)), func(d drift) bool { return !d.ignored }) {
			break
		}
		since, ok = m.time, true
	}
	return since, ok
}

func (s Score) String() string {
	return fmt.Sprintf("%d histories, %d findings, %d closed by evidence, %d of them falsely; %d resources with unreported drift; %d repaired but open, %d of them after a plan",
		s.Histories, s.Findings, s.Closed, s.FalseCloses, s.Unreported, s.RepairedButOpen, s.OpenAfterPlan)
}
