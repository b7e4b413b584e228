package cli

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/driftledger/driftledger/internal/app/scan"
	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/change/effect"
	"github.com/driftledger/driftledger/internal/notify"
)

const labelWidth = 10

// figure is a count in a summary. One of zero is left out.
type figure struct {
	n    int
	text string
}

func nouns(n int, noun string) figure { return figure{n, text.Count(n, noun)} }
func were(n int, word string) figure  { return figure{n, humanize.Comma(int64(n)) + " " + word} }

// figures lists those that are not zero, or says none.
func figures(none string, all ...figure) string {
	var texts []string
	for _, f := range all {
		if f.n > 0 {
			texts = append(texts, f.text)
		}
	}
	if len(texts) == 0 {
		return none
	}
	return strings.Join(texts, ", ")
}

// field writes one line of a summary, unless it has nothing to say.
func (a *application) field(label, t string) {
	if t != "" {
		a.out.Print(text.Plain, fmt.Sprintf("%-*s", labelWidth, label), strings.Repeat(" ", labelWidth), t)
	}
}

func (a *application) summarize(s scan.Result) error {
	t := s.Tally
	if s.Indexed.States > 0 {
		a.field("Indexed", text.Count(s.Indexed.Resources, "resource")+" in "+text.Count(s.Indexed.States, "state"))
	}
	if sources := s.Read.Sources(); sources != "" {
		a.field("Read", text.Count(s.Records(), "record")+" in "+sources)
		a.field("Effects", figures("",
			nouns(t.Effects[effect.Change], "change"), nouns(t.Effects[effect.Failed], "failed call"),
			nouns(t.Effects[effect.Operation], "operation"), nouns(t.Effects[effect.Read], "read")))
	}
	a.field("Broken", figures("", nouns(s.Indexed.Unread, "state"), nouns(s.Read.Problems, "problem")))
	a.field("Stored", figures("nothing new", were(t.New, "new"), were(t.Repeated, "already known"), were(t.Amended, "amended"), were(t.Unresolved, "unresolved")))
	var governed, outOfBand []figure
	for _, o := range origins() {
		if f := were(t.Origins[o], string(o)); o.OutOfBand() {
			outOfBand = append(outOfBand, f)
		} else {
			governed = append(governed, f)
		}
	}
	a.field("Governed", figures("", governed...))
	a.field("Bypassed", figures("", outOfBand...))
	a.field("Findings", figures("none opened", were(t.Opened, "opened"), were(t.Closed, "closed"), were(t.Withdrawn, "withdrawn")))
	return a.out.Flush()
}

func (a *application) summarizeSent(sent notify.Sent, complete bool) {
	none := "nothing to send"
	if !complete {
		none = "not sent"
	}
	a.field("Slack", figures(none,
		figure{sent.Posted, text.Count(sent.Posted, "message") + " posted"},
		figure{sent.Updated, text.Count(sent.Updated, "message") + " updated"},
		figure{sent.Escalated, text.Count(sent.Escalated, "message") + " raised to critical"},
		figure{sent.Held, text.Count(sent.Held, "alert") + " held"}))
}

func (a *application) suggestAfter(s scan.Result, store storeFlags) {
	next := []string{"driftledger", "findings"}
	if s.Tally.Opened == 0 && s.Tally.New > 0 {
		next[1] = "changes"
	}
	if a.configFile != "" {
		next = append(next, "--config", a.configFile)
	}
	a.suggest(append(next, store.args()...)...)
}
