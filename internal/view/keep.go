package view

import (
	"strings"

	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/view/message"
)

// KeepBegun is for whoever pressed Keep, while the work is under way.
func KeepBegun(f *finding.Finding) message.Message {
	return message.Plain("Working out the code that keeps " + nameOf(f) + ". The answer follows here.")
}

// KeptByPullRequest links to the pull request that keeps a finding's changes.
func KeptByPullRequest(f *finding.Finding, url string) message.Message {
	m := message.Plain("A pull request makes the code keep " + nameOf(f) + ".")
	m.Add([]message.Line{
		{{Text: text.OneLine(url, MaxLong), URL: url}},
		{{Text: "The finding closes once a state or a plan shows that it is merged."}},
	})
	return m
}

// KeptByPatch shows the patch that keeps a finding's changes. One that is too long is left out whole, as a part would not apply.
func KeptByPatch(f *finding.Finding, patch string) message.Message {
	command := message.Span{Text: "driftledger fix --write " + f.ID, Code: true}
	if len(patch) > maxListing {
		m := message.Plain("The patch that makes the code keep " + nameOf(f) + " is too long to show here.")
		m.Add([]message.Line{{{Text: "To apply it, run "}, command}})
		return m
	}
	m := message.Plain("This patch makes the code keep " + nameOf(f) + ".")
	m.Add([]message.Line{{{Text: strings.TrimSuffix(patch, "\n"), Listing: true}}})
	m.Add([]message.Line{{{Text: "Its state names no repository for a pull request. To apply it, run "}, command}})
	return m
}

// KeptByWithheldPatch stands for a patch that would show the secret at a place in the code.
func KeptByWithheldPatch(f *finding.Finding, place string) message.Message {
	m := message.Plain("The patch that makes the code keep " + nameOf(f) + " is not shown, because a line that it changes may hold a secret.")
	m.Add([]message.Line{
		{{Text: "Look at "}, {Text: text.OneLine(place, MaxLong), Code: true}},
		{{Text: "To apply it, run "}, {Text: "driftledger fix --write " + f.ID, Code: true}},
	})
	return m
}

// KeptByHand says why no patch keeps a finding's changes, and where to look. place may be empty.
func KeptByHand(f *finding.Finding, reason, place string) message.Message {
	m := message.Plain("To keep " + nameOf(f) + ", change the code by hand.")
	lines := []message.Line{{{Text: "Why:", Bold: true}, {Text: " " + text.OneLine(reason, MaxLong)}}}
	if place != "" {
		lines = append(lines, message.Line{{Text: "Look at "}, {Text: text.OneLine(place, MaxLong), Code: true}})
	}
	m.Add(lines)
	return m
}

// NotKept says why a press of Keep failed.
func NotKept(id string, cause error) message.Message {
	m := message.Plain("Keeping " + text.OneLine(id, MaxName) + " failed. Press Keep to try again: a repeat does no harm.")
	m.Add([]message.Line{{{Text: text.OneLine(cause.Error(), MaxLong)}}})
	return m
}
