package escalation

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/finding"
)

// recurrence is the span within which a resource's findings count together.
const recurrence = 30 * day

func about(f *finding.Finding, kind Kind, since time.Time, detail, key string) *Sign {
	return &Sign{Kind: kind, Since: since, Resource: f.Resource, Finding: f.ID, Severity: f.Severity, Detail: detail, Key: keyOf(kind, key)}
}

func happened(f *finding.Finding) string {
	if f.Actor == "" {
		return f.Summary
	}
	return f.Summary + ", by " + f.Actor
}

func overdue(f *finding.Finding, allowed time.Duration, now time.Time) *Sign {
	if !f.Overdue(allowed, now) {
		return nil
	}
	due := f.OpenedAt.Add(allowed)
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
	detail := fmt.Sprintf("renewed %s, now until %s, for %s: %s", text.Count(e.Renewals, "time"), minute(e.Until), e.Owner, e.Reason)
	return about(f, Renewed, e.ApprovedAt, detail, identity(f.Resource)+instant(e.ApprovedAt))
}

func expired(f *finding.Finding, now time.Time) *Sign {
	if !f.ReopenedByExpiry(now) {
		return nil
	}
	e := f.Exception
	return about(f, Expired, e.Until, fmt.Sprintf("expired %s, held by %s: %s", minute(e.Until), e.Owner, e.Reason), f.ID+instant(e.Until))
}

// format1ReviewDue is for a finding whose emergency changes were stored in format 1 of the ledger, which does not list them.
func format1ReviewDue(f *finding.Finding, now time.Time) *Sign {
	if !f.ReviewDue(now) || f.Review.EventID != "" {
		return nil
	}
	r := f.Review
	s := about(f, ReviewDue, r.Due, happened(f)+" ("+string(f.Status)+")", f.ID+instant(r.Due))
	s.Review = r.Name
	return s
}

// requested names the approvers who can act on the request. One that is a pattern names nobody.
func requested(f *finding.Finding, cfg *config.Config, now time.Time) *Sign {
	e := f.Request
	if e == nil || !now.Before(e.Until) {
		return nil
	}
	detail := fmt.Sprintf("%s asks, for %s until %s: %s", e.RequestedBy, e.Scope.Covers(), minute(e.Until), e.Reason)
	s := about(f, Requested, f.ChangedAt, detail, f.ID+e.Fingerprint())
	team, _ := cfg.Owner(f.Resource.Owner)
	approvers := slices.Compact(slices.Sorted(slices.Values(slices.Concat(cfg.Approvers, team.Approvers))))
	s.People = slices.DeleteFunc(approvers, func(person string) bool {
		barred := func(other string) bool { return finding.SamePerson(person, other) }
		return strings.Contains(person, "*") || barred(e.RequestedBy) || barred(e.Owner) || barred(f.Actor)
	})
	s.Terms = e.Fingerprint()
	return s
}

// overwrittenNews is how long an apply that overwrote an exception stays news.
const overwrittenNews = 7 * day

// overwritten tells an exception's owner that an apply undid what it covered, unless they chose that.
func overwritten(f *finding.Finding, now time.Time) *Sign {
	e := f.Exception
	if e == nil || f.How != finding.Reapplied || !f.ClosedAt.Before(e.Until) || now.Sub(*f.ClosedAt) > overwrittenNews {
		return nil
	}
	if f.Undo != nil && finding.SamePerson(f.Undo.By, e.Owner) {
		return nil
	}
	detail := fmt.Sprintf("overwritten %s, though excepted until %s for %s: %s", minute(*f.ClosedAt), minute(e.Until), e.Owner, e.Reason)
	s := about(f, Overwritten, *f.ClosedAt, detail, f.ID+instant(e.ApprovedAt))
	s.People = []string{e.Owner}
	return s
}
