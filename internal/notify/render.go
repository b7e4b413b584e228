package notify

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"time"

	"github.com/driftledger/driftledger/internal/adapter/slack"
	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/outbox"
)

// maxSize keeps a message under Slack's limit on all its blocks together, which is undocumented
// and reported to be about 13,000 characters.
const maxSize = 12000

// A layout is how much of a message is shown.
type layout struct {
	resources int
	changes   int // for each resource
	linked    int // how many of the resources have links
	tracked   int // how many show their finding, and its buttons
	steps     int // how many next steps are given
}

// layouts go from the fullest to the barest. Addresses are the last thing to be given up.
var layouts = []layout{
	{maxResources, maxPerResource, maxResources, maxResources, 3},
	{maxResources, 1, maxResources, maxResources, 3},
	{maxResources, 1, 5, maxResources, 1},
	{maxResources, 1, 5, 5, 1},
	{maxResources, 1, 1, 1, 0},
	{10, 1, 3, 3, 1},
	{3, 1, 1, 1, 0},
	{},
}

// render gives the forms of a message that should fit in Slack, fullest first. There is at least one.
func render(m view, cfg *config.Config) []slack.Message {
	var forms []slack.Message
	for _, l := range layouts {
		if form := l.render(m, cfg); form.Size() <= maxSize || l.resources == 0 {
			forms = append(forms, form)
		}
	}
	return slices.CompactFunc(forms, func(a, b slack.Message) bool { return digest(a) == digest(b) })
}

// digest differs whenever a reader could tell two messages, or two parts of one, apart.
func digest[T slack.Message | []slack.Line](m T) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%+v", m))
	return hex.EncodeToString(sum[:16])
}

func (l layout) render(m view, cfg *config.Config) slack.Message {
	lead := m.Leading[0]
	out := slack.Message{Headline: headline(m.Message, cfg)}
	if m.settled() {
		out.Headline = append(slack.Line{{Text: "✅ Reconciled: ", Bold: true}}, out.Headline...)
	}
	if i := slices.IndexFunc(m.findings, willBeReplaced); i >= 0 {
		address := slack.Span{Text: text.OneLine(m.findings[i].Resource.Address, shortText), Code: true}
		out.Headline = append(slack.Line{{Text: "🚨 The next apply destroys ", Bold: true}, address, {Text: ". "}}, out.Headline...)
	}
	groups, hidden, steps := byResource(m.Leading), m.Standing, l.steps
	for i, group := range groups[:min(len(groups), l.resources)] {
		paragraph := resourceLines(group[0], cfg, i < l.linked)
		shown := slices.Clone(group[:min(len(group), l.changes)])
		slices.SortStableFunc(shown, func(a, b *finding.Alert) int { return a.Time.Compare(b.Time) })
		for _, a := range shown {
			paragraph = append(paragraph, changeLine(a, lead, cfg, i < l.linked))
			if !a.Withdrawn {
				hidden--
			}
		}
		f := m.findings[i]
		if f == nil || i >= l.tracked {
			out.Add(paragraph)
			continue
		}
		if f.Status != finding.Reconciled {
			due := f.Status != finding.Excepted && f.NextStep != ""
			paragraph = append(paragraph, outlook(f, due && steps > 0)...)
			if due {
				steps--
			}
		}
		out.Add(append(paragraph, progress(f)...), Buttons(f)...)
	}
	if notes := notes(m.Message, hidden); len(notes) > 0 {
		out.Add(notes)
	}
	return out
}

