package finding

import "time"

// Outstanding reports whether the finding still needs work. An acknowledged one does: seeing drift
// does not deal with it.
func (f Finding) Outstanding() bool { return f.Status == Open || f.Status == Acknowledged }

// Overdue reports whether the finding is outstanding at or after its deadline, which is the allowed
// time after it opened. If none is allowed, there is no deadline.
func (f Finding) Overdue(allowed time.Duration, now time.Time) bool {
	return allowed > 0 && f.Outstanding() && !now.Before(f.OpenedAt.Add(allowed))
}

// ReopenedByExpiry reports whether the finding is outstanding because its exception ran out. It is
// not if the exception ended before the finding opened, or a further change had already reopened it.
func (f Finding) ReopenedByExpiry(now time.Time) bool {
	e := f.Exception
	if e == nil || !f.Outstanding() || now.Before(e.Until) || !f.OpenedAt.Before(e.Until) {
		return false
	}
	exceeded := e.Scope == TheseChanges && f.ChangedAt.After(e.ApprovedAt) && f.ChangedAt.Before(e.Until)
	return !exceeded
}

// ReviewDue reports whether the finding's emergency change should have been reviewed by now.
func (f Finding) ReviewDue(now time.Time) bool {
	return f.Review != nil && f.Review.By == "" && !now.Before(f.Review.Due)
}
