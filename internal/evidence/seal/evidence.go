package seal

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/ledger/plans"
	"github.com/driftledger/driftledger/internal/terraform/plan"
	"github.com/driftledger/driftledger/internal/terraform/setting"
)

// Source is the sort of evidence, other than a change or a decision, that can open or close a finding.
type Source string

// The sources.
const (
	FromPlan    Source = "plan"
	FromReading Source = "reading"
	FromState   Source = "state"
)

// Evidence is a plan, a reading or a state version that opened or closed a finding. It is sealed in the finding's copy.
type Evidence struct {
	Finding string `json:"finding"`
	// Closed is false for what opened it.
	Closed bool      `json:"closed"`
	Source Source    `json:"source"`
	State  string    `json:"state"`
	Time   time.Time `json:"time"`
	// Digest stands for the whole of a plan or a reading, and Observation is what it says of the finding's address.
	Digest      string            `json:"digest,omitempty"`
	Observation *plan.Observation `json:"observation,omitempty"`
	// Serial and Lineage name a state version, and Values are what it holds at the finding's address.
	Serial  int64          `json:"serial,omitzero"`
	Lineage string         `json:"lineage,omitempty"`
	Values  setting.Values `json:"values,omitempty"`
}

// evidenceReader reads each plan's digest once, since one plan can close many findings.
type evidenceReader struct {
	ledger  *ledger.Ledger
	digests sync.Map // planName -> func() (string, error)
}

type planName struct {
	state, reading string
	time           int64
}

func (r *evidenceReader) digest(ctx context.Context, p plans.Stored) (string, error) {
	read := sync.OnceValues(func() (string, error) { return r.ledger.Plans().Digest(ctx, p) })
	if first, ok := r.digests.LoadOrStore(planName{p.State, p.Reading, p.Time.Unix()}, read); ok {
		read, _ = first.(func() (string, error))
	}
	return read()
}

// of gives the evidence for an episode's opening and its close.
func (r *evidenceReader) of(ctx context.Context, e *finding.Episode) (all []Evidence, err error) {
	f := &e.Finding
	for i, at := range [...]finding.Position{e.First, e.End} {
		if !at.IsEvidence() {
			continue
		}
		state, address := f.Resource.State, f.Resource.Address
		if at == e.First { // the resource may have moved since
			opener, err := r.ledger.EntryAt(ctx, e.Subject, at)
			if err != nil {
				return nil, err
			}
			if a := opener.Alert(); a != nil {
				state, address = opener.State, a.Resource.Address
			}
		}
		if state == "" {
			continue
		}
		found, err := r.at(ctx, Evidence{Finding: f.ID, Closed: i > 0, State: state, Time: at.Time()}, address)
		if err != nil {
			return nil, err
		}
		all = append(all, found...)
	}
	return all, nil
}

// at completes an Evidence for each plan, reading and version that its state has of its second.
func (r *evidenceReader) at(ctx context.Context, blank Evidence, address string) ([]Evidence, error) {
	stored, err := r.ledger.Plans().During(ctx, blank.State, blank.Time)
	if err != nil {
		return nil, err
	}
	var all []Evidence
	for _, p := range stored {
		observations, err := r.ledger.Plans().Observations(ctx, p, []string{address})
		if err != nil {
			return nil, err
		}
		found := blank
		found.Source, found.Observation = FromPlan, observations[address]
		if p.IsReading() {
			found.Source = FromReading
		}
		found.Digest, err = r.digest(ctx, p)
		if err != nil {
			return nil, err
		}
		all = append(all, found)
	}
	_, near, err := r.ledger.Slot(ctx, blank.State, blank.Time)
	if err != nil || near.Same == nil {
		return all, err
	}
	held, err := r.ledger.TenureOf(ctx, blank.State, address)
	found := blank
	found.Source, found.Serial, found.Lineage = FromState, near.Same.Serial, near.Same.Lineage
	if claim := held.At(blank.Time); claim != nil {
		found.Values = claim.Values
	}
	return append(all, found), err
}

// check fails unless the ledger still has a piece of sealed evidence.
func (r *evidenceReader) check(ctx context.Context, sealed Evidence) error {
	kept, err := r.kept(ctx, sealed)
	if kept || err != nil && !errors.Is(err, plans.ErrAltered) {
		return err
	}
	return lagging{fmt.Errorf("the %s of %s at %s was edited or deleted: finding %s is sealed with it",
		sealed.Source, sealed.State, sealed.Time.Format(time.RFC3339), sealed.Finding)}
}

func (r *evidenceReader) kept(ctx context.Context, sealed Evidence) (bool, error) {
	if sealed.Source == FromState {
		// A later version of the same second takes its place.
		_, near, err := r.ledger.Slot(ctx, sealed.State, sealed.Time)
		return near.Same != nil && (near.Same.Serial > sealed.Serial || near.Same.Serial == sealed.Serial && near.Same.Lineage == sealed.Lineage), err
	}
	stored, err := r.ledger.Plans().During(ctx, sealed.State, sealed.Time)
	if err != nil {
		return false, err
	}
	for _, p := range stored {
		digest, err := r.digest(ctx, p)
		if err != nil || digest == sealed.Digest {
			return err == nil, err
		}
		if replaced, err := r.ledger.Plans().Replaced(ctx, p, sealed.Digest); replaced || err != nil {
			return replaced, err
		}
	}
	return false, nil
}
