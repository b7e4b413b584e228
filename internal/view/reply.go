package view

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/judge"
	"github.com/driftledger/driftledger/internal/view/message"
)

func nameOf(f *finding.Finding) string {
	return text.Clip(cmp.Or(f.Resource.Address, f.Resource.ID, f.ID), MaxBrief)
}

// Describe says which finding it is, what happened, and where it stands.
func Describe(f *finding.Finding, zone *time.Location) []message.Line {
	happened := text.Clip(f.Summary, MaxBrief)
	if f.Actor != "" {
		happened = text.Clip(f.Actor, MaxName) + ": " + happened
	}
	about := strings.Join([]string{"", f.Severity.String(), string(f.Kind), text.Clip(cmp.Or(f.Resource.Owner, "no owner"), MaxName)}, separator)
	lines := []message.Line{
		{{Text: nameOf(f), Code: true}, {Text: about}},
		{{Text: happened}},
		{{Text: "Opened " + f.OpenedAt.In(zone).Format(dayLayout) + separator + "now " + Brief(zone).Standing(f) + separator}, {Text: f.ID, Code: true}},
	}
	return append(lines, plainLines(Brief(zone).Remarks(f))...)
}

// PastChange gives one line of a resource's history.
func PastChange(c *judge.Change, zone *time.Location) message.Line {
	what := text.Clip(cmp.Or(c.Summary, "called "+c.Call), MaxBrief)
	if c.Error != "" {
		what += " (failed: " + text.Clip(c.Error, MaxName) + ")"
	}
	return message.Line{
		{Text: c.Time.In(zone).Format(timeLayout), Bold: true},
		{Text: fmt.Sprintf(" %s (%s): %s", text.Clip(cmp.Or(c.Actor.Name, c.Actor.ARN), MaxName), c.Origin, what)},
	}
}
