package notify

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/ingest"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/outbox"
	"github.com/driftledger/driftledger/internal/view"
)

// A draft is a message, new or already posted, with queued alerts added to it.
type draft struct {
	view.Alert
	queued []outbox.Queued
}

// drafts shares a conversation's due alerts of one route, oldest first, among its messages. It ends after an error.
func drafts(ctx context.Context, l *ledger.Ledger, box outbox.Outbox, c outbox.Conversation, due []outbox.Queued) iter.Seq2[*draft, error] {
	return func(yield func(*draft, error) bool) {
		for rest := due; len(rest) > 0; {
			d, err := nextDraft(ctx, l, box, c, rest)
			if !yield(d, err) || err != nil {
				return
			}
			rest = rest[len(d.queued):]
		}
	}
}

// byRoute groups alerts, and keeps their order.
func byRoute(due []outbox.Queued) [][]outbox.Queued {
	var groups [][]outbox.Queued
	for _, q := range due {
		i := slices.IndexFunc(groups, func(group []outbox.Queued) bool { return group[0].Route == q.Route })
		if i < 0 {
			i, groups = len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], q)
	}
	return groups
}

func nextDraft(ctx context.Context, l *ledger.Ledger, box outbox.Outbox, c outbox.Conversation, due []outbox.Queued) (*draft, error) {
	// The draft can take alerts up to a Window after its first, and those may belong to a message that
	// began up to a Window later still. So read the messages of two Windows ahead.
	nearby, err := box.Messages(ctx, c, due[0].Time.Add(-outbox.Window), due[0].Time.Add(2*outbox.Window))
	if err != nil {
		return nil, err
	}
	d := place(due, slices.DeleteFunc(nearby, func(m outbox.Message) bool { return m.Route != due[0].Route }))
	alerts := make([]*finding.Alert, len(d.queued))
	for i, q := range d.queued {
		alerts[i] = q.Alert
	}
	if slices.ContainsFunc(d.queued, func(q outbox.Queued) bool { return q.Told }) {
		// An amendment can make room for any of the message's alerts, so start again from them all.
		told, err := box.Told(ctx, c, d.Message)
		if err != nil {
			return nil, err
		}
		alerts = overlay(alerts, told)
		d.Leading, d.Standing, d.Withdrawn = nil, 0, 0
	}
	d.add(alerts)
	d.Findings, err = findingsOf(ctx, l, d.Leading)
	d.Lines = map[string]string{}
	for _, f := range d.Findings {
		if err == nil && f != nil {
			d.Lines[f.ID], err = ingest.LineOf(ctx, l, f)
		}
	}
	if err != nil {
		return nil, err
	}
	d.addRuns(ctx, l)
	return d, nil
}

// place finds the message for the oldest due alert, and takes as many more as fit in it.
// An alert joins the message before it if it can, then the one after it.
func place(due []outbox.Queued, nearby []outbox.Message) *draft {
	at := due[0].Time
	d := &draft{Alert: view.Alert{Message: outbox.Message{Route: due[0].Route, Anchor: at, First: at, Last: at}}}
	next := 0
	for next < len(nearby) && !nearby[next].First.After(at) {
		next++
	}
	switch {
	case next > 0 && at.Sub(nearby[next-1].First) <= outbox.Window:
		d.Message = nearby[next-1]
	case next < len(nearby) && nearby[next].Last.Sub(at) <= outbox.Window:
		d.Message = nearby[next]
		d.First = at
		next++
	}
	for _, q := range due {
		if q.Time.Sub(d.First) > outbox.Window || next < len(nearby) && !q.Time.Before(nearby[next].First) {
			break
		}
		d.queued = append(d.queued, q)
		if q.Time.After(d.Last) {
			d.Last = q.Time
		}
	}
	return d
}

// overlay gives the newer alerts, and those of the older that they do not replace.
func overlay(newer, older []*finding.Alert) []*finding.Alert {
	replaced := make(map[string]bool, len(newer))
	for _, a := range newer {
		replaced[a.ID] = true
	}
	return append(newer, slices.DeleteFunc(older, func(a *finding.Alert) bool { return replaced[a.ID] })...)
}

// add counts alerts that are new to the message, and keeps those that it has room for.
func (d *draft) add(alerts []*finding.Alert) {
	for _, a := range alerts {
		if a.Withdrawn {
			d.Withdrawn++
		} else {
			d.Standing++
		}
	}
	all := slices.Concat(d.Leading, alerts)
	slices.SortFunc(all, byUrgency)
	groups := view.ByResource(all)
	d.Leading = nil
	for _, group := range groups[:min(len(groups), view.MaxResources)] {
		d.Leading = append(d.Leading, group[:min(len(group), view.MaxPerResource)]...)
	}
}

// byUrgency puts the most severe first and the withdrawn last. Among equals the oldest leads, so
// that a message stays still as it grows.
func byUrgency(a, b *finding.Alert) int {
	rank := func(a *finding.Alert) int {
		if a.Withdrawn {
			return -1
		}
		return int(a.Severity)
	}
	return cmp.Or(cmp.Compare(rank(b), rank(a)), a.Time.Compare(b.Time), cmp.Compare(a.ID, b.ID))
}
