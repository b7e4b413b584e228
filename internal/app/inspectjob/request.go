package inspectjob

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/store"
)

// Pause is how long a resource must go unchanged before it is read. It lets a burst end, and AWS come to show it.
const Pause = 2 * finding.Propagation

// Request asks for a finding's resource to be read.
type Request struct {
	Finding string `json:"finding"`
	// Changes is how many the finding had. Each change makes a request, and only that of the last is heeded.
	Changes int `json:"changes"`
}

// RequestFor gives the request that a finding calls for, if it does, and the time at which to act on it.
func RequestFor(f *finding.Finding) (request Request, due time.Time, ok bool) {
	ok = f.Status != finding.Reconciled && f.Resource.State != "" && f.Changes > 0 && f.Reading == nil
	return Request{f.ID, f.Changes}, f.ChangedAt.Add(Pause), ok
}

// triedKey holds when a finding's resource was last read on request. The finding itself does not show a reading that
// proved nothing, and yet that reading may write the finding again, which makes another request.
func triedKey(id string) store.Key { return store.At(store.Join("inspected", id), "tried") }

// Serve reads the resources that some requests ask for, those of one state together. It gives the error of each request
// that should come again. A read that AWS denied or throttled is not among them: it is left to the daily round.
func (w Worker) Serve(ctx context.Context, requests []Request) map[Request]error {
	failures, byState := map[Request]error{}, map[string][]*finding.Finding{}
	seen := map[Request]bool{}
	for _, request := range requests {
		if seen[request] {
			continue
		}
		seen[request] = true
		switch f, err := w.owed(ctx, request); {
		case err != nil:
			failures[request] = err
		case f != nil:
			byState[f.Resource.State] = append(byState[f.Resource.State], f)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(byState)) {
		if err := w.readFindings(ctx, name, byState[name]); err != nil {
			for _, f := range byState[name] {
				failures[Request{f.ID, f.Changes}] = err
			}
		}
	}
	return failures
}

// owed gives a request's finding, or nil if it has been read since its latest change, or a later request will see to it.
func (w Worker) owed(ctx context.Context, request Request) (*finding.Finding, error) {
	service := w.Reader.Service
	f, err := service.Ledger.Finding(ctx, request.Finding)
	if errors.Is(err, ledger.ErrNoFinding) {
		return nil, nil // it was withdrawn
	}
	if err != nil {
		return nil, err
	}
	// A request comes too soon only if its change is dated in the future, which cannot be waited for.
	settled := f.ChangedAt.Add(finding.Propagation)
	if latest, _, ok := RequestFor(f); !ok || latest != request || service.Now().Before(settled) {
		return nil, nil
	}
	tried, err := store.Read[time.Time](ctx, service.Ledger.Store, triedKey(f.ID))
	if err != nil || !tried.Value.Before(settled) {
		return nil, err
	}
	return f, nil
}

func (w Worker) readFindings(ctx context.Context, name string, findings []*finding.Finding) error {
	state, err := w.open(ctx, name)
	if isGone(err) {
		return nil
	}
	if err != nil {
		return err
	}
	addresses, err := w.addressesOf(ctx, state, findings)
	if err != nil || len(addresses) == 0 {
		return err
	}
	if err := w.Prepare(ctx); err != nil {
		return err
	}
	service := w.Reader.Service
	began := service.Now()
	if _, err := w.read(ctx, state, addresses); err != nil {
		return err
	}
	var tried []store.Write
	for _, f := range findings {
		tried = append(tried, store.Set(triedKey(f.ID), began))
	}
	return store.PutAll(ctx, service.Ledger.Store, tried...)
}
