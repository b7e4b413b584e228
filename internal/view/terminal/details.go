package terminal

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/base/text/table"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/export"
	"github.com/driftledger/driftledger/internal/judge"
	"github.com/driftledger/driftledger/internal/lookup"
	"github.com/driftledger/driftledger/internal/outbox"
	"github.com/driftledger/driftledger/internal/view"
)

// changes tabulates changes, each with the id that `show` takes.
func (r *report) changes(changes ...*judge.Change) {
	v := Changes(r.cfg)
	v.Row = func(c *judge.Change) table.Row {
		row := changeRow(c, r.cfg)
		row.Details = append(row.Details, table.Detail{Text: "event " + c.EventID, Style: text.Faint})
		return row
	}
	tabulate(r, v, changes...)
}

// WriteDetails writes one change or finding in full.
func WriteDetails(screen *text.Screen, cfg *config.Config, d *lookup.Details) error {
	r := &report{screen: screen, cfg: cfg}
	if d.Finding != nil {
		r.finding(d)
		if d.ClosedBy != nil {
			r.heading("Undone by")
			r.changes(d.ClosedBy)
		}
	} else {
		r.change(d)
	}
	r.heading("Decisions")
	for _, decision := range d.Decisions {
		r.item(view.Decision(decision))
	}
	if len(d.Decisions) == 0 {
		screen.Line("None.")
	}
	r.heading("Alerts")
	for _, delivery := range d.Alerts {
		r.item(deliveryLine(delivery))
	}
	for _, delivery := range d.Sinks {
		r.item(view.FindingDelivery(delivery, d.Finding == nil))
	}
	if len(d.Alerts)+len(d.Sinks) == 0 {
		screen.Line("None sent, held or queued.")
	}
	if d.Record != nil {
		r.heading("Record, redacted")
		t, err := json.Marshal(d.Record, jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
		r.err = cmp.Or(r.err, err)
		for line := range strings.SplitSeq(string(t), "\n") {
			screen.Line(text.Clean(line))
		}
	}
	return r.done()
}

func (r *report) finding(d *lookup.Details) {
	tabulate(r, Findings(), d.Finding)
	if len(d.Changes) == 0 {
		r.heading("Changes")
		r.screen.Line("No record explains it: only a plan or a reading showed this drift.")
		return
	}
	r.heading(fmt.Sprintf("Changes (the latest %d of %d)", len(d.Changes), d.Finding.Changes))
	changes := make([]*judge.Change, len(d.Changes))
	for i, c := range d.Changes {
		changes[i] = c.Change
	}
	tabulate(r, Verdicts(r.cfg), changes...)
	for _, c := range d.Changes {
		r.amendments("Amendments to "+c.Change.EventID, c.Amendments)
	}
}

func (r *report) change(d *lookup.Details) {
	c := d.Change
	tabulate(r, Verdicts(r.cfg), c)
	r.screen.Line("")
	r.field("Happened", export.Instant(c.Time))
	r.field("Recorded", export.Instant(d.RecordedAt))
	r.field("Actor", c.Actor.ARN)
	r.field("Hash", c.Hash)
	r.field("Config", c.ConfigHash)
	r.amendments("Amendments", d.Amendments)
	if len(d.Findings) > 0 {
		r.heading("Findings")
		tabulate(r, Findings(), d.Findings...)
	}
}

func (r *report) amendments(heading string, all []lookup.Amendment) {
	if len(all) > 0 {
		r.heading(heading)
	}
	for _, a := range all {
		r.item(view.Minute(a.RecordedAt) + ", cause: " + string(a.Cause))
		for _, d := range a.Differences {
			r.screen.Print(text.Plain, "    ", "      ", d.Field+": "+cmp.Or(d.Before, "(none)")+" -> "+cmp.Or(d.After, "(none)"))
		}
		if len(a.Differences) == 0 {
			r.screen.Line("    the verdict reads the same; what follows from it differs")
		}
	}
}

func deliveryLine(d outbox.Delivery) string {
	fate := string(d.Fate)
	if !d.SentAt.IsZero() {
		fate += " to " + d.Channel + " at " + view.Minute(d.SentAt)
	}
	if d.Sink != outbox.Slack {
		fate += " (" + string(d.Sink) + ")"
	}
	line := view.Join(fate, view.Labelled("for", d.Alert.Resource.Owner), view.Labelled("event", d.Alert.EventID))
	if d.Alert.Withdrawn {
		line += ", withdrawn"
	}
	return strings.TrimSuffix(line+": "+d.Reason, ": ")
}
