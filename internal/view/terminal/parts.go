package terminal

import (
	"time"

	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/base/text/table"
	"github.com/driftledger/driftledger/internal/change/severity"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/view"
)

// instant gives a time in UTC to the second, or "" for the zero time.
func instant(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format(time.RFC3339)
}

func severityCell(level severity.Level) table.Cell {
	cell := table.Cell{Text: level.String()}
	switch level {
	case severity.Critical:
		cell.Style = text.Alarm
	case severity.High:
		cell.Style = text.Red
	case severity.Medium:
		cell.Style = text.Yellow
	default:
	}
	return cell
}

func resourceDetail(r finding.Resource, notes ...string) table.Detail {
	return table.Detail{Text: view.Resource(r, notes...), Style: text.Address}
}
