package seal

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"iter"
	"strconv"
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

const (
	markerShards = 8   // partitions for one day's markers
	sealPage     = 500 // entries read at once
)

// Log is the chain of seals that a ledger keeps over all that an auditor tests.
type Log struct {
	// Pauses are how long an audit waits, in turn, for a writer to finish what looks half done.
	Pauses []time.Duration

	ledger *ledger.Ledger
}

// LogOf gives a ledger's log.
func LogOf(l *ledger.Ledger) Log { return Log{ledger: l} }

// storedSeal is a seal with the turn in which it was made: see sealing.
type storedSeal struct {
	Signed Signed `json:"signed"`
	Turn   int64  `json:"turn"`
}

func sealKey(number int) store.Key { return store.At("seal", fmt.Sprintf("%010d", number)) }

// A marker says which seal covers an entry, and where the entry is. Its version is its sealer's turn.
type marker struct {
	Seal int       `json:"seal"`
	Item store.Key `json:"item,omitzero"`
	// Entry takes the place of Item for a finding, whose own item is rewritten whenever it changes.
	Entry jsontext.Value `json:"entry,omitempty"`
}

func markerPartition(day string, shard int) string {
	return store.Join("sealed", day, strconv.Itoa(shard))
}

func markerKey(e Entry) store.Key {
	return store.At(markerPartition(e.Day, int(sha256.Sum256([]byte(e.Order))[0])%markerShards), e.Order)
}

// chain is the ledger's seals, and the turn of each.
type chain struct {
	seals []Signed
	turns []int64
}

// holds tells a marker from one that is absent, or was written for a seal that never came to be.
func (c chain) holds(m store.Stored[marker]) bool {
	return m.Value.Seal >= 1 && m.Value.Seal <= len(c.turns) && c.turns[m.Value.Seal-1] == m.Version
}

func (l Log) chain(ctx context.Context) (c chain, err error) {
	for found, err := range store.Stream[storedSeal](ctx, l.ledger.Store, store.Query{Partition: sealKey(0).Partition}) {
		if err != nil {
			return chain{}, fmt.Errorf("read the seals: %w", err)
		}
		c.seals, c.turns = append(c.seals, found.Value.Signed), append(c.turns, found.Value.Turn)
	}
	return c, nil
}

// Seals gives all the seals, from the first. It does not verify them.
func (l Log) Seals(ctx context.Context) ([]Signed, error) {
	c, err := l.chain(ctx)
	return c.seals, err
}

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
		rebuild := func(page []store.Stored[marker]) ([]Entry, error) { return l.rebuild(ctx, day, page) }
		days = append(days, stream.Paged(l.markers(ctx, c, day), sealPage, rebuild))
	}
	return stream.Concat(days...)
}

// markers streams a day's markers that belong to a seal, in order.
func (l Log) markers(ctx context.Context, c chain, day string) iter.Seq2[store.Stored[marker], error] {
	var q store.Query
	for shard := range markerShards {
		q.Shards = append(q.Shards, markerPartition(day, shard))
	}
	return stream.Filter(store.Stream[marker](ctx, l.ledger.Store, q), func(m store.Stored[marker]) (bool, error) { return c.holds(m), nil })
}

func (l Log) rebuild(ctx context.Context, day string, markers []store.Stored[marker]) ([]Entry, error) {
	entries, keys := make([]Entry, len(markers)), make([]store.Key, len(markers))
	for i, m := range markers {
		entries[i], keys[i] = Entry{Day: day, Order: m.Key.Sort, Seal: m.Value.Seal}, m.Value.Item
	}
	if strings.HasPrefix(day, findingsFrom) {
		for i, m := range markers {
			entries[i].Kind, entries[i].Body = Finding, m.Value.Entry
		}
		return canonicalBodies(entries)
	}
	items, err := l.ledger.Store.Get(ctx, keys...)
	if err != nil {
		return nil, fmt.Errorf("read the sealed entries of %s: %w", day, err)
	}
	for i, m := range markers {
		item, ok := items[keys[i]]
		if !ok {
			return nil, fmt.Errorf("an entry of %s was deleted from the ledger: seal %d covers item %s %s", day, m.Value.Seal, keys[i].Partition, keys[i].Sort)
		}
		if err := fillFromItem(&entries[i], item); err != nil {
			return nil, err
		}
	}
	return entries, nil
}

func canonicalBodies(entries []Entry) (_ []Entry, err error) {
	for i, e := range entries {
		entries[i].Body, err = Canonical(e.Body)
		if err != nil {
			return nil, fmt.Errorf("entry %q of %q is damaged: %w", e.Order, e.Day, err)
		}
	}
	return entries, nil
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

// placeOf gives the day and order of an item's entry.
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
	return Entry{Day: sealDay(r.Change.Time), Order: orderOf(&r)}, nil
}

// orderOf is the change's position, a dot, and the revision's number.
func orderOf(r *ledger.Revision) string {
	j := judge.Verdict{Change: r.Change, Observation: r.Observation}
	return fmt.Sprintf("%s.%06d", j.Position(), r.Seq)
}

// recordedAt is when the ledger learned of an item that an index lists by recording.
func recordedAt(item store.Item) time.Time {
	for _, path := range []string{"recorded_at", "trace.recorded_at", "watched.recorded_at"} {
		if at := gjson.GetBytes(item.Body, path); at.Exists() {
			return at.Time()
		}
	}
	return gjson.GetBytes(item.Body, "decision.at").Time()
}
