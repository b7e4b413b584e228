package page

import (
	"cmp"
	"time"

	"github.com/driftledger/driftledger/internal/change/effect"
	"github.com/driftledger/driftledger/internal/change/origin"
	"github.com/driftledger/driftledger/internal/change/severity"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/gap"
	"github.com/driftledger/driftledger/internal/judge"
)

// Facts is what the page tells. Set the fields, then give it each of the bundle's changes and
// findings: it keeps figures, not the values.
type Facts struct {
	// FirstDay and LastDay are the period's UTC days, both included, as 2026-12-01.
	FirstDay, LastDay string
	// Exported is when the bundle was made, and so the time of the findings' statuses.
	Exported time.Time
	// Seals is the length of the chain, and Head the hash of its last seal.
	Seals int
	Head  string
	// KeyID names the key that signed the bundle.
	KeyID                 string
	Amendments, Decisions int
	Marks                 []gap.SweepMark

	made       map[origin.Origin]int
	failed     map[origin.Origin]int
	reviews    reviews
	findings   map[standing]int
	exceptions []exception
	excepted   int
	seen       map[place]*activity
}

// reviews counts the changes that pipelines made.
type reviews struct {
	Approved, Unapproved, Unknown reviewed
	// Qualified counts the approved ones whose review has a reservation.
	Qualified int
}

// reviewed counts the changes of one review, and those of them that only their pipeline ties to a commit.
type reviewed struct{ Changes, Unconfirmed int }

func (r *reviews) add(run origin.Run) {
	row := &r.Unknown
	switch run.Review {
	case origin.Approved:
		row = &r.Approved
	case origin.Unapproved:
		row = &r.Unapproved
	case origin.ReviewUnknown:
	}
	row.Changes++
	if run.Unconfirmed {
		row.Unconfirmed++
	}
	if run.Review == origin.Approved && run.Why != "" {
		r.Qualified++
	}
}

type standing struct {
	severity severity.Level
	status   finding.Status
}

type place struct{ Account, Region string }

// activity holds the UTC days on which a place has records.
type activity struct {
	First, Last string
	Days        int
}

type exception struct {
	finding.Exception
	Resource string
}

// AddChange counts a line of changes.jsonl. They must come in order of day.
func (f *Facts) AddChange(c *judge.Change) {
	if f.seen == nil {
		f.made, f.failed, f.seen = map[origin.Origin]int{}, map[origin.Origin]int{}, map[place]*activity{}
	}
	if c.Effect == effect.Failed {
		f.failed[c.Origin]++
	} else {
		f.made[c.Origin]++
	}
	if c.Effect != effect.Failed && c.Origin == origin.Pipeline {
		f.reviews.add(c.Run)
	}
	at, day := place{c.Account, c.Region}, c.Time.UTC().Format(time.DateOnly)
	a := f.seen[at]
	if a == nil {
		a = &activity{First: day}
		f.seen[at] = a
	}
	if day > a.Last {
		a.Last = day
		a.Days++
	}
}

// AddFinding counts a line of findings.jsonl, and the exception last approved for it.
func (f *Facts) AddFinding(finding *finding.Finding) {
	if f.findings == nil {
		f.findings = map[standing]int{}
	}
	f.findings[standing{finding.Severity, finding.Status}]++
	if finding.Exception == nil {
		return
	}
	f.excepted++
	if len(f.exceptions) < maxExceptions {
		r := finding.Resource
		f.exceptions = append(f.exceptions, exception{*finding.Exception, cmp.Or(r.Address, r.ARN, r.ID, finding.ID)})
	}
}
