package view

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/escalation"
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
	case escalation.Renewed:
		return "Renewed again and again: " + text.Count(n, "exception")
	case escalation.Expired:
		return "Open again after an exception expired: " + text.Count(n, "finding")
	default:
		return fmt.Sprintf("Please review what changed under %s: %s", text.OneLine(t.Review, MaxName), text.Count(n, "finding"))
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
	case escalation.Renewed:
		return message.Line{{Text: "If the change is here to stay, put it in the code."}}
	default:
		id := "FINDING"
		if len(signs) == 1 {
			id = signs[0].Finding
		}
		return message.Line{{Text: "Record each review with "}, {Text: "driftledger finding review " + id + " --by NAME --reason TEXT", Code: true}}
	}
}

// Escalation lists the first few signs, and counts the rest. refused is a channel that would not take the message, if any.
func Escalation(t escalation.Topic, signs []escalation.Sign, listed int, refused string) message.Message {
	m := message.Message{Headline: message.Line{{Text: EscalationHeadline(t, len(signs)), Bold: true}}}
	for _, s := range signs[:min(listed, len(signs))] {
		m.Paragraphs = append(m.Paragraphs, []message.Line{signTitle(s), {{Text: text.OneLine(s.Detail, maxSignText)}}})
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

func signTitle(s escalation.Sign) message.Line {
	r := s.Resource
	line := message.Line{{Text: text.OneLine(cmp.Or(r.Address, r.ID, r.ARN, "an unresolved resource"), maxSignText), Code: true}}
	place := "state " + r.State
	if r.State == "" {
		place = strings.TrimSpace(r.Account + " " + r.Region)
	}
	for _, fact := range []string{s.Severity.String(), r.Owner, place, s.Finding} {
		if fact != "" {
			line = append(line, message.Span{Text: " · " + text.OneLine(fact, MaxName)})
		}
	}
	return line
}
