package terminal

import (
	"fmt"
	"strings"

	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/change/forecast"
	"github.com/driftledger/driftledger/internal/inspect"
	"github.com/driftledger/driftledger/internal/view"
)

var resultStyles = map[inspect.Outcome]text.Style{inspect.Differs: text.Yellow, inspect.Gone: text.Red, inspect.Unchecked: text.Faint}

// WriteInspection writes each instance that is not known to be the same, and then the counts.
func WriteInspection(out *text.Screen, state string, results []inspect.Result, closed, opened int) {
	counts, unplanned := map[inspect.Outcome]int{}, 0
	// One fault, such as expired credentials, often stops every read.
	var reasons []string
	unchecked := map[string][]string{}
	for _, r := range results {
		counts[r.Outcome]++
		switch {
		case r.Outcome == inspect.Unchecked && unchecked[r.Reason] == nil:
			reasons, unchecked[r.Reason] = append(reasons, r.Reason), []string{r.Address}
		case r.Outcome == inspect.Unchecked:
			unchecked[r.Reason] = append(unchecked[r.Reason], r.Address)
		case r.Outcome != inspect.Same, len(r.Unapplied) > 0:
			writeDifferences(out, r)
		case r.Reason != "":
			unplanned++
		}
	}
	for _, reason := range reasons {
		out.Print(resultStyles[inspect.Unchecked], "", "  ", "unchecked "+firstOf(unchecked[reason]))
		out.Print(text.Plain, "  ", "  ", reason)
		out.Line("")
	}
	summary := fmt.Sprintf("%s: %d same, %d differing, %d gone, %d unchecked. %s closed, %d opened.", state,
		counts[inspect.Same], counts[inspect.Differs], counts[inspect.Gone], counts[inspect.Unchecked], text.Count(closed, "finding"), opened)
	out.Print(text.Bold, "", "  ", summary)
	if unplanned > 0 {
		out.Print(text.Plain, "", "", fmt.Sprintf("Of the same, %d could be compared only with the state, and not with the code.", unplanned))
	}
}

func writeDifferences(out *text.Screen, r inspect.Result) {
	out.Print(resultStyles[r.Outcome], "", "  ", string(r.Outcome)+" "+r.Address)
	for _, d := range r.Edits {
		style := text.Faint
		if d.NextApply == forecast.Replaces {
			style = text.Alarm
		}
		out.Print(text.Plain, "  - ", "    ", view.Difference(d))
		out.Print(style, "    ", "    ", view.DifferenceOutlook(d))
	}
	for _, d := range r.Unapplied {
		out.Print(text.Faint, "  - ", "    ", view.Unapplied(d))
	}
	if r.Reason != "" {
		out.Print(text.Faint, "  ", "  ", r.Reason)
	}
	out.Line("")
}

func firstOf(addresses []string) string {
	const shown = 3
	if len(addresses) <= shown {
		return strings.Join(addresses, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(addresses[:shown], ", "), len(addresses)-shown)
}
