package notify

import (
	"github.com/driftledger/driftledger/internal/view"
)

// MERGE: the old name that jobsfn/report.go uses.
func ConsoleHost(region string) string { return view.ConsoleHost(region) }
