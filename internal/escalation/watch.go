package escalation

import (
	"time"

	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/store"
)

// failureWatch is where the search for failed applies carries on. Storing an older one costs only some reading again.
type failureWatch struct {
	Cursor ledger.Cursor `json:"cursor"`
	// Failing holds, by resource id, when the failures that still go on began.
	Failing map[string]time.Time `json:"failing,omitempty"`
}

const failuresName = "failures"

func watches(l *ledger.Ledger) store.Table[failureWatch] {
	return store.Table[failureWatch]{Store: l.Store, Partition: "escalation"}
}
