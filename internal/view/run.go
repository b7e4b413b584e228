package view

import (
	"strconv"
	"strings"
	"time"

	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/change/origin"
	"github.com/driftledger/driftledger/internal/view/message"
)

// shortCommit is how many characters of a commit's id are shown.
const shortCommit = 10

// Commit names a run's commit, or is empty.
func Commit(run origin.Run) string {
	return Labelled("commit", run.Commit[:min(len(run.Commit), shortCommit)])
}

// PullRequest names a run's pull request, with its title and author if those were looked up. It is empty if there is none.
func (m Medium) PullRequest(run origin.Run) string {
	if run.PullRequest == 0 {
		return ""
	}
	said := "pull request #" + strconv.Itoa(run.PullRequest)
	if run.Title != "" {
		said += ` "` + m.fit(run.Title, MaxShort) + `"`
	}
	if run.Author != "" {
		said += " by " + m.name(run.Author)
	}
	return said
}

// Review says who approved a run's code, and its deployment. It is empty if nothing was looked up.
func (m Medium) Review(run origin.Run) string {
	var said string
	switch {
	case run.Review == origin.Approved:
		said = "approved by " + m.fit(strings.Join(run.Approvers, ", "), MaxShort)
		if run.Why != "" {
			said += ", though " + run.Why
		}
	case run.Review == origin.Unapproved:
		said = "not approved: " + run.Why
	case run.Why != "":
		said = "review unknown: " + m.fit(run.Why, MaxLong)
	}
	if run.Unconfirmed {
		said += "; unconfirmed, as only the pipeline says that this is what it applied"
	}
	if len(run.Deployers) > 0 {
		said += "; deployment approved by " + m.fit(strings.Join(run.Deployers, ", "), MaxShort)
	}
	return said
}

// Traced says where a pipeline's change came from, and who approved it. It is empty if the records and lookups do not tell.
func (m Medium) Traced(run origin.Run) string { return Join(m.PullRequest(run), m.Review(run)) }

// TracedLine is Traced for a message, with links. It is nil if there is nothing to say.
func TracedLine(m Medium, run origin.Run) message.Line {
	var line message.Line
	add := func(said, url string) {
		if said == "" {
			return
		}
		if len(line) > 0 {
			line = append(line, message.Span{Text: separator})
		}
		line = append(line, message.Span{Text: said, URL: Link(url)})
	}
	add(m.PullRequest(run), run.PullRequestURL)
	add(m.Review(run), "")
	add(Commit(run), "")
	add(Labelled("run", text.OneLine(run.ID, MaxName)), run.URL)
	return line
}

// fromLine is TracedLine as a line of its own, under the change that it is about.
func fromLine(run origin.Run) message.Line {
	traced := TracedLine(Brief(time.UTC), run)
	if traced == nil {
		return nil
	}
	return append(message.Line{{Text: "From "}}, traced...)
}

// Link gives an address that a host or a template supplied, or "" if it is not one of a web page.
func Link(url string) string {
	web := strings.HasPrefix(url, "https://") || strings.HasPrefix(url, "http://")
	if !web || len(url) > maxURL || strings.ContainsFunc(url, func(r rune) bool { return r <= ' ' || text.Unsafe(r) || strings.ContainsRune(`<>|"`, r) }) {
		return ""
	}
	return url
}
