package app

import (
	"context"

	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/ingest"
)

// Decide takes a decision on the finding that it names, and records the configuration that it was checked under.
func (s Service) Decide(ctx context.Context, d finding.Decision) (f *finding.Finding, changed bool, err error) {
	if err := ingest.KeepConfiguration(ctx, s.Ledger, s.Config); err != nil {
		return nil, false, err
	}
	d.Config = s.Config.Hash
	l, err := s.queueingLedger(ctx)
	if err != nil {
		return nil, false, err
	}
	return l.Decide(ctx, d.Finding, d, s.Config.MayApprove)
}

// ReviewChange is Decide for the review of one emergency change. It names who has reviewed that.
func (s Service) ReviewChange(ctx context.Context, eventID string, d finding.Decision) (reviewer string, changed bool, err error) {
	if err := ingest.KeepConfiguration(ctx, s.Ledger, s.Config); err != nil {
		return "", false, err
	}
	d.Config = s.Config.Hash
	return s.Ledger.Under(s.Config).ReviewChange(ctx, eventID, d)
}
