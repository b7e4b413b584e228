package terminal

import (
	"strconv"

	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/base/text/table"
	"github.com/driftledger/driftledger/internal/export"
	"github.com/driftledger/driftledger/internal/view"
)

// Exceptions is the view of exceptions.
func Exceptions() View[export.Exception] {
	return View[export.Exception]{
		Columns: []string{"STATUS", "UNTIL (UTC)", "SCOPE", "OWNER", "FINDING"},
		Row:     exceptionRow,
		Fields: []string{
			"finding", "status", "until", "scope", "owner", "reason", "requested_by", "approved_by", "renewals", "resource_id", "state", "address",
		},
		Records: func(e export.Exception) [][]string {
			return [][]string{{
				e.Finding, string(e.Standing), export.Instant(e.Until), string(e.Scope), e.Owner, e.Reason, e.RequestedBy, e.ApprovedBy,
				strconv.Itoa(e.Renewals), e.Resource.ID, e.Resource.State, e.Resource.Address,
			}}
		},
	}
}

func exceptionRow(e export.Exception) table.Row {
	renewed := ""
	if e.Renewals > 0 {
		renewed = "renewed " + text.Count(e.Renewals, "time")
	}
	return table.Row{
		Cells: []table.Cell{
			{Text: string(e.Standing)}, {Text: view.Minute(e.Until)}, {Text: string(e.Scope)}, {Text: e.Owner}, {Text: e.Finding, Style: text.Faint},
		},
		Details: []table.Detail{
			resourceDetail(e.Resource),
			{Text: e.Reason},
			{Text: view.Join(view.Labelled("asked for by", e.RequestedBy), view.Labelled("approved by", e.ApprovedBy), renewed), Style: text.Faint},
		},
	}
}
