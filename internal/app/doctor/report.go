package doctor

import (
	"fmt"
	"io"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/driftledger/driftledger/internal/base/text"
)

// Report is the results of one run.
type Report []Result

// Count counts the results that have a status.
func (r Report) Count(status Status) (n int) {
	for _, result := range r {
		if result.Status == status {
			n++
		}
	}
	return n
}

// Print writes the report for a person. A fix that is a command is broken as a shell allows, to be copied.
func (r Report) Print(screen *text.Screen) {
	styles := map[Status]text.Style{OK: text.Green, Warning: text.Yellow, Fault: text.Alarm, Unchecked: text.Yellow}
	const margin = "           "
	for _, result := range r {
		label := fmt.Sprintf("%-*s", len(margin), result.Status)
		lines := text.Wrap(text.Clean(result.Check+": "+result.Detail), screen.Width, margin, margin)
		lines[0] = screen.Paint(styles[result.Status], label) + strings.TrimPrefix(lines[0], margin)
		screen.Line(strings.Join(lines, "\n"))
		switch {
		case strings.HasPrefix(result.Fix, "aws "):
			screen.Line(margin + "Fix: " + strings.ReplaceAll(text.Clean(result.Fix), " --", " \\\n"+margin+"  --"))
		case result.Fix != "":
			screen.Print(text.Plain, margin+"Fix: ", margin+"     ", result.Fix)
		}
	}
	screen.Line("")
	screen.Print(text.Bold, "", "", fmt.Sprintf("%s, %s, %d unchecked, %d ok.",
		text.Count(r.Count(Fault), "fault"), text.Count(r.Count(Warning), "warning"), r.Count(Unchecked), r.Count(OK)))
}

// WriteJSON writes the report as an array.
func (r Report) WriteJSON(w io.Writer) error {
	return json.MarshalEncode(jsontext.NewEncoder(w, jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true)), r)
}
