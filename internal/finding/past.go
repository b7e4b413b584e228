package finding

import (
	"slices"
	"time"
)

// maxPastStatuses bounds what a finding remembers. Before the oldest, it counts as having been open.
const maxPastStatuses = 16

// StatusSpan is a time in which a finding was excepted, or closed by hand.
type StatusSpan struct {
	Status Status    `json:"status"`
	Since  time.Time `json:"since"`
	Until  time.Time `json:"until"`
}

// notePastStatus remembers the exception or the close that a step at some time has ended, given the finding before it.
func (f *Finding) notePastStatus(was *Finding, at time.Time) {
	var ended StatusSpan
	switch {
	case was.Status == Reconciled && f.ClosedAt != was.ClosedAt:
		ended = StatusSpan{Reconciled, *was.ClosedAt, at}
	case was.Status == Excepted && (f.Status != Excepted || f.Exception != was.Exception):
		ended = StatusSpan{Excepted, was.Exception.ApprovedAt, at}
		if was.Exception.Until.Before(at) {
			ended.Until = was.Exception.Until
		}
	default:
		return
	}
	kept := f.PastStatuses[max(0, len(f.PastStatuses)-maxPastStatuses+1):]
	f.PastStatuses = append(slices.Clip(kept), ended)
}

// Exceptions gives the times in which the finding was excepted, oldest first. The last may not have ended.
func (f *Finding) Exceptions() []StatusSpan {
	spans := slices.DeleteFunc(slices.Clone(f.PastStatuses), func(s StatusSpan) bool { return s.Status != Excepted })
	e := f.Exception
	if e == nil || len(spans) > 0 && spans[len(spans)-1].Since.Equal(e.ApprovedAt) {
		return spans
	}
	last := StatusSpan{Excepted, e.ApprovedAt, e.Until}
	// Format 1 of the ledger has no past statuses, so only the latest change shows that an exception was exceeded.
	if f.Status != Excepted && e.Scope != TheResource && f.ChangedAt.After(last.Since) && f.ChangedAt.Before(last.Until) {
		last.Until = f.ChangedAt
	}
	return append(spans, last)
}

// ClosedJustBefore says when and how the finding had been closed, if it stood closed just before a time.
func (f *Finding) ClosedJustBefore(t time.Time) (at time.Time, how How, closed bool) {
	if f.ClosedAt != nil && f.ClosedAt.Before(t) {
		return *f.ClosedAt, f.How, true
	}
	for _, s := range f.PastStatuses {
		if s.Status == Reconciled && s.Since.Before(t) && !s.Until.Before(t) {
			return s.Since, Manual, true
		}
	}
	return time.Time{}, "", false
}
