package seal

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"iter"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/base/stream"
	"github.com/driftledger/driftledger/internal/coverage"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/gap"
	"github.com/driftledger/driftledger/internal/judge"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/store"
	"github.com/driftledger/driftledger/internal/trace"
)

// sealPage is how many entries are read at once.
const sealPage = 500

// Log is the chain of seals that a ledger keeps over all that an auditor tests.
type Log struct {
	// Pauses are how long an audit waits, in turn, for a writer to finish what looks half done.
	Pauses []time.Duration

	ledger *ledger.Ledger
}

// LogOf gives a ledger's log.
func LogOf(l *ledger.Ledger) Log { return Log{ledger: l} }

// SealedEntries streams, by day and order, what is sealed from firstDay to lastDay inclusive. An
// empty day is no limit. Bodies are rebuilt from the ledger as it now is, so only a Checker
// can tell that they are whole. A caller that read the seals earlier skips entries of later ones.
func (l Log) SealedEntries(ctx context.Context, firstDay, lastDay string) iter.Seq2[Entry, error] {
	c, err := l.chain(ctx)
	if err != nil {
		return stream.Failed[Entry](err)
	}
	return l.sealedEntries(ctx, c, firstDay, lastDay)
}

func (l Log) sealedEntries(ctx context.Context, c chain, firstDay, lastDay string) iter.Seq2[Entry, error] {
	var days []iter.Seq2[Entry, error]
	for _, day := range Days(c.seals, firstDay, lastDay) {
		rebuild := func(page []marked) ([]Entry, error) { return l.rebuild(ctx, day, page) }
		days = append(days, stream.Paged(c.marked(ctx, day), sealPage, rebuild))
	}
	return stream.Concat(days...)
}

func (l Log) rebuild(ctx context.Context, day string, page []marked) ([]Entry, error) {
	items, err := l.itemsOf(ctx, page)
	if err != nil {
		return nil, fmt.Errorf("read the sealed entries of %s: %w", day, err)
	}
	fill := fillFromItem
	if strings.HasPrefix(day, findingsFrom) {
		fill = fillFromCopy
	}
	entries := make([]Entry, len(page))
	for i, m := range page {
		item, ok := items[m.Item]
		if !ok {
			return nil, fmt.Errorf("an entry of %s was deleted from the ledger: seal %d covers item %s %s", day, m.seal, m.Item.Partition, m.Item.Sort)
		}
		entries[i] = Entry{Day: day, Order: m.Order, Seal: m.seal}
		if err := fill(&entries[i], item); err != nil {
			return nil, err
		}
	}
	return entries, nil
}

func (l Log) itemsOf(ctx context.Context, page []marked) (map[store.Key]store.Item, error) {
	keys := make([]store.Key, len(page))
	for i, m := range page {
		keys[i] = m.Item
	}
	return l.ledger.Store.Get(ctx, keys...)
}

func fillFromCopy(e *Entry, item store.Item) error {
	stored, err := store.Decode[storedCopy](item)
	if err != nil {
		return err
	}
	e.Kind = Finding
	e.Body, err = Canonical(stored.Entry)
	if err != nil {
		return fmt.Errorf("entry %q of %q is damaged: %w", e.Order, e.Day, err)
	}
	return nil
}

// entryBody is what is sealed. Its values are the stored JSON itself, so that a later release,
// whose types may have other fields, still rebuilds the same bytes.
type entryBody struct {
	Kind       string         `json:"kind"`
	Day        string         `json:"day"`
	Order      string         `json:"order"`
	RecordedAt jsontext.Value `json:"recorded_at,omitempty"`
	Seq        jsontext.Value `json:"seq,omitempty"`
	Cause      jsontext.Value `json:"cause,omitempty"`
	Change     jsontext.Value `json:"change,omitempty"`
	Record     jsontext.Value `json:"record,omitempty"`
	Decision   jsontext.Value `json:"decision,omitempty"`
	Answer     jsontext.Value `json:"answer,omitempty"`

	By          jsontext.Value `json:"by,omitempty"`
	Said        jsontext.Value `json:"said,omitempty"`
	Disposition jsontext.Value `json:"disposition,omitempty"`
	Watch       jsontext.Value `json:"watch,omitempty"`
	TrailCall   jsontext.Value `json:"trail_call,omitempty"`
	Beginning   jsontext.Value `json:"beginning,omitempty"`
}

