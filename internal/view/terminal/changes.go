package terminal

import (
	"cmp"
	"slices"

	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/base/text/table"
	"github.com/driftledger/driftledger/internal/change/effect"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/export"
	"github.com/driftledger/driftledger/internal/judge"
	"github.com/driftledger/driftledger/internal/view"
)

// Changes is the view of stored changes. In CSV a change has a row for each of its resources.
func Changes(cfg *config.Config) View[*judge.Change] {
	return View[*judge.Change]{
		Columns: []string{"TIME (UTC)", "EFFECT", "ORIGIN", "SEVERITY", "ACTOR"},
		Row:     func(c *judge.Change) table.Row { return changeRow(c, cfg) },
		Fields:  export.ChangeFields(),
		Records: export.ChangeRecords,
	}
}

// Verdicts is Changes with each one's event id and reasons in the table too.
func Verdicts(cfg *config.Config) View[*judge.Change] {
	v := Changes(cfg)
	v.Row = func(c *judge.Change) table.Row {
		row := changeRow(c, cfg)
		row.Details = append(row.Details, table.Detail{Text: "event " + c.EventID + ", because:", Style: text.Faint})
		for _, reason := range c.Reasons {
			row.Details = append(row.Details, table.Detail{Lead: "- ", Text: reason})
		}
		return row
	}
	return v
}

func changeRow(c *judge.Change, cfg *config.Config) table.Row {
	originStyle := text.Green
	switch {
	case !c.Effect.Stored():
		originStyle = text.Plain
	case c.OutOfBand:
		originStyle = text.Yellow
	}
	row := table.Row{
		Cells: []table.Cell{
			{Text: view.Minute(c.Time)}, {Text: string(c.Effect)}, {Text: string(c.Origin), Style: originStyle},
			severityCell(c.Severity), {Text: c.Actor.Name},
		},
		Details: []table.Detail{{Text: callLine(c, cfg)}},
	}
	if traced := view.Full.Traced(c.Run); traced != "" {
		row.Details = append(row.Details, table.Detail{Text: traced})
	}
	for _, touched := range c.Resources {
		row.Details = append(row.Details, resourceDetail(touched.Resource, view.Join(view.Labelled("owner", touched.Owner), view.Labelled("ignored by", touched.IgnoredBy))))
		if summary := cmp.Or(touched.Summary, c.Summary); summary != "" && c.Effect != effect.Failed {
			row.Details = append(row.Details, table.Detail{Lead: "  ", Text: summary})
		}
	}
	return row
}

func callLine(c *judge.Change, cfg *config.Config) string {
	parts := []string{c.Service + ":" + c.Call}
	if place := view.Join(cmp.Or(cfg.AccountName(c.Account), c.Account), c.Region); place != "" {
		parts[0] += " in " + place
	}
	parts = append(parts, view.Labelled("via", c.Tool), view.Labelled("failed with", c.Error))
	parts = append(parts, view.Labelled("from", c.Run.Repository), view.Labelled("branch", c.Run.Branch), view.Labelled("run", c.Run.ID), view.Commit(c.Run))
	if c.OutOfBand && slices.ContainsFunc(cfg.Pipelines, func(p config.Pipeline) bool { return p.Roles.Match(c.Actor.Role) }) {
		parts = append(parts, "with a pipeline's role")
	}
	if c.Unverified {
		parts = append(parts, "unverified")
	}
	return view.Join(parts...)
}
