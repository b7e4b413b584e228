package app

import (
	"context"

	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/ingest"
	"github.com/driftledger/driftledger/internal/redact"
)

// Decide takes a decision on the finding that it names.
func (s Service) Decide(ctx context.Context, d finding.Decision) (f *finding.Finding, changed bool, err error) {
	if err := s.prepare(ctx, &d); err != nil {
		return nil, false, err
	}
	l, err := s.queueingLedger(ctx)
	if err != nil {
		return nil, false, err
	}
	return l.Decide(ctx, d.Finding, d, s.Config.MayApprove)
}

// ReviewChange is Decide for the review of one emergency change. It names who has reviewed that.
func (s Service) ReviewChange(ctx context.Context, eventID string, d finding.Decision) (reviewer string, changed bool, err error) {
	if err := s.prepare(ctx, &d); err != nil {
		return "", false, err
	}
	return s.Ledger.Under(s.Config).ReviewChange(ctx, eventID, d)
}

// prepare redacts a decision's reason, and records the configuration that it is checked under.
func (s Service) prepare(ctx context.Context, d *finding.Decision) error {
	d.Reason, d.Config = redact.Reason(d.Reason), s.Config.Hash
	return ingest.KeepConfiguration(ctx, s.Ledger, s.Config)
}
