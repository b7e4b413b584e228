package terminal

import (
	"strings"

	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/base/text/table"
	"github.com/driftledger/driftledger/internal/export"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/view"
)

// Findings is the view of findings.
func Findings() View[*finding.Finding] {
	return View[*finding.Finding]{
		Columns: []string{"SEVERITY", "KIND", "STATUS", "OPENED (UTC)", "OWNER", "ID"},
		Row:     findingRow,
		Fields:  export.FindingFields(),
		Records: export.FindingRecords,
	}
}

func findingRow(f *finding.Finding) table.Row {
	kind := string(f.Kind)
	if view.Unresolved(f.Resource) { // nobody knows whether a state holds it
		kind = "unresolved"
	}
	row := table.Row{
		Cells: []table.Cell{
			severityCell(f.Severity), {Text: kind}, {Text: string(f.Status)},
			{Text: view.Minute(f.OpenedAt)}, {Text: f.Resource.Owner}, {Text: f.ID, Style: text.Faint},
		},
		Details: []table.Detail{resourceDetail(f.Resource), {Text: view.Happened(f)}},
	}
	style := text.Green
	if f.ClosedAt == nil {
		style = text.Plain
		row.Details = append(row.Details, table.Detail{Text: "next apply: " + view.NextApply(f)})
		if sentence := f.Step.Sentence(); sentence != "" {
			row.Details = append(row.Details, table.Detail{Text: "next step: " + sentence})
		}
		for _, line := range view.StepCode(f) {
			line = text.Clean(line)
			t := strings.TrimLeft(line, " ")
			row.Details = append(row.Details, table.Detail{Lead: "  " + line[:len(line)-len(t)], Text: t, Style: text.Address, Verbatim: true})
		}
	}
	for _, note := range view.Full.Notes(f) {
		row.Details = append(row.Details, table.Detail{Text: note, Style: style})
	}
	return row
}
