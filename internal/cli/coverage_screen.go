package cli

import (
	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/coverage"
	"github.com/driftledger/driftledger/internal/view/listing"
)

// MERGE: coverage.go should call WriteCoverage itself.
type coverageScreen struct {
	out *text.Screen
	all bool
}

func (s coverageScreen) print(r *coverage.Result, ledger bool) error {
	return listing.WriteCoverage(s.out, r, s.all, ledger)
}
