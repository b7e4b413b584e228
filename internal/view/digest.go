package view

import (
	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/digest"
	"github.com/driftledger/driftledger/internal/view/message"
)

// Legend explains the trends of a digest.
const Legend = "Trends run over 8 weeks, oldest first; a dot or a dash means no figure."

// Digest gives a digest as a message. Every list and name in it is cut, so it fits whatever the week held.
func Digest(d *digest.Digest) message.Message {
	o := OutlineOf(d)
	t := func(s string) message.Span { return message.Span{Text: text.Clean(s)} }
	cut := func(s string, size int) string { return digest.Clip(text.Clean(s), size) }
	heading := func(s string) []message.Line { return []message.Line{{{Text: s, Bold: true}}} }

	actions := heading(o.ActionsTitle)
	for _, a := range o.Actions {
		actions = append(actions,
			message.Line{t("• "), {Text: cut(a.Resource, 140), Code: true}, t(" " + cut(a.Lead, 160))},
			message.Line{t("    " + cut(a.Summary, 165) + " "), {Text: a.Finding, Code: true}})
	}
	if o.ActionsNote != "" {
		actions = append(actions, message.Line{t(o.ActionsNote)})
	}
	m := message.Message{
		Headline:   message.Line{{Text: cut(o.Title, 120), Bold: true}, t(". " + o.Verdict)},
		Paragraphs: [][]message.Line{actions},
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
	m.Paragraphs = append(m.Paragraphs, []message.Line{{t(o.Period + ". " + Legend)}})
	return m
}

// DigestDetour is the paragraph that says why a digest is not in its own channel.
func DigestDetour(refused string) []message.Line {
	name := digest.Clip(refused, MaxShort)
	return []message.Line{{{Text: "This is here because " + name + " refused it. Add this app there with /invite, or change the channel in the configuration."}}}
}
