// Package sweep queues the files that a trail has delivered, so that what EventBridge dropped is still recorded.
package sweep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/driftledger/driftledger/internal/adapter/aws/trail"
	"github.com/driftledger/driftledger/internal/adapter/aws/trailqueue"
	"github.com/driftledger/driftledger/internal/gap"
	"github.com/driftledger/driftledger/internal/ledger"
)

const (
	day = 24 * time.Hour
	// settle leaves the newest files alone: their events may still be on their way through EventBridge.
	settle = 10 * time.Minute
	// overlap is how long after its day has ended a file is still looked for.
	overlap = 12 * time.Hour
	// shortestGap is the silence that is worth keeping, and maxGaps bounds a mark's size.
	shortestGap = 6 * time.Hour
	maxGaps     = 100
	listers     = 32
)

// Sweeper sweeps one trail. Two may run at once: at worst a file is queued twice.
type Sweeper struct {
	Trail  trail.Layout
	Ledger *ledger.Ledger
	Send   func(context.Context, ...trailqueue.Message) error
	Now    func() time.Time
}

// Result is what a sweep did.
type Result struct {
	Folders, Files int
	// Left counts the folders that there was no time for. They go first in the next sweep.
	Left int
	// Lag is the age of the oldest watermark or, while it waits, of the first attempt.
	Lag time.Duration
	// Waiting is why the trail cannot be read, if it never has been. That is no failure: the bucket
	// cannot admit the functions' roles until the deployment has made them.
	Waiting error
}

// Run queues the files delivered since each folder's watermark, the furthest behind first.
// A folder that fails does not stop the others. It begins no more work once stop has ended.
func (s Sweeper) Run(ctx, stop context.Context) (Result, error) {
	now := s.Now().UTC().Truncate(time.Second)
	stored, err := gap.SweepMarks(ctx, s.Ledger.Store)
	if err != nil {
		return Result{}, err
	}
	folders, findErr := s.folders(ctx)
	if len(folders) == 0 && findErr == nil {
		findErr = errors.New("no account's folder was found: the trail must be the folder that holds AWSLogs/, which under Control Tower is s3://BUCKET/o-ID/")
	}
	start := firstSwept(stored, now)
	if len(stored) == 0 {
		wait, err := gap.ReadSweepWait(ctx, s.Ledger.Store)
		if err != nil {
			return Result{}, err
		}
		start = cmp.Or(wait.Since, now)
		if reason := cmp.Or(findErr, s.tryAFile(ctx, folders, now)); reason != nil {
			return Result{Lag: now.Sub(start), Waiting: reason}, gap.NoteSweepWait(ctx, s.Ledger.Store, gap.SweepWait{Since: start, Reason: reason.Error()})
		}
	}
	marks := marksFor(folders, stored, now.Add(-min(now.Sub(start), day)))
	files, left := make([]int, len(marks)), make([]bool, len(marks))
	err = each(len(marks), func(i int) (err error) {
		left[i] = stop.Err() != nil
		if !left[i] {
			files[i], err = s.sweep(ctx, &marks[i], now)
		}
		return err
	})
	result := Result{Folders: len(marks)}
	if findErr != nil { // the folders that could not be found are falling behind
		result.Lag = lag(stored, now)
	}
	result.Lag = max(result.Lag, lag(marks, now))
	for i := range marks {
		result.Files += files[i]
		if left[i] {
			result.Left++
		}
	}
	return result, errors.Join(findErr, err)
}

func lag(marks []gap.SweepMark, now time.Time) (longest time.Duration) {
	for i := range marks {
		longest = max(longest, now.Sub(marks[i].Watermark))
	}
	return longest
}

func (s Sweeper) folders(ctx context.Context) ([]trail.Folder, error) {
	accounts, err := s.Trail.Accounts(ctx)
	if err != nil {
		return nil, err
	}
	folders := make([][]trail.Folder, len(accounts))
	err = each(len(accounts), func(i int) (err error) {
		folders[i], err = s.Trail.Regions(ctx, accounts[i])
		return err
	})
	return slices.Concat(folders...), err
}

