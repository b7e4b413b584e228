// Package html writes the report and an evidence bundle's page, each as one HTML file that needs no network.
package html

import (
	"context"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"strings"
	"time"

	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/coverage"
	"github.com/driftledger/driftledger/internal/digest"
	"github.com/driftledger/driftledger/internal/gap"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/modules"
	"github.com/driftledger/driftledger/internal/view"
)

var (
	//go:embed report.html
	markup string
	//go:embed report.css
	style string
	//go:embed report.js
	script string
)

// Input is what a report is made from.
type Input struct {
	Ledger *ledger.Ledger
	Config *config.Config
	Now    time.Time
	// Modules may be nil. The section then says how to fill it.
	Modules *modules.Report
}

// Write writes the report. It only reads the ledger, and the page's size is bounded whatever that holds.
func Write(ctx context.Context, w io.Writer, in Input) error {
	p, err := gather(ctx, in)
	if err != nil {
		return fmt.Errorf("gather the report: %w", err)
	}
	zone := in.Config.Zone()
	t, err := template.New("report").Funcs(template.FuncMap{
		"style":        func() template.CSS { return template.CSS(style) },
		"script":       func() template.JS { return template.JS(script) },
		"policy":       policy,
		"day":          func(t time.Time) string { return t.In(zone).Format("2 Jan 2006") },
		"minute":       func(t time.Time) string { return t.In(zone).Format("2 Jan 2006, 15:04") },
		"percent":      func(share *float64) string { return percentage.of(share) },
		"account":      func(id string) string { return accountName(in.Config, id) },
		"count":        text.Count,
		"clip":         clip,
		"number":       withCommas,
		"words":        words,
		"task":         view.Task,
		"source":       func(a digest.Action) string { return view.ActionSource(a, in.Config) },
		"owner":        ownerName,
		"unreadStates": view.UnreadStates,
		"gap":          func(g gap.Gap) string { return view.Gap(g, in.Config) },
		"answer":       view.Answer,
		"decidedBy":    view.DecidedBy,
		"measure":      func(m digest.Measure) string { return view.Measures[m] },
		"figure":       view.Figure,
		"kinds":        coverage.Kinds,
	}).Parse(markup)
	if err == nil {
		err = t.Execute(w, p)
	}
	if err != nil {
		return fmt.Errorf("write the report: %w", err)
	}
	return nil
}

// policy lets the page use its own style and script, and nothing else.
func policy() string {
	hash := func(text string) string {
		sum := sha256.Sum256([]byte(strings.ReplaceAll(text, "\r\n", "\n"))) // as a browser reads it
		return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
	}
	return "default-src 'none'; base-uri 'none'; form-action 'none'; img-src data:; style-src " + hash(style) + "; script-src " + hash(script)
}
