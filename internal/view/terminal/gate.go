package terminal

import (
	"strings"

	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/view"
)

// WriteGate writes the gate's answer. The verdict comes last, where a CI log is read first.
func WriteGate(out *text.Screen, g view.Gate) {
	listed, rest := g.Listed()
	for _, d := range listed {
		out.Print(outcomeStyle(d), "", "  ", string(d.Outcome)+" "+d.Address)
		if alarm := d.Alarm(); alarm != "" {
			out.Print(text.Alarm, "  ", "  ", alarm)
		}
		for _, s := range d.Settings {
			out.Print(text.Plain, "  - ", "    ", settingFate(s))
		}
		for _, note := range d.Notes {
			out.Print(text.Faint, "  ", "    ", note)
		}
		out.Line("")
	}
	for _, warning := range g.Warnings {
		out.Print(text.Yellow, "", "  ", warning)
	}
	out.Print(text.Bold, "", "  ", strings.TrimSpace(g.State+": "+g.Verdict+" "+rest))
	for _, advice := range g.Advice() {
		out.Print(text.Plain, "", "", advice)
	}
}

func outcomeStyle(d view.GateDrift) text.Style {
	switch {
	case d.Blocks:
		return text.Red
	case d.Outcome == finding.Keeps:
		return text.Green
	}
	return text.Yellow
}

func settingFate(s view.GateSetting) string {
	line := string(s.Outcome) + " " + s.Path + ": " + s.Current
	if s.Outcome == finding.Overwrites {
		line += " -> " + s.Planned
	}
	if who := s.Who(); who != "" {
		line += " (" + who + ")"
	}
	return line
}
