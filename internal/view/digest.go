package view

import (
	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/digest"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/view/message"
)

// Legend explains the trends of a digest.
const Legend = "Trends run over 8 weeks, oldest first; a dot or a dash means no figure."

// Digest gives a digest as a message. Every list and name in it is cut, so it fits whatever the week held.
func Digest(d *digest.Digest, cfg *config.Config) message.Message {
	o := BriefOutlineOf(d, cfg)
	t := func(s string) message.Span { return message.Span{Text: text.Clean(s)} }
	cut := func(s string, size int) string { return digest.Clip(text.Clean(s), size) }
	heading := func(s string) []message.Line { return []message.Line{{{Text: s, Bold: true}}} }

	m := message.Message{Headline: message.Line{{Text: o.Answer, Bold: true}, t(" " + cut(o.Title, 120))}}
	var opening []message.Line
	if o.DecidedBy != "" {
		opening = append(opening, message.Line{t(o.DecidedBy)})
	}
	opening = append(opening, message.Line{t(o.Week)})
	for _, gap := range o.Gaps {
		opening = append(opening, message.Line{t("• " + cut(gap, MaxShort))})
	}
	m.Add(opening)
	lines := heading(o.ActionsTitle)
	for _, a := range o.Actions {
		m.Add(append(lines,
			message.Line{{Text: cut(a.Resource, 140), Code: true}, t(" " + cut(a.Lead, 200))},
			message.Line{t(cut(a.Summary, 165) + ", " + cut(a.Source, 160) + " "), {Text: a.Finding, Code: true}},
		), actionButtons(a.Action)...)
		lines = nil
	}
	if o.ActionsNote != "" {
		m.Add(append(lines, message.Line{t(o.ActionsNote)}))
	}
	for _, s := range o.Sections {
		lines := heading(s.Title)
		for _, r := range s.Rows {
			line := message.Line{{Text: r.Spark(), Code: true}, t(" " + cut(r.Label, 85) + ": "), {Text: r.Text(digest.Weeks - 1), Bold: true}}
			if r.values[digest.Weeks-2] != nil {
				line = append(line, t(" (was "+r.Text(digest.Weeks-2)+")"))
			}
			lines = append(lines, line)
		}
		m.Paragraphs = append(m.Paragraphs, lines)
	}
	if len(o.Held) > 0 {
		lines := heading(o.HeldTitle)
		for _, reason := range o.Held {
			lines = append(lines, message.Line{t("• " + cut(reason, 160))})
		}
		m.Paragraphs = append(m.Paragraphs, lines)
	}
	if d.Report != "" {
		m.Paragraphs = append(m.Paragraphs, []message.Line{{{Text: "The full report", URL: d.Report}, t(" is in S3: sign in to the hub's AWS account, then choose Open.")}})
	}
	m.Paragraphs = append(m.Paragraphs, []message.Line{{t(o.Period + ". " + Legend + " For the rest: "), {Text: "driftledger digest --all", Code: true}}})
	return m
}

// actionButtons gives the buttons that meet an action's need.
func actionButtons(a digest.Action) []message.Button {
	button := func(label string, verb finding.Verb) message.Button {
		return message.Button{Label: label, Action: string(verb), Value: a.Finding}
	}
	switch a.Need {
	case digest.Approval:
		return []message.Button{{Label: "Approve", Action: string(finding.Approve), Value: a.Finding + " " + a.Terms}}
	case digest.Review:
		return []message.Button{button("Mark reviewed", finding.MarkReviewed)}
	default:
		return []message.Button{
			button("Keep", finding.Keep), button("Undo", finding.Undo), button("Take", finding.Take), button("Ask for exception", finding.RequestException),
		}
	}
}

// DigestDetour is the paragraph that says why a digest is not in its own channel.
func DigestDetour(refused string) []message.Line {
	name := digest.Clip(refused, MaxShort)
	return []message.Line{{{Text: "This is here because " + name + " refused it. Add this app there with /invite, or change the channel in the configuration."}}}
}
