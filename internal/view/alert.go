package view

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"time"

	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/change/origin"
	"github.com/driftledger/driftledger/internal/change/severity"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/outbox"
	"github.com/driftledger/driftledger/internal/view/message"
)

// MaxSize keeps a message under Slack's limit on all its blocks together, which is undocumented
// and reported to be about 13,000 characters.
const MaxSize = 12000

// What a message has room for. With their buttons, the headline and the notes, the resources fill
// the 50 blocks that Slack allows.
const (
	MaxResources   = 24
	MaxPerResource = 3
)

// Alert is a message of alerts, with its resources' findings as they stood when it was drafted.
type Alert struct {
	outbox.Message
	// Findings go with ByResource(Leading). One is nil if its resource is in none.
	Findings []*finding.Finding
	// Lines holds the file and line of the code of each finding, by its id, where that is known.
	Lines map[string]string
	// Applied holds, by the same ids, the pipeline's change that had set the value, where that is known.
	Applied map[string]*ledger.Applied
	// Runs holds, by event id, the runs of those of its changes that another state's pipeline made.
	Runs map[string]origin.Run
}

// Settled reports whether every change that the message stands for is known to be dealt with.
func (m Alert) Settled() bool {
	standing := 0
	for i, group := range ByResource(m.Leading) {
		for _, a := range group {
			if a.Withdrawn {
				continue
			}
			if f := m.Findings[i]; f == nil || f.Status != finding.Reconciled {
				return false
			}
			standing++
		}
	}
	return standing > 0 && standing == m.Standing
}

// ByResource groups alerts, and keeps their order.
func ByResource(alerts []*finding.Alert) [][]*finding.Alert {
	type identity struct{ name, id, state, account, region, service, kind string }
	var groups [][]*finding.Alert
	index := map[identity]int{}
	for _, a := range alerts {
		r := a.Resource
		key := identity{subject(a), r.ID, r.State, accountOf(a), regionOf(a), r.Service, r.Type}
		i, ok := index[key]
		if !ok {
			i, index[key] = len(groups), len(groups)
			groups = append(groups, nil)
		}
		groups[i] = append(groups[i], a)
	}
	return groups
}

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
	{MaxResources, MaxPerResource, MaxResources, MaxResources, 3},
	{MaxResources, 1, MaxResources, MaxResources, 3},
	{MaxResources, 1, 5, MaxResources, 1},
	{MaxResources, 1, 5, 5, 1},
	{MaxResources, 1, 1, 1, 0},
	{10, 1, 3, 3, 1},
	{3, 1, 1, 1, 0},
	{},
}

// Forms gives the forms of a message that should fit in Slack, fullest first. There is at least one.
func (m Alert) Forms(cfg *config.Config) []message.Message {
	var forms []message.Message
	for _, l := range layouts {
		if form := l.render(m, cfg); form.Size() <= MaxSize || l.resources == 0 {
			forms = append(forms, form)
		}
	}
	return slices.CompactFunc(forms, func(a, b message.Message) bool { return Fingerprint(a) == Fingerprint(b) })
}

// Fingerprint differs whenever a reader could tell two messages, or two parts of one, apart.
func Fingerprint[T message.Message | []message.Line](m T) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%+v", m))
	return hex.EncodeToString(sum[:16])
}

func (l layout) render(m Alert, cfg *config.Config) message.Message {
	lead := m.Leading[0]
	out := message.Message{Headline: headline(m.Message, cfg)}
	if m.Settled() {
		out.Headline = append(message.Line{{Text: closedLabel(m.Findings...) + " ", Bold: true}}, out.Headline...)
	}
	if i := slices.IndexFunc(m.Findings, willBeReplaced); i >= 0 {
		address := message.Span{Text: text.OneLine(m.Findings[i].Resource.Address, MaxShort), Code: true}
		out.Headline = append(message.Line{{Text: "🚨 The next apply destroys ", Bold: true}, address, {Text: ". "}}, out.Headline...)
	}
	groups, hidden, steps := ByResource(m.Leading), m.Standing, l.steps
	for i, group := range groups[:min(len(groups), l.resources)] {
		paragraph := resourceLines(group[0], cfg, i < l.linked)
		shown := slices.Clone(group[:min(len(group), l.changes)])
		slices.SortStableFunc(shown, func(a, b *finding.Alert) int { return a.Time.Compare(b.Time) })
		for _, a := range shown {
			paragraph = append(paragraph, changeLine(a, lead, cfg, i < l.linked))
			if from := fromLine(m.Runs[a.EventID]); from != nil && i < l.linked {
				paragraph = append(paragraph, from)
			}
			if !a.Withdrawn {
				hidden--
			}
		}
		f := m.Findings[i]
		if f == nil || i >= l.tracked {
			out.Add(paragraph)
			continue
		}
		if f.Status != finding.Reconciled {
			if line := m.Lines[f.ID]; line != "" {
				paragraph = append(paragraph, message.Line{{Text: "Code: "}, {Text: text.OneLine(line, MaxShort), Code: true}})
			}
			if line := appliedLine(m.Applied[f.ID]); line != nil && i < l.linked {
				paragraph = append(paragraph, line)
			}
			due := f.Status != finding.Excepted && f.NextStep != ""
			paragraph = append(paragraph, outlook(f, due && steps > 0)...)
			if due {
				steps--
			}
		}
		out.Add(append(paragraph, Progress(f)...), Buttons(f)...)
	}
	if notes := notes(m.Message, hidden); len(notes) > 0 {
		out.Add(notes)
	}
	return out
}

