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

// A forecastWords says what the next apply will do: as a phrase in a list, and as a sentence in an alert.
type forecastWords struct{ phrase, sentence string }

var forecasts = map[forecast.NextApply]forecastWords{
	forecast.Reverts:   {"reverts the change", "will undo this."},
	forecast.Recreates: {"recreates the resource", "will create it again."},
	forecast.Replaces:  {"DESTROYS the resource and creates another", "will DESTROY this resource and create another."},
	forecast.Fails:     {"tries to revert the change, and fails", "will try to undo this, and fail."},
	forecast.Blind:     {"blind to the change, so no plan will undo it", "will not undo this."},
}

func forecastOf(f *finding.Finding) forecastWords { return wordsFor(f.NextApply) }

func wordsFor(next forecast.NextApply) forecastWords {
	return cmp.Or(forecasts[next], forecastWords{"unknown", "may or may not undo this."})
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
