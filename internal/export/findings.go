package export

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/driftledger/driftledger/internal/finding"
)

// FindingFields is the header of a sheet of findings.
func FindingFields() []string {
	return []string{
		"id", "kind", "status", "severity", "resource_id", "resource_arn", "account", "region", "state", "address", "owner",
		"summary", "actor", "changes", "opened_at", "changed_at", "closed_at", "how", "next_apply", "event_ids", "origin", "tool",
		"next_step", "evidence", "assignee", "exception_until", "exception_owner", "exception_approved_by", "exception_reason",
	}
}

// FindingRecords gives a finding's one row.
func FindingRecords(f *finding.Finding) [][]string {
	r, closed := f.Resource, ""
	if f.ClosedAt != nil {
		closed = Instant(*f.ClosedAt)
	}
	exception := cmp.Or(f.Exception, &finding.Exception{})
	return [][]string{{
		f.ID, string(f.Kind), string(f.Status), f.Severity.String(), r.ID, r.ARN, r.Account, r.Region, r.State, r.Address, r.Owner,
		f.Summary, f.Actor, strconv.Itoa(f.Changes), Instant(f.OpenedAt), Instant(f.ChangedAt), closed, string(f.How), string(f.NextApply),
		strings.Join(f.EventIDs, " "), string(f.Origin), f.Tool,
		f.NextStep, f.Evidence, f.Assignee, Instant(exception.Until), exception.Owner, exception.ApprovedBy, exception.Reason,
	}}
}
