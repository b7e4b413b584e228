package view

import (
	"cmp"
	"time"

	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/change/edit"
	"github.com/driftledger/driftledger/internal/change/forecast"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/terraform/setting"
	"github.com/driftledger/driftledger/internal/view/message"
)

// Difference says how one setting is in AWS, beside what is wanted: "memory_size: 256 -> 1024".
func Difference(d finding.Difference) string {
	switch {
	case d.Setting == edit.Whole:
		return "the resource is gone"
	case d.Op == edit.Add:
		return d.Setting + ": " + Join("added", Labelled("with", d.Value))
	case d.Op == edit.Remove:
		return d.Setting + ": " + Join("removed", Labelled("was", d.Old))
	case d.Value == "" && d.Old == "":
		return d.Setting + ": changed"
	case d.Before == setting.Absent:
		return d.Setting + ": " + cmp.Or(d.Old, "(not set)") + " -> " + d.Value
	}
	const unshown = "(not shown)"
	return d.Setting + ": " + cmp.Or(d.Old, unshown) + " -> " + cmp.Or(d.Value, unshown)
}

// DifferenceOutlook says what the next apply will do about a difference.
func DifferenceOutlook(d finding.Difference) string {
	if d.InState && d.NextApply == forecast.Reverts {
		return "the state has this too; the next apply will change it to what the code has"
	}
	return "the next apply " + wordsFor(d.NextApply).sentence
}

// Unapplied says what the code would change of a value that AWS and the state agree on.
func Unapplied(d finding.Difference) string {
	said := d.Setting + ": " + Join("the code has a change that is not applied", Labelled("to set it to", d.Old))
	if d.NextApply == forecast.Replaces {
		said += ", which " + wordsFor(d.NextApply).phrase
	}
	return said
}

// maxDifferences is how many of a reading's differences are told with its finding.
const maxDifferences = 5

// Reading says what the provider found of a finding's resource: a heading, and then the differences. It is nil if there is no reading.
func (m Medium) Reading(f *finding.Finding) []string {
	r := f.Reading
	if r == nil {
		return nil
	}
	heading := "Read from AWS at " + m.time(r.Time) + ":"
	if len(r.Differences) == 0 {
		return []string{heading + " the provider sees no difference."}
	}
	lines := []string{heading}
	for _, d := range r.Differences[:min(len(r.Differences), maxDifferences)] {
		line := Difference(d)
		if d.Address != f.Resource.Address {
			line = d.Address + ": " + line
		}
		lines = append(lines, m.fit(line, MaxLong))
	}
	if more := len(r.Differences) - maxDifferences; more > 0 {
		lines = append(lines, "and "+text.Count(more, "more difference"))
	}
	return lines
}

func readingLines(f *finding.Finding) []message.Line {
	var lines []message.Line
	for i, said := range Brief(time.UTC).Reading(f) {
		lines = append(lines, message.Line{{Text: said, Code: i > 0}})
	}
	return lines
}
