package backfill

import (
	"time"

	"github.com/driftledger/driftledger/internal/store"
)

// Bookmark is how far a backfill has got through one folder of the trail.
type Bookmark struct {
	Last  string    `json:"last"`  // every file up to this one is queued
	Files int       `json:"files"` // how many that is
	Day   time.Time `json:"day"`   // of the last one
}

// Bookmarks holds a run's place in each folder.
func Bookmarks(s store.Store, run string) store.Table[Bookmark] {
	return store.Table[Bookmark]{Store: s, Partition: "%backfill#" + store.Join(run)}
}
