package statesource

import (
	"context"

	"github.com/driftledger/driftledger/internal/change/tenure"
	"github.com/driftledger/driftledger/internal/terraform/code"
)

// CurrentInputs reads a state as it now is, and gives what its code is evaluated with.
func (l Loader) CurrentInputs(ctx context.Context, s tenure.Source) (code.Inputs, error) {
	current, _, err := l.state(ctx, s, "")
	if err != nil {
		return code.Inputs{}, err
	}
	return Inputs(s, current), nil
}
