package view

import (
	"cmp"
	"strings"

	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/change/forecast"
	"github.com/driftledger/driftledger/internal/finding"
)

// Unresolved reports whether nothing names a resource, as when a record does not.
func Unresolved(r finding.Resource) bool { return r.Address == "" && r.ID == "" && r.ARN == "" }

// Resource names a resource as its owner knows it: by its Terraform address where it has one.
func Resource(r finding.Resource, notes ...string) string {
	name := r.Address
	switch {
	case name != "":
		notes = append([]string{"state " + r.State}, notes...)
	case Unresolved(r):
		name = "unresolved: the record names no resource"
	default:
		name = strings.TrimSpace(r.Service + " " + r.Type + " " + cmp.Or(r.ID, r.ARN))
	}
	if note := Join(notes...); note != "" {
		name += " (" + note + ")"
	}
	return name
}

// Happened says what a finding's latest change did, who made it and how.
func Happened(f *finding.Finding) string {
	who := Labelled("by", f.Actor) + " " + Labelled("via", cmp.Or(f.Tool, string(f.Origin)))
	what := Join(f.Summary, strings.TrimSpace(who))
	if f.Changes > 1 {
		what += " (and " + text.Count(f.Changes-1, "other change") + ")"
	}
	return what
}

// Notes says how a finding closed, or else what people have done about it.
func Notes(f *finding.Finding) (notes []string) {
	if f.ClosedAt != nil {
		notes = append(notes, Join("closed "+Minute(*f.ClosedAt), string(f.How), Labelled("evidence:", f.Evidence)))
	} else if people := Join(Labelled("acknowledged by", f.AcknowledgedBy), Labelled("assigned to", f.Assignee)); people != "" {
		notes = append(notes, people)
	}
	if f.Undo != nil && f.ClosedAt == nil {
		notes = append(notes, f.Undo.By+" chose to undo it")
	}
	if f.PullRequest != "" {
		notes = append(notes, "pull request: "+f.PullRequest)
	}
	switch e := f.Exception; {
	case f.Status == finding.Excepted && e != nil:
		notes = append(notes, Join("excepted until "+Minute(e.Until), Labelled("held by", e.Owner), Labelled("approved by", e.ApprovedBy))+": "+e.Reason)
	case f.ClosedAt == nil && e != nil:
		notes = append(notes, "its exception, until "+Minute(e.Until)+", no longer covers it")
	}
	if r := f.Request; r != nil && f.ClosedAt == nil {
		notes = append(notes, r.RequestedBy+" asks for an exception until "+Minute(r.Until)+": "+r.Reason)
	}
	if r := f.Review; r != nil && r.By == "" {
		notes = append(notes, "awaits a review ("+r.Name+")")
	}
	return notes
}

// A forecastWords says what the next apply will do: as a phrase in a list, and as a sentence in an alert.
type forecastWords struct{ phrase, sentence string }

var forecasts = map[forecast.NextApply]forecastWords{
	forecast.Reverts:   {"reverts the change", "will undo this."},
	forecast.Recreates: {"recreates the resource", "will create it again."},
	forecast.Replaces:  {"DESTROYS the resource and creates another", "will DESTROY this resource and create another."},
	forecast.Fails:     {"tries to revert the change, and fails", "will try to undo this, and fail."},
	forecast.Blind:     {"blind to the change, so no plan will undo it", "will not undo this."},
}

func forecastOf(f *finding.Finding) forecastWords {
	return cmp.Or(forecasts[f.NextApply], forecastWords{"unknown", "may or may not undo this."})
}

// NextApply says what the next apply will do to a finding's drift.
func NextApply(f *finding.Finding) string { return forecastOf(f).phrase }

// StepCode gives the lines of Terraform that a finding's next step proposes. They are not escaped.
func StepCode(f *finding.Finding) []string {
	var lines []string
	for line := range strings.Lines(f.Step.Code()) {
		lines = append(lines, strings.TrimSuffix(line, "\n"))
	}
	return lines
}

func closing(f *finding.Finding) string {
	switch f.How {
	case finding.Reapplied:
		return "its pipeline applied it again"
	case finding.Reverted:
		return "the change was undone"
	case finding.Adopted:
		return "the code now says what AWS has"
	case finding.Imported:
		return "it is now in a state"
	case finding.Deleted:
		return "the resource was deleted"
	case finding.PlanClean:
		return "a plan found it as the code wants it"
	default:
		return "closed by " + text.OneLine(cmp.Or(f.Evidence, "hand"), MaxShort)
	}
}
