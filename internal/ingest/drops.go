package ingest

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/driftledger/driftledger/internal/change/ownership"
	"github.com/driftledger/driftledger/internal/change/tenure"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/gap"
	"github.com/driftledger/driftledger/internal/judge"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/store"
)

// A resource that leaves its state was nearly always destroyed or moved. Whether it was is known only once the records
// and the other states of that time have come, so each drop is noted, and checked until it is explained or too old.

const (
	// dropGrace is how long after a drop its deletion, or its arrival in another state, still explains it.
	dropGrace = time.Hour
	// dropPatience is how long a drop goes on being checked. It is as long as a record can wait in a queue.
	dropPatience = 14 * 24 * time.Hour
)

// drop is an address's giving up its resource.
type drop struct {
	State   string    `json:"state"`
	Address string    `json:"address"`
	Time    time.Time `json:"time"` // of the first version that lacks it
	NotedAt time.Time `json:"noted_at"`
	// Due is when to check it next. The waits double.
	Due time.Time `json:"due,omitzero"`
	// Subject and Position are those of its entry, while that is in a history.
	Subject  finding.Subject  `json:"subject,omitzero"`
	Position finding.Position `json:"position,omitempty"`
}

const dropsPartition = "%drops"

func (d drop) key() store.Key {
	return store.At(dropsPartition, store.Join(d.State, d.Address, store.Stamp(d.Time)))
}

// noteDrops notes those that a version has made, or has moved by coming late.
func (w *work) noteDrops(ctx context.Context, altered []ledger.TenureChange, slot tenure.Slot) error {
	var writes []store.Write
	for _, a := range altered {
		for _, at := range [...]time.Time{slot.Time, slot.Next} {
			if last, _ := a.New.DroppedAt(at); judge.Outlives(last.Claim) {
				d := drop{State: a.New.State, Address: a.New.Address, Time: at, NotedAt: w.now().UTC()}
				writes = append(writes, store.Create(d.key(), d))
			}
		}
	}
	_, err := w.ledger.Store.Put(ctx, writes...) // a conflict is one that is already noted
	return err
}

// checkDrops checks those that are due, or all of them. It begins no more once stop has ended.
func (w *work) checkDrops(ctx, stop context.Context, all bool) error {
	for stored, err := range store.Stream[drop](ctx, w.ledger.Store, store.Query{Partition: dropsPartition}) {
		if err != nil || stop.Err() != nil {
			return err
		}
		if !all && stored.Value.Due.After(w.now()) {
			continue
		}
		if err := w.checkDrop(ctx, stored); err != nil {
			return err
		}
	}
	return nil
}

// dropStatus is what is known of a drop.
type dropStatus int

const (
	dropExplained dropStatus = iota
	dropUnknown              // the records or states that could explain it have not been read
	dropUnexplained
)

func (w *work) checkDrop(ctx context.Context, stored store.Stored[drop]) error {
	d := stored.Value
	_, near, err := w.ledger.Slot(ctx, d.State, d.Time)
	if err != nil || near.Same == nil && w.now().Sub(d.NotedAt) <= dropPatience { // its version is still being indexed
		return err
	}
	held, err := w.ledger.TenureOf(ctx, d.State, d.Address)
	if err != nil {
		return err
	}
	judging, facts := w.judge(ctx)
	state, known := facts.State(d.State)
	last, lastSeen := held.DroppedAt(d.Time)
	status := dropExplained
	if known && last.Claim != nil && judging.SeesDeletion(last.Claim) && !heldAgain(facts, last.Claim, d.Time) {
		status, err = w.statusByRecords(ctx, last.Claim, lastSeen, d.Time)
	}
	if status == dropUnexplained && len(facts.unread()) > 0 { // it may have moved to one of them
		status = dropUnknown
	}
	if err := cmp.Or(err, facts.Err()); err != nil {
		return err
	}

	var entries []finding.Entry
	switch {
	case status == dropUnexplained && d.Position == "":
		e := judging.Dropped(state, last.Claim, d.Time)
		entries, d.Subject, d.Position = append(entries, e), e.Subject, e.Position
	case status == dropExplained && d.Position != "":
		entries = append(entries, finding.Entry{Subject: d.Subject, Position: d.Position, Time: d.Time, State: d.State, Event: &finding.DropEvent{}})
	}
	receipt, err := w.ledger.Enter(ctx, entries...)
	w.tally.receive(receipt)
	if err != nil {
		return err
	}
	age := w.now().Sub(d.NotedAt)
	if status == dropExplained || age > dropPatience {
		return store.PutAll(ctx, w.ledger.Store, store.Remove(stored.Key))
	}
	d.Due = w.now().Add(age).UTC()
	return store.PutAll(ctx, w.ledger.Store, store.Set(stored.Key, d))
}

// heldAgain reports whether some state had a claim's resource when another dropped it, or soon after.
func heldAgain(facts judge.Facts, claim *ownership.Claim, dropped time.Time) bool {
	for _, key := range claim.Keys() {
		for _, t := range facts.Tenures(key).Around(claim) {
			if _, known := facts.State(t.State); known && t.HoldsARN(claim.ARN, dropped, dropped.Add(dropGrace)) {
				return true
			}
		}
	}
	return false
}

// statusByRecords looks for the deletion of a resource that a state had at one time, and lacked at another.
func (w *work) statusByRecords(ctx context.Context, claim *ownership.Claim, lastSeen, dropped time.Time) (dropStatus, error) {
	// What is deleted by hand stays in its state until a refresh, which the applies in between may not have made.
	since, until := lastSeen.Add(-finding.LookbackPeriod), dropped.Add(dropGrace)
	var filters []ledger.Filter
	for _, key := range claim.Keys() {
		filters = append(filters, ledger.Filter{Resource: key.Name, Since: since, Until: until})
	}
	var deleted, recreated time.Time
	for c, err := range w.ledger.Changes(ctx, slices.Compact(filters)...) {
		switch {
		case err != nil:
			return dropUnknown, err
		case c.MayDelete(claim):
			deleted = c.Time
		case c.Recreates(claim) && c.Time.Before(dropped):
			recreated = c.Time
		}
	}
	if !deleted.IsZero() && !recreated.After(deleted) {
		return dropExplained, nil
	}
	if claim.Account == "" {
		return dropUnknown, nil
	}
	read, err := gap.ReadThrough(ctx, w.ledger, claim.Account, cmp.Or(claim.Region, globalRegion(claim.ARN)), lastSeen, until)
	if err != nil || !read {
		return dropUnknown, err
	}
	return dropUnexplained, nil
}

// globalRegion is where the global services of an ARN's partition log their calls.
func globalRegion(arn string) string {
	switch {
	case strings.HasPrefix(arn, "arn:aws-us-gov:"):
		return "us-gov-west-1"
	case strings.HasPrefix(arn, "arn:aws-cn:"):
		return "cn-north-1"
	}
	return "us-east-1"
}
