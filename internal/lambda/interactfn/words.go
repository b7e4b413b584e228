package interactfn

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/driftledger/driftledger/internal/adapter/slack"
	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/finding"
)

// The most characters shown of one piece of users' text.
const (
	nameText  = 64
	shortText = 160
	longText  = 1000
)

const (
	separator  = " · "
	dayLayout  = "2 Jan 2006"
	timeLayout = dayLayout + " 15:04 MST"
)

func say(text string) slack.Message { return slack.Message{Headline: slack.Line{{Text: text}}} }

func nameOf(f *finding.Finding) string {
	return text.Clip(cmp.Or(f.Resource.Address, f.Resource.ID, f.ID), shortText)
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
		parts = append(parts, "taken by "+text.Clip(f.Assignee, nameText))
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
	return fmt.Sprintf("for %s until %s (%s: %s)", covers, e.Until.In(zone).Format(timeLayout), text.Clip(e.RequestedBy, nameText), text.Clip(e.Reason, shortText))
}

// describe gives a finding in three lines: which, what happened, and where it stands.
func describe(f *finding.Finding, zone *time.Location) []slack.Line {
	happened := text.Clip(f.Summary, shortText)
	if f.Actor != "" {
		happened = text.Clip(f.Actor, nameText) + ": " + happened
	}
	about := strings.Join([]string{"", f.Severity.String(), string(f.Kind), text.Clip(cmp.Or(f.Resource.Owner, "no owner"), nameText)}, separator)
	return []slack.Line{
		{{Text: nameOf(f), Code: true}, {Text: about}},
		{{Text: happened}},
		{{Text: "Opened " + f.OpenedAt.In(zone).Format(dayLayout) + separator + "now " + standing(f, zone) + separator}, {Text: f.ID, Code: true}},
	}
}
