package view

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/coverage"
	"github.com/driftledger/driftledger/internal/finding"
)

// Outcome tells whoever took a decision in a chat what came of it.
func Outcome(verb finding.Verb, f *finding.Finding, changed bool, zone *time.Location) string {
	if verb == finding.Undo && !changed {
		return fmt.Sprintf("Nothing to do: %s %s.", nameOf(f), Unchanged(verb, f))
	}
	if !changed {
		return fmt.Sprintf("Nothing to do: %s is already %s.", nameOf(f), standing(f, zone))
	}
	switch verb {
	case finding.RequestException:
		return fmt.Sprintf("You asked for an exception for %s. It takes effect when an approver approves it.", nameOf(f))
	case finding.MarkReviewed:
		return fmt.Sprintf("Your review of %s is recorded.", nameOf(f))
	case finding.Undo:
		return fmt.Sprintf("Your choice to undo the changes to %s is recorded.", nameOf(f))
	default:
		return fmt.Sprintf("Done: %s is %s.", nameOf(f), standing(f, zone))
	}
}

// Decided says what a decision did, in words that follow the finding's id.
func Decided(d finding.Decision, f *finding.Finding) string {
	switch d.Verb {
	case finding.Acknowledge:
		return "is acknowledged by " + d.By
	case finding.Take:
		return "is assigned to " + d.By
	case finding.Close:
		return "is closed by " + d.By
	case finding.MarkReviewed:
		return "is reviewed by " + d.By
	case finding.Undo:
		return "is to be undone, as " + d.By + " chose"
	default:
		return exceptionStanding(d.Verb, f)
	}
}

// Unchanged says why a decision had nothing to do.
func Unchanged(verb finding.Verb, f *finding.Finding) string {
	switch {
	case verb == finding.Take:
		return "is already assigned to " + f.Assignee
	case verb == finding.Undo && f.Undo != nil:
		return "is already to be undone, as " + text.Clip(f.Undo.By, MaxName) + " chose"
	case verb == finding.MarkReviewed && f.Review != nil:
		return "is already reviewed by " + f.Review.By
	case verb == finding.RequestException || verb == finding.Approve:
		return exceptionStanding(verb, f)
	default:
		return "is already " + string(f.Status)
	}
}

func exceptionStanding(verb finding.Verb, f *finding.Finding) string {
	switch {
	case verb == finding.RequestException && f.Request != nil:
		return "awaits approval of an exception until " + Minute(f.Request.Until) + " UTC"
	case f.Status == finding.Excepted:
		return "is excepted until " + Minute(f.Exception.Until) + " UTC"
	default:
		return "is " + string(f.Status) + ", which the exception does not alter"
	}
}

// Decision says who decided what, when and why.
func Decision(d finding.Decision) string {
	line := Minute(d.At) + " " + strings.ReplaceAll(string(d.Verb), "_", " ") + " by " + d.By + " via " + d.Via
	if !d.Until.IsZero() {
		line += ", until " + Minute(d.Until)
	}
	return strings.TrimSuffix(line+": "+cmp.Or(d.Reason, d.Link), ": ")
}

// Disposition puts a decision into words.
func Disposition(d *coverage.Disposition) string {
	said := fmt.Sprintf("%s, decided by %s", d.Way, d.By)
	if d.Way == coverage.WayExclude {
		approval := "awaiting approval"
		if d.ApprovedBy != "" {
			approval = "approved by " + d.ApprovedBy
		}
		said = fmt.Sprintf("exclude, %s, until %s UTC, asked for by %s", approval, Minute(d.Review), d.By)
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
	finding.Approve: "Exception approved", finding.MarkReviewed: "Reviewed", finding.Close: "Closed",
	finding.Undo: "Chosen to be undone", finding.Keep: "Chosen to be kept",
}
