package listing

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/base/text/table"
	"github.com/driftledger/driftledger/internal/change/forecast"
	"github.com/driftledger/driftledger/internal/finding"
)

// Findings is the view of findings.
func Findings() View[*finding.Finding] {
	return View[*finding.Finding]{
		Columns: []string{"SEVERITY", "KIND", "STATUS", "OPENED (UTC)", "OWNER", "ID"},
		Row:     findingRow,
		Fields: []string{
			"id", "kind", "status", "severity", "resource_id", "resource_arn", "account", "region", "state", "address", "owner",
			"summary", "actor", "changes", "opened_at", "changed_at", "closed_at", "how", "next_apply", "event_ids", "origin", "tool",
			"next_step", "evidence", "assignee", "exception_until", "exception_owner", "exception_approved_by", "exception_reason",
		},
		Records: findingRecords,
	}
}

func whatHappened(f *finding.Finding) string {
	who := labelled("by", f.Actor) + " " + labelled("via", cmp.Or(f.Tool, string(f.Origin)))
	what := list(f.Summary, strings.TrimSpace(who))
	if f.Changes > 1 {
		what += " (and " + text.Count(f.Changes-1, "other change") + ")"
	}
	return what
}

func nextApply(next forecast.NextApply) string {
	switch next {
	case forecast.Reverts:
		return "reverts the change"
	case forecast.Recreates:
		return "recreates the resource"
	case forecast.Replaces:
		return "DESTROYS the resource and creates another"
	case forecast.Fails:
		return "tries to revert the change, and fails"
	case forecast.Blind:
		return "blind to the change, so no plan will undo it"
	default:
		return "unknown"
	}
}

// nextStep gives the sentence, and the lines of HCL that may follow it.
func nextStep(f *finding.Finding) (sentence string, hcl []string) {
	for line := range strings.Lines(f.Step.Code()) {
		hcl = append(hcl, text.Clean(strings.TrimSuffix(line, "\n")))
	}
	return f.Step.Sentence(), hcl
}

// progress says how a finding closed, or else what people have done about it.
func progress(f *finding.Finding) (notes []string) {
	if f.ClosedAt != nil {
		notes = append(notes, list("closed "+minute(*f.ClosedAt), string(f.How), labelled("evidence:", f.Evidence)))
	} else if people := list(labelled("acknowledged by", f.AcknowledgedBy), labelled("assigned to", f.Assignee)); people != "" {
		notes = append(notes, people)
	}
	switch e := f.Exception; {
	case f.Status == finding.Excepted && e != nil:
		notes = append(notes, list("excepted until "+minute(e.Until), labelled("held by", e.Owner), labelled("approved by", e.ApprovedBy))+": "+e.Reason)
	case f.ClosedAt == nil && e != nil:
		notes = append(notes, "its exception, until "+minute(e.Until)+", no longer covers it")
	}
	if r := f.Request; r != nil && f.ClosedAt == nil {
		notes = append(notes, r.RequestedBy+" asks for an exception until "+minute(r.Until)+": "+r.Reason)
	}
	if r := f.Review; r != nil && r.By == "" {
		notes = append(notes, "awaits a review ("+r.Name+")")
	}
	return notes
}

func findingRow(f *finding.Finding) table.Row {
	kind := string(f.Kind)
	if unresolved(f.Resource) { // nobody knows whether a state holds it
		kind = "unresolved"
	}
	row := table.Row{
		Cells: []table.Cell{
			severityCell(f.Severity), {Text: kind}, {Text: string(f.Status)},
			{Text: minute(f.OpenedAt)}, {Text: f.Resource.Owner}, {Text: f.ID, Style: text.Faint},
		},
		Details: []table.Detail{resourceDetail(f.Resource), {Text: whatHappened(f)}},
	}
	style := text.Green
	if f.ClosedAt == nil {
		style = text.Plain
		row.Details = append(row.Details, table.Detail{Text: "next apply: " + nextApply(f.NextApply)})
		sentence, hcl := nextStep(f)
		if sentence != "" {
			row.Details = append(row.Details, table.Detail{Text: "next step: " + sentence})
		}
		for _, line := range hcl {
			t := strings.TrimLeft(line, " ")
			row.Details = append(row.Details, table.Detail{Lead: "  " + line[:len(line)-len(t)], Text: t, Style: text.Address, Verbatim: true})
		}
	}
	for _, note := range progress(f) {
		row.Details = append(row.Details, table.Detail{Text: note, Style: style})
	}
	return row
}

func findingRecords(f *finding.Finding) [][]string {
	r, closed := f.Resource, ""
	if f.ClosedAt != nil {
		closed = instant(*f.ClosedAt)
	}
	exception, until := cmp.Or(f.Exception, &finding.Exception{}), ""
	if f.Exception != nil {
		until = instant(exception.Until)
	}
	return [][]string{{
		f.ID, string(f.Kind), string(f.Status), f.Severity.String(), r.ID, r.ARN, r.Account, r.Region, r.State, r.Address, r.Owner,
		f.Summary, f.Actor, strconv.Itoa(f.Changes), instant(f.OpenedAt), instant(f.ChangedAt), closed, string(f.How), string(f.NextApply),
		strings.Join(f.EventIDs, " "), string(f.Origin), f.Tool,
		f.NextStep, f.Evidence, f.Assignee, until, exception.Owner, exception.ApprovedBy, exception.Reason,
	}}
}
