// Package app holds the use cases that the command line and the Lambda functions share, so that the
// two cannot disagree. Every function links this package: a use case that needs more than the
// ledger and ingest goes in a sub-package.
package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/driftledger/driftledger/internal/change/tenure"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/deployment"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/ingest"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/store"
	"github.com/driftledger/driftledger/internal/terraform/plan"
)

// Service is what the use cases work on: one ledger, under one configuration.
type Service struct {
	Ledger *ledger.Ledger
	Config *config.Config
	Now    func() time.Time
	// Self is the deployment that the ledger belongs to, if any. A change to it is of the highest severity.
	Self deployment.Deployment
	// Waiting, if set, is told once of each state that has to wait for another writer.
	Waiting func(state string)
	// Forced means that Config is not the one that the ledger is kept under, and is only for the work at hand.
	Forced bool
	// Operator, if set, is named in each amendment.
	Operator ledger.Operator
}

// Ingester takes records, states and plans into the ledger.
func (s Service) Ingester() *ingest.Ingester {
	return &ingest.Ingester{Ledger: s.Ledger.Under(s.Config), Config: s.Config, Now: s.Now, Self: s.Self, Operator: s.Operator}
}

// TakePlan reads the JSON of a state's plan, and takes it as evidence. began is when planning began,
// or zero for the plan's own timestamp. It may not be later than received, or if that is zero,
// than the end of reading. The error is a plan.Inconclusive if the plan is sound but proves nothing.
func (s Service) TakePlan(ctx context.Context, state, file string, body io.Reader, began, received time.Time) (plan.Plan, ingest.Tally, error) {
	p, err := readPlan(body, state, began)
	if err != nil {
		return p, ingest.Tally{}, fmt.Errorf("%s: %w", file, err)
	}
	s.Ledger, err = s.queueingLedger(ctx)
	if err != nil {
		return p, ingest.Tally{}, err
	}
	tally, err := s.Ingester().Plan(ctx, p, cmp.Or(received, s.Now()))
	return p, tally, err
}

// conflictTries is how often a state is offered while another writer has it. The waits come to under a minute.
const conflictTries = 9

// IndexState takes in a version of a state. If another writer is indexing that state, it waits its turn.
func (s Service) IndexState(ctx context.Context, version tenure.Version) (ingest.Tally, error) {
	for try := 1; ; try++ {
		tally, err := s.Ingester().Index(ctx, version)
		if try == conflictTries || !errors.Is(err, store.ErrConflict) {
			return tally, err
		}
		if try == 1 && s.Waiting != nil {
			s.Waiting(version.Name)
		}
		select {
		case <-time.After(rand.N(100 * time.Millisecond << try)):
		case <-ctx.Done():
			return tally, ctx.Err()
		}
	}
}

// IndexLoaded is IndexState for a version whose code may have failed to load. It is then indexed without, or a typo in the code
// would make all that it adds look unmanaged. One that is already indexed keeps what its code said then.
func (s Service) IndexLoaded(ctx context.Context, version tenure.Version, codeErr error) (tally ingest.Tally, err error) {
	if codeErr == nil {
		return s.IndexState(ctx, version)
	}
	_, near, err := s.Ledger.Slot(ctx, version.Name, version.Time.Truncate(time.Second))
	if err != nil {
		return tally, err
	}
	if last := cmp.Or(near.Same, near.Previous); last == nil || last.Serial != version.Serial || last.Lineage != version.Lineage {
		if tally, err = s.IndexState(ctx, version); err != nil {
			return tally, err
		}
	}
	return tally, s.Ledger.NoteUnread(ctx, ledger.Unread{State: version.Name, Location: version.Location, Error: codeErr.Error(), CodeOnly: true})
}

// RequireState fails if the ledger has never indexed a state of this name. The advice ends the error's text.
func RequireState(ctx context.Context, l *ledger.Ledger, name, advice string) error {
	_, known, err := l.State(ctx, name)
	if known || err != nil {
		return err
	}
	lacking, err := l.StatesLacking(ctx)
	if err != nil {
		return err
	}
	if slices.Contains(lacking, name) {
		return fmt.Errorf("state %q could not be read; `driftledger states` says why", name)
	}
	return fmt.Errorf("the ledger has no state named %q%s", name, advice)
}

// RefuseUninformedGate fails a gate that would pass only because the ledger has read nothing.
// Call it before the listing, whose comment for a pull request would say that all is well.
func RefuseUninformedGate(ctx context.Context, l *ledger.Ledger, found iter.Seq2[*finding.Finding, error]) error {
	informed, err := ingest.HasReadRecordOrPlan(ctx, l)
	if informed || err != nil {
		return err
	}
	for f, err := range found {
		if err != nil || f.Outstanding() {
			return err
		}
	}
	return errors.New("cannot tell what is out of line: the ledger has read no record and no plan\n" +
		"give `driftledger scan` your trail or --lookup, or give `driftledger plan` a plan\n" +
		"for a deployment, `driftledger doctor` checks that events reach it")
}
