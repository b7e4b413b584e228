package view

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/driftledger/driftledger/internal/coverage"
	"github.com/driftledger/driftledger/internal/finding"
)

// Outcome tells whoever took a decision in a chat what came of it.
func Outcome(verb finding.Verb, f *finding.Finding, changed bool, zone *time.Location) string {
	chat := Brief(zone)
	switch {
	case !changed:
		return fmt.Sprintf("Nothing to do: %s is already %s.", nameOf(f), chat.After(verb, f))
	case verb == finding.RequestException:
		return fmt.Sprintf("You asked for an exception for %s. It takes effect when an approver approves it.", nameOf(f))
	}
	done := fmt.Sprintf("Done: %s is %s.", nameOf(f), chat.After(verb, f))
	if verb == finding.Approve {
		return done + " " + strings.Join(chat.Remarks(f), " ")
	}
	return done
}

// Decision says who decided what, when and why.
func Decision(d finding.Decision) string {
	line := Minute(d.At) + " " + strings.ReplaceAll(string(d.Verb), "_", " ") + " by " + d.By + " " + Channel(d)
	if !d.Until.IsZero() {
		line += ", until " + Minute(d.Until)
	}
	return strings.TrimSuffix(line+": "+cmp.Or(d.Reason, d.Link), ": ")
}

// Channel says where a decision was taken, and so what vouches for its name.
func Channel(d finding.Decision) string {
	if !d.Typed() {
		return "via " + d.Via
	}
	return "via " + d.Via + " " + typed(d.Identity)
}

// typed marks a name that nothing vouches for, and gives the AWS identity of whoever typed it, if known.
func typed(identity string) string {
	if identity == "" {
		return "(name only typed)"
	}
	return "(name typed by " + identity + ")"
}

// Disposition puts a decision into words.
func Disposition(d *coverage.Disposition) string {
	said := fmt.Sprintf("%s, decided by %s %s", d.Way, d.By, typed(d.Identity))
	if d.Way == coverage.WayExclude {
		approval := "awaiting approval"
		if d.ApprovedBy != "" {
			approval = "approved by " + d.ApprovedBy + " " + typed(d.ApproverIdentity)
		}
		said = fmt.Sprintf("exclude, %s, until %s UTC, asked for by %s %s", approval, Minute(d.Review), d.By, typed(d.Identity))
	}
	if d.Owner != "" {
		said += ", owner " + d.Owner
	}
	if d.Reason != "" {
		said += ": " + d.Reason
	}
	return said
}

// PastTense says that a decision was taken.
var PastTense = map[finding.Verb]string{
	finding.Acknowledge: "Acknowledged", finding.Take: "Taken on", finding.RequestException: "Exception asked for",
	finding.Approve: "Exception approved", finding.MarkReviewed: "Reviewed", finding.Close: "Closed", finding.Reopen: "Reopened",
	finding.Undo: "Chosen to be undone", finding.Keep: "Chosen to be kept",
}
