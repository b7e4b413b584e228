package terminal

import (
	"fmt"
	"strings"

	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/digest"
	"github.com/driftledger/driftledger/internal/view"
)

// WriteDigest writes as much of a digest as fits on a screen, or all of it.
func WriteDigest(out *text.Screen, d *digest.Digest, cfg *config.Config, all bool) {
	const labelWidth = 36
	o, legend := view.BriefOutlineOf(d, cfg), "Oldest week first; a dot or a dash means no figure. --all prints the rest."
	if all {
		o, legend = view.OutlineOf(d, cfg), view.Legend
	}
	out.Print(text.Bold, "", "", o.Answer)
	if o.DecidedBy != "" {
		out.Print(text.Plain, "", "", o.DecidedBy)
	}
	out.Line("")
	out.Print(text.Bold, "", "", o.Title+" ("+o.Period+")")
	out.Print(text.Plain, "", "", o.Week)
	for _, gap := range o.Gaps {
		out.Print(text.Yellow, "  ", "    ", gap)
	}
	out.Line("")
	out.Print(text.Bold, "", "", o.ActionsTitle)
	for _, a := range o.Actions {
		out.Print(text.Address, "  ", "    ", a.Resource)
		out.Print(text.Plain, "    ", "    ", a.Summary+", "+a.Source)
		out.Print(text.Yellow, "    ", "    ", a.Finding+": "+a.Lead)
	}
	if o.ActionsNote != "" {
		out.Print(text.Plain, "  ", "  ", o.ActionsNote)
	}
	out.Line("")
	out.Line(out.Paint(text.Faint, fmt.Sprintf("%*s%9s%9s  8 weeks", labelWidth+2, "", d.Week.Short(), d.Week.Add(-1).Short())))
	for _, s := range o.Sections {
		out.Print(text.Bold, "", "", s.Title)
		for _, r := range s.Rows {
			label := text.Clean(r.Label)
			if text.Width(label) > labelWidth {
				out.Print(text.Plain, "  ", "  ", label)
				label = ""
			}
			pad := strings.Repeat(" ", labelWidth-text.Width(label))
			out.Line(fmt.Sprintf("  %s%s%9s%9s  %s", label, pad, r.Text(digest.Weeks-1), r.Text(digest.Weeks-2), r.Spark()))
		}
	}
	if len(o.Held) > 0 {
		out.Print(text.Bold, "", "", o.HeldTitle)
		for _, reason := range o.Held {
			out.Print(text.Plain, "  ", "    ", reason)
		}
	}
	out.Line("")
	out.Print(text.Faint, "", "", legend)
}
