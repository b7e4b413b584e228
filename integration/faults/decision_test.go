package faults_test

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/lambda"
	"github.com/driftledger/driftledger/internal/ledger"
)

const decisionsTaken = "decisions"

// taken is a decision on one finding, with the time that it has in the history.
type taken struct {
	finding.Decision
	at time.Time
}

// decisionsOf gives what a fact decides of each of its resource's findings that is not reconciled.
// A finding for a resource that left its state is passed over, as when it opens depends on the jobs.
func decisionsOf(f *fact, all []*finding.Finding) (decisions []taken) {
	for _, found := range findingsOf(f.decision.History, all) {
		d := finding.Decision{Finding: found.ID, Verb: finding.Acknowledge, By: "lee@example.com", Reason: "agreed with the owner", Via: "cli"}
		if f.decision.Close {
			d.Verb = finding.Close
		}
		if found.Status != finding.Reconciled && (found.Kind == finding.Drift || found.Changes > 0) {
			decisions = append(decisions, taken{d, f.at})
		}
	}
	return decisions
}

// takeDecisions stands for the CLI or the interact function, with the clock at the decision's time.
func takeDecisions(rt *lambda.Runtime) (lambda.Handler[taken, struct{}], error) {
	return func(ctx context.Context, d taken) (none struct{}, err error) {
		service, err := rt.Service(ctx)
		if err != nil {
			return none, err
		}
		service.Ledger = ledger.New(rt.Ledger.Store, func() time.Time { return d.at })
		_, _, err = service.Decide(ctx, d.Decision)
		return none, err
	}, nil
}

// decide takes the decisions among some facts, beside the other writers. Each person tries until they are told that it is done.
func (r *run) decide(facts []*fact) {
	facts = slices.DeleteFunc(slices.Clone(facts), func(f *fact) bool { return f.decision == nil })
	if len(facts) == 0 {
		return
	}
	r.awaitAccounts(facts)
	var work []func()
	all := r.Findings()
	for _, f := range facts {
		for _, d := range decisionsOf(f, all) {
			r.turns.add(decisionsTaken, 1)
			work = append(work, func() { r.insist(d) })
		}
	}
	r.round(r.live(), work...)
	r.Skip(roundLength)
}

func (r *run) insist(d taken) {
	var failures []error
	for range killEvery {
		_, err := r.decider.invoke(d)
		if err == nil {
			return
		}
		failures = append(failures, err)
	}
	r.t.Errorf("%s %s: %v", d.Verb, d.Finding, errors.Join(failures...))
}

// awaitAccounts goes on until the ledger has all that has happened in the accounts of some decisions.
// Otherwise a person would decide on other findings than in the clean run.
func (r *run) awaitAccounts(decisions []*fact) {
	needed := func(f *fact) bool {
		return f.queue != nil && slices.ContainsFunc(decisions, func(d *fact) bool { return d.account == f.account })
	}
	r.release(needed)
	for range maxRounds {
		if !slices.ContainsFunc(r.facts, func(f *fact) bool { return needed(f) && f.queue.done.of(f.message) == 0 }) {
			return
		}
		for _, q := range r.live() {
			q.redrive()
		}
		r.round(r.live())
		r.Skip(roundLength)
	}
	r.t.Fatalf("an account still lacks facts after %d rounds", maxRounds)
}
