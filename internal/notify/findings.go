package notify

import (
	"context"
	"errors"
	"slices"

	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/view"
)

func findingsOf(ctx context.Context, l *ledger.Ledger, leading []*finding.Alert) ([]*finding.Finding, error) {
	groups := view.ByResource(leading)
	findings := make([]*finding.Finding, len(groups))
	for i, group := range groups {
		var err error
		if findings[i], err = findingOf(ctx, l, group); err != nil {
			return nil, err
		}
	}
	return findings, nil
}

// findingOf gives the finding of one resource's alerts. If they span several, it is the latest that
// is not reconciled, or else the latest.
func findingOf(ctx context.Context, l *ledger.Ledger, alerts []*finding.Alert) (*finding.Finding, error) {
	var closed *finding.Finding
	for _, a := range slices.SortedFunc(slices.Values(alerts), func(a, b *finding.Alert) int { return b.Time.Compare(a.Time) }) {
		if a.Withdrawn || view.NamesNoResource(a) {
			continue
		}
		switch f, err := l.FindingOf(ctx, a); {
		case errors.Is(err, ledger.ErrNoFinding):
		case err != nil:
			return nil, err
		case f.Status != finding.Reconciled:
			return f, nil
		case closed == nil:
			closed = f
		}
	}
	return closed, nil
}

// catchUp queues again the alerts of findings that changed while their message was being sent. Such a
// change queues alerts identical to those being sent, which MarkSent then takes out of the queue.
func catchUp(ctx context.Context, l *ledger.Ledger, sent view.Alert) error {
	now, err := findingsOf(ctx, l, sent.Leading)
	if err != nil {
		return err
	}
	for i, f := range now {
		if f != nil && (sent.Findings[i] == nil || view.Fingerprint(view.Progress(f)) != view.Fingerprint(view.Progress(sent.Findings[i]))) {
			if err := l.Refresh(ctx, f.ID); err != nil {
				return err
			}
		}
	}
	return nil
}
