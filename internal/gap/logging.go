package gap

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/driftledger/driftledger/internal/change/effect"
	"github.com/driftledger/driftledger/internal/change/target"
	"github.com/driftledger/driftledger/internal/judge"
	"github.com/driftledger/driftledger/internal/store"
)

// TrailCall is a call that stopped, deleted or started a trail, or gave it event selectors. Each is kept apart from its change,
// so that finding them takes no search of the changes.
type TrailCall struct {
	Account string    `json:"account"`
	Region  string    `json:"region"`
	Trail   string    `json:"trail"`
	Call    string    `json:"call"`
	Time    time.Time `json:"time"`
	// Writes is set for event selectors.
	Writes judge.TrailWrites `json:"writes,omitempty"`
}

const (
	startLogging = "StartLogging"
	stopLogging  = "StopLogging"
	deleteTrail  = "DeleteTrail"

	trailCallsPartition = "%trails"
)

// TrailCallOf gives a change as a TrailCall, if it is one.
func TrailCallOf(c *judge.Change) (TrailCall, bool) {
	bearsOnLogging := c.Call == startLogging || c.Call == stopLogging || c.Call == deleteTrail || c.TrailWrites != ""
	if c.Service != "cloudtrail" || c.Effect != effect.Change || !bearsOnLogging {
		return TrailCall{}, false
	}
	call := TrailCall{Account: c.Account, Region: c.Region, Call: c.Call, Time: c.Time.UTC(), Writes: c.TrailWrites}
	if len(c.Resources) > 0 {
		call.Trail = target.ShortName(cmp.Or(c.Resources[0].ID, c.Resources[0].ARN))
	}
	return call, true
}

// NoteTrailCall keeps a change if it is a TrailCall.
func NoteTrailCall(ctx context.Context, s store.Store, c *judge.Change) error {
	call, ok := TrailCallOf(c)
	if !ok {
		return nil
	}
	key := store.At(trailCallsPartition, store.Join(store.Stamp(call.Time), call.Account, call.Region, call.Trail, call.Call))
	if _, err := s.Put(ctx, store.Create(key, call)); err != nil { // a conflict is the same call
		return fmt.Errorf("note %s of trail %s: %w", call.Call, call.Trail, err)
	}
	return nil
}

// ends reports whether a call ends the gap that another began. A deleted trail's successor may have any name.
// The order of two calls in one second is unknown, so the trail then counts as off.
func (c TrailCall) ends(off TrailCall) bool {
	switch {
	case c.Account != off.Account || !c.Time.After(off.Time):
		return false
	case off.Call == deleteTrail:
		return c.Call == startLogging
	case c.Region != off.Region || c.Trail != off.Trail:
		return false
	case off.Call == stopLogging:
		return c.Call == startLogging
	}
	return c.Writes == judge.WritesLogged
}

// loggingOff gives a gap for each time that a trail was stopped or deleted, or its selectors dropped management writes. They may overlap.
func (k Known) loggingOff() []Gap {
	calls := slices.SortedFunc(slices.Values(k.TrailCalls), func(a, b TrailCall) int { return a.Time.Compare(b.Time) })
	var gaps []Gap
	for i, off := range calls {
		if off.Call == stopLogging || off.Call == deleteTrail || off.Writes == judge.WritesDropped {
			gaps = append(gaps, Gap{off.Account, off.Region, off.Time, k.loggingAgain(off, calls[i+1:]), LoggingOff})
		}
	}
	return gaps
}

// loggingAgain gives the time until which a trail was off. The later calls are oldest first.
func (k Known) loggingAgain(off TrailCall, later []TrailCall) time.Time {
	for _, c := range later {
		if c.ends(off) {
			return c.Time
		}
		if c.Call == deleteTrail && c.Account == off.Account && c.Region == off.Region && c.Trail == off.Trail {
			off.Call = deleteTrail
		}
	}
	// It was never started again. If records still come, another trail or event history has them. A download may be of anything.
	until, lastDelivery := k.Now, dayOf(off.Time.Add(delivery))
	for _, w := range k.Watches {
		if w.By == OtherFiles || w.Account != off.Account || w.Region != off.Region || w.Day <= lastDelivery {
			continue
		}
		if off.Writes == judge.WritesDropped && !w.InUse { // the trail itself still delivers reads or data events
			continue
		}
		if date, err := time.Parse(time.DateOnly, w.Day); err == nil && date.Before(until) {
			until = date.Add(-time.Second)
		}
	}
	return until
}
