package view

import (
	"cmp"
	"slices"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/view/message"
)

// Moved is a finding that has gone to another owner.
type Moved struct {
	*finding.Finding
	// Alerted is the owner that its alert was for, if it had one.
	Alerted string
}

// Handover tells an owner of one or more findings that have become theirs. It lists the gravest few, and counts the rest.
// detour says why the message is not in that owner's channel, if it is not.
func Handover(moved []Moved, listed int, detour string, zone *time.Location) message.Message {
	owner := text.OneLine(moved[0].Resource.Owner, MaxName)
	m := message.Message{Headline: message.Line{{Text: text.Count(len(moved), "finding") + " moved to " + owner, Bold: true}}}
	moved = slices.SortedStableFunc(slices.Values(moved), func(a, b Moved) int {
		return cmp.Or(cmp.Compare(b.Severity, a.Severity), a.OpenedAt.Compare(b.OpenedAt), cmp.Compare(a.ID, b.ID))
	})
	for _, f := range moved[:min(listed, len(moved))] {
		lines := Describe(f.Finding, zone)
		if f.Alerted != "" {
			lines = append(lines, message.Line{{Text: "Its alert was for " + text.OneLine(f.Alerted, MaxName) + "."}})
		}
		m.Add(lines, Buttons(f.Finding)...)
	}
	if rest := len(moved) - listed; rest > 0 {
		m.Add([]message.Line{{{Text: "And " + humanize.Comma(int64(rest)) + " more: "}, {Text: "driftledger findings --owner " + text.ShellWord(owner), Code: true}, {Text: " lists them all."}}})
	}
	if detour != "" {
		m.Add([]message.Line{detourLine(detour)})
	}
	return m
}
