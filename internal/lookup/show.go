// Package lookup gathers what the ledger holds on one change, finding or resource, for `show` and `blame`.
package lookup

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/base/parallel"
	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/judge"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/outbox"
	"github.com/driftledger/driftledger/internal/store"
	"github.com/driftledger/driftledger/internal/trace"
)

// ErrNoChange means that no change is stored under the id.
var ErrNoChange = errors.New("there is no such change")

// Details is all that the ledger holds on one change or one finding.
type Details struct {
	// Change, as last amended, is set with Record and RecordedAt. Otherwise Finding is.
	Change     *judge.Change      `json:"change,omitempty"`
	RecordedAt time.Time          `json:"recorded_at,omitzero"`
	Record     *cloudtrail.Record `json:"record,omitempty"`
	Amendments []Amendment        `json:"amendments,omitempty"`
	Findings   []*finding.Finding `json:"findings,omitempty"` // that the change is in

	Finding *finding.Finding `json:"finding,omitempty"`
	// Changes are the finding's latest, oldest first.
	Changes []*Details `json:"changes,omitempty"`
	// ClosedBy is the pipeline's change that undid the finding's drift, if one did.
	ClosedBy *judge.Change `json:"closed_by,omitempty"`

	Decisions []finding.Decision `json:"decisions,omitempty"`
	Alerts    []outbox.Delivery  `json:"alerts,omitempty"`
	// Sinks says what each webhook and Teams workflow has had of the findings.
	Sinks []outbox.FindingDelivery `json:"sinks,omitempty"`
}

// Amendment says why a verdict was revised, and how.
type Amendment struct {
	Seq         int64        `json:"seq"`
	RecordedAt  time.Time    `json:"recorded_at"`
	Cause       ledger.Cause `json:"cause"`
	Differences []Difference `json:"differences"`
}

// Difference is one field of a change, before and after an amendment. An absent one is empty.
type Difference struct {
	Field  string `json:"field"`
	Before string `json:"before"`
	After  string `json:"after"`
}

// Change finds a change by its record's key, which for most is the event id. One that is
// filed under a shared id is found by its own too, if since and until bound when it happened.
func Change(ctx context.Context, l *ledger.Ledger, id string, since, until time.Time) (*Details, error) {
	d, revisions, err := ofChange(ctx, l, id)
	if errors.Is(err, ErrNoChange) && !since.IsZero() {
		for r, readErr := range l.Revisions(ctx, ledger.Filter{Since: since, Until: until}) {
			if readErr != nil {
				return nil, readErr
			}
			if r.Change.EventID == id {
				d, revisions, err = ofChange(ctx, l, r.Observation.Record.Key())
				break
			}
		}
	}
	if err != nil {
		return nil, err
	}
	d.Change = new(*d.Change) // the revisions stay as they are stored
	if err := trace.NewJoiner(l.Store).Join(ctx, d.Change); err != nil {
		return nil, err
	}
	for _, sink := range l.Sinks {
		alerts, err := deliveriesOf(ctx, l.Outbox(sink), revisions)
		if err != nil {
			return nil, err
		}
		d.Alerts = append(d.Alerts, alerts...)
	}
	d.Findings, err = l.FindingsOf(ctx, revisions[len(revisions)-1], func(finding.Resource) bool { return true })
	if err != nil {
		return nil, err
	}
	for _, f := range d.Findings {
		decisions, err := l.DecisionsOn(ctx, f.ID)
		if err != nil {
			return nil, err
		}
		d.Decisions = append(d.Decisions, decisions...)
		deliveries, err := l.DeliveriesOf(ctx, f.ID)
		if err != nil {
			return nil, err
		}
		d.Sinks = append(d.Sinks, deliveries...)
	}
	return d, nil
}

// ofChange starts a change's Details with what its revisions say, and gives those too.
func ofChange(ctx context.Context, l *ledger.Ledger, key string) (*Details, []*ledger.Revision, error) {
	revisions, err := l.RevisionsOf(ctx, key)
	if err != nil {
		return nil, nil, err
	}
	if len(revisions) == 0 {
		return nil, nil, fmt.Errorf("%q: %w", key, ErrNoChange)
	}
	last := revisions[len(revisions)-1]
	d := &Details{Change: &last.Change, RecordedAt: revisions[0].RecordedAt, Record: last.Observation.Record}
	for i, r := range revisions[1:] {
		d.Amendments = append(d.Amendments, Amendment{r.Seq, r.RecordedAt, r.Cause, differences(&revisions[i].Change, &r.Change)})
	}
	return d, revisions, nil
}

