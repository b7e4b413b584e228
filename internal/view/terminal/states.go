package terminal

import (
	"strconv"
	"strings"

	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/base/text/table"
	"github.com/driftledger/driftledger/internal/export"
	"github.com/driftledger/driftledger/internal/view"
)

// States is the view of states.
func States() View[export.State] {
	return View[export.State]{
		Columns: []string{"STATE", "OWNER", "SERIAL", "WRITTEN (UTC)", "RESOURCES"},
		Row:     stateRow,
		Fields:  []string{"name", "source", "owner", "pipelines", "code", "serial", "written_at", "resources", "configured", "indexed", "error"},
		Records: func(s export.State) [][]string {
			return [][]string{{
				s.Name, s.Source, s.Owner, strings.Join(s.Pipelines, " "), s.Code, strconv.FormatInt(s.Serial, 10), export.Instant(s.WrittenAt),
				strconv.Itoa(s.Resources), strconv.FormatBool(s.Configured), strconv.FormatBool(s.Indexed), s.Error,
			}}
		},
	}
}

func stateRow(s export.State) table.Row {
	row := table.Row{Cells: []table.Cell{{Text: s.Name}, {Text: s.Owner}, {}, {}, {}}}
	if !s.WrittenAt.IsZero() {
		row.Cells[2].Text, row.Cells[3].Text, row.Cells[4].Text = strconv.FormatInt(s.Serial, 10), view.Minute(s.WrittenAt), strconv.Itoa(s.Resources)
	}
	var standing string
	switch {
	case !s.Configured:
		standing = "not in the configuration"
	case !s.Indexed && s.Error == "":
		standing = "not indexed yet"
	}
	about := view.Join(standing, s.Source, view.Labelled("code", s.Code), view.Labelled("applied by", strings.Join(s.Pipelines, " or ")))
	row.Details = []table.Detail{{Text: about, Style: text.Faint}}
	if s.Error != "" {
		row.Details = append(row.Details, table.Detail{Text: "error: " + s.Error, Style: text.Red})
	}
	return row
}
