package inspectjob

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/driftledger/driftledger/internal/app/inspecting"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/store"
)

// A Round is one pass over the states, in the order of their names. It takes as many runs as it needs,
// and the next begins when it has ended and a new UTC day has come.
type Round struct {
	Began time.Time `json:"began,omitzero"`
	Ended time.Time `json:"ended,omitzero"`
	// State is the one to go on with, and After the first address of the last family that was read in it.
	State string `json:"state,omitempty"`
	After string `json:"after,omitempty"`
	// Running is set while a run has State in hand. A run that finds it set follows one that died.
	Running bool `json:"running,omitzero"`

	// Reads counts the resources, and Failed those of them that AWS denied, throttled or did not answer for.
	Reads  int `json:"reads"`
	Failed int `json:"failed"`
	// Faults say why states were passed over: the first few.
	Faults []string `json:"faults,omitempty"`
}

// Scope is what a round reads.
type Scope string

// The scopes.
const (
	OpenFindings Scope = "open findings"
	WholeStates  Scope = "whole states"
)

const (
	// stride is about how many resources are read between two notes of a round's place.
	stride    = 50
	maxFaults = 10
	// leaseTerm is the function's timeout.
	leaseTerm = 5 * time.Minute
)

func roundLease(ctx context.Context, s store.Store, scope Scope, now func() time.Time) (*store.Lease[Round], error) {
	return store.ReadLease[Round](ctx, s, store.At("inspection", string(scope)), now)
}

// LatestRound gives the round that is under way, or else the last. It is zero if there has been none.
func LatestRound(ctx context.Context, s store.Store, scope Scope) (Round, error) {
	lease, err := roundLease(ctx, s, scope, time.Now)
	return lease.Note(), err
}

// ReadOpenFindings goes on with the day's round of the resources of unreconciled findings.
// It begins no more work once stop has ended.
func (w Worker) ReadOpenFindings(ctx, stop context.Context) error {
	byState := map[string][]*finding.Finding{}
	r := run{Worker: w, scope: OpenFindings, quota: math.MaxInt}
	r.states = func(ctx context.Context) ([]string, error) {
		for f, err := range w.Reader.OpenFindings(ctx, "") {
			if err != nil {
				return nil, err
			}
			byState[f.Resource.State] = append(byState[f.Resource.State], f)
		}
		delete(byState, "")
		return slices.Collect(maps.Keys(byState)), nil
	}
	r.addresses = func(ctx context.Context, s *inspecting.State) ([]string, error) {
		return w.addressesOf(ctx, s, byState[s.Version.Name])
	}
	return r.resume(ctx, stop)
}

// ReadWholeStates goes on with the round of every state, for about so many resources.
// It begins no more work once stop has ended.
func (w Worker) ReadWholeStates(ctx, stop context.Context, quota int) error {
	r := run{Worker: w, scope: WholeStates, quota: quota}
	r.states = func(ctx context.Context) (names []string, err error) {
		indexed, err := w.Reader.Service.Ledger.States(ctx)
		for _, state := range indexed {
			names = append(names, state.Name)
		}
		return names, err
	}
	r.addresses = func(_ context.Context, s *inspecting.State) ([]string, error) { return s.Addresses(), nil }
	return r.resume(ctx, stop)
}

// run is one invocation's share of a round.
type run struct {
	Worker
	scope     Scope
	states    func(context.Context) ([]string, error)
	addresses func(context.Context, *inspecting.State) ([]string, error)
	// quota is how many resources it has yet to read.
	quota int

	lease *store.Lease[Round]
	round Round
}

func (r *run) resume(ctx, stop context.Context) (err error) {
	service := r.Reader.Service
	r.lease, err = roundLease(ctx, service.Ledger.Store, r.scope, service.Now)
	if err != nil {
		return err
	}
	r.round = r.lease.Note()
	switch today := service.Now().Truncate(24 * time.Hour); {
	case r.lease.Left() > 0, r.spent(stop):
		return nil
	case r.round.Began.IsZero(), !r.round.Ended.IsZero() && r.round.Began.Before(today):
		r.round = Round{Began: service.Now()}
	case !r.round.Ended.IsZero():
		return nil
	}
	names, err := r.statesLeft(ctx)
	if err == nil && len(names) > 0 {
		err = r.Prepare(ctx) // if it fails, no state is to blame, and the round stays where it is
	}
	if err == nil {
		err = r.work(ctx, stop, names)
	}
	if errors.Is(err, store.ErrConflict) {
		return nil // another run has the round
	}
	return err
}

func (r *run) spent(stop context.Context) bool { return stop.Err() != nil || r.quota <= 0 }

// statesLeft leaves out a state that the last run died of, or it might hold the round up for ever.
func (r *run) statesLeft(ctx context.Context) ([]string, error) {
	names, err := r.states(ctx)
	slices.Sort(names)
	if r.round.Running {
		r.passOver(ctx, fmt.Errorf("state %s: the function ran out of time or memory", r.round.State))
	}
	done := func(name string) bool { return name < r.round.State || name == r.round.State && r.round.Running }
	return slices.DeleteFunc(names, done), err
}

func (r *run) work(ctx, stop context.Context, names []string) error {
	for _, name := range names {
		if name != r.round.State {
			r.round.State, r.round.After = name, ""
		}
		if r.spent(stop) {
			return r.release(ctx)
		}
		if err := r.notePlace(ctx); err != nil {
			return err
		}
		switch finished, err := r.readState(ctx, stop); {
		case ctx.Err() != nil:
			return ctx.Err()
		case isGone(err):
		case err != nil:
			r.passOver(ctx, err)
		case !finished:
			return r.release(ctx)
		}
	}
	r.round.Ended = r.Reader.Service.Now()
	return r.release(ctx)
}

// readState keeps each family together, since any of its instances may decide a setting of the rest.
func (r *run) readState(ctx, stop context.Context) (finished bool, err error) {
	state, err := r.open(ctx, r.round.State)
	if err != nil {
		return false, err
	}
	addresses, err := r.addresses(ctx, state)
	if err != nil {
		return false, err
	}
	families := slices.DeleteFunc(state.Families(addresses), func(family []string) bool { return family[0] <= r.round.After })
	var inHand []string
	for n, family := range families {
		inHand = append(inHand, family...)
		last := n == len(families)-1
		if len(inHand) < min(stride, r.quota) && !last {
			continue
		}
		failed, err := r.read(ctx, state, inHand)
		if err != nil {
			return false, err
		}
		r.round.After = family[0]
		r.round.Reads += len(inHand)
		r.round.Failed += failed
		r.quota -= len(inHand)
		inHand = nil
		if r.spent(stop) {
			return last, nil
		}
		if err := r.notePlace(ctx); err != nil {
			return false, err
		}
	}
	return true, nil
}

func (r *run) passOver(ctx context.Context, reason error) {
	r.Log.ErrorContext(ctx, "state is passed over", "round", r.scope, "state", r.round.State, "error", reason)
	if len(r.round.Faults) < maxFaults {
		r.round.Faults = append(r.round.Faults, reason.Error())
	}
}

func (r *run) notePlace(ctx context.Context) error {
	r.round.Running = true
	return r.lease.Take(ctx, leaseTerm, r.round)
}

func (r *run) release(ctx context.Context) error {
	r.round.Running = false
	return r.lease.Release(ctx, r.round)
}
