package listing

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/base/text/table"
	"github.com/driftledger/driftledger/internal/change/effect"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/judge"
)

// Changes is the view of stored changes. In CSV a change has a row for each of its resources.
func Changes(cfg *config.Config) View[*judge.Change] {
	return View[*judge.Change]{
		Columns: []string{"TIME (UTC)", "EFFECT", "ORIGIN", "SEVERITY", "ACTOR"},
		Row:     func(c *judge.Change) table.Row { return changeRow(c, cfg) },
		Fields: []string{
			"event_id", "time", "account", "region", "service", "call", "effect", "error", "action", "origin",
			"out_of_band", "pipeline", "actor", "actor_arn", "severity", "summary",
			"resource_id", "resource_arn", "state", "address", "owner", "reasons", "ignored_by",
		},
		Records: changeRecords,
	}
}

// Verdicts is Changes with each one's event id and reasons in the table too.
func Verdicts(cfg *config.Config) View[*judge.Change] {
	view := Changes(cfg)
	view.Row = func(c *judge.Change) table.Row {
		row := changeRow(c, cfg)
		row.Details = append(row.Details, table.Detail{Text: "event " + c.EventID + ", because:", Style: text.Faint})
		for _, reason := range c.Reasons {
			row.Details = append(row.Details, table.Detail{Lead: "- ", Text: reason})
		}
		return row
	}
	return view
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
			{Text: minute(c.Time)}, {Text: string(c.Effect)}, {Text: string(c.Origin), Style: originStyle},
			severityCell(c.Severity), {Text: c.Actor.Name},
		},
		Details: []table.Detail{{Text: callLine(c, cfg)}},
	}
	for _, touched := range c.Resources {
		row.Details = append(row.Details, resourceDetail(touched.Resource, list(labelled("owner", touched.Owner), labelled("ignored by", touched.IgnoredBy))))
		if summary := cmp.Or(touched.Summary, c.Summary); summary != "" && c.Effect != effect.Failed {
			row.Details = append(row.Details, table.Detail{Lead: "  ", Text: summary})
		}
	}
	return row
}

func callLine(c *judge.Change, cfg *config.Config) string {
	parts := []string{c.Service + ":" + c.Call}
	if place := list(cmp.Or(cfg.AccountName(c.Account), c.Account), c.Region); place != "" {
		parts[0] += " in " + place
	}
	parts = append(parts, labelled("via", c.Tool), labelled("failed with", c.Error))
	parts = append(parts, labelled("from", c.Run.Repository), labelled("branch", c.Run.Branch), labelled("run", c.Run.ID))
	if c.OutOfBand && slices.ContainsFunc(cfg.Pipelines, func(p config.Pipeline) bool { return p.Roles.Match(c.Actor.Role) }) {
		parts = append(parts, "with a pipeline's role")
	}
	if c.Unverified {
		parts = append(parts, "unverified")
	}
	return list(parts...)
}

func changeRecords(c *judge.Change) [][]string {
	resources := c.Resources
	if len(resources) == 0 {
		resources = []judge.Touched{{}}
	}
	records := make([][]string, len(resources))
	for i, r := range resources {
		summary := cmp.Or(r.Summary, c.Summary)
		if summary != "" && c.Effect == effect.Failed {
			summary = "attempted: " + summary
		}
		records[i] = []string{
			c.EventID, instant(c.Time), c.Account, c.Region, c.Service, c.Call, string(c.Effect), c.Error, string(c.Action), string(c.Origin),
			strconv.FormatBool(c.OutOfBand), c.Pipeline, c.Actor.Name, c.Actor.ARN, cmp.Or(r.Severity, c.Severity).String(), summary,
			r.ID, r.ARN, r.State, r.Address, r.Owner, strings.Join(c.Reasons, "; "), r.IgnoredBy,
		}
	}
	return records
}
