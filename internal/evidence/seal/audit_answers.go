package seal

import (
	"context"
	"fmt"
	"iter"

	"github.com/driftledger/driftledger/internal/base/stream"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/store"
	"github.com/driftledger/driftledger/internal/trace"
)

// maxRunsRemembered bounds the runs that an audit knows it has checked. A run's changes come close together.
const maxRunsRemembered = 1000

// checkingAnswers passes revisions on, and fails at one whose review comes from an answer that should have been sealed and is not.
// The list of answers cannot show that, as whoever adds one can leave it off the list.
func (a *auditor) checkingAnswers(ctx context.Context, c chain, revisions iter.Seq2[*ledger.Revision, error]) iter.Seq2[*ledger.Revision, error] {
	checked := map[trace.Key]bool{}
	return stream.Map(revisions, func(r *ledger.Revision) (*ledger.Revision, error) {
		run, named := trace.KeyOf(&r.Change)
		if !named || checked[run] {
			return r, nil
		}
		if len(checked) == maxRunsRemembered {
			clear(checked)
		}
		checked[run] = true
		return r, a.checkLatestAnswer(ctx, c, run)
	})
}

func (a *auditor) checkLatestAnswer(ctx context.Context, c chain, run trace.Key) error {
	q := run.LatestQuery()
	q.Limit = 1
	latest, err := stream.Collect(a.ledger.Store.Query(ctx, q))
	if err != nil {
		return fmt.Errorf("read what was found of a run: %w", err)
	}
	if len(latest) == 0 {
		return nil
	}
	if _, err := trace.AnswerIn(latest[0]); err != nil {
		return err
	}
	rest, err := a.uncovered(ctx, c, latest)
	if err != nil || len(rest) == 0 {
		return err
	}
	return a.checkUnsealed(describeAnswer(rest[0]), recordedAt(rest[0]))
}

func describeAnswer(item store.Item) string {
	return fmt.Sprintf("the answer about a pipeline's run in item %s %s", item.Partition, item.Sort)
}
