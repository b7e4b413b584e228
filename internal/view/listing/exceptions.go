package listing

import (
	"iter"
	"strconv"
	"time"

	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/base/text/table"
	"github.com/driftledger/driftledger/internal/finding"
)

// Standing is whether an exception is in force.
type Standing string

// The standings.
const (
	Awaiting Standing = "awaiting" // not yet approved
	Held     Standing = "held"
	Expired  Standing = "expired"
	Exceeded Standing = "exceeded" // a change outside its scope reopened the finding
)

// Exception is a line of `exception list`.
type Exception struct {
	Finding  string           `json:"finding"`
	Standing Standing         `json:"status"`
	Resource finding.Resource `json:"resource"`
	finding.Exception
}

// ExceptionsOf gives the exceptions of findings that are not reconciled. One that is being renewed has two.
func ExceptionsOf(findings iter.Seq2[*finding.Finding, error], now time.Time) iter.Seq2[Exception, error] {
	return func(yield func(Exception, error) bool) {
		for f, err := range findings {
			if err != nil {
				yield(Exception{}, err)
				return
			}
			for _, e := range []*finding.Exception{f.Exception, f.Request} {
				if e != nil && !yield(Exception{f.ID, standingOf(f, e, now), f.Resource, *e}, nil) {
					return
				}
			}
		}
	}
}

func standingOf(f *finding.Finding, e *finding.Exception, now time.Time) Standing {
	switch {
	case !now.Before(e.Until):
		return Expired
	case e.ApprovedBy == "":
		return Awaiting
	case f.Status == finding.Excepted:
		return Held
	default:
		return Exceeded
	}
}

// Exceptions is the view of exceptions.
func Exceptions() View[Exception] {
	return View[Exception]{
		Columns: []string{"STATUS", "UNTIL (UTC)", "SCOPE", "OWNER", "FINDING"},
		Row:     exceptionRow,
		Fields: []string{
			"finding", "status", "until", "scope", "owner", "reason", "requested_by", "approved_by", "renewals", "resource_id", "state", "address",
		},
		Records: func(e Exception) [][]string {
			return [][]string{{
				e.Finding, string(e.Standing), instant(e.Until), string(e.Scope), e.Owner, e.Reason, e.RequestedBy, e.ApprovedBy,
				strconv.Itoa(e.Renewals), e.Resource.ID, e.Resource.State, e.Resource.Address,
			}}
		},
	}
}

func exceptionRow(e Exception) table.Row {
	renewed := ""
	if e.Renewals > 0 {
		renewed = "renewed " + text.Count(e.Renewals, "time")
	}
	return table.Row{
		Cells: []table.Cell{
			{Text: string(e.Standing)}, {Text: minute(e.Until)}, {Text: string(e.Scope)}, {Text: e.Owner}, {Text: e.Finding, Style: text.Faint},
		},
		Details: []table.Detail{
			resourceDetail(e.Resource),
			{Text: e.Reason},
			{Text: list(labelled("asked for by", e.RequestedBy), labelled("approved by", e.ApprovedBy), renewed), Style: text.Faint},
		},
	}
}
