// Package gap keeps what is known of which records were read: the days that were watched, when trails were off,
// how far the trail has been swept, and the calls that only the sweep brought. From those it finds the gaps.
package gap

import (
	"context"
	"fmt"
	"hash/crc32"
	"slices"
	"strconv"
	"time"

	"github.com/driftledger/driftledger/internal/base/parallel"
	"github.com/driftledger/driftledger/internal/store"
)

// sweepShards spreads the marks, every one of which is written at every sweep.
const sweepShards = 16

// SweepMark is how far the trail's folder for one account and region has been swept.
type SweepMark struct {
	Account    string    `json:"account"`
	Region     string    `json:"region"`
	Folder     string    `json:"folder"`
	FirstSwept time.Time `json:"first_swept"`
	// Watermark means that the files delivered from FirstSwept up to this time have been queued.
	Watermark  time.Time `json:"watermark"`
	NewestFile time.Time `json:"newest_file,omitzero"`
	// Gaps are the latest silences that have ended, oldest first. One that goes on began at NewestFile.
	Gaps []TrailGap `json:"gaps,omitempty"`
}

// TrailGap is a time in which no trail file came.
type TrailGap struct {
	From time.Time `json:"from"`
	To   time.Time `json:"to"`
}

func sweepPartition(shard int) string { return store.Join("sweep", strconv.Itoa(shard)) }

// SweepMarks gives every folder's mark, in no order.
func SweepMarks(ctx context.Context, s store.Store) ([]SweepMark, error) {
	var shards [sweepShards][]SweepMark
	err := parallel.Each(ctx, sweepShards, func(ctx context.Context, shard int) (err error) {
		shards[shard], err = store.Values[SweepMark](ctx, s, store.Query{Partition: sweepPartition(shard)})
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("read the sweep's marks: %w", err)
	}
	return slices.Concat(shards[:]...), nil
}

// AdvanceSweep stores a mark, unless another sweep has got as far.
func AdvanceSweep(ctx context.Context, s store.Store, mark SweepMark) error {
	key := store.At(sweepPartition(int(crc32.ChecksumIEEE([]byte(mark.Folder))%sweepShards)), store.Join(mark.Folder))
	if _, err := s.Put(ctx, store.Write{Item: store.Item{Key: key, Version: mark.Watermark.Unix(), Body: store.Encode(mark)}, If: store.IfHigher}); err != nil {
		return fmt.Errorf("store the sweep's mark: %w", err)
	}
	return nil
}

// SweepWait is what the sweep keeps while it has never been able to read the trail.
type SweepWait struct {
	// Since is its first attempt, from which it will start.
	Since time.Time `json:"since"`
	// Reason is why its latest attempt failed.
	Reason string `json:"reason"`
}

func sweepWaitKey() store.Key { return store.At("%sweep", "wait") }

// ReadSweepWait gives the zero SweepWait if the sweep has never had to wait.
func ReadSweepWait(ctx context.Context, s store.Store) (SweepWait, error) {
	wait, err := store.Read[SweepWait](ctx, s, sweepWaitKey())
	if err != nil {
		return SweepWait{}, fmt.Errorf("read the sweep's first attempt: %w", err)
	}
	return wait.Value, nil
}

// NoteSweepWait stores a wait.
func NoteSweepWait(ctx context.Context, s store.Store, wait SweepWait) error {
	if _, err := s.Put(ctx, store.Set(sweepWaitKey(), wait)); err != nil {
		return fmt.Errorf("note the sweep's attempt: %w", err)
	}
	return nil
}
