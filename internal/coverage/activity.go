package coverage

import (
	"context"
	"time"

	"github.com/driftledger/driftledger/internal/change/effect"
	"github.com/driftledger/driftledger/internal/change/origin"
	"github.com/driftledger/driftledger/internal/judge"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/store"
)

// longestSilence is how far behind the rest of the ledger a place may be, and still count as sending events.
const longestSilence = 90 * 24 * time.Hour

// A site is a place, where any call counts as activity, or else a state, where only an apply does.
type site struct {
	Account string `json:"account,omitempty"`
	Region  string `json:"region,omitempty"`
	State   string `json:"state,omitempty"`
}

const activityPrefix = "active#"

func (s site) key() store.Key {
	return store.At(notesPartition, activityPrefix+store.Join(s.State, s.Account, s.Region))
}

// activity holds when each site was last active.
type activity map[site]time.Time

func (a activity) add(where site, at time.Time) {
	if at.After(a[where]) {
		a[where] = at
	}
}

func (a activity) addChange(c *judge.Change) {
	a.add(site{Account: c.Account, Region: c.Region}, c.Time)
	if c.Origin != origin.Pipeline || c.Effect == effect.Failed {
		return
	}
	for _, t := range c.Resources {
		if t.State != "" {
			a.add(site{State: t.State}, c.Time)
		}
	}
}

// An activityNote is a site's last activity. At is zero if an amendment has left it none.
type activityNote struct {
	Site site      `json:"site"`
	At   time.Time `json:"at"`
}

// noteActivity moves each site's note on, or back if the activity that it names was withdrawn.
func noteActivity(ctx context.Context, l *ledger.Ledger, added, withdrawn activity) error {
	return updateNotes(ctx, l.Store, byKey(site.key, added, withdrawn), func(ctx context.Context, where site, note activityNote) (activityNote, error) {
		if added[where].After(note.At) {
			note = activityNote{where, added[where]}
		}
		if at, ok := withdrawn[where]; !ok || at.Before(note.At) {
			return note, nil
		}
		at, err := lastActivity(ctx, l, where, note.At)
		return activityNote{where, at}, err
	})
}

// lastActivity searches the changes, newest first, for the activity that takes the place of a withdrawn one.
func lastActivity(ctx context.Context, l *ledger.Ledger, where site, withdrawn time.Time) (time.Time, error) {
	const pageSize = 25
	filter := ledger.Filter{State: where.State}
	if where.State == "" {
		filter.Since = withdrawn.Add(-longestSilence)
	}
	for c, err := range l.NewestChanges(ctx, filter, pageSize) {
		if err != nil {
			return time.Time{}, err
		}
		found := activity{}
		found.addChange(c)
		if at, ok := found[where]; ok {
			return at, nil
		}
	}
	return time.Time{}, nil
}

// readActivity notes where records have lately come from, and when each state was last applied.
func (f *facts) readActivity(ctx context.Context, l *ledger.Ledger) error {
	notes, err := store.Values[activityNote](ctx, l.Store, store.Prefixed(notesPartition, activityPrefix))
	if err != nil {
		return err
	}
	last, newest := activity{}, time.Time{}
	for _, note := range notes {
		last.add(note.Site, note.At)
		if note.At.After(newest) {
			newest = note.At
		}
	}
	for where, at := range last {
		if where.State == "" && newest.Sub(at) <= longestSilence {
			f.heard[place{where.Account, where.Region}], f.heard[place{account: where.Account}] = true, true
		}
	}
	for _, s := range f.held.states {
		if applied := last[site{State: s.Name}]; applied.After(s.touched) {
			s.touched = applied
		}
	}
	return nil
}
