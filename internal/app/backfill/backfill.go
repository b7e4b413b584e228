// Package backfill queues a trail's history for the ingest function, and keeps its place in the ledger.
package backfill

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"golang.org/x/sync/errgroup"

	"github.com/driftledger/driftledger/internal/adapter/aws/trail"
	"github.com/driftledger/driftledger/internal/adapter/aws/trailqueue"
	"github.com/driftledger/driftledger/internal/adapter/aws/trailqueue/trailsqs"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/store"
)

const (
	// stride is how many files are queued between bookmarks, and so the most that a folder repeats.
	stride  = 100
	listers = 16
)

// Scope says which files are wanted.
type Scope struct {
	Trail           string    // the s3:// folder that holds AWSLogs/
	Since, Until    time.Time // the starts of the first and last UTC days
	Account, Region string    // empty for all
}

// Run names the progress of this scope.
func (s Scope) Run() string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %d %d %q %q", s.Trail, s.Since.Unix(), s.Until.Unix(), s.Account, s.Region))
	return hex.EncodeToString(sum[:8])
}

// Backfill queues one scope's files.
type Backfill struct {
	Scope  Scope
	Ledger *ledger.Ledger
	S3     *s3.Client
	Sender trailsqs.Sender
	Now    time.Time // where the scope has no Until, it ends today
}

// Count is how many files this run queued, and how many earlier ones had.
type Count struct{ Queued, Earlier int }

// Queue queues the files that follow each folder's bookmark. advance is called from several goroutines.
func (b Backfill) Queue(ctx context.Context, advance func(int64)) (Count, error) {
	layout, err := trail.NewLayout(b.S3, b.Scope.Trail)
	if err != nil {
		return Count{}, err
	}
	folders, err := b.folders(ctx, layout)
	if err != nil {
		return Count{}, err
	}
	var queued, earlier atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(listers)
	for _, folder := range folders {
		group.Go(func() error {
			mark, err := Bookmarks(b.Ledger.Store, b.Scope.Run()).Get(ctx, folder.Prefix)
			if err != nil {
				return err
			}
			earlier.Add(int64(mark.Files))
			return b.queueFolder(ctx, layout, folder, mark, func(n int64) {
				queued.Add(n)
				advance(n)
			})
		})
	}
	err = group.Wait()
	return Count{int(queued.Load()), int(earlier.Load())}, err
}

func (b Backfill) folders(ctx context.Context, layout trail.Layout) ([]trail.Folder, error) {
	accounts, err := layout.Accounts(ctx)
	if err != nil {
		return nil, err
	}
	var folders []trail.Folder
	for _, account := range accounts {
		if b.Scope.Account != "" && account.ID != b.Scope.Account {
			continue
		}
		regions, err := layout.Regions(ctx, account)
		if err != nil {
			return nil, err
		}
		folders = append(folders, regions...)
	}
	return slices.DeleteFunc(folders, func(f trail.Folder) bool { return b.Scope.Region != "" && f.Region != b.Scope.Region }), nil
}

// queueFolder relies on S3's listing keys in order, and moves the bookmark only past what SQS has taken.
func (b Backfill) queueFolder(ctx context.Context, layout trail.Layout, folder trail.Folder, mark Bookmark, advance func(int64)) error {
	run, day, last := b.Scope.Run(), b.Scope.Since, b.Scope.Until
	if mark.Day.After(day) {
		day = mark.Day
	}
	if last.IsZero() || last.After(b.Now) {
		last = b.Now
	}
	for ; !day.After(last); day = day.AddDate(0, 0, 1) {
		objects, err := layout.Day(ctx, folder, day)
		if err != nil {
			return err
		}
		var messages []trailqueue.Message
		for _, o := range objects {
			if o.Location > mark.Last {
				messages = append(messages, trailqueue.Message{File: o.Location, Mode: trailqueue.Backfill, Run: run})
			}
		}
		for some := range slices.Chunk(messages, stride) {
			if err := b.Sender.Send(ctx, some...); err != nil {
				return err
			}
			mark = Bookmark{Day: day, Last: some[len(some)-1].File, Files: mark.Files + len(some)}
			if err := Bookmarks(b.Ledger.Store, run).Put(ctx, folder.Prefix, mark); err != nil {
				return err
			}
			advance(int64(len(some)))
		}
	}
	return nil
}

// Folder gives the folder to list: the one asked for, or else the deployment's trail, outside which the function reads nothing.
func Folder(deployed, asked string) (string, error) {
	if deployed == "" {
		return "", errors.New("the deployment has no trail, so its function can read no file\ngive the module your trail, or run `driftledger scan --table` on the files")
	}
	folder := strings.TrimRight(cmp.Or(asked, deployed), "/") + "/"
	if !strings.HasPrefix(folder, strings.TrimRight(deployed, "/")+"/") {
		return "", fmt.Errorf("the function reads only files under %s\nfor %s, run `driftledger scan --table`", deployed, asked)
	}
	return folder, nil
}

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
