package view

import (
	"slices"
	"strings"
	"time"

	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/change/forecast"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/view/message"
)

// Buttons gives the actions that fit a finding's status. Each one's Action is a finding.Verb, and its
// Value the finding's id.
func Buttons(f *finding.Finding) []message.Button {
	switch {
	case f.How == finding.Manual:
		return []message.Button{{Label: "Reopen", Action: string(finding.Reopen), Value: f.ID}}
	case f.Status == finding.Reconciled:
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
	first := append(statusLine(f), message.Span{Text: separator}, message.Span{Text: text.OneLine(f.ID, MaxName), Code: true})
	lines := append(readingLines(f), first)
	if f.PullRequest != "" {
		lines = append(lines, message.Line{{Text: "The pull request that keeps it", URL: f.PullRequest}})
	}
	return append(lines, plainLines(Brief(time.UTC).Remarks(f))...)
}

func statusLine(f *finding.Finding) message.Line {
	if f.Status == finding.Reconciled {
		how := " " + strings.TrimPrefix(Closing(f), "closed by ")
		if f.ClosedAt != nil {
			how += separator + f.ClosedAt.UTC().Format(dayAndTime)
		}
		return message.Line{{Text: closedLabel(f), Bold: true}, {Text: how}}
	}
	line := message.Line{{Text: capitalised(f.Status), Bold: true}}
	if particulars := Brief(time.UTC).particulars(f); particulars != "" {
		line = append(line, message.Span{Text: particulars})
	}
	return line
}

// closedLabel tells a close by hand from a repair. Of several findings, which may be nil, one such close is enough.
func closedLabel(findings ...*finding.Finding) string {
	if slices.ContainsFunc(findings, func(f *finding.Finding) bool { return f != nil && f.How == finding.Manual }) {
		return "Closed by hand:"
	}
	return "✅ Reconciled:"
}

func plainLines(sentences []string) []message.Line {
	lines := make([]message.Line, len(sentences))
	for i, sentence := range sentences {
		lines[i] = message.Line{{Text: sentence}}
	}
	return lines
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
