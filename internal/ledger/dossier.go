package ledger

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/drift"
)

// ErrNoChange means that no change is stored under the id.
var ErrNoChange = errors.New("there is no such change")

// Dossier is all that the ledger holds on one change or one finding.
type Dossier struct {
	// Change, as last amended, is set with Record and RecordedAt. Otherwise Finding is.
	Change     *drift.Change      `json:"change,omitempty"`
	RecordedAt time.Time          `json:"recorded_at,omitzero"`
	Record     *cloudtrail.Record `json:"record,omitempty"`
	Amendments []Amendment        `json:"amendments,omitempty"`
	Findings   []*drift.Finding   `json:"findings,omitempty"` // that the change is in

	Finding *drift.Finding `json:"finding,omitempty"`
	// Changes are the finding's latest, oldest first.
	Changes []*Dossier `json:"changes,omitempty"`

	Decisions []drift.Decision `json:"decisions,omitempty"`
	Alerts    []Delivery       `json:"alerts,omitempty"`
}

// Amendment says why a verdict was revised, and how.
type Amendment struct {
	Seq         int64        `json:"seq"`
	RecordedAt  time.Time    `json:"recorded_at"`
	Cause       Cause        `json:"cause"`
	Differences []Difference `json:"differences"`
}

// Difference is one field of a change, before and after an amendment. An absent one is empty.
type Difference struct {
	Field  string `json:"field"`
	Before string `json:"before"`
	After  string `json:"after"`
}

// ChangeDossier finds a change by its record's key, which for most is the event id. One that is
// filed under a shared id is found by its own too, if since and until bound when it happened.
func (l *Ledger) ChangeDossier(ctx context.Context, id string, since, until time.Time) (*Dossier, error) {
	d, revisions, err := l.dossierOf(ctx, id)
	if errors.Is(err, ErrNoChange) && !since.IsZero() {
		for found, readErr := range query[filed](ctx, l.store, Filter{Since: since, Until: until}.query()) {
			if readErr != nil {
				return nil, readErr
			}
			if found.value.EventID == id {
				d, revisions, err = l.dossierOf(ctx, found.value.Change)
				break
			}
		}
	}
	if err != nil {
		return nil, err
	}
	if d.Alerts, err = l.deliveriesOf(ctx, revisions); err != nil {
		return nil, err
	}
	if d.Findings, err = l.findingsOf(ctx, revisions[len(revisions)-1], func(drift.Resource) bool { return true }); err != nil {
		return nil, err
	}
	for _, f := range d.Findings {
		decisions, err := l.DecisionsOn(ctx, f.ID)
		if err != nil {
			return nil, err
		}
		d.Decisions = append(d.Decisions, decisions...)
	}
	return d, nil
}

// dossierOf starts a dossier with what a change's revisions say, and gives those too.
func (l *Ledger) dossierOf(ctx context.Context, key string) (*Dossier, []*Revision, error) {
	revisions, err := values[*Revision](ctx, l.store, Query{Partition: revisionKey(key, 1).Partition})
	if err != nil {
		return nil, nil, err
	}
	if len(revisions) == 0 {
		return nil, nil, fmt.Errorf("%q: %w", key, ErrNoChange)
	}
	last := revisions[len(revisions)-1]
	d := &Dossier{Change: &last.Change, RecordedAt: revisions[0].RecordedAt, Record: last.Observation.Record}
	for i, r := range revisions[1:] {
		d.Amendments = append(d.Amendments, Amendment{r.Seq, r.RecordedAt, r.Cause, differences(&revisions[i].Change, &r.Change)})
	}
	return d, revisions, nil
}

// FindingDossier finds a finding by its id, or by one that it has superseded.
func (l *Ledger) FindingDossier(ctx context.Context, id string) (*Dossier, error) {
	e, err := l.episode(ctx, id)
	if err != nil {
		return nil, err
	}
	d := &Dossier{Finding: &e.Finding}
	if err := l.complete(ctx, e); err != nil {
		return nil, err
	}
	if d.Decisions, err = l.decisionsIn(ctx, e); err != nil {
		return nil, err
	}
	entries, err := l.latestAlerted(ctx, e, mostEventIDs)
	if err != nil {
		return nil, err
	}
	changes, alerts := make([]*Dossier, len(entries)), make([][]Delivery, len(entries))
	err = l.Each(ctx, len(entries), func(ctx context.Context, i int) (err error) {
		a := entries[i].Alert()
		alerts[i], err = l.deliveries(ctx, conversationOf(a), a.Time, func(b *drift.Alert) bool { return b.ID == a.ID })
		if err == nil && entries[i].Change != "" {
			changes[i], _, err = l.dossierOf(ctx, entries[i].Change)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	e.Finding.EventIDs, d.Alerts = eventIDs(entries), slices.Concat(alerts...)
	d.Changes = slices.DeleteFunc(changes, func(change *Dossier) bool { return change == nil })
	return d, nil
}

func differences(before, after *drift.Change) []Difference {
	was, is := map[string]string{}, map[string]string{}
	flatten(was, "", gjson.ParseBytes(encode(before)))
	flatten(is, "", gjson.ParseBytes(encode(after)))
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
