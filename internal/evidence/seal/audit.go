package seal

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/base/stream"
	"github.com/driftledger/driftledger/internal/gap"
	"github.com/driftledger/driftledger/internal/judge"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/store"
	"github.com/driftledger/driftledger/internal/trace"
)

// Audited is what an audit found to be in order.
type Audited struct {
	Seals    []Signed
	Entries  int // sealed, and unaltered
	Waiting  int // too new to be checked
	Findings int // as sealed, or as their histories give them
}

// Audit checks the whole ledger against its seals, as a bundle is checked, and also that the
// changes, decisions, answers, watches and findings that it lists are the sealed ones, but for those that are too new.
func (l Log) Audit(ctx context.Context, trusted ...PublicKey) (Audited, error) {
	// Read sealing's progress before the chain. In the other order, a seal made in between would count
	// as progress and yet be missing from the chain.
	place, err := store.Read[sealing](ctx, l.ledger.Store, sealingKey())
	if err != nil {
		return Audited{}, fmt.Errorf("read how far sealing has come: %w", err)
	}
	c, err := l.chain(ctx)
	if err != nil {
		return Audited{}, err
	}
	if err := VerifyChain(c.seals, trusted...); err != nil {
		return Audited{}, err
	}
	if place.Version == 0 && len(c.seals) > 0 {
		return Audited{}, errors.New("the ledger has seals, and no note of how far they reach: it was removed, or the first sealing has just begun")
	}
	var a *auditor
	err = l.patiently(ctx, func() error {
		a = &auditor{Log: l, found: Audited{Seals: c.seals}, due: place.Value.Through.Add(-sealOverlap), used: map[string]bool{}}
		return a.lists(ctx, c)
	})
	if err != nil {
		return Audited{}, err
	}
	if err := a.configurations(ctx); err != nil {
		return Audited{}, err
	}
	if err := l.patiently(ctx, func() error { return a.dispositions(ctx) }); err != nil {
		return Audited{}, err
	}
	if err := a.findings(ctx, c); err != nil {
		return Audited{}, err
	}
	return a.found, nil
}

// lagging is a fault that may only be a writer's unfinished work. A change, for one, can be sealed before it is listed.
type lagging struct{ error }

