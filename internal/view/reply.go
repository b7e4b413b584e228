package view

import (
	"cmp"
	"fmt"
	"slices"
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

// LastApplied says when a pipeline last changed a resource, in which module, and from which pull request.
// address and module are empty if no state holds it.
func LastApplied(c *judge.Change, address, module string, zone *time.Location) []message.Line {
	line := message.Line{
		{Text: "Last pipeline change:", Bold: true},
		{Text: " " + c.Time.In(zone).Format(timeLayout) + " by " + text.OneLine(c.Pipeline, MaxName)},
	}
	switch {
	case module != "":
		line = append(line, message.Span{Text: ", in "}, message.Span{Text: text.OneLine(module, MaxShort), Code: true})
	case address != "":
		line = append(line, message.Span{Text: ", in the root module"})
	}
	traced := TracedLine(Brief(zone), c.Run)
	if traced == nil {
		traced = message.Line{{Text: "The records do not name its run."}}
	}
	return []message.Line{line, traced}
}

// PastChanges gives a resource's history. The changes of one run are followed by where they came from.
func PastChanges(changes []*judge.Change, zone *time.Location) []message.Line {
	var lines []message.Line
	for i, c := range changes {
		lines = append(lines, pastChange(c, zone))
		from := fromLine(c.Run)
		goesOn := i+1 < len(changes) && slices.Equal(from, fromLine(changes[i+1].Run))
		if from != nil && !goesOn {
			lines = append(lines, from)
		}
	}
	return lines
}

func pastChange(c *judge.Change, zone *time.Location) message.Line {
	what := text.Clip(cmp.Or(c.Summary, "called "+c.Call), MaxBrief)
	if c.Error != "" {
		what += " (failed: " + text.Clip(c.Error, MaxName) + ")"
	}
	return message.Line{
		{Text: c.Time.In(zone).Format(timeLayout), Bold: true},
		{Text: fmt.Sprintf(" %s (%s): %s", text.Clip(cmp.Or(c.Actor.Name, c.Actor.ARN), MaxName), c.Origin, what)},
	}
}
