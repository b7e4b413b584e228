package digest

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/driftledger/driftledger/internal/adapter/slack"
	"github.com/driftledger/driftledger/internal/base/text"
)

const legend = "Trends run over 8 weeks, oldest first; a dot or a dash means no figure."

// Message is the digest for Slack. Every list and name in it is cut, so it fits whatever the week held.
func (d *Digest) Message() slack.Message {
	o := d.outline()
	t := func(s string) slack.Span { return slack.Span{Text: text.Clean(s)} }
	cut := func(s string, size int) string { return clip(text.Clean(s), size) }
	heading := func(s string) []slack.Line { return []slack.Line{{{Text: s, Bold: true}}} }

	actions := heading(o.actionsTitle)
	for _, a := range o.actions {
		actions = append(actions,
			slack.Line{t("• "), {Text: cut(a.resource, 140), Code: true}, t(" " + cut(a.lead, 160))},
			slack.Line{t("    " + cut(a.summary, 165) + " "), {Text: a.finding, Code: true}})
	}
	if o.actionsNote != "" {
		actions = append(actions, slack.Line{t(o.actionsNote)})
	}
	m := slack.Message{
		Headline:   slack.Line{{Text: cut(o.title, 120), Bold: true}, t(". " + o.verdict)},
		Paragraphs: [][]slack.Line{actions},
	}
	for _, s := range o.sections {
		lines := heading(s.title)
		for _, r := range s.rows {
			line := slack.Line{{Text: r.spark(), Code: true}, t(" " + cut(r.label, 85) + ": "), {Text: r.text(Weeks - 1), Bold: true}}
			if r.values[Weeks-2] != nil {
				line = append(line, t(" (was "+r.text(Weeks-2)+")"))
			}
			lines = append(lines, line)
		}
		m.Paragraphs = append(m.Paragraphs, lines)
	}
	if len(o.held) > 0 {
		lines := heading(o.heldTitle)
		for _, reason := range o.held {
			lines = append(lines, slack.Line{t("• " + cut(reason, 160))})
		}
		m.Paragraphs = append(m.Paragraphs, lines)
	}
	if d.Report != "" {
		m.Paragraphs = append(m.Paragraphs, []slack.Line{{{Text: "The full report", URL: d.Report}, t(" is in S3: sign in to the hub's AWS account, then choose Open.")}})
	}
	m.Paragraphs = append(m.Paragraphs, []slack.Line{{t(o.period + ". " + legend)}})
	return m
}

// Print writes the digest for a terminal.
func (d *Digest) Print(out *text.Screen) {
	const labelWidth = 36
	o := d.outline()
	out.Print(text.Bold, "", "", o.title+" ("+o.period+")")
	out.Print(text.Plain, "", "", o.verdict)
	out.Line("")
	out.Print(text.Bold, "", "", o.actionsTitle)
	for _, a := range o.actions {
		out.Print(text.Address, "  ", "    ", a.resource)
		out.Print(text.Plain, "    ", "    ", a.summary)
		out.Print(text.Yellow, "    ", "    ", a.finding+": "+a.lead)
	}
	if o.actionsNote != "" {
		out.Print(text.Plain, "  ", "  ", o.actionsNote)
	}
	out.Line("")
	out.Line(out.Paint(text.Faint, fmt.Sprintf("%*s%9s%9s  8 weeks", labelWidth+2, "", d.Week.short(), d.Week.Add(-1).short())))
	for _, s := range o.sections {
		out.Print(text.Bold, "", "", s.title)
		for _, r := range s.rows {
			label := text.Clean(r.label)
			if text.Width(label) > labelWidth {
				out.Print(text.Plain, "  ", "  ", label)
				label = ""
			}
			pad := strings.Repeat(" ", labelWidth-text.Width(label))
			out.Line(fmt.Sprintf("  %s%s%9s%9s  %s", label, pad, r.text(Weeks-1), r.text(Weeks-2), r.spark()))
		}
	}
	if len(o.held) > 0 {
		out.Print(text.Bold, "", "", o.heldTitle)
		for _, reason := range o.held {
			out.Print(text.Plain, "  ", "    ", reason)
		}
	}
	out.Line("")
	out.Print(text.Faint, "", "", legend)
}

func (w Week) short() string { return fmt.Sprintf("W%02d", w.Number) }

// markup matches what Markdown could act on within a line, and what starts a bare link.
var markup = regexp.MustCompile("[\\\\`*_\\[\\]<>|~&#!$@]|:/|(?i:www)\\.")

func escape(t string) string {
	return markup.ReplaceAllStringFunc(text.Clean(t), func(found string) string {
		last := len(found) - 1
		return found[:last] + `\` + found[last:]
	})
}

// Markdown gives the digest as GitHub-flavoured Markdown.
func (d *Digest) Markdown() string {
	o := d.outline()
	lines := []string{"# " + escape(o.title), "", escape(o.period) + ". " + o.verdict, "", "## " + o.actionsTitle, ""}
	for _, a := range o.actions {
		lines = append(lines, fmt.Sprintf("- Finding %s, **%s**: %s (%s)", escape(a.finding), escape(strings.TrimSpace(a.resource)), escape(a.summary), escape(a.lead)))
	}
	if len(o.actions) > 0 {
		lines = append(lines, "")
	}
	if o.actionsNote != "" {
		lines = append(lines, o.actionsNote, "")
	}
	header := "| |"
	for _, f := range d.Trend {
		header += " " + f.Week.short() + " |"
	}
	for _, s := range o.sections {
		lines = append(lines, "## "+s.title, "", header, "|---|"+strings.Repeat("--:|", Weeks))
		for _, r := range s.rows {
			line := "| " + escape(r.label) + " |"
			for i := range Weeks {
				line += " " + escape(r.text(i)) + " |"
			}
			lines = append(lines, line)
		}
		lines = append(lines, "")
	}
	if len(o.held) > 0 {
		lines = append(lines, "## "+o.heldTitle, "")
		for _, reason := range o.held {
			lines = append(lines, "- "+escape(reason))
		}
		lines = append(lines, "")
	}
	return strings.Join(append(lines, "A dash means no figure.", ""), "\n")
}
