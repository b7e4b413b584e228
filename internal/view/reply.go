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

// standing says where a finding stands, in words that can follow "is".
func standing(f *finding.Finding, zone *time.Location) string {
	parts := []string{string(f.Status)}
	switch f.Status {
	case finding.Reconciled:
		return fmt.Sprintf("reconciled (%s)", f.How)
	case finding.Excepted:
		parts[0] += " " + terms(f.Exception, zone)
	case finding.Open, finding.Acknowledged:
	}
	if f.Assignee != "" {
		parts = append(parts, "taken by "+text.Clip(f.Assignee, MaxName))
	}
	if f.Request != nil {
		parts = append(parts, "awaiting approval of an exception "+terms(f.Request, zone))
	}
	return strings.Join(parts, ", ")
}

func terms(e *finding.Exception, zone *time.Location) string {
	covers := "these changes"
	if e.Scope == finding.TheResource {
		covers = "any change"
	}
	return fmt.Sprintf("for %s until %s (%s: %s)", covers, e.Until.In(zone).Format(timeLayout), text.Clip(e.RequestedBy, MaxName), text.Clip(e.Reason, MaxBrief))
}

// Describe gives a finding in three lines: which, what happened, and where it stands.
func Describe(f *finding.Finding, zone *time.Location) []message.Line {
	happened := text.Clip(f.Summary, MaxBrief)
	if f.Actor != "" {
		happened = text.Clip(f.Actor, MaxName) + ": " + happened
	}
	about := strings.Join([]string{"", f.Severity.String(), string(f.Kind), text.Clip(cmp.Or(f.Resource.Owner, "no owner"), MaxName)}, separator)
	return []message.Line{
		{{Text: nameOf(f), Code: true}, {Text: about}},
		{{Text: happened}},
		{{Text: "Opened " + f.OpenedAt.In(zone).Format(dayLayout) + separator + "now " + standing(f, zone) + separator}, {Text: f.ID, Code: true}},
	}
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
