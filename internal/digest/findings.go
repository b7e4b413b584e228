package digest

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/driftledger/driftledger/internal/change/severity"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/ledger"
)

const (
	day = 24 * time.Hour
	// notice is how long before its end an exception counts as expiring.
	notice     = 14 * day
	maxActions = 10
)

func (c *computation) readFindings(ctx context.Context) error {
	for f, err := range c.ledger.Findings(ctx, ledger.FindingFilter{CurrentAt: c.bounds[0], Until: c.bounds[Weeks], Brief: true}) {
		if err != nil {
			return err
		}
		if action, ok := c.actionOn(f); ok {
			action.Unowned, err = Unowned(ctx, c.ledger, c.cfg, c.states, f)
			if err != nil {
				return err
			}
			for _, s := range c.scopesOf(f.Resource.Owner) {
				s.require(action)
			}
		}
		if closedBy(f, c.bounds[0].Add(-time.Nanosecond)) {
			continue
		}
		terms, err := c.termsOf(ctx, f)
		if err != nil {
			return err
		}
		for i := range Weeks {
			c.count(f, terms, i)
		}
	}
	return nil
}

func closedBy(f *finding.Finding, t time.Time) bool { return f.ClosedAt != nil && !f.ClosedAt.After(t) }

// A term is the time for which an exception was in force.
type term struct{ from, until time.Time }

// termsOf gives a finding's exceptions, oldest first.
func (c *computation) termsOf(ctx context.Context, f *finding.Finding) ([]term, error) {
	last := f.Exception
	if last == nil {
		return nil, nil
	}
	var terms []term
	if last.Renewals > 0 { // the finding keeps only its last
		decisions, err := c.ledger.DecisionsOn(ctx, f.ID)
		if err != nil {
			return nil, err
		}
		var asked time.Time
		for _, d := range decisions {
			switch {
			case d.Verb == finding.RequestException:
				asked = d.Until
			case d.Verb == finding.Approve && d.At.Before(last.ApprovedAt):
				terms = append(terms, term{d.At, asked})
			}
		}
	}
	final := term{last.ApprovedAt, last.Until}
	if last.Scope == finding.TheseChanges && f.Status != finding.Excepted && f.ChangedAt.After(final.from) && f.ChangedAt.Before(final.until) {
		final.until = f.ChangedAt // a further change reopened the finding
	}
	return append(terms, final), nil
}

// count adds a finding, as it then stood, to one week.
func (c *computation) count(f *finding.Finding, terms []term, i int) {
	start, end := c.bounds[i], c.end(i)
	if f.OpenedAt.After(end) || closedBy(f, start.Add(-time.Nanosecond)) {
		return
	}
	if r := f.Resource; r.State != "" && f.Kind != finding.Unmanaged {
		for _, s := range c.scopesOf(c.stateOwners[r.State]) {
			if s.weeks[i].drifted == nil {
				s.weeks[i].drifted = map[address]bool{}
			}
			s.weeks[i].drifted[address{r.State, cmp.Or(r.Address, r.ID)}] = true
		}
	}
	var exceptedUntil time.Time
	for _, t := range terms {
		if !t.from.After(end) {
			exceptedUntil = t.until
		}
	}
	for _, s := range c.scopesOf(f.Resource.Owner) {
		t := &s.weeks[i]
		if !f.OpenedAt.Before(start) {
			t.Opened++
		}
		if f.Kind == finding.Unmanaged && !closedBy(f, end) {
			t.Unmanaged++
		}
		switch {
		case closedBy(f, end) && f.How == finding.Manual:
			t.ClosedByHand++
		case closedBy(f, end):
			t.hours = append(t.hours, max(0, f.ClosedAt.Sub(f.OpenedAt).Hours()))
		case exceptedUntil.After(end):
			t.Exceptions++
			if exceptedUntil.Sub(end) <= notice {
				t.Expiring++
			}
		default:
			t.Open++
			t.Ages.add(end.Sub(f.OpenedAt))
		}
	}
}

func (a *Ages) add(age time.Duration) {
	switch {
	case age < day:
		a.UnderDay++
	case age < 7*day:
		a.UnderWeek++
	case age < 30*day:
		a.UnderMonth++
	default:
		a.Older++
	}
}

// actionOn says what a finding needs now: nobody should be sent after work that is done.
func (c *computation) actionOn(stored *finding.Finding) (Action, bool) {
	f := stored.AsOf(c.now)
	a := Action{
		Finding: f.ID, Severity: f.Severity, Owner: f.Resource.Owner, Assignee: f.Assignee, Summary: Clip(f.Summary, 500),
		Resource: Clip(f.Resource.Name(), 500), Account: f.Resource.Account, Actor: Clip(f.Actor, longestName),
	}
	limit := c.cfg.Deadline(config.Level(f.Severity.String()))
	deadline := f.OpenedAt.Add(limit)
	switch {
	case f.Status != finding.Reconciled && f.Request != nil && f.Request.Until.After(c.now):
		a.Need, a.Due, a.Terms = Approval, f.Request.Until, f.Request.Fingerprint()
	case f.ReopenedByExpiry(c.now):
		a.Need, a.Due = Expired, f.Exception.Until
	case f.Overdue(limit, c.now):
		a.Need, a.Due = Overdue, deadline
	case f.Outstanding() && f.Severity >= severity.High:
		a.Need, a.Due = Severe, deadline
	case f.ReviewDue(c.now):
		a.Need, a.Due = Review, f.Review.Due
	case f.Status == finding.Excepted && f.Exception.Until.Sub(c.now) <= notice:
		a.Need, a.Due = Expiring, f.Exception.Until
	}
	a.Due = a.Due.In(c.cfg.Zone())
	return a, a.Need != ""
}

// require counts an action, and keeps it if it is among the most pressing.
func (s *scope) require(action Action) {
	s.needsAction++
	s.actions = append(s.actions, action)
	slices.SortFunc(s.actions, func(a, b Action) int {
		return cmp.Or(cmp.Compare(b.Severity, a.Severity), slices.Index(needs, a.Need)-slices.Index(needs, b.Need),
			a.Due.Compare(b.Due), strings.Compare(a.Finding, b.Finding))
	})
	s.actions = s.actions[:min(len(s.actions), maxActions)]
}