// fillFromItem fills in the kind and body of an entry that has its place.
func fillFromItem(e *Entry, item store.Item) (err error) {
	text, err := Canonical(item.Body)
	if err != nil {
		return fmt.Errorf("ledger item %s %s is damaged: %w", item.Partition, item.Sort, err)
	}
	parsed := gjson.ParseBytes(text)
	raw := func(path string) jsontext.Value {
		if found := parsed.Get(path); found.Exists() {
			return jsontext.Value(found.Raw)
		}
		return nil
	}
	body := entryBody{Day: e.Day, Order: e.Order, Decision: raw("decision"), Answer: raw("trace")}
	switch {
	case item.Partition == coverage.DispositionsQuery().Partition:
		body.Kind, body.RecordedAt, body.Disposition = Disposition, raw("at"), text
	case item.Partition == gap.TrailCallsQuery().Partition:
		body.Kind, body.TrailCall = TrailCall, text
	case item.Partition == gap.BeginningQuery().Partition:
		body.Kind, body.Beginning = Beginning, text
	case raw("watched") != nil:
		if _, err := gap.WatchIn(item); err != nil {
			return err
		}
		body.Kind, body.RecordedAt, body.Watch = Watch, raw("watched.recorded_at"), raw("watched")
	case body.Answer != nil:
		// An answer that was moved to another key is as good as deleted.
		if _, err := trace.AnswerIn(item); err != nil {
			return err
		}
		body.Kind, body.RecordedAt = Answer, raw("trace.recorded_at")
	case body.Decision != nil:
		body.Kind, body.RecordedAt = Decision, raw("decision.at")
	default:
		body.Kind, body.RecordedAt, body.Seq, body.Cause = Amendment, raw("recorded_at"), raw("seq"), raw("cause")
		body.Change, body.Record, body.By = raw("change"), raw("observation.record"), raw("by")
		body.Said = raw("said")
		if string(body.Seq) == "1" {
			body.Kind = Change
		}
	}
	e.Kind = body.Kind
	e.Body, err = Canonical(store.Encode(body))
	return err
}

// unindexed selects the items that are sealed though no index lists them by recording. They are few.
func unindexed() []store.Query {
	return []store.Query{coverage.DispositionsQuery(), gap.TrailCallsQuery(), gap.BeginningQuery()}
}

// nameOf is unique text for an item.
func nameOf(item store.Item) string {
	sum := sha256.Sum256([]byte(item.Partition + "\x00" + item.Sort))
	return hex.EncodeToString(sum[:12])
}

// placeOf gives the day and order of an item's entry. Its kind is Change for any revision, and is otherwise left out.
func placeOf(item store.Item) (Entry, error) {
	switch item.Partition {
	case coverage.DispositionsQuery().Partition:
		at := gjson.GetBytes(item.Body, "at").Time()
		return Entry{Day: decidedFrom + sealDay(at), Order: store.Stamp(at) + "+" + nameOf(item)}, nil
	case gap.TrailCallsQuery().Partition, gap.BeginningQuery().Partition:
		return Entry{Day: everyPeriod, Order: nameOf(item)}, nil
	}
	found, err := store.Decode[struct {
		Seq         int64              `json:"seq"`
		Change      jsontext.Value     `json:"change"`
		Observation *judge.Observation `json:"observation"`
		Decision    *finding.Decision  `json:"decision"`
		Answer      *trace.Answer      `json:"trace"`
		Watch       *gap.Watch         `json:"watched"`
	}](item)
	switch {
	case err != nil:
		return Entry{}, err
	case found.Watch != nil:
		return Entry{Day: watchedOn + found.Watch.Day, Order: nameOf(item)}, nil
	case found.Answer != nil:
		// The day's first hyphen sorts before a digit of any other order. So a bundle's reader has a day's answers before its changes.
		key := found.Answer.Key
		return Entry{Day: key.Day, Order: fmt.Sprintf("%s+%s.%06d", key.Day, key.Run, found.Answer.Seq)}, nil
	case found.Decision != nil:
		return Entry{Day: sealDay(found.Decision.At), Order: store.Stamp(found.Decision.At) + "+" + nameOf(item)}, nil
	case found.Observation == nil || found.Observation.Record == nil:
		return Entry{}, fmt.Errorf("ledger item %s %s is damaged: it has no record", item.Partition, item.Sort)
	}
	r := ledger.Revision{Seq: found.Seq, Observation: found.Observation}
	r.Change.Time = gjson.GetBytes(found.Change, "time").Time()
	return Entry{Kind: Change, Day: sealDay(r.Change.Time), Order: orderOf(&r)}, nil
}

// orderOf is the change's position, a dot, and the revision's number.
func orderOf(r *ledger.Revision) string {
	j := judge.Verdict{Change: r.Change, Observation: r.Observation}
	return fmt.Sprintf("%s.%06d", j.Position(), r.Seq)
}

// recordedAt is when the ledger learned of an item that an index lists by recording.
func recordedAt(item store.Item) time.Time {
	if listed := item.Indexed.In(store.ByRecording); listed.Partition == ledger.Rewritten {
		return finding.Position(listed.Sort).Time() // a finding does not say when it was written
	}
	for _, path := range []string{"recorded_at", "trace.recorded_at", "watched.recorded_at"} {
		if at := gjson.GetBytes(item.Body, path); at.Exists() {
			return at.Time()
		}
	}
	return gjson.GetBytes(item.Body, "decision.at").Time()
}
