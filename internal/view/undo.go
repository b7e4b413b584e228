package view

import (
	"slices"
	"strings"

	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/change/edit"
	"github.com/driftledger/driftledger/internal/change/forecast"
	"github.com/driftledger/driftledger/internal/change/undo"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/view/message"
)

// Undoing says what is left to do once someone has chosen to undo a finding's changes.
// A line that is a Listing is a command for a POSIX shell, and must be shown whole.
func Undoing(f *finding.Finding, advice undo.Advice) []message.Line {
	var lines []message.Line
	say := func(sentence string) { lines = append(lines, message.Line{{Text: sentence}}) }
	if f.NextApply != forecast.Blind && f.Step.Action != forecast.RevertCode {
		say("The gate now lets an apply overwrite it. Next apply: " + forecastOf(f).sentence)
	}
	seenInCode := func(s finding.Setting) bool { return s.Outlook().Step.Action.Adopts() }
	switch {
	case slices.ContainsFunc(advice.InCode, seenInCode):
		say("An apply will not undo a change that the code now has: " + placesInCode(advice.InCode) + ". Change the code back first.")
	case len(advice.InCode) > 0:
		say("The pipeline applied this change: " + placesInCode(advice.InCode) + ". If the code still has it, change that back first. The gate now lets an apply undo it.")
	}
	for i, c := range advice.Commands {
		if i == 0 || c.Account != advice.Commands[i-1].Account {
			say("For what no apply undoes, check this and run it in account " + text.OneLine(c.Account, MaxName) + ". driftledger never does:")
		}
		words := make([]string, len(c.Words))
		for j, word := range c.Words {
			words[j] = text.ShellWord(word)
		}
		lines = append(lines, message.Line{{Text: strings.Join(words, " "), Listing: true}})
	}
	if len(advice.Manual) > 0 {
		say("No apply undoes this, and the record gives no command for it, so undo it by hand: " + settingNames(advice.Manual) + ".")
	}
	return lines
}

func placesInCode(settings []finding.Setting) string {
	places := make([]string, len(settings))
	for i, s := range settings {
		address := s.Outlook().Step.Address
		places[i] = settingNames([]string{s.Path}) + " in " + address
		if s.Path == edit.Whole {
			places[i] = "the deletion of " + address
		}
	}
	return text.OneLine(strings.Join(places, ", "), MaxLong)
}

func settingNames(paths []string) string {
	names := make([]string, len(paths))
	for i, path := range paths {
		switch path {
		case edit.Whole:
			names[i] = "the creation or deletion itself"
		case edit.Unlisted:
			names[i] = "edits that the record does not list"
		default:
			names[i] = path
		}
	}
	return text.OneLine(strings.Join(names, ", "), MaxLong)
}

// UndoReply is for whoever pressed Undo. It has as many of the lines of Undoing as fit.
func UndoReply(outcome string, f *finding.Finding, advice undo.Advice) message.Message {
	m := message.Plain(outcome)
	lines := Undoing(f, advice)
	shown := fitting(lines)
	if len(shown) > 0 {
		m.Add(shown)
	}
	if len(shown) < len(lines) {
		m.Add([]message.Line{{{Text: "For the rest, run "}, {Text: "driftledger finding undo " + f.ID, Code: true}}})
	}
	return m
}

// maxListing is the most bytes of commands, or of a patch, in one reply. JSON's escapes can double them.
const maxListing = MaxSize / 3

// fitting gives as many of the first lines as are within maxListing.
func fitting(lines []message.Line) []message.Line {
	size := 0
	for i, line := range lines {
		size += len(line.String()) + 1
		if size > maxListing {
			return lines[:i]
		}
	}
	return lines
}
