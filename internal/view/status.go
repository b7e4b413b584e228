package view

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/finding"
)

// A Medium is where a finding's status is told. The words are the same in each: it decides only how
// a time is written, and whether users' text is cut short.
type Medium struct {
	time func(time.Time) string
	fit  func(text string, size int) string
}

// Full is for a terminal or Markdown. It gives times in UTC, and users' text whole: the caller escapes it.
var Full = Medium{
	time: func(t time.Time) string { return Minute(t) + " UTC" },
	fit:  func(text string, _ int) string { return text },
}

// Brief is for a chat or a page, where room is short. It gives times in a zone.
func Brief(zone *time.Location) Medium {
	return Medium{time: func(t time.Time) string { return t.In(zone).Format(timeLayout) }, fit: text.OneLine}
}

func (m Medium) name(person string) string { return m.fit(person, MaxName) }

// Standing says where a finding stands, in words that can follow "is".
func (m Medium) Standing(f *finding.Finding) string { return string(f.Status) + m.particulars(f) }

// particulars are what follows the name of a finding's status.
func (m Medium) particulars(f *finding.Finding) string {
	var said string
	switch {
	case f.Status == finding.Reconciled:
		return " (" + string(f.How) + ")"
	case f.Status == finding.Excepted:
		said = " until " + m.time(f.Exception.Until)
	case f.Status == finding.Acknowledged && f.AcknowledgedBy != "" && f.AcknowledgedBy != f.Assignee:
		said = " by " + m.name(f.AcknowledgedBy)
	}
	if f.Assignee != "" {
		said += ", taken by " + m.name(f.Assignee)
	}
	return said
}

// Remarks tells, a sentence each, of a finding's review and of the decisions that still bear on it.
func (m Medium) Remarks(f *finding.Finding) []string {
	var remarks []string
	say := func(format string, args ...any) { remarks = append(remarks, fmt.Sprintf(format, args...)) }
	if r := f.Review; r != nil && r.By == "" {
		say("Made under %s, and awaits a review.", m.emergency(r))
	} else if r != nil {
		say("Made under %s, and reviewed by %s.", m.emergency(r), m.name(r.By))
	}
	if f.Status == finding.Reconciled {
		return remarks
	}
	if f.Undo != nil {
		say("%s chose to undo it.", m.name(f.Undo.By))
	}
	if e := f.Exception; f.Status == finding.Excepted {
		say("%s approved it for %s: %s", m.name(e.ApprovedBy), e.Scope.Covers(), m.fit(e.Reason, MaxShort))
	} else if e != nil {
		say("An earlier exception no longer covers it.")
	}
	if e := f.Request; e != nil {
		say("%s asks for an exception for %s until %s: %s", m.name(e.RequestedBy), e.Scope.Covers(), m.time(e.Until), m.fit(e.Reason, MaxShort))
	}
	return remarks
}

// emergency names what a change came under and, if that is known, who made it.
func (m Medium) emergency(r *finding.Review) string {
	if r.Actor == "" {
		return m.name(r.Name)
	}
	return m.name(r.Name) + " by " + m.name(r.Actor)
}

// Notes gives all that there is to say under a finding whose status a list has named.
func (m Medium) Notes(f *finding.Finding) []string {
	notes := m.Reading(f)
	switch {
	case f.ClosedAt != nil:
		notes = append(notes, Join("closed "+Minute(*f.ClosedAt), string(f.How), Labelled("evidence:", f.Evidence)))
	case f.Status == finding.Excepted:
		notes = append(notes, Join(m.Standing(f), Labelled("held by", m.name(f.Exception.Owner))))
	case m.particulars(f) != "":
		notes = append(notes, m.Standing(f))
	}
	if f.PullRequest != "" {
		notes = append(notes, "pull request: "+f.PullRequest)
	}
	return append(notes, m.Remarks(f)...)
}

// After says where a decision has left a finding, in words that can follow "is" or "is already".
func (m Medium) After(verb finding.Verb, f *finding.Finding) string {
	switch {
	case verb == finding.Undo && f.Undo != nil:
		return "to be undone, as " + m.name(f.Undo.By) + " chose"
	case verb == finding.MarkReviewed && f.Review != nil:
		return "reviewed by " + m.name(f.Review.By)
	case verb == finding.RequestException && f.Request != nil:
		return "awaiting approval of an exception until " + m.time(f.Request.Until)
	case (verb == finding.RequestException || verb == finding.Approve) && f.Status != finding.Excepted:
		return m.Standing(f) + ", which the exception does not alter"
	}
	return m.Standing(f)
}

// closings spell out each way to close, for those who have not learnt their names.
var closings = map[finding.How]string{
	finding.Reapplied: "its pipeline applied it again",
	finding.Reverted:  "the change was undone",
	finding.Adopted:   "the code now says what AWS has",
	finding.Imported:  "it is now in a state",
	finding.Deleted:   "the resource was deleted",
	finding.PlanClean: "a plan found it as the code wants it",
}

// Closing says what reconciled a finding.
func Closing(f *finding.Finding) string {
	return cmp.Or(closings[f.How], "closed by "+text.OneLine(cmp.Or(f.Evidence, "hand"), MaxShort))
}

func capitalised(status finding.Status) string {
	word := string(cmp.Or(status, finding.Open))
	return strings.ToUpper(word[:1]) + word[1:]
}