// headline says what happened where, by whom and how, for the most severe change.
func headline(m outbox.Message, cfg *config.Config) slack.Line {
	a := m.Leading[0]
	actor := slack.Span{Text: text.OneLine(actorName(a), shortText), User: m.Mention, Bold: true}
	name := slack.Span{Text: text.OneLine(subject(a), shortText), Code: true}
	// The summary brings its own verb: it may tell of a create or a delete.
	line := slack.Line{name, {Text: fmt.Sprintf(" in %s: %s, by ", where(a, cfg), text.OneLine(summaryOf(a), shortText))}, actor}
	if unresolved(a) {
		line = slack.Line{actor, {Text: " called "}, name, {Text: " in " + where(a, cfg)}}
	}
	line = append(line, slack.Span{Text: " " + how(a, cfg)})
	if planned(a) {
		line = slack.Line{name, {Text: fmt.Sprintf(" in %s: %s; no record says who did it", where(a, cfg), text.OneLine(summaryOf(a), shortText))}}
	}
	if a.Withdrawn {
		return append(slack.Line{{Text: "Withdrawn: ", Bold: true}}, struck(line)...)
	}
	if m.Standing > 1 {
		line = append(line, slack.Span{Text: " (and " + text.Count(m.Standing-1, "more change") + ")"})
	}
	return line
}

func resourceLines(a *finding.Alert, cfg *config.Config, linked bool) []slack.Line {
	name := slack.Line{{Text: text.OneLine(subject(a), longText), Code: true}}
	if a.Withdrawn {
		return []slack.Line{struck(name)}
	}
	facts := slack.Line{{Text: standing(a) + separator + where(a, cfg)}}
	if url := resourceURL(a); linked && url != "" {
		facts = append(facts, slack.Span{Text: separator}, slack.Span{Text: "Open in AWS", URL: url})
	}
	return []slack.Line{name, facts}
}

// changeLine says how a change came in only if that is not what the headline says.
func changeLine(a, lead *finding.Alert, cfg *config.Config, linked bool) slack.Line {
	summary := text.OneLine(summaryOf(a), shortText)
	if how(a, cfg) != how(lead, cfg) {
		summary += ", " + how(a, cfg)
	}
	if a.Withdrawn {
		return slack.Line{{Text: "Withdrawn: "}, {Text: summary, Strike: true}}
	}
	when := a.Time.UTC().Format(dayAndTime)
	if planned(a) {
		when = "plan of " + when
	}
	line := slack.Line{
		{Text: badge(a.Severity), Bold: true},
		{Text: " " + summary + separator + when},
	}
	if url := eventURL(a); linked && url != "" {
		line = append(line, slack.Span{Text: separator}, slack.Span{Text: "CloudTrail", URL: url})
	}
	return line
}

func notes(m outbox.Message, hidden int) []slack.Line {
	var lines []slack.Line
	if hidden > 0 {
		lines = append(lines,
			slack.Line{{Text: text.Count(hidden, "more change") + " not shown. To list them all:"}},
			slack.Line{{Text: listCommand(m), Code: true}})
	}
	if m.Withdrawn > 0 {
		lines = append(lines, slack.Line{{Text: text.Count(m.Withdrawn, "change") +
			" withdrawn: later evidence showed no drift, or another owner or actor."}})
	}
	if m.Detour != "" {
		lines = append(lines, slack.Line{{Text: "Why this is here:", Bold: true}, {Text: " " + text.OneLine(m.Detour, longText) + "."}})
	}
	return lines
}

func listCommand(m outbox.Message) string {
	a := m.Leading[0]
	if planned(a) {
		return "driftledger findings --owner " + shellWord(text.OneLine(a.Resource.Owner, longText))
	}
	command := "driftledger changes"
	for _, flag := range [][2]string{
		{"actor", a.Actor.Name},
		{"owner", a.Resource.Owner},
		{"since", m.First.UTC().Format(time.DateOnly)},
		{"until", m.Last.UTC().Format(time.DateOnly)},
	} {
		if flag[1] != "" {
			command += " --" + flag[0] + " " + shellWord(text.OneLine(flag[1], longText))
		}
	}
	return command
}

func struck(line slack.Line) slack.Line {
	for i := range line {
		line[i].Strike = true
	}
	return line
}