// headline says what happened where, by whom and how, for the most severe change.
func headline(m outbox.Message, cfg *config.Config) message.Line {
	a := m.Leading[0]
	actor := message.Span{Text: text.OneLine(actorName(a), MaxShort), User: m.Mention, Bold: true}
	name := message.Span{Text: text.OneLine(subject(a), MaxShort), Code: true}
	// The summary brings its own verb: it may tell of a create or a delete.
	line := message.Line{name, {Text: fmt.Sprintf(" in %s: %s, by ", where(a, cfg), text.OneLine(summaryOf(a), MaxShort))}, actor}
	if NamesNoResource(a) {
		line = message.Line{actor, {Text: " called "}, name, {Text: " in " + where(a, cfg)}}
	}
	line = append(line, message.Span{Text: " " + how(a, cfg)})
	switch {
	case a.ByState:
		line = message.Line{name, {Text: fmt.Sprintf(" in %s: %s", where(a, cfg), text.OneLine(summaryOf(a), MaxShort))}}
	case planned(a):
		line = message.Line{name, {Text: fmt.Sprintf(" in %s: %s; no record says who did it", where(a, cfg), text.OneLine(summaryOf(a), MaxShort))}}
	}
	if a.Withdrawn {
		return append(message.Line{{Text: "Withdrawn: ", Bold: true}}, struck(line)...)
	}
	if m.Standing > 1 {
		line = append(line, message.Span{Text: " (and " + text.Count(m.Standing-1, "more change") + ")"})
	}
	return line
}

func resourceLines(a *finding.Alert, cfg *config.Config, linked bool) []message.Line {
	name := message.Line{{Text: text.OneLine(subject(a), MaxLong), Code: true}}
	if a.Withdrawn {
		return []message.Line{struck(name)}
	}
	facts := message.Line{{Text: ownershipOf(a) + separator + where(a, cfg)}}
	if url := resourceURL(a); linked && url != "" {
		facts = append(facts, message.Span{Text: separator}, message.Span{Text: "Open in AWS", URL: url})
	}
	return []message.Line{name, facts}
}

// changeLine says how a change came in only if that is not what the headline says.
func changeLine(a, lead *finding.Alert, cfg *config.Config, linked bool) message.Line {
	summary := text.OneLine(summaryOf(a), MaxShort)
	if how(a, cfg) != how(lead, cfg) {
		summary += ", " + how(a, cfg)
	}
	if a.Withdrawn {
		return message.Line{{Text: "Withdrawn: "}, {Text: summary, Strike: true}}
	}
	when := a.Time.UTC().Format(dayAndTime)
	if planned(a) {
		when = finder(a) + " of " + when
	}
	line := message.Line{
		{Text: badge(a.Severity), Bold: true},
		{Text: " " + summary + separator + when},
	}
	if url := eventURL(a); linked && url != "" {
		line = append(line, message.Span{Text: separator}, message.Span{Text: "CloudTrail", URL: url})
	}
	return line
}

// appliedLine names the pull request that set a value. It is nil if none is known.
func appliedLine(applied *ledger.Applied) message.Line {
	if applied == nil || applied.Change.Run.PullRequest == 0 {
		return nil
	}
	line := message.Line{{Text: "Created by "}}
	if applied.Setting != "" {
		line = message.Line{{Text: text.OneLine(applied.Setting, MaxShort), Code: true}, {Text: " was set by "}}
	}
	return append(line, TracedLine(Brief(time.UTC), applied.Change.Run)...)
}

func notes(m outbox.Message, hidden int) []message.Line {
	var lines []message.Line
	if hidden > 0 {
		lines = append(lines,
			message.Line{{Text: text.Count(hidden, "more change") + " not shown. To list them all:"}},
			message.Line{{Text: listCommand(m), Code: true}})
	}
	if m.Withdrawn > 0 {
		lines = append(lines, message.Line{{Text: text.Count(m.Withdrawn, "change") +
			" withdrawn: later evidence showed no drift, or another owner or actor."}})
	}
	if m.Detour != "" {
		lines = append(lines, detourLine(m.Detour))
	}
	return lines
}

func detourLine(why string) message.Line {
	return message.Line{{Text: "Why this is here:", Bold: true}, {Text: " " + text.OneLine(why, MaxLong) + "."}}
}

func listCommand(m outbox.Message) string {
	a := m.Leading[0]
	if planned(a) {
		return "driftledger findings --owner " + text.ShellWord(text.OneLine(a.Resource.Owner, MaxLong))
	}
	command := "driftledger changes"
	for _, flag := range [][2]string{
		{"actor", a.Actor.Name},
		{"owner", a.Resource.Owner},
		{"since", m.First.UTC().Format(time.DateOnly)},
		{"until", m.Last.UTC().Format(time.DateOnly)},
	} {
		if flag[1] != "" {
			command += " --" + flag[0] + " " + text.ShellWord(text.OneLine(flag[1], MaxLong))
		}
	}
	return command
}

func struck(line message.Line) message.Line {
	for i := range line {
		line[i].Strike = true
	}
	return line
}

// CriticalReply is the reply that tells a channel of a message's leading change.
func CriticalReply(m outbox.Message, cfg *config.Config) message.Message {
	m.Standing = 1 // the reply is about no other
	return message.Message{Headline: append(message.Line{{Text: badge(severity.Critical) + ": ", Bold: true}}, headline(m, cfg)...)}
}