// tryAFile reads one of today's files, if there is any. A bucket that can be listed may still refuse
// its objects, or their key, and each file that was queued would then become a dead letter.
func (s Sweeper) tryAFile(ctx context.Context, folders []trail.Folder, now time.Time) error {
	for _, folder := range folders[:min(len(folders), listers)] {
		files, err := s.Trail.Day(ctx, folder, now)
		if err != nil {
			return err
		}
		if len(files) > 0 {
			return s.Trail.Try(ctx, files[len(files)-1])
		}
	}
	return nil
}

func firstSwept(marks []gap.SweepMark, now time.Time) time.Time {
	first := now
	for i := range marks {
		if marks[i].FirstSwept.Before(first) {
			first = marks[i].FirstSwept
		}
	}
	return first
}

// marksFor gives each folder's mark, oldest first. A folder that has none appeared with its first files,
// so it is given a start in the past: the first attempt at a sweep, but at most a day back.
func marksFor(folders []trail.Folder, stored []gap.SweepMark, start time.Time) []gap.SweepMark {
	known := map[string]gap.SweepMark{}
	for _, mark := range stored {
		known[mark.Folder] = mark
	}
	marks := make([]gap.SweepMark, len(folders))
	for i, f := range folders {
		var ok bool
		marks[i], ok = known[f.Prefix]
		if !ok {
			marks[i] = gap.SweepMark{Account: f.Account, Region: f.Region, Folder: f.Prefix, FirstSwept: start, Watermark: start}
		}
	}
	slices.SortStableFunc(marks, func(a, b gap.SweepMark) int { return a.Watermark.Compare(b.Watermark) })
	return marks
}

// sweep moves one mark on by at most a day. It goes by when S3 took a file, not by the file's name,
// so a late file is queued once like any other.
func (s Sweeper) sweep(ctx context.Context, mark *gap.SweepMark, now time.Time) (int, error) {
	next := *mark
	next.Watermark = mark.Watermark.Add(min(max(now.Sub(mark.Watermark)-settle, 0), day))
	folder := trail.Folder{Account: mark.Account, Region: mark.Region, Prefix: mark.Folder}
	var files []trail.Object
	for at := mark.Watermark.Add(-overlap).Truncate(day); !at.After(next.Watermark.Add(settle)); at = at.Add(day) {
		listed, err := s.Trail.Day(ctx, folder, at)
		if err != nil {
			return 0, err
		}
		files = append(files, listed...)
	}
	slices.SortFunc(files, func(a, b trail.Object) int { return a.Delivered.Compare(b.Delivered) })
	var messages []trailqueue.Message
	for _, file := range files {
		if !file.Delivered.Before(next.Watermark) {
			break
		}
		heard(&next, file.Delivered)
		if !file.Delivered.Before(mark.Watermark) {
			messages = append(messages, trailqueue.Message{File: file.Location, Mode: trailqueue.Sweep, Run: now.Format(time.RFC3339)})
		}
	}
	if err := s.Send(ctx, messages...); err != nil {
		return 0, err
	}
	if err := gap.AdvanceSweep(ctx, s.Ledger.Store, next); err != nil {
		return len(messages), err
	}
	*mark = next
	return len(messages), nil
}

// heard notes a file, and the silence that it ended.
func heard(mark *gap.SweepMark, at time.Time) {
	if !at.After(mark.NewestFile) {
		return
	}
	from := mark.NewestFile
	if from.Before(mark.FirstSwept) {
		from = mark.FirstSwept
	}
	if at.Sub(from) >= shortestGap {
		mark.Gaps = append(mark.Gaps, gap.TrailGap{From: from, To: at})
		mark.Gaps = mark.Gaps[max(0, len(mark.Gaps)-maxGaps):]
	}
	mark.NewestFile = at
}

// each does all of the work whatever fails. It names only the first failure: thousands may share a cause.
func each(n int, work func(int) error) error {
	var (
		group  errgroup.Group
		mu     sync.Mutex
		failed int
	)
	group.SetLimit(listers)
	for i := range n {
		group.Go(func() error {
			err := work(i)
			if err != nil {
				mu.Lock()
				defer mu.Unlock()
				failed++
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return fmt.Errorf("%d of %d folders failed, the first: %w", failed, n, err)
	}
	return nil
}
