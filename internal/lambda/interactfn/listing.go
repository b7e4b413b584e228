package interactfn

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/view"
	"github.com/driftledger/driftledger/internal/view/message"
)

// How much a reply shows, which keeps it within what Slack takes.
const (
	maxOpen         = 10
	maxPastFindings = 5
	maxPastChanges  = 15
)

// openFindings lists the most severe, oldest first. If time runs out, it says so and shows what it has.
func openFindings(ctx context.Context, l *ledger.Ledger, cfg *config.Config, typed string) (message.Message, error) {
	owner, unknown := ownerNamed(cfg, typed)
	if unknown != nil {
		return *unknown, nil
	}
	var (
		shown   []*finding.Finding
		total   int
		partial bool
	)
	for f, err := range l.Findings(ctx, ledger.FindingFilter{Owner: owner, Statuses: []finding.Status{finding.Open, finding.Acknowledged}}) {
		if err != nil {
			partial = ctx.Err() != nil && total > 0
			if partial {
				break
			}
			return message.Message{}, err
		}
		total++
		shown = append(shown, f)
		slices.SortStableFunc(shown, func(a, b *finding.Finding) int { return cmp.Compare(b.Severity, a.Severity) })
		shown = shown[:min(len(shown), maxOpen)]
	}

	headline := text.Count(total, "open finding")
	if owner != "" {
		headline += " for " + text.Clip(owner, view.MaxName)
	}
	if partial {
		headline = "At least " + headline + ": there was no time to read the newest"
	}
	m := message.Plain(headline)
	for _, f := range shown {
		m.Add(view.Describe(f, cfg.Zone()), view.Buttons(f)...)
	}
	if partial || total > len(shown) {
		m.Add([]message.Line{{{Text: fmt.Sprintf("These are the %d most severe. For all, run ", len(shown))}, {Text: "driftledger findings", Code: true}}})
	}
	return m, nil
}

// history shows a resource's latest findings and changes, newest first.
func history(ctx context.Context, l *ledger.Ledger, cfg *config.Config, resource string) (message.Message, error) {
	findings, findingCount, err := newest(l.Findings(ctx, ledger.FindingFilter{Resource: resource}), maxPastFindings)
	if err != nil {
		return message.Message{}, err
	}
	changes, changeCount, err := newest(l.Changes(ctx, ledger.Filter{Resource: resource}), maxPastChanges)
	if err != nil {
		return message.Message{}, err
	}
	name := text.Clip(resource, view.MaxBrief)
	if findingCount+changeCount == 0 {
		return message.Plain("The ledger has nothing on “" + name + "”. Give the resource's id, name or ARN, as AWS knows it."), nil
	}
	m := message.Plain(fmt.Sprintf("%s: %s and %s", name, text.Count(findingCount, "finding"), text.Count(changeCount, "change")))
	for _, f := range findings {
		m.Add(view.Describe(f, cfg.Zone()), view.Buttons(f)...)
	}
	var lines []message.Line
	for _, c := range changes {
		lines = append(lines, view.PastChange(c, cfg.Zone()))
	}
	if findingCount > len(findings) || changeCount > len(changes) {
		lines = append(lines, message.Line{{Text: "These are the newest. For all, run "}, {Text: "driftledger changes --resource RESOURCE", Code: true}})
	}
	if len(lines) > 0 {
		m.Add(lines)
	}
	return m, nil
}

// newest gives the last n of a sequence, last first, and counts them all.
func newest[T any](all iter.Seq2[T, error], n int) (last []T, total int, err error) {
	for item, err := range all {
		if err != nil {
			return nil, 0, err
		}
		total++
		last = append(last[max(len(last)+1-n, 0):], item)
	}
	slices.Reverse(last)
	return last, total, nil
}
