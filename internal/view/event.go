package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/outbox"
	"github.com/driftledger/driftledger/internal/view/message"
)

// placed gives an event's alert, with the resource where its finding now has it.
func placed(e *outbox.Event) *finding.Alert {
	a := *e.Alert
	a.Resource, a.Kind = e.Finding.Resource, e.Finding.Kind
	return &a
}

// EventTitle says in one line of plain text what an event's finding is, for a page or a ticket.
func EventTitle(e *outbox.Event, cfg *config.Config) string { return findingLine(e, cfg).String() }

// EventLinks gives the console's pages for an event's resource and change. Either may be empty.
func EventLinks(e *outbox.Event) (resource, record string) {
	return resourceURL(placed(e)), eventURL(e.Alert)
}

func findingLine(e *outbox.Event, cfg *config.Config) message.Line {
	a := placed(e)
	return message.Line{
		{Text: text.OneLine(subject(a), MaxShort), Code: true},
		{Text: fmt.Sprintf(" in %s: %s", where(a, cfg), text.OneLine(Happened(e.Finding), 2*MaxShort))},
	}
}

// eventLabel says what is new.
func eventLabel(e *outbox.Event) string {
	switch e.Type {
	case outbox.Withdrawn:
		return "Withdrawn:"
	case outbox.Closed:
		return closedLabel(e.Finding)
	case outbox.Opened:
		return badge(e.Finding.Severity) + ":"
	case outbox.Reopened:
		return badge(e.Finding.Severity) + ", reopened:"
	}
	return badge(e.Finding.Severity) + ", and worse than before:"
}

// Worsened reports whether an event's finding has become more severe, or one that the next apply destroys a resource to undo.
func Worsened(e *outbox.Event) bool {
	if e.Previous == nil || !e.Finding.Outstanding() {
		return false
	}
	return e.Finding.Severity > e.Previous.Severity || willBeReplaced(e.Finding) && !willBeReplaced(e.Previous)
}

// Summary is one message for events, for a sink that cannot edit it later. It lists the first few, and counts the rest.
func Summary(events []*outbox.Event, listed int, cfg *config.Config) message.Message {
	labelled := func(e *outbox.Event) message.Line {
		return append(message.Line{{Text: eventLabel(e) + " ", Bold: true}}, findingLine(e, cfg)...)
	}
	if len(events) == 1 {
		out := message.Message{Headline: labelled(events[0])}
		out.Add(eventDetails(events[0], true))
		return out
	}
	out := message.Message{Headline: message.Line{{Text: summaryHeadline(events), Bold: true}}}
	for i, e := range events[:min(len(events), listed)] {
		out.Add(append([]message.Line{labelled(e)}, eventDetails(e, i == 0)...))
	}
	if hidden := len(events) - listed; hidden > 0 {
		out.Add([]message.Line{{{Text: text.Count(hidden, "more finding") + " not shown. To list them all: "}, {Text: "driftledger findings --status all", Code: true}}})
	}
	return out
}

func summaryHeadline(events []*outbox.Event) string {
	counts := map[string]int{}
	for _, e := range events {
		switch e.Type {
		case outbox.Opened, outbox.Reopened, outbox.Closed, outbox.Withdrawn:
			counts[strings.TrimPrefix(string(e.Type), "finding.")]++
		default:
			counts["worse"]++
		}
	}
	var parts []string
	for _, word := range []string{"opened", "reopened", "worse", "closed", "withdrawn"} {
		if counts[word] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[word], word))
		}
	}
	return "Findings: " + Join(parts...)
}

func eventDetails(e *outbox.Event, withStep bool) []message.Line {
	f := e.Finding
	id := message.Span{Text: f.ID, Code: true}
	switch {
	case e.SupersededBy != "":
		return []message.Line{{id, {Text: " is now part of "}, {Text: e.SupersededBy, Code: true}}}
	case e.Type == outbox.Withdrawn:
		return []message.Line{{{Text: "Later evidence showed no drift" + separator}, id}}
	case e.Type == outbox.Closed:
		return Progress(f)
	}
	facts := message.Line{{Text: ownershipOf(placed(e))}}
	if f.Resource.Owner != "" {
		facts = append(facts, message.Span{Text: separator + "owner " + text.OneLine(f.Resource.Owner, MaxName)})
	}
	facts = append(facts, message.Span{Text: separator + f.ChangedAt.UTC().Format(dayAndTime)})
	resource, record := EventLinks(e)
	for _, link := range []message.Span{{Text: "Open in AWS", URL: resource}, {Text: "CloudTrail", URL: record}} {
		if link.URL != "" {
			facts = append(facts, message.Span{Text: separator}, link)
		}
	}
	return slices.Concat([]message.Line{facts}, outlook(f, withStep), Progress(f))
}

// FindingDelivery says in one line what a sink has had of a finding, which it names if asked to.
func FindingDelivery(d outbox.FindingDelivery, named bool) string {
	var parts []string
	if d.Sent > 0 {
		parts = append(parts, fmt.Sprintf("%s sent, the latest %s at %s", text.Count(d.Sent, "event"), d.LastType, Minute(d.SentAt)))
	}
	if d.Held != "" {
		parts = append(parts, "held: "+d.Held)
	}
	if d.Queued > 0 {
		parts = append(parts, text.Count(d.Queued, "update")+" queued")
	}
	if d.Failure != "" {
		parts = append(parts, "the last try failed: "+d.Failure)
	}
	sink := string(d.Sink)
	if named {
		sink += ", of " + d.Finding
	}
	return sink + ": " + cmp.Or(strings.Join(parts, "; "), "nothing sent, held or queued")
}
