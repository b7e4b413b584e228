package overview

import (
	"time"

	"github.com/driftledger/driftledger/internal/change/effect"
	"github.com/driftledger/driftledger/internal/change/origin"
	"github.com/driftledger/driftledger/internal/change/severity"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/coverage"
	"github.com/driftledger/driftledger/internal/export"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/gap"
	"github.com/driftledger/driftledger/internal/judge"
	"github.com/driftledger/driftledger/internal/modules"
)

// Facts is what the page tells. Set the fields, then give it each of the bundle's changes,
// decisions and findings: it keeps figures, not the values.
type Facts struct {
	// FirstDay and LastDay are the period's UTC days, both included, as 2026-12-01.
	FirstDay, LastDay string
	// Exported is when the bundle was made.
	Exported time.Time
	// Seals is the length of the chain, and Head the hash of its last seal.
	Seals int
	Head  string
	// KeyID names the key that signed the bundle.
	KeyID      string
	Amendments int
	// Config gives the accounts' names and the deadlines.
	Config *config.Config
	// Watched is what the Gaps were worked out from.
	Watched gap.Known
	Gaps    []gap.Gap
	// Unread means that no record of the period was read.
	Unread bool
	// UnreadStates names those whose latest versions the ledger lacked at export.
	UnreadStates []string
	// Coverage holds the period's measurements, oldest first.
	Coverage []coverage.Snapshot
	Modules  []Modules

	made, failed     map[origin.Origin]int
	reviews          reviews
	seen             map[place]int
	findings         [severity.Critical + 1]tally
	exceptions       excerpt[exception]
	dismissals       excerpt[dismissal]
	configurations   excerpt[export.ConfigurationUse]
	moves            excerpt[export.Reclassified]
	decisions, typed int
	acts             map[act]*finding.Decision
}

// Modules counts the managed resources at a time, by how they are declared.
type Modules struct {
	At time.Time
	modules.Counts
}

// Other counts those from a module that is not approved, local ones included.
func (m Modules) Other() int { return m.Unapproved + m.Local }

// excerpt is the start of a list, and the length of all of it.
type excerpt[T any] struct {
	Rows  []T
	Total int
}

func (e *excerpt[T]) add(row T, limit int) {
	e.Total++
	if len(e.Rows) < limit {
		e.Rows = append(e.Rows, row)
	}
}

// More counts what was left out.
func (e excerpt[T]) More() int { return e.Total - len(e.Rows) }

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

// AddChange counts a line of changes.jsonl.
func (f *Facts) AddChange(c *judge.Change) {
	if f.seen == nil {
		f.made, f.failed, f.seen = map[origin.Origin]int{}, map[origin.Origin]int{}, map[place]int{}
	}
	if c.Effect == effect.Failed {
		f.failed[c.Origin]++
		return
	}
	f.made[c.Origin]++
	f.seen[place{c.Account, c.Region}]++
	if c.Origin == origin.Pipeline {
		f.reviews.add(c.Run)
	}
}

// AddConfiguration takes a line of configurations.jsonl.
func (f *Facts) AddConfiguration(use export.ConfigurationUse) { f.configurations.add(use, maxRows) }

// AddReclassified takes a line of reclassified.jsonl.
func (f *Facts) AddReclassified(moved export.Reclassified) { f.moves.add(moved, maxRows) }
