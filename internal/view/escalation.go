package view

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/escalation"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/view/message"
)

// maxSignText is the most characters shown of a sign's resource or detail.
const maxSignText = 300

// EscalationHeadline sums up the n signs of a topic.
func EscalationHeadline(t escalation.Topic, n int) string {
	switch t.Kind {
	case escalation.Overdue:
		return "Past the deadline: " + text.Count(n, "finding")
	case escalation.Recurring:
		return "Drift keeps coming back: " + text.Count(n, "resource")
	case escalation.RepeatedDiff:
		return "The same diff in plan after plan: " + text.Count(n, "resource")
	case escalation.FailedApply:
		return "Applies keep failing: " + text.Count(n, "call")
	case escalation.Replacement:
		return "A plan replaces what may not be meant: " + text.Count(n, "resource")
	case escalation.ProviderChurn:
		return "The provider's version keeps changing: " + text.Count(n, "state")
	case escalation.Renewed:
		return "Renewed again and again: " + text.Count(n, "exception")
	case escalation.Expired:
		return "Open again after an exception expired: " + text.Count(n, "finding")
	case escalation.Requested:
		return "Awaiting approval: " + text.Count(n, "exception")
	case escalation.Overwritten:
		return "An apply overwrote what was excepted: " + text.Count(n, "finding")
	default:
		return fmt.Sprintf("Please review what changed under %s: %s", text.OneLine(t.Review, MaxName), text.Count(n, "change"))
	}
}

func advice(t escalation.Topic, signs []escalation.Sign) message.Line {
	switch t.Kind {
	case escalation.Overdue, escalation.Expired:
		return message.Line{{Text: "Undo the change, put it in the code, or ask for an exception."}}
	case escalation.Recurring:
		return message.Line{{Text: "Find out what people need that the pipeline does not give them."}}
	case escalation.RepeatedDiff:
		return message.Line{{Text: "Either nobody applies this plan, or applying it does not settle the diff."}}
	case escalation.FailedApply:
		return message.Line{{Text: "The code and AWS differ until this call succeeds. See the pipeline's log."}}
	case escalation.Replacement:
		return message.Line{{Text: "Read the plan before it is applied. prevent_destroy in the code stops a replacement."}}
	case escalation.ProviderChurn:
		return message.Line{{Text: "Pin the version, commit the lock file, and upgrade in a change of its own."}}
	case escalation.Renewed:
		return message.Line{{Text: "If the change is here to stay, put it in the code."}}
	case escalation.Requested:
		return message.Line{{Text: "An exception takes effect when an approver approves it."}}
	case escalation.Overwritten:
		return message.Line{{Text: "If the change is still needed, put it in the code."}}
	default:
		id := "ID"
		if len(signs) == 1 {
			id = text.OneLine(cmp.Or(signs[0].Finding, signs[0].EventID), MaxName)
		}
		return message.Line{{Text: "Record each review with "}, {Text: "driftledger finding review " + id + " --by NAME --reason TEXT", Code: true}}
	}
}

// Escalation lists the first few signs, and counts the rest. refused is a channel that would not take the message, if any.
// users holds the ids with which to mention people.
func Escalation(t escalation.Topic, signs []escalation.Sign, users map[string]string, listed int, refused string) message.Message {
	m := message.Message{Headline: message.Line{{Text: EscalationHeadline(t, len(signs)), Bold: true}}}
	for _, s := range signs[:min(listed, len(signs))] {
		lines := []message.Line{signTitle(s), {{Text: text.OneLine(s.Detail, maxSignText)}}}
		if from := fromLine(s.Run); from != nil {
			lines = append(lines, from)
		}
		if len(s.People) > 0 {
			lines = append(lines, addressees(s.People, users))
		}
		var buttons []message.Button
		if s.Terms != "" {
			buttons = []message.Button{{Label: "Approve", Action: string(finding.Approve), Value: s.Finding + " " + s.Terms}}
		}
		m.Add(lines, buttons...)
	}
	var closing []message.Line
	if rest := len(signs) - listed; rest > 0 {
		closing = append(closing, message.Line{{Text: "And " + humanize.Comma(int64(rest)) + " more: "}, {Text: "driftledger escalations", Code: true}, {Text: " lists them all."}})
	}
	closing = append(closing, advice(t, signs))
	if refused != "" {
		closing = append(closing, message.Line{{Text: "This was meant for " + text.OneLine(refused, MaxName) + ", where the app cannot post. Add it with /invite, or change the configuration."}})
	}
	m.Paragraphs = append(m.Paragraphs, closing)
	return m
}

// MaxMentions is the most people that one sign mentions.
const MaxMentions = 10

func addressees(people []string, users map[string]string) message.Line {
	line := message.Line{{Text: "For"}}
	for _, person := range people[:min(len(people), MaxMentions)] {
		line = append(line, message.Span{Text: " "}, message.Span{Text: text.OneLine(person, MaxName), User: users[person]})
	}
	return line
}

func signTitle(s escalation.Sign) message.Line {
	r := s.Resource
	line := message.Line{{Text: text.OneLine(r.Name(), maxSignText), Code: true}}
	place := "state " + r.State
	if r.State == "" {
		place = strings.TrimSpace(r.Account + " " + r.Region)
	}
	for _, fact := range []string{s.Severity.String(), r.Owner, place, cmp.Or(s.Finding, s.EventID)} {
		if fact != "" {
			line = append(line, message.Span{Text: " · " + text.OneLine(fact, MaxName)})
		}
	}
	return line
}
