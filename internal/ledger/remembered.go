package ledger

import (
	"context"
	"iter"
	"slices"
	"time"

	"github.com/driftledger/driftledger/internal/base/stream"
	"github.com/driftledger/driftledger/internal/finding"
)

// maxRemembered keeps the remembered findings to some tens of megabytes. More are read again each time.
const maxRemembered = 20_000

// RememberingFindings gives a view of the ledger for one reader that lists the current findings several times, as
// the parts of a report do. A brief listing by CurrentAt is answered from an earlier one that reached as far back.
func (l *Ledger) RememberingFindings() *Ledger {
	view := *l
	view.remembered = &remembered{}
	return &view
}

// remembered holds every episode that was current at a time, or none if that time is zero.
type remembered struct {
	currentAt time.Time
	episodes  []*finding.Episode
}

func (r *remembered) serves(filters []FindingFilter) bool {
	return r != nil && len(filters) == 1 && filters[0].Brief && !filters[0].CurrentAt.IsZero()
}

// rememberedEpisodes gives shallow copies.
func (l *Ledger) rememberedEpisodes(ctx context.Context, f FindingFilter) iter.Seq2[*finding.Episode, error] {
	taken := stream.Filter(l.currentEpisodes(ctx, f.CurrentAt), func(e *finding.Episode) (bool, error) {
		if !f.takes(&e.Finding) {
			return false, nil
		}
		return l.hasChange(ctx, e, f)
	})
	return stream.Map(taken, func(e *finding.Episode) (*finding.Episode, error) { return new(*e), nil })
}

// currentEpisodes streams at least the episodes that were current at a time, and remembers them if it reaches their end.
func (l *Ledger) currentEpisodes(ctx context.Context, at time.Time) iter.Seq2[*finding.Episode, error] {
	return stream.Of(func(yield func(*finding.Episode) bool) error {
		if known := l.remembered; !known.currentAt.IsZero() && !at.Before(known.currentAt) {
			slices.Values(known.episodes)(yield)
			return nil
		}
		plain, read := *l, remembered{currentAt: at}
		plain.remembered = nil
		for e, err := range plain.MatchingEpisodes(ctx, FindingFilter{CurrentAt: at, Brief: true}) {
			if err != nil || !yield(e) {
				return err
			}
			if len(read.episodes) <= maxRemembered {
				read.episodes = append(read.episodes, e)
			}
		}
		if len(read.episodes) <= maxRemembered {
			*l.remembered = read
		}
		return nil
	})
}
