package escalation

import (
	"fmt"
	"slices"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/driftledger/driftledger/internal/finding"
)

// recurrence is the span within which a resource's findings count together.
const recurrence = 30 * day

func about(f *finding.Finding, kind Kind, since time.Time, detail, key string) *Sign {
	return &Sign{Kind: kind, Since: since, Resource: f.Resource, Finding: f.ID, Severity: f.Severity, Detail: detail, key: keyOf(kind, key)}
}

// outstanding is true of an acknowledged finding too: seeing drift does not deal with it.
func outstanding(f *finding.Finding) bool {
	return f.Status == finding.Open || f.Status == finding.Acknowledged
}

func happened(f *finding.Finding) string {
	if f.Actor == "" {
		return f.Summary
	}
	return f.Summary + ", by " + f.Actor
}

func overdue(f *finding.Finding, allowed time.Duration, now time.Time) *Sign {
	due := f.OpenedAt.Add(allowed)
	if allowed <= 0 || !outstanding(f) || now.Before(due) {
		return nil
	}
	detail := "due " + minute(due)
	if f.Assignee != "" {
		detail += ", taken by " + f.Assignee
	}
	return about(f, Overdue, due, detail+": "+happened(f), f.ID)
}

// recurring counts reconciled findings too: drift that keeps being undone is the point.
func recurring(f *finding.Finding, now time.Time) *Sign {
	r := f.Resource
	if r.ID == "" || finding.ClassOf(r.Service, r.Type) == finding.Other || now.Sub(f.OpenedAt) > recurrence {
		return nil
	}
	first := slices.IndexFunc(f.Earlier, func(t time.Time) bool { return f.OpenedAt.Sub(t) <= recurrence })
	count := len(f.Earlier) - first + 1
	if first < 0 || count < tooOften {
		return nil
	}
	return about(f, Recurring, f.OpenedAt, fmt.Sprintf("%d findings since %s; the latest: %s", count, minute(f.Earlier[first]), happened(f)), f.ID)
}

func renewed(f *finding.Finding) *Sign {
	e := f.Exception
	if f.Status != finding.Excepted || e.Renewals < tooOften {
		return nil
	}
	detail := fmt.Sprintf("renewed %s, now until %s, for %s: %s", english.Plural(e.Renewals, "time", ""), minute(e.Until), e.Owner, e.Reason)
	return about(f, Renewed, e.ApprovedAt, detail, identity(f.Resource)+instant(e.ApprovedAt))
}

func expired(f *finding.Finding, now time.Time) *Sign {
	e := f.Exception
	if e == nil || !outstanding(f) || now.Before(e.Until) || !f.OpenedAt.Before(e.Until) {
		return nil
	}
	if e.Scope == finding.TheseChanges && f.ChangedAt.After(e.ApprovedAt) && f.ChangedAt.Before(e.Until) {
		return nil // a later change had reopened it, and raised its own alert
	}
	return about(f, Expired, e.Until, fmt.Sprintf("expired %s, held by %s: %s", minute(e.Until), e.Owner, e.Reason), f.ID+instant(e.Until))
}

func reviewDue(f *finding.Finding, now time.Time) *Sign {
	r := f.Review
	if r == nil || r.By != "" || now.Before(r.Due) {
		return nil
	}
	s := about(f, ReviewDue, r.Due, happened(f)+" ("+string(f.Status)+")", f.ID+instant(r.Due))
	s.Review = r.Name
	return s
}
