package statesource

import (
	"context"
	"errors"
	"fmt"

	"github.com/driftledger/driftledger/internal/change/tenure"
	"github.com/driftledger/driftledger/internal/terraform/code"
	"github.com/driftledger/driftledger/internal/terraform/state"
)

// CurrentInputs reads a state as it now is, and gives what its code is evaluated with.
func (l Loader) CurrentInputs(ctx context.Context, s tenure.Source) (code.Inputs, error) {
	file, _, err := l.open(ctx, s.Location, "")
	if err != nil {
		return code.Inputs{}, fmt.Errorf("state %s: %w", s.Name, err)
	}
	current, err := state.Read(file)
	if err := errors.Join(err, file.Close()); err != nil {
		return code.Inputs{}, fmt.Errorf("read state %s: %w", s.Location, err)
	}
	return Inputs(s, current), nil
}
