// Package page writes the page of an evidence bundle that a non-engineer reads first.
package page

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"slices"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/change/origin"
	"github.com/driftledger/driftledger/internal/export"
)

// These bound the page's size. It says what it leaves out.
const (
	maxRows   = 100
	maxPlaces = 500
	maxGaps   = 10
	maxStates = 10
)

//go:embed page.html
var source string

// view is what the template shows.
type view struct {
	Facts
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
	Words        string
	OutOfBand    bool
	Made, Failed int
}

// Write writes one HTML page that needs no other file, no script and no network.
func Write(w io.Writer, facts Facts) error {
	last, err := time.Parse(time.DateOnly, facts.LastDay)
	if err != nil {
		return fmt.Errorf("the page's last day: %w", err)
	}
	v := view{Facts: facts, Reviews: facts.reviews, Exceptions: facts.exceptions, Dismissals: facts.dismissals, Decisions: facts.decisions, Typed: facts.typed}
	v.Unfinished = !facts.Exported.IsZero() && facts.Exported.Before(last.AddDate(0, 0, 1))
	v.Watches, v.PlacesWithGaps = facts.watches()
	v.Configurations, v.Moves = facts.configurations, facts.moves
	v.Coverage = ends(facts.Coverage)
	for _, name := range facts.UnreadStates {
		v.StatesLacking.add(name, maxStates)
	}
	v.countChanges()
	v.countFindings()

	page, err := template.New("page").Funcs(template.FuncMap{
		"number":  func(n int) string { return humanize.Comma(int64(n)) },
		"count":   text.Count,
		"percent": text.Percent,
		"span":    span,
		"account": facts.Config.AccountName,
		"day":     func(t time.Time) string { return t.UTC().Format(time.DateOnly) },
		"minute":  func(t time.Time) string { return t.UTC().Format("2006-01-02 15:04") },
	}).Parse(source)
	if err == nil {
		err = page.Execute(w, &v)
	}
	if err != nil {
		return fmt.Errorf("write the bundle's page: %w", err)
	}
	return nil
}

// ends gives the first and the last of a list.
func ends[T any](all []T) []T {
	if len(all) <= 2 {
		return all
	}
	return []T{all[0], all[len(all)-1]}
}

// span gives a length of time to a tenth of its largest unit.
func span(d time.Duration) string {
	amount, unit := d.Minutes(), "min"
	switch {
	case d >= 48*time.Hour:
		amount, unit = d.Hours()/24, "days"
	case d >= time.Hour:
		amount, unit = d.Hours(), "h"
	}
	return humanize.FtoaWithDigits(amount, 1) + " " + unit
}

// ConfigUsed reports whether the configuration that gives the deadlines is also behind a verdict or a decision.
func (v *view) ConfigUsed() bool {
	return slices.ContainsFunc(v.Configurations.Rows, func(use export.ConfigurationUse) bool { return use.Hash == v.Config.Hash })
}

func (v *view) countChanges() {
	for _, way := range []struct {
		origin origin.Origin
		words  string
	}{
		{origin.Console, "By hand, in the AWS console"},
		{origin.CLI, "From a command line"},
		{origin.IaC, "By Terraform or a similar tool, outside a trusted pipeline"},
		{origin.SDK, "By another program or script"},
		{origin.Pipeline, "By a trusted pipeline"},
		{origin.Automation, "By trusted automation"},
		{origin.Service, "By AWS itself"},
	} {
		row := originRow{way.words, way.origin.OutOfBand(), v.made[way.origin], v.failed[way.origin]}
		v.Origins = append(v.Origins, row)
		v.Changes += row.Made
		v.Failed += row.Failed
		if row.OutOfBand {
			v.OutOfBand += row.Made
		}
	}
}