// patiently runs a check again after each of the log's pauses, for as long as it finds such a fault.
func (l Log) patiently(ctx context.Context, check func() error) error {
	for _, pause := range l.Pauses {
		err := check()
		if _, lags := errors.AsType[lagging](err); !lags {
			return err
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return check()
}

// lists checks the sealed entries, and what the ledger lists against them.
func (a *auditor) lists(ctx context.Context, c chain) error {
	var lastSealed time.Time
	if len(c.seals) > 0 {
		lastSealed = c.seals[len(c.seals)-1].Time
	}
	revisions := stream.Paged(a.ledger.Revisions(ctx, ledger.Filter{}), sealPage, func(page []*ledger.Revision) ([]*ledger.Revision, error) {
		err := a.ledger.CheckEntriesOf(ctx, page, lastSealed)
		if _, edited := errors.AsType[ledger.Unvouched](err); edited {
			err = lagging{err}
		}
		return page, err
	})
	a.listed = stream.NewCursor(a.checkingAnswers(ctx, c, revisions))
	defer a.listed.Stop()
	if err := a.entries(ctx, c); err != nil {
		return err
	}
	if err := a.decisions(ctx, c); err != nil {
		return err
	}
	if _, err := a.countSealed(ctx, c, store.Query{Index: store.ByRecording, Partition: trace.Recorded}, describeAnswer); err != nil {
		return err
	}
	_, err := a.countSealed(ctx, c, store.Query{Index: store.ByTime, Partition: gap.Recorded}, func(item store.Item) string {
		return fmt.Sprintf("the watch in item %s %s", item.Partition, item.Sort)
	})
	return err
}

type auditor struct {
	Log
	found           Audited
	due             time.Time // all that was recorded before it should be sealed
	listed          *stream.Cursor[*ledger.Revision]
	sealedDecisions int
	used            map[string]bool // the hashes of configurations
}

// entries walks the sealed entries and the list of changes side by side. Both are in order of position.
func (a *auditor) entries(ctx context.Context, c chain) error {
	checker := NewChecker(c.seals, "", "")
	var (
		last     Entry // the latest revision so far of the change in hand
		mismatch error // waits, as a broken seal says more
	)
	for e, err := range a.sealedEntries(ctx, c, "", "") {
		if err == nil {
			err = checker.Add(e)
		}
		if err != nil {
			return err
		}
		a.found.Entries++
		if e.Kind == Decision {
			a.sealedDecisions++
		}
		if hash := ConfigurationOf(e.Body); hash != "" {
			a.used[hash] = true
		}
		if e.Kind != Change && e.Kind != Amendment {
			continue
		}
		if mismatch == nil && last.Order != "" && positionIn(last.Order) != positionIn(e.Order) {
			mismatch = a.compare(ctx, last)
		}
		last = e
	}
	if err := checker.Finish(); err != nil {
		return err
	}
	if mismatch == nil && last.Order != "" {
		mismatch = a.compare(ctx, last)
	}
	if mismatch != nil {
		return mismatch
	}
	return a.passUnsealed("~")
}

func positionIn(order string) string { return order[:max(0, strings.LastIndexByte(order, '.'))] }

// compare checks the list against the last sealed revision of one change.
func (a *auditor) compare(ctx context.Context, e Entry) error {
	position := positionIn(e.Order)
	if err := a.passUnsealed(position); err != nil {
		return err
	}
	sealed, err := store.Decode[ledger.Revision](store.Item{Key: markerKey(e), Body: e.Body})
	if err != nil {
		return err
	}
	if !a.listed.OK || positionIn(orderOf(a.listed.Value)) != position {
		return a.checkUnlisted(ctx, e, sealed)
	}
	listed := a.listed.Value
	a.listed.Advance()
	if listed.Seq > sealed.Seq {
		return a.countUnsealed("an amendment to change "+listed.Change.EventID, listed.RecordedAt)
	}
	want, err := Canonical(store.Encode(sealed.Change))
	if err != nil {
		return err
	}
	got, err := Canonical(store.Encode(listed.Change))
	if err == nil && !bytes.Equal(got, want) {
		return fmt.Errorf("change %s of %s is not listed as seal %d has it", sealed.Change.EventID, e.Day, e.Seal)
	}
	return err
}

// checkUnlisted fails for a sealed change that the ledger does not list, unless it is no longer a
// change, or an amendment has moved it to another time.
func (a *auditor) checkUnlisted(ctx context.Context, e Entry, sealed ledger.Revision) error {
	if !sealed.Change.Effect.Stored() {
		return nil
	}
	record := store.Item{Key: markerKey(e), Body: fmt.Appendf(nil, `{"record":%s}`, gjson.GetBytes(e.Body, "record").Raw)}
	observed, err := store.Decode[judge.Observation](record)
	if err != nil {
		return err
	}
	if observed.Record != nil {
		key := observed.Record.Key()
		latest, err := a.ledger.Latest(ctx, []string{key})
		if err != nil {
			return err
		}
		if r := latest[key]; r != nil && r.Seq > sealed.Seq {
			if !r.Change.Effect.Stored() {
				return a.countUnsealed("an amendment to change "+r.Change.EventID, r.RecordedAt)
			}
			if !r.Change.Time.Equal(sealed.Change.Time) {
				return nil
			}
		}
	}
	return lagging{fmt.Errorf("change %s of %s is in seal %d, and the ledger does not list it", sealed.Change.EventID, e.Day, e.Seal)}
}

// passUnsealed takes the listed changes before a position, which no seal covers.
func (a *auditor) passUnsealed(position string) error {
	for ; a.listed.OK && positionIn(orderOf(a.listed.Value)) < position; a.listed.Advance() {
		if err := a.countUnsealed("change "+a.listed.Value.Change.EventID, a.listed.Value.RecordedAt); err != nil {
			return err
		}
	}
	return a.listed.Err
}

// countUnsealed counts an entry that no seal covers yet, if checkUnsealed allows it.
func (a *auditor) countUnsealed(what string, recorded time.Time) error {
	a.found.Waiting++
	return a.checkUnsealed(what, recorded)
}

// checkUnsealed fails if sealing has already passed the time at which an entry was recorded, since
// the entry must then have been added behind its back.
func (a *auditor) checkUnsealed(what string, recorded time.Time) error {
	if recorded.After(a.ledger.Now().Add(sealOverlap)) {
		return fmt.Errorf("%s is in no seal, and is dated %s, in the future", what, recorded.UTC().Format(time.RFC3339))
	}
	if recorded.Before(a.due) {
		return fmt.Errorf("%s is in no seal, though it is dated %s, before the last: it was added afterwards, or by a slow clock\n"+
			"if it is genuine, `driftledger evidence seal --full` covers it", what, recorded.UTC().Format(time.RFC3339))
	}
	return nil
}

func (a *auditor) decisions(ctx context.Context, c chain) error {
	listed, err := a.countSealed(ctx, c, store.Query{Index: store.ByTime, Partition: decisions}, func(item store.Item) string {
		return "a decision on finding " + gjson.GetBytes(item.Body, "decision.finding").Str
	})
	if err == nil && listed != a.sealedDecisions {
		return lagging{fmt.Errorf("the seals cover %d decisions, and the ledger lists %d of them", a.sealedDecisions, listed)}
	}
	return err
}

// countSealed counts the items of a list that a seal covers. The rest go to countUnsealed.
func (a *auditor) countSealed(ctx context.Context, c chain, list store.Query, describe func(store.Item) string) (sealed int, err error) {
	for page, err := range stream.Pages(a.ledger.Store.Query(ctx, list), sealPage) {
		if err != nil {
			return 0, fmt.Errorf("read the ledger's %q list: %w", list.Partition, err)
		}
		rest, err := a.uncovered(ctx, c, page)
		if err != nil {
			return 0, err
		}
		sealed += len(page) - len(rest)
		for _, item := range rest {
			if err := a.countUnsealed(describe(item), recordedAt(item)); err != nil {
				return 0, err
			}
		}
	}
	return sealed, nil
}

// uncovered gives those of some items, which are not changes, that no seal covers.
func (a *auditor) uncovered(ctx context.Context, c chain, items []store.Item) (rest []store.Item, err error) {
	keys := make([]store.Key, len(items))
	for i, item := range items {
		e, err := placeOf(item)
		if err != nil {
			return nil, err
		}
		keys[i] = markerKey(e)
	}
	markers, err := store.ReadAll[marker](ctx, a.ledger.Store, keys)
	if err != nil {
		return nil, err
	}
	for i, item := range items {
		m := markers[keys[i]]
		held, err := c.holds(ctx, m.Value.Seal, m.Version)
		if err != nil {
			return nil, err
		}
		if !held || m.Value.Item != item.Key {
			rest = append(rest, item)
		}
	}
	return rest, nil
}
