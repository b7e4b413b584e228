package escalation

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/driftledger/driftledger/internal/adapter/slack"
	"github.com/driftledger/driftledger/internal/base/text"
)

const (
	maxListed = 10 // signs in one message; the rest are counted

	// The most characters shown of a piece of text that users wrote.
	nameText = 64
	longText = 300
)

func (t topic) headline(n int) string {
	switch t.kind {
	case Overdue:
		return "Past the deadline: " + text.Count(n, "finding")
	case Recurring:
		return "Drift keeps coming back: " + text.Count(n, "resource")
	case RepeatedDiff:
		return "The same diff in plan after plan: " + text.Count(n, "resource")
	case FailedApply:
		return "Applies keep failing: " + text.Count(n, "call")
	case Renewed:
		return "Renewed again and again: " + text.Count(n, "exception")
	case Expired:
		return "Open again after an exception expired: " + text.Count(n, "finding")
	default:
		return fmt.Sprintf("Please review what changed under %s: %s", text.OneLine(t.review, nameText), text.Count(n, "finding"))
	}
}

func (t topic) advice(signs []Sign) slack.Line {
	switch t.kind {
	case Overdue, Expired:
		return slack.Line{{Text: "Undo the change, put it in the code, or ask for an exception."}}
	case Recurring:
		return slack.Line{{Text: "Find out what people need that the pipeline does not give them."}}
	case RepeatedDiff:
		return slack.Line{{Text: "Either nobody applies this plan, or applying it does not settle the diff."}}
	case FailedApply:
		return slack.Line{{Text: "The code and AWS differ until this call succeeds. See the pipeline's log."}}
	case Renewed:
		return slack.Line{{Text: "If the change is here to stay, put it in the code."}}
	default:
		id := "FINDING"
		if len(signs) == 1 {
			id = signs[0].Finding
		}
		return slack.Line{{Text: "Record each review with "}, {Text: "driftledger finding review " + id + " --by NAME --reason TEXT", Code: true}}
	}
}

// render lists the first few signs. refused is a channel that would not take the message, if any.
func render(t topic, signs []Sign, listed int, refused string) slack.Message {
	m := slack.Message{Headline: slack.Line{{Text: t.headline(len(signs)), Bold: true}}}
	for _, s := range signs[:min(listed, len(signs))] {
		m.Paragraphs = append(m.Paragraphs, []slack.Line{title(s), {{Text: text.OneLine(s.Detail, longText)}}})
	}
	var closing []slack.Line
	if rest := len(signs) - listed; rest > 0 {
		closing = append(closing, slack.Line{{Text: "And " + humanize.Comma(int64(rest)) + " more: "}, {Text: "driftledger escalations", Code: true}, {Text: " lists them all."}})
	}
	closing = append(closing, t.advice(signs))
	if refused != "" {
		closing = append(closing, slack.Line{{Text: "This was meant for " + text.OneLine(refused, nameText) + ", where the app cannot post. Add it with /invite, or change the configuration."}})
	}
	m.Paragraphs = append(m.Paragraphs, closing)
	return m
}

func title(s Sign) slack.Line {
	r := s.Resource
	line := slack.Line{{Text: text.OneLine(cmp.Or(r.Address, r.ID, r.ARN, "an unresolved resource"), longText), Code: true}}
	place := "state " + r.State
	if r.State == "" {
		place = strings.TrimSpace(r.Account + " " + r.Region)
	}
	for _, fact := range []string{s.Severity.String(), r.Owner, place, s.Finding} {
		if fact != "" {
			line = append(line, slack.Span{Text: " · " + text.OneLine(fact, nameText)})
		}
	}
	return line
}
