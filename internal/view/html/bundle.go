package html

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/change/origin"
	"github.com/driftledger/driftledger/internal/evidence/bundle/overview"
	"github.com/driftledger/driftledger/internal/view"
)

//go:embed bundle.html
var bundleMarkup string

// WriteBundlePage writes the page of an evidence bundle that a non-engineer reads first. It has no script.
func WriteBundlePage(w io.Writer, o *overview.Overview) error {
	t, err := template.New("bundle").Funcs(template.FuncMap{
		"number":  withCommas,
		"count":   text.Count,
		"percent": text.Percent,
		"span":    span,
		"account": o.Config.AccountName,
		"origin":  func(o origin.Origin) string { return howMade[o] },
		"day":     func(t time.Time) string { return t.UTC().Format(time.DateOnly) },
		"minute":  view.Minute,
	}).Parse(bundleMarkup)
	if err == nil {
		err = t.Execute(w, o)
	}
	if err != nil {
		return fmt.Errorf("write the bundle's page: %w", err)
	}
	return nil
}

var howMade = map[origin.Origin]string{
	origin.Console:    "By hand, in the AWS console",
	origin.CLI:        "From a command line",
	origin.IaC:        "By Terraform or a similar tool, outside a trusted pipeline",
	origin.SDK:        "By another program or script",
	origin.Pipeline:   "By a trusted pipeline",
	origin.Automation: "By trusted automation",
	origin.Service:    "By AWS itself",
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
