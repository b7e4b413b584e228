// Package markdown writes findings and digests as GitHub-flavoured Markdown, in which users' text stays text.
package markdown

import (
	"cmp"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"
	"unicode"

	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/change/forecast"
	"github.com/driftledger/driftledger/internal/change/origin"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/view"
)

// The bounds of a comment. GitHub takes 65,536 characters.
const (
	maxCommentBytes    = 60_000
	maxCommentFindings = 30
	maxTextRunes       = 600
)

// WriteComment writes findings as Markdown, the most urgent first, and returns how many there were.
// After an error it writes nothing, since part of a list would reassure falsely.
func WriteComment(w io.Writer, state string, findings iter.Seq2[*finding.Finding, error], runBehind func(*finding.Finding) (origin.Run, error)) (int, error) {
	var shown []*finding.Finding
	total, undone := 0, 0
	for f, err := range findings {
		if err != nil {
			return total, err
		}
		total++
		if urgency(f) >= undoneUrgency {
			undone++
		}
		shown = append(shown, f)
		slices.SortStableFunc(shown, func(a, b *finding.Finding) int {
			return cmp.Or(cmp.Compare(urgency(b), urgency(a)), cmp.Compare(b.Severity, a.Severity))
		})
		shown = shown[:min(len(shown), maxCommentFindings)]
	}

	page := "### driftledger: " + text.Count(total, "finding")
	if state != "" {
		page += " in " + code(state)
	}
	page += "\n"
	if undone > 0 {
		page += fmt.Sprintf("\n**The next apply will undo %d of them**, unless the code is changed to match. Ask whether each was an emergency fix.\n", undone)
	}
	left := total
	for _, f := range shown {
		run, err := runBehind(f)
		if err != nil {
			return total, err
		}
		section := commentSection(f, run)
		if len(page)+len(section) > maxCommentBytes {
			break
		}
		page += section
		left--
	}
	if left > 0 {
		page += fmt.Sprintf("\nAnd %d more, which `driftledger findings` lists.\n", left)
	}
	if _, err := io.WriteString(w, page); err != nil {
		return total, fmt.Errorf("write the results: %w", err)
	}
	return total, nil
}

const undoneUrgency = 3

func urgency(f *finding.Finding) int {
	switch {
	case f.Status == finding.Reconciled:
		return 0
	case f.NextApply == forecast.Replaces:
		return undoneUrgency + 1
	case f.NextApply.Overwrites():
		return undoneUrgency // an exception does not stop an apply
	case f.Status == finding.Excepted:
		return 1
	}
	return 2
}

func commentSection(f *finding.Finding, run origin.Run) string {
	section := "\n#### " + code(cmp.Or(f.Resource.Address, view.Resource(f.Resource))) + "\n\n"
	if f.Status != finding.Reconciled {
		section += "**Next apply:** " + view.NextApply(f) + ".\n\n"
		if sentence := f.Step.Sentence(); sentence != "" {
			section += "**Next step:** " + prose(sentence) + "\n\n"
		}
		if hcl := view.StepCode(f); len(hcl) > 0 {
			for i, line := range hcl {
				hcl[i] = text.Clean(line)
			}
			block := strings.Join(hcl, "\n")
			fence := "``" + backticksAround(block)
			section += fence + "hcl\n" + block + "\n" + fence + "\n\n"
		}
	}
	section += "- Change: " + prose(view.Happened(f)) + "\n"
	if traced := view.Full.Traced(run); traced != "" {
		section += "- Latest change: " + prose(traced) + "\n"
	}
	section += fmt.Sprintf("- Finding %s: %s, %s, opened %s UTC\n", code(f.ID), f.Severity, f.Status, view.Minute(f.OpenedAt))
	for _, note := range view.Full.Notes(f) {
		section += "- Status: " + prose(note) + "\n"
	}
	return section
}

// prose keeps plain words as they are, and puts any other in a code span. Backslashes would not do:
// GitHub and GitLab find mentions, references and links after they are removed.
func prose(text string) string {
	words := strings.Fields(clip(text))
	for i, word := range words {
		opened := strings.TrimLeft(word, "(")
		core := strings.TrimRight(opened, ".,:;)")
		if strings.ContainsFunc(core, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '-' && r != '\'' }) {
			words[i] = word[:len(word)-len(opened)] + code(core) + opened[len(core):]
		}
	}
	return strings.Join(words, " ")
}

func code(text string) string {
	text = clip(text)
	marks := backticksAround(text)
	if len(marks) > 1 {
		text = " " + text + " "
	}
	return marks + text + marks
}

// backticksAround is a run of backticks longer than any in the text.
func backticksAround(text string) string {
	marks := "`"
	for strings.Contains(text, marks) {
		marks += "`"
	}
	return marks
}

func clip(t string) string { return text.Clip(t, maxTextRunes) }
