package markdown

import (
	"fmt"
	"strings"

	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/view"
)

// The bounds of the gate's lists, which leave a comment room for its findings.
const (
	maxGateSettings = 10
	maxGateWarnings = 10
)

// Gate gives the gate's answer as a comment on a pull request. Its first line is a hidden marker, which is
// the same for every plan of one project, so that CI can find its earlier comment and update it.
func Gate(project string, g view.Gate) string {
	verb := "stops"
	if g.Passes {
		verb = "passes"
	}
	listed, rest := g.Listed()
	page := gateMarker(project) + fmt.Sprintf("### driftledger %s the plan of %s\n\n%s\n", verb, code(g.State), strings.TrimSpace(g.Verdict+" "+rest))
	for _, advice := range g.Advice() {
		page += "\n" + advice + "\n"
	}
	for _, warning := range g.Warnings[:min(len(g.Warnings), maxGateWarnings)] {
		page += "\n> " + prose(warning) + "\n"
	}
	if more := len(g.Warnings) - maxGateWarnings; more > 0 {
		page += fmt.Sprintf("\n> And %d more, which `driftledger gate` lists.\n", more)
	}
	for i, d := range listed {
		section := gateSection(d)
		if i == maxCommentFindings || len(page)+len(section) > maxCommentBytes {
			return page + fmt.Sprintf("\nAnd %d more, which `driftledger gate` lists.\n", len(listed)-i)
		}
		page += section
	}
	return page
}

// GateUnchecked is the comment that takes the place of an earlier answer when the gate fails.
func GateUnchecked(project string) string {
	return gateMarker(project) + "### driftledger could not check the plan of " + code(project) +
		"\n\nIt is not known whether this plan overwrites drift. The job's log says why.\n"
}

func gateMarker(project string) string {
	return "<!-- driftledger gate " + finding.Fingerprint(project) + " -->\n"
}

func gateSection(d view.GateDrift) string {
	var section strings.Builder
	fmt.Fprintf(&section, "\n#### %s %s\n\n", d.Outcome, code(d.Address))
	if alarm := d.Alarm(); alarm != "" {
		fmt.Fprintf(&section, "> [!CAUTION]\n> **%s**\n\n", alarm)
	}
	for _, s := range d.Settings[:min(len(d.Settings), maxGateSettings)] {
		fmt.Fprintf(&section, "- **%s** %s: %s", s.Outcome, code(s.Path), code(s.Current))
		if s.Outcome == finding.Overwrites {
			section.WriteString(" → " + code(s.Planned))
		}
		if who := s.Who(); who != "" {
			section.WriteString(" (" + prose(who) + ")")
		}
		section.WriteString("\n")
	}
	if more := len(d.Settings) - maxGateSettings; more > 0 {
		fmt.Fprintf(&section, "- and %d more\n", more)
	}
	for _, note := range d.Notes {
		section.WriteString("- " + prose(note) + "\n")
	}
	return section.String()
}