// Finding finds a finding by its id, or by one that it has superseded.
func Finding(ctx context.Context, l *ledger.Ledger, id string) (*Details, error) {
	f, entries, err := l.FindingWithEntries(ctx, id)
	if err != nil {
		return nil, err
	}
	d := &Details{Finding: f}
	d.Decisions, err = l.DecisionsOn(ctx, id)
	if err != nil {
		return nil, err
	}
	d.Sinks, err = l.DeliveriesOf(ctx, f.ID)
	if err != nil {
		return nil, err
	}
	changes, alerts := make([]*Details, len(entries)), make([][]outbox.Delivery, len(entries))
	err = parallel.Each(ctx, len(entries), func(ctx context.Context, i int) (err error) {
		alerts[i], err = deliveriesOfAlert(ctx, l, entries[i].Alert())
		if err == nil && entries[i].Change != "" {
			changes[i], _, err = ofChange(ctx, l, entries[i].Change)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	d.Alerts = slices.Concat(alerts...)
	d.Changes = slices.DeleteFunc(changes, func(change *Details) bool { return change == nil })
	joiner := trace.NewJoiner(l.Store)
	for _, change := range d.Changes {
		if err := joiner.Join(ctx, change.Change); err != nil {
			return nil, err
		}
	}
	d.ClosedBy, err = trace.ClosingChange(ctx, l, f)
	return d, err
}

// deliveriesOfAlert tells what has become of an alert at each sink.
func deliveriesOfAlert(ctx context.Context, l *ledger.Ledger, a *finding.Alert) ([]outbox.Delivery, error) {
	var all []outbox.Delivery
	for _, sink := range l.Sinks {
		found, err := l.Outbox(sink).Deliveries(ctx, sink.ConversationOf(a), a.Time, func(b *finding.Alert) bool { return b.ID == a.ID })
		if err != nil {
			return nil, err
		}
		all = append(all, found...)
	}
	return all, nil
}

// deliveriesOf looks wherever any revision of a change had an alert, so it finds withdrawn ones too.
func deliveriesOf(ctx context.Context, sent outbox.Outbox, revisions []*ledger.Revision) ([]outbox.Delivery, error) {
	type place struct {
		outbox.Conversation
		at string
	}
	ours := func(a *finding.Alert) bool {
		return slices.ContainsFunc(revisions, func(r *ledger.Revision) bool { return r.Change.EventID == a.EventID })
	}
	var all []outbox.Delivery
	seen := map[place]bool{}
	for _, r := range revisions {
		for _, t := range r.Change.Resources {
			p := place{sent.Sink.ConversationOf(&finding.Alert{Resource: t.Resource, Actor: r.Change.Actor}), store.Stamp(r.Change.Time)}
			if t.Finding == "" || seen[p] {
				continue
			}
			seen[p] = true
			found, err := sent.Deliveries(ctx, p.Conversation, r.Change.Time, ours)
			if err != nil {
				return nil, err
			}
			all = append(all, found...)
		}
	}
	return all, nil
}

func differences(before, after *judge.Change) []Difference {
	was, is := map[string]string{}, map[string]string{}
	flatten(was, "", gjson.ParseBytes(store.Encode(before)))
	flatten(is, "", gjson.ParseBytes(store.Encode(after)))
	fields := slices.AppendSeq(slices.Collect(maps.Keys(was)), maps.Keys(is))
	slices.Sort(fields)
	var all []Difference
	for _, field := range slices.Compact(fields) {
		if was[field] != is[field] {
			all = append(all, Difference{field, was[field], is[field]})
		}
	}
	return all
}

// flatten files each plain value under its dotted path. The reasons are one value, as they read together.
func flatten(into map[string]string, path string, value gjson.Result) {
	if !value.IsObject() && !value.IsArray() {
		into[path] = value.String()
		return
	}
	value.ForEach(func(key, member gjson.Result) bool {
		if path == "reasons" {
			into[path] = strings.TrimPrefix(into[path]+"; "+member.String(), "; ")
		} else {
			flatten(into, strings.TrimPrefix(path+"."+key.String(), "."), member)
		}
		return true
	})
}
