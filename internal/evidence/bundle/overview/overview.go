// Package overview works out the figures of an evidence bundle's page.
package overview

import (
	"fmt"
	"slices"
	"time"

	"github.com/driftledger/driftledger/internal/change/origin"
	"github.com/driftledger/driftledger/internal/export"
)

// These bound the lists. Each says how much it leaves out.
const (
	maxRows   = 100
	maxPlaces = 500
	maxGaps   = 10
	maxStates = 10
)

// Overview is what the page shows.
type Overview struct {
	Facts
	// Unfinished means that the bundle was made before its period ended.
	Unfinished                 bool
	Origins                    []originRow
	Changes, OutOfBand, Failed int
	Reviews                    reviews
	Severities                 []severityRow
	Findings, Unresolved       int
	Exceptions                 excerpt[exception]
	Dismissals                 excerpt[dismissal]
	Decisions, Typed           int
	Watches                    excerpt[watch]
	Configurations             excerpt[export.ConfigurationUse]
	Moves                      excerpt[export.Reclassified]
	PlacesWithGaps             int
	StatesLacking              excerpt[string]
}

type originRow struct {
	origin.Origin
	Made, Failed int
}

// Of sums up the facts.
func Of(facts Facts) (*Overview, error) {
	last, err := time.Parse(time.DateOnly, facts.LastDay)
	if err != nil {
		return nil, fmt.Errorf("the page's last day: %w", err)
	}
	v := &Overview{Facts: facts, Reviews: facts.reviews, Exceptions: facts.exceptions, Dismissals: facts.dismissals, Decisions: facts.decisions, Typed: facts.typed}
	v.Unfinished = !facts.Exported.IsZero() && facts.Exported.Before(last.AddDate(0, 0, 1))
	v.Watches, v.PlacesWithGaps = facts.watches()
	v.Configurations, v.Moves = facts.configurations, facts.moves
	v.Coverage = ends(facts.Coverage)
	for _, name := range facts.UnreadStates {
		v.StatesLacking.add(name, maxStates)
	}
	v.countChanges()
	v.countFindings()
	return v, nil
}

// ends gives the first and the last of a list.
func ends[T any](all []T) []T {
	if len(all) <= 2 {
		return all
	}
	return []T{all[0], all[len(all)-1]}
}

// ConfigUsed reports whether the configuration that gives the deadlines is also behind a verdict or a decision.
func (v *Overview) ConfigUsed() bool {
	return slices.ContainsFunc(v.Configurations.Rows, func(use export.ConfigurationUse) bool { return use.Hash == v.Config.Hash })
}

func (v *Overview) countChanges() {
	for _, o := range []origin.Origin{origin.Console, origin.CLI, origin.IaC, origin.SDK, origin.Pipeline, origin.Automation, origin.Service} {
		row := originRow{o, v.made[o], v.failed[o]}
		v.Origins = append(v.Origins, row)
		v.Changes += row.Made
		v.Failed += row.Failed
		if o.OutOfBand() {
			v.OutOfBand += row.Made
		}
	}
}
