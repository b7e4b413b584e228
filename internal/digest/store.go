package digest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/driftledger/driftledger/internal/base/parallel"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/store"
	"github.com/driftledger/driftledger/internal/trace"
)

// ErrNotStored means that there is no recent digest for that owner. Its text is fit to show.
var ErrNotStored = errors.New("there is no digest yet: one is made each Monday at 08:00")

// Latest gives an owner's stored digest, or the organisation's for "", in at most two reads of one
// item. It is of the last complete week or, until that is made, of the week before.
func Latest(ctx context.Context, l *ledger.Ledger, cfg *config.Config, owner string, now time.Time) (*Digest, error) {
	week := LastComplete(now, cfg.Zone())
	for _, w := range []Week{week, week.Add(-1)} {
		if d, err := stored(l, w).Get(ctx, owner); err != nil || d != nil {
			return d, err
		}
	}
	return nil, ErrNotStored
}

// Load gives a week's stored digests, or nil.
func Load(ctx context.Context, l *ledger.Ledger, week Week) (Set, error) {
	whole, err := stored(l, week).Get(ctx, "")
	if err != nil || whole == nil {
		return nil, err
	}
	owned, err := parallel.Map(ctx, whole.Owners, stored(l, week).Get)
	set := Set{"": whole}
	for i, d := range owned {
		if d != nil {
			set[whole.Owners[i]] = d
		}
	}
	return set, err
}

// stored holds a week's digests by owner.
func stored(l *ledger.Ledger, week Week) store.Table[*Digest] {
	return store.Table[*Digest]{Store: l.Store, Partition: store.Join("digest", week.String()), Prefix: "owner#"}
}

// Save stores the digests, for Latest, Load and the next week's Compute. The organisation's is written
// last, so that whoever finds it finds the others.
func (s Set) Save(ctx context.Context, l *ledger.Ledger) error {
	for _, owner := range slices.Backward(s.Owners()) {
		if err := stored(l, s[""].Week).Put(ctx, owner, s[owner]); err != nil {
			return fmt.Errorf("store the digest of %s: %w", s[""].Week, err)
		}
	}
	return nil
}

// indexLag is far longer than a change takes to show in the ledger's indexes.
const indexLag = time.Hour

// latestStored gives the latest stored digests that are of this week or of one of the two before it, and how many weeks back they are.
// The report is made before last week's digest is, so it needs the one before that.
func (c *computation) latestStored(ctx context.Context) (set Set, back int, err error) {
	for back := range 3 {
		set, err := Load(ctx, c.ledger, c.week.Add(-back))
		if err != nil || set != nil {
			return set, back, err
		}
	}
	return nil, 0, nil
}

// reuseStored takes weeks' Activity from the latest stored digests, up to the first
// week in which a change has since been recorded, amended or traced.
func (c *computation) reuseStored(ctx context.Context) error {
	before, back, err := c.latestStored(ctx)
	if err != nil || before == nil || before[""].Zone != c.cfg.Zone().String() {
		return err
	}
	c.reused = Weeks - back
	since := before[""].ComputedAt.Add(-indexLag)
	for day, err := range trace.DaysAnswered(ctx, c.ledger.Store, since) {
		if err != nil {
			return err
		}
		c.reuseOnlyBefore(day)
		c.reuseOnlyBefore(day.AddDate(0, 0, 1).Add(-time.Nanosecond)) // a UTC day may start before the first week and end in it
	}
	for r, err := range c.ledger.RecordedLate(ctx, ledger.CursorAt(since)) {
		if err != nil {
			return err
		}
		c.reuseOnlyBefore(r.Change.Time)
		if c.reused == 0 {
			return nil
		}
	}
	for owner, d := range before {
		weeks := d.Trend[back : back+c.reused]
		if slices.ContainsFunc(weeks, func(f Figures) bool { return f.Changes+f.Failed > 0 }) {
			for i, f := range weeks {
				c.scope(owner).weeks[i].Activity = f.Activity
			}
		}
	}
	return nil
}

// reuseOnlyBefore has the week of a time, and those after it, counted afresh.
func (c *computation) reuseOnlyBefore(t time.Time) {
	if i, ok := c.weekOf(t); ok {
		c.reused = min(c.reused, i)
	}
}
