package view

import (
	"fmt"

	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/change/forecast"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/view/message"
)

// Buttons gives the actions that fit a finding's status. Each one's Action is a finding.Verb, and its
// Value the finding's id.
func Buttons(f *finding.Finding) []message.Button {
	if f.Status == finding.Reconciled {
		return nil
	}
	var buttons []message.Button
	for _, b := range []struct {
		label string
		verb  finding.Verb
		fits  bool
	}{
		{"Keep", finding.Keep, f.PullRequest == ""},
		{"Undo", finding.Undo, f.Undo == nil},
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
			buttons = append(buttons, message.Button{Label: b.label, Action: string(b.verb), Value: value})
		}
	}
	return buttons
}

// Progress says where a finding stands.
func Progress(f *finding.Finding) []message.Line {
	first := append(status(f), message.Span{Text: separator}, message.Span{Text: text.OneLine(f.ID, MaxName), Code: true})
	lines := []message.Line{first}
	say := func(format string, args ...any) {
		lines = append(lines, message.Line{{Text: fmt.Sprintf(format, args...)}})
	}
	if r := f.Review; r != nil && r.By == "" {
		say("Made under %s, and awaits a review.", text.OneLine(r.Name, MaxName))
	} else if r != nil {
		say("Made under %s, and reviewed by %s.", text.OneLine(r.Name, MaxName), text.OneLine(r.By, MaxName))
	}
	if f.PullRequest != "" {
		lines = append(lines, message.Line{{Text: "The pull request that keeps it", URL: f.PullRequest}})
	}
	if f.Status == finding.Reconciled {
		return lines
	}
	if f.Undo != nil {
		say("%s chose to undo it.", text.OneLine(f.Undo.By, MaxName))
	}
	if e := f.Exception; f.Status == finding.Excepted {
		say("%s approved it for %s: %s", text.OneLine(e.ApprovedBy, MaxName), scope(e), text.OneLine(e.Reason, MaxShort))
	} else if e != nil {
		say("An earlier exception no longer covers it.")
	}
	if e := f.Request; e != nil {
		say("%s asks for an exception for %s until %s: %s", text.OneLine(e.RequestedBy, MaxName), scope(e), e.Until.UTC().Format(timeLayout), text.OneLine(e.Reason, MaxShort))
	}
	return lines
}

func status(f *finding.Finding) message.Line {
	var line message.Line
	switch f.Status {
	case finding.Reconciled:
		text := " " + closing(f)
		if f.ClosedAt != nil {
			text += separator + f.ClosedAt.UTC().Format(dayAndTime)
		}
		return message.Line{{Text: "✅ Reconciled:", Bold: true}, {Text: text}}
	case finding.Excepted:
		line = message.Line{{Text: "Excepted", Bold: true}, {Text: " until " + f.Exception.Until.UTC().Format(timeLayout)}}
	case finding.Acknowledged:
		line = message.Line{{Text: "Acknowledged", Bold: true}}
		if f.AcknowledgedBy != "" && f.AcknowledgedBy != f.Assignee {
			line = append(line, message.Span{Text: " by " + text.OneLine(f.AcknowledgedBy, MaxName)})
		}
	default:
		line = message.Line{{Text: "Open", Bold: true}}
	}
	if f.Assignee != "" {
		line = append(line, message.Span{Text: ", taken by " + text.OneLine(f.Assignee, MaxName)})
	}
	return line
}

func scope(e *finding.Exception) string {
	if e.Scope == finding.TheResource {
		return "any change to the resource"
	}
	return "these changes"
}

// outlook says what the next apply will do and, if there is room, what a person should.
func outlook(f *finding.Finding, withStep bool) []message.Line {
	line := message.Line{{Text: "Next apply:", Bold: true}, {Text: " " + forecastOf(f).sentence}}
	if f.NextApply == forecast.Replaces {
		line = message.Line{{Text: "🚨 Next apply: " + forecastOf(f).sentence, Bold: true}}
	}
	if !withStep || f.NextStep == "" {
		return []message.Line{line}
	}
	lines := []message.Line{line, {{Text: "Next step:", Bold: true}, {Text: " " + text.OneLine(f.Step.Sentence(), MaxLong)}}}
	for _, code := range StepCode(f) {
		lines = append(lines, message.Line{{Text: text.OneLine(code, MaxLong), Listing: true}})
	}
	return lines
}

// willBeReplaced reports whether the next apply undoes a finding's drift by destroying its resource. f may be nil.
func willBeReplaced(f *finding.Finding) bool {
	return f != nil && f.Status != finding.Reconciled && f.NextApply == forecast.Replaces
}
