package terminal

import (
	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/base/text/table"
	"github.com/driftledger/driftledger/internal/escalation"
	"github.com/driftledger/driftledger/internal/export"
	"github.com/driftledger/driftledger/internal/view"
)

// Escalations is the view of the signs that drift is out of hand.
func Escalations() View[escalation.Sign] {
	return View[escalation.Sign]{
		Columns: []string{"SIGN", "SINCE (UTC)", "OWNER", "SENT", "FINDING"},
		Row:     signRow,
		Fields:  []string{"kind", "since", "severity", "resource_id", "state", "address", "owner", "finding", "review", "detail", "sent_at"},
		Records: signRecords,
	}
}

func signRow(s escalation.Sign) table.Row {
	sent := "yes"
	if s.SentAt.IsZero() {
		sent = "no"
	}
	return table.Row{
		Cells: []table.Cell{
			{Text: string(s.Kind)}, {Text: view.Minute(s.Since)}, {Text: s.Resource.Owner}, {Text: sent}, {Text: s.Finding, Style: text.Faint},
		},
		Details: []table.Detail{resourceDetail(s.Resource), {Text: view.Join(s.Detail, view.Labelled("under", s.Review), view.Labelled("event", s.EventID), view.Full.Traced(s.Run))}},
	}
}

func signRecords(s escalation.Sign) [][]string {
	r := s.Resource
	return [][]string{{string(s.Kind), export.Instant(s.Since), s.Severity.String(), r.ID, r.State, r.Address, r.Owner, s.Finding, s.Review, s.Detail, export.Instant(s.SentAt)}}
}
