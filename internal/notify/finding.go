package notify

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/driftledger/driftledger/internal/adapter/slack"
	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/change/forecast"
	"github.com/driftledger/driftledger/internal/finding"
)

// Buttons gives the actions that fit a finding's status. Each one's Action is a drift.Verb, and its
// Value the finding's id.
func Buttons(f *finding.Finding) []slack.Button {
	if f.Status == finding.Reconciled {
		return nil
	}
	var buttons []slack.Button
	for _, b := range []struct {
		label string
		verb  finding.Verb
		fits  bool
	}{
		{"Acknowledge", finding.Acknowledge, f.Status == finding.Open},
		{"Take", finding.Take, true},
		{"Ask for exception", finding.RequestException, true}, // also to renew one, or to change its terms
		{"Approve", finding.Approve, f.Request != nil},
		{"Close", finding.Close, true},
		{"Mark reviewed", finding.MarkReviewed, f.Review != nil && f.Review.By == ""},
	} {
		if b.fits {
			value := f.ID
			if b.verb == finding.Approve {
				value += " " + f.Request.Fingerprint() // so that it approves only what the message shows
			}
			buttons = append(buttons, slack.Button{Label: b.label, Action: string(b.verb), Value: value})
		}
	}
	return buttons
}

// progress says where a finding stands.
func progress(f *finding.Finding) []slack.Line {
	first := append(status(f), slack.Span{Text: separator}, slack.Span{Text: text.OneLine(f.ID, nameText), Code: true})
	lines := []slack.Line{first}
	say := func(format string, args ...any) {
		lines = append(lines, slack.Line{{Text: fmt.Sprintf(format, args...)}})
	}
	if r := f.Review; r != nil && r.By == "" {
		say("Made under %s, and awaits a review.", text.OneLine(r.Name, nameText))
	} else if r != nil {
		say("Made under %s, and reviewed by %s.", text.OneLine(r.Name, nameText), text.OneLine(r.By, nameText))
	}
	if f.Status == finding.Reconciled {
		return lines
	}
	if e := f.Exception; f.Status == finding.Excepted {
		say("%s approved it for %s: %s", text.OneLine(e.ApprovedBy, nameText), scope(e), text.OneLine(e.Reason, shortText))
	} else if e != nil {
		say("An earlier exception no longer covers it.")
	}
	if e := f.Request; e != nil {
		say("%s asks for an exception for %s until %s: %s", text.OneLine(e.RequestedBy, nameText), scope(e), dated(e.Until), text.OneLine(e.Reason, shortText))
	}
	return lines
}

func status(f *finding.Finding) slack.Line {
	var line slack.Line
	switch f.Status {
	case finding.Reconciled:
		text := " " + closing(f)
		if f.ClosedAt != nil {
			text += separator + f.ClosedAt.UTC().Format(dayAndTime)
		}
		return slack.Line{{Text: "✅ Reconciled:", Bold: true}, {Text: text}}
	case finding.Excepted:
		line = slack.Line{{Text: "Excepted", Bold: true}, {Text: " until " + dated(f.Exception.Until)}}
	case finding.Acknowledged:
		line = slack.Line{{Text: "Acknowledged", Bold: true}}
		if f.AcknowledgedBy != "" && f.AcknowledgedBy != f.Assignee {
			line = append(line, slack.Span{Text: " by " + text.OneLine(f.AcknowledgedBy, nameText)})
		}
	default:
		line = slack.Line{{Text: "Open", Bold: true}}
	}
	if f.Assignee != "" {
		line = append(line, slack.Span{Text: ", taken by " + text.OneLine(f.Assignee, nameText)})
	}
	return line
}

func closing(f *finding.Finding) string {
	switch f.How {
	case finding.Reapplied:
		return "its pipeline applied it again"
	case finding.Reverted:
		return "the change was undone"
	case finding.Adopted:
		return "the code now says what AWS has"
	case finding.Imported:
		return "it is now in a state"
	case finding.Deleted:
		return "the resource was deleted"
	case finding.PlanClean:
		return "a plan found it as the code wants it"
	default:
		return "closed by " + text.OneLine(cmp.Or(f.Evidence, "hand"), shortText)
	}
}

func scope(e *finding.Exception) string {
	if e.Scope == finding.TheResource {
		return "any change to the resource"
	}
	return "these changes"
}

func dated(t time.Time) string { return t.UTC().Format("2 Jan 2006 15:04 UTC") }

// outlook says what the next apply will do and, if there is room, what a person should.
func outlook(f *finding.Finding, withStep bool) []slack.Line {
	line := slack.Line{{Text: "Next apply:", Bold: true}, {Text: " " + nextApply(f.NextApply)}}
	if f.NextApply == forecast.Replaces {
		line = slack.Line{{Text: "🚨 Next apply: " + nextApply(f.NextApply), Bold: true}}
	}
	if !withStep || f.NextStep == "" {
		return []slack.Line{line}
	}
	lines := []slack.Line{line, {{Text: "Next step:", Bold: true}, {Text: " " + text.OneLine(f.Step.Sentence(), longText)}}}
	for code := range strings.Lines(f.Step.Code()) {
		lines = append(lines, slack.Line{{Text: text.OneLine(strings.TrimSuffix(code, "\n"), longText), Listing: true}})
	}
	return lines
}

func nextApply(next forecast.NextApply) string {
	switch next {
	case forecast.Reverts:
		return "will undo this."
	case forecast.Recreates:
		return "will create it again."
	case forecast.Replaces:
		return "will DESTROY this resource and create another."
	case forecast.Fails:
		return "will try to undo this, and fail."
	case forecast.Blind:
		return "will not undo this."
	default:
		return "may or may not undo this."
	}
}

// willBeReplaced reports whether the next apply undoes a finding's drift by destroying its resource. f may be nil.
func willBeReplaced(f *finding.Finding) bool {
	return f != nil && f.Status != finding.Reconciled && f.NextApply == forecast.Replaces
}
