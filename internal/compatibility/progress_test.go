package compatibility

import (
	"errors"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/driftledger/driftledger/internal/app/backfill"
	"github.com/driftledger/driftledger/internal/app/statepoll"
	"github.com/driftledger/driftledger/internal/coverage"
	"github.com/driftledger/driftledger/internal/gap"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/outbox"
	"github.com/driftledger/driftledger/internal/store"
	"github.com/driftledger/driftledger/internal/testkit/story"
)

const (
	backfillRun = "from 2026-03-01"
	trailFolder = "s3://example-trail/AWSLogs/111111111111/CloudTrail/eu-west-1/"
)

// saveProgress stores what only a deployment's jobs do.
func (s *session) saveProgress() {
	ctx := s.t.Context()
	day := gap.SourceDay{Account: story.Account, Region: story.Region, Day: kept().Format(time.DateOnly)}
	s.withLedger(func(l *ledger.Ledger) {
		check(s.t, errors.Join(
			backfill.Bookmarks(l.Store, backfillRun).Put(ctx, trailFolder, backfill.Bookmark{Last: "2026/03/02/a.json.gz", Files: 3, Day: story.At(0)}),
			gap.AdvanceSweep(ctx, l.Store, gap.SweepMark{
				Account: story.Account, Region: story.Region, Folder: trailFolder, FirstSwept: story.At(-600),
				Watermark: story.At(90), NewestFile: story.At(85), Gaps: []gap.TrailGap{{From: story.At(-500), To: story.At(0)}},
			}),
			gap.NoteDrops(ctx, l.Store, gap.SweptPart{SourceDay: day, File: "2026/03/02/a.json.gz"}, 2),
			statepoll.Polls(l.Store).Put(ctx, "network", statepoll.Poll{State: "network", Location: stateName, Time: story.At(90), Modified: applied()}),
		))
	})
}

// progress reads back what no command prints as JSON.
func (s *session) progress() string {
	ctx, all := s.t.Context(), map[string]any{}
	keep := func(name string) func(any, error) {
		return func(value any, err error) {
			check(s.t, err)
			all[name] = value
		}
	}
	s.withLedger(func(l *ledger.Ledger) {
		keep("backfill")(backfill.Bookmarks(l.Store, backfillRun).Get(ctx, trailFolder))
		keep("sweep")(gap.SweepMarks(ctx, l.Store))
		keep("dropped")(gap.Dropped(ctx, l.Store, kept()))
		keep("polls")(statepoll.Polls(l.Store).All(ctx))
		keep("plans")(l.Plans().Latest(ctx, "network", 3))
		keep("dispositions")(coverage.Dispositions(ctx, l.Store))
		keep("coverage")(store.Values[jsontext.Value](ctx, l.Store, store.Query{Partition: "coverage"}))
		whole, err := store.Read[jsontext.Value](ctx, l.Store, store.At("digest#2026-W09", "owner#"))
		keep("digests")(map[string]jsontext.Value{"": whole.Value}, err)
		keep("unsent")(l.Outbox(outbox.Slack).Waiting(ctx))
		var held []outbox.Hold
		for hold, err := range l.Outbox(outbox.Slack).Holds(ctx, story.At(0), kept()) {
			check(s.t, err)
			held = append(held, hold)
		}
		all["held"] = held
	})
	data, err := json.Marshal(all, json.Deterministic(true), jsontext.WithIndent(" "))
	check(s.t, err)
	return string(data) + "\n"
}
