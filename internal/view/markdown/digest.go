package markdown

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/digest"
	"github.com/driftledger/driftledger/internal/view"
)

// markup matches what Markdown could act on within a line, and what starts a bare link.
var markup = regexp.MustCompile("[\\\\`*_\\[\\]<>|~&#!$@]|:/|(?i:www)\\.")

func escape(t string) string {
	return markup.ReplaceAllStringFunc(text.Clean(t), func(found string) string {
		last := len(found) - 1
		return found[:last] + `\` + found[last:]
	})
}

// Digest gives a digest, with a column for each week.
func Digest(d *digest.Digest, cfg *config.Config) string {
	o := view.OutlineOf(d, cfg)
	lines := []string{"# " + escape(o.Title), "", strings.TrimSpace("**" + o.Answer + "** " + o.DecidedBy), "", escape(o.Period) + ". " + o.Week, ""}
	for _, gap := range o.Gaps {
		lines = append(lines, "- "+escape(gap))
	}
	if len(o.Gaps) > 0 {
		lines = append(lines, "")
	}
	lines = append(lines, "## "+o.ActionsTitle, "")
	for _, a := range o.Actions {
		lines = append(lines, fmt.Sprintf("- Finding %s, **%s**: %s, %s (%s)",
			escape(a.Finding), escape(strings.TrimSpace(a.Resource)), escape(a.Summary), escape(a.Source), escape(a.Lead)))
	}
	if len(o.Actions) > 0 {
		lines = append(lines, "")
	}
	if o.ActionsNote != "" {
		lines = append(lines, o.ActionsNote, "")
	}
	header := "| |"
	for _, f := range d.Trend {
		header += " " + f.Week.Short() + " |"
	}
	for _, s := range o.Sections {
		lines = append(lines, "## "+s.Title, "", header, "|---|"+strings.Repeat("--:|", digest.Weeks))
		for _, r := range s.Rows {
			line := "| " + escape(r.Label) + " |"
			for i := range digest.Weeks {
				line += " " + escape(r.Text(i)) + " |"
			}
			lines = append(lines, line)
		}
		lines = append(lines, "")
	}
	if len(o.Held) > 0 {
		lines = append(lines, "## "+o.HeldTitle, "")
		for _, reason := range o.Held {
			lines = append(lines, "- "+escape(reason))
		}
		lines = append(lines, "")
	}
	return strings.Join(append(lines, "A dash means no figure.", ""), "\n")
}
