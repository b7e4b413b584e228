package app

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"time"

	"github.com/driftledger/driftledger/internal/ingest"
	"github.com/driftledger/driftledger/internal/terraform/plan"
)

// TakePlan reads the JSON of a state's plan, and takes it as evidence. began is when planning began,
// or zero for the plan's own timestamp. It may not be later than received, or if that is zero,
// than the end of reading. The error is a plan.Inconclusive if the plan is sound but proves nothing.
func (s Service) TakePlan(ctx context.Context, state, file string, body io.Reader, began, received time.Time) (plan.Plan, ingest.Tally, error) {
	p, err := plan.Read(body, state, began)
	if err != nil {
		return p, ingest.Tally{}, fmt.Errorf("%s: %w", file, err)
	}
	tally, err := s.Ingester().Plan(ctx, p, cmp.Or(received, s.Now()))
	return p, tally, err
}
