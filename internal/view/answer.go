package view

import (
	"fmt"
	"strings"

	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/digest"
)

var answers = map[digest.Answer]string{
	digest.Improving: "Control is improving.",
	digest.Slipping:  "Control is slipping.",
	digest.Mixed:     "The signs of control are mixed.",
	digest.Holding:   "Control is holding steady.",
	digest.NotKnown:  "It is too early to say whether control is improving.",
}

// Measures names the figures that an answer rests on.
var Measures = map[digest.Measure]string{
	digest.OutOfBandChanges:   "Out-of-band changes",
	digest.OpenFindings:       "Open and excepted findings",
	digest.UnmanagedFindings:  "Unmanaged resources with a finding",
	digest.UnmanagedResources: "Unmanaged resources",
	digest.PipelineShare:      "Pipeline share",
	digest.DriftRate:          "Drift rate",
	digest.EffectiveCoverage:  "Effective coverage",
}

// Answer says whether control is improving. It is "" for a digest that was stored with no answer.
func Answer(a digest.Assessment) string {
	if a.Answer == digest.NotKnown && a.LaterGaps > 0 {
		return "Records are missing, so there is no answer."
	}
	return answers[a.Answer]
}

// DecidedBy says what decided an answer.
func DecidedBy(a digest.Assessment) string {
	if a.Compared == 0 {
		return fmt.Sprintf("That takes two periods of complete weeks, each with %d changes or more.", digest.FewestChanges)
	}
	var against, better []string
	for _, s := range a.Signals {
		moved := fmt.Sprintf("%s from %s to %s", strings.ToLower(Measures[s.Measure]), Figure(s.Measure, s.Before), Figure(s.Measure, s.After))
		switch {
		case s.Against():
			against = append(against, moved)
		case s.Course == digest.Better:
			better = append(better, moved)
		}
	}
	var sentences []string
	if a.LaterGaps > 0 {
		effect := "hide a loss"
		if len(better) > 0 {
			effect = "explain the gain"
		}
		sentences = append(sentences, text.Count(a.LaterGaps, "gap")+" in the later weeks could "+effect+".")
	}
	if a.Answer == digest.Holding || len(against)+len(better) == 0 {
		return strings.Join(append(sentences, "No figure moved enough to count."), " ")
	}
	const named = 2 // counts come first, and say the most
	if len(against) > 0 {
		sentences = append(sentences, "Worse: "+strings.Join(against[:min(named, len(against))], ", and ")+".")
	}
	if len(better) > 0 {
		sentences = append(sentences, "Better: "+strings.Join(better[:min(named, len(better))], ", and ")+".")
	}
	return strings.Join(sentences, " ")
}

// Figure gives a value of a measure.
func Figure(m digest.Measure, value float64) string {
	if m.IsShare() {
		return text.Percent(value)
	}
	return number(value)
}
