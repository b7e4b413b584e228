package ledger

import (
	"errors"

	"github.com/driftledger/driftledger/internal/drift"
	"github.com/driftledger/driftledger/internal/drift/origin"
	"github.com/driftledger/driftledger/internal/drift/tenure"
)

// Warm has the JSON libraries study what a change reads and writes, in that order.
// They do so once for each type, and take a few milliseconds in all. It only saves time.
func Warm() error {
	_, session := decode[origin.Session](Item{Body: []byte(`{}`)})
	_, claims := decode[tenure.Tenure](Item{Body: []byte(`{"spans":[{"claim":{}}]}`)})
	_, state := decode[drift.State](Item{Body: []byte(`{}`)})
	encode(&filed{})
	encode(&Revision{})
	return errors.Join(session, claims, state)
}
