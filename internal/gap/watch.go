package gap

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/store"
)

// Watch says that records of one account, region and day were read. It is never rewritten.
type Watch struct {
	SourceDay
	By Route `json:"by"`
	// InUse means that one of the records is a write to a service that is not global.
	InUse bool `json:"in_use,omitzero"`
	// ScannedAt is set if the day had not ended when it was scanned. The watch covers nothing from then on.
	ScannedAt  time.Time `json:"scanned_at,omitzero"`
	RecordedAt time.Time `json:"recorded_at"`
}

// Scanned limits watches to what a scan that began at some time can have read. The time is rounded down to the hour,
// so that frequent scans add few watches. The hub sets no such limit, as it goes on reading.
func Scanned(watches []Watch, began time.Time) []Watch {
	limited := slices.Clone(watches)
	for i, w := range limited {
		if w.Day >= dayOf(began) {
			limited[i].ScannedAt = began.UTC().Truncate(time.Hour)
		}
	}
	return limited
}

// Route is how records came.
type Route string

// The routes.
const (
	// TrailFiles are files under the names that a trail gave them, from a scan, the sweep or a backfill.
	TrailFiles Route = "trail"
	// OtherFiles are downloads, exports and standard input.
	OtherFiles Route = "files"
	History    Route = "history"
	Events     Route = "events"
)

// Recorded is the partition of the ByRecording index that lists the watches, for sealing.
// The ByTime index lists them by day under the same name.
const Recorded = "watched"

// storedWatch is a watch's item.
type storedWatch struct {
	Watch Watch `json:"watched"`
}

func watchPartition(account string) string { return store.Join(Recorded, account) }

func (w Watch) key() store.Key {
	parts := []string{w.Day, w.Region, string(w.By), strconv.FormatBool(w.InUse)}
	if !w.ScannedAt.IsZero() {
		parts = append(parts, store.Stamp(w.ScannedAt))
	}
	return store.At(watchPartition(w.Account), store.Join(parts...))
}

func (w Watch) write() store.Write {
	key := w.key()
	write := store.Create(key, storedWatch{w})
	write.Indexed.Set(store.ByTime, store.At(Recorded, key.Sort+"#"+store.Join(w.Account)))
	write.Indexed.Set(store.ByRecording, store.At(Recorded, store.Join(store.Stamp(w.RecordedAt), w.Account)+"#"+key.Sort))
	return write
}

// WatchIn reads a watch's item. It fails for one that is not stored under its own account, region and day.
func WatchIn(item store.Item) (Watch, error) {
	stored, err := store.Decode[storedWatch](item)
	if err == nil && stored.Watch.key() != item.Key {
		err = fmt.Errorf("ledger item %s %s is damaged: it is not of the day that its key names", item.Partition, item.Sort)
	}
	return stored.Watch, err
}

// Note stores the watches that the ledger lacks. Call it only once their records are stored.
func Note(ctx context.Context, l *ledger.Ledger, watches ...Watch) error {
	if len(watches) == 0 {
		return nil
	}
	wanted := map[store.Key]Watch{}
	for _, w := range watches {
		wanted[w.key()] = w
	}
	stored, err := l.Store.Get(ctx, slices.Collect(maps.Keys(wanted))...)
	if err != nil {
		return fmt.Errorf("read which days were watched: %w", err)
	}
	var writes []store.Write
	for key, w := range wanted {
		if _, noted := stored[key]; !noted {
			w.RecordedAt = l.Now().UTC()
			writes = append(writes, w.write())
		}
	}
	if len(writes) == 0 {
		return nil
	}
	if _, err := l.Store.Put(ctx, writes...); err != nil { // a conflict is another writer's same note
		return fmt.Errorf("note which days were watched: %w", err)
	}
	return nil
}

// beginning is stored once, when a ledger starts to keep watches.
type beginning struct {
	// LastChange is that of the changes that it held by then, which a version that kept no watches read.
	LastChange time.Time `json:"last_change,omitzero"`
}

func beginningKey() store.Key { return store.At("%watched", "beginning") }

// Begin must be called before a process stores records. It tells the changes that an earlier version
// read from those of a scan that did not finish: neither have watches, and only the latter leave a gap.
func Begin(ctx context.Context, l *ledger.Ledger) error {
	b, stored, err := readBeginning(ctx, l)
	if err == nil && !stored && !b.LastChange.IsZero() {
		err = upgradeForwarding(ctx, l.Store)
	}
	if err == nil && !stored {
		_, err = l.Store.Put(ctx, store.Create(beginningKey(), b)) // in a conflict, the first stands
	}
	if err != nil {
		return fmt.Errorf("begin to note which days are watched: %w", err)
	}
	return nil
}

// readBeginning gives the stored beginning, or else the one that Begin would store now.
func readBeginning(ctx context.Context, l *ledger.Ledger) (b beginning, stored bool, err error) {
	found, err := store.Read[beginning](ctx, l.Store, beginningKey())
	if found.Version > 0 || err != nil {
		return found.Value, err == nil, err
	}
	b.LastChange, err = l.LastChange(ctx)
	return b, false, err
}
