// Package page writes the page of an evidence bundle that a non-engineer reads first.
package page

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/change/origin"
	"github.com/driftledger/driftledger/internal/change/severity"
	"github.com/driftledger/driftledger/internal/finding"
)

// These bound the page's size. It says what it leaves out.
const (
	maxExceptions = 100
	maxPlaces     = 1000
	maxHoles      = 10
)

//go:embed page.html
var source string

// view is what the template shows.
type view struct {
	Facts
	Unfinished                                     bool
	Origins                                        []originRow
	Changes, OutOfBand, Failed                     int
	Reviews                                        reviews
	Severities                                     []severityRow
	Findings, Unresolved                           int
	Exceptions                                     []exception
	Excepted                                       int
	Watches                                        []watch
	Places, WholePlaces, MorePlaces, MoreWithHoles int
}

type originRow struct {
	Words        string
	OutOfBand    bool
	Made, Failed int
}

type severityRow struct {
	Severity severity.Level
	Counts   []int
}

// Write writes one HTML page that needs no other file, no script and no network.
func Write(w io.Writer, facts Facts) error {
	first, err := time.Parse(time.DateOnly, facts.FirstDay)
	if err != nil {
		return fmt.Errorf("the page's first day: %w", err)
	}
	last, err := time.Parse(time.DateOnly, facts.LastDay)
	if err != nil {
		return fmt.Errorf("the page's last day: %w", err)
	}
	end := last.AddDate(0, 0, 1)
	v := view{Facts: facts, Reviews: facts.reviews, Exceptions: facts.exceptions, Excepted: facts.excepted}
	v.Unfinished = !facts.Exported.IsZero() && facts.Exported.Before(end)
	if v.Unfinished {
		end = facts.Exported
	}
	v.countChanges()
	v.countFindings()
	v.countPlaces(facts.watches(first, end))

	page, err := template.New("page").Funcs(template.FuncMap{
		"number": func(n int) string { return humanize.Comma(int64(n)) },
		"count":  text.Count,
		"minute": func(t time.Time) string { return t.UTC().Format("2006-01-02 15:04") },
	}).Parse(source)
	if err == nil {
		err = page.Execute(w, v)
	}
	if err != nil {
		return fmt.Errorf("write the bundle's page: %w", err)
	}
	return nil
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

func (v *view) countFindings() {
	for level := severity.Critical; level >= severity.Low; level-- {
		row := severityRow{Severity: level}
		for _, status := range []finding.Status{finding.Open, finding.Acknowledged, finding.Excepted, finding.Reconciled} {
			row.Counts = append(row.Counts, v.findings[standing{level, status}])
		}
		v.Severities = append(v.Severities, row)
	}
	for s, n := range v.findings {
		v.Findings += n
		if s.status == finding.Open || s.status == finding.Acknowledged {
			v.Unresolved += n
		}
	}
}

func (v *view) countPlaces(all []watch) {
	v.Places, v.Watches = len(all), all[:min(len(all), maxPlaces)]
	v.MorePlaces = v.Places - len(v.Watches)
	for i, w := range all {
		switch {
		case w.whole():
			v.WholePlaces++
		case i >= maxPlaces:
			v.MoreWithHoles++
		}
	}
}
