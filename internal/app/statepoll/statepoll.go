// Package statepoll keeps the ledger's states current where no event says that one was written.
package statepoll

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/driftledger/driftledger/internal/adapter/statesource"
	"github.com/driftledger/driftledger/internal/app"
	"github.com/driftledger/driftledger/internal/change/tenure"
	"github.com/driftledger/driftledger/internal/judge"
)

const (
	// codeAge is how often a state is indexed again for its code, which has no time to compare.
	codeAge = 24 * time.Hour
	// retryAge keeps a state that cannot be indexed from filling the dead-letter queue.
	retryAge = time.Hour
)

// Poller polls the states of its Service's configuration.
type Poller struct {
	app.Service
	Loader statesource.Loader
	// Queue asks for the state at a location to be indexed.
	Queue func(ctx context.Context, location string) error
}

// Result is what a poll did.
type Result struct {
	Queued, Retired int
	// Faults are the sources and states that could not be polled. Each is also stored as a Poll.
	Faults []error
}

// Run queues the states that the ledger is behind on, the longest unpolled first, and retires those
// that are gone. It begins no more work once stop has ended.
func (p Poller) Run(ctx, stop context.Context) (result Result, err error) {
	// Read before the listing, or a state that is first written meanwhile would look gone.
	indexed, err := p.Ledger.States(ctx)
	if err != nil {
		return result, err
	}
	polls, err := Polls(p.Ledger.Store).All(ctx)
	if err != nil {
		return result, err
	}
	last := map[string]Poll{}
	for _, poll := range polls {
		last[poll.State] = poll
	}
	survey := p.Loader.Survey(stop, p.Config)

	type task struct {
		name, location string
		do             func(*Poll) error
	}
	var tasks []task
	places := map[string][]string{}
	add := func(name, location string, do func(*Poll) error) {
		places[name] = append(places[name], location)
		if len(places[name]) == 1 {
			tasks = append(tasks, task{name, location, do})
		}
	}
	for _, source := range survey.Sources {
		add(source.Name, source.Location, func(poll *Poll) error {
			if all := places[source.Name]; len(all) > 1 {
				return fmt.Errorf("%s and %s would both be the state %q: give one of them a name of its own", all[0], all[1], source.Name)
			}
			return p.poll(ctx, survey, source, poll, &result)
		})
	}
	for _, state := range indexed {
		if places[state.Name] == nil && survey.Gone(state.Location) {
			add(state.Name, state.Location, func(poll *Poll) error { return p.retire(ctx, state, poll, &result) })
		} else if _, ok := statesource.At(p.Config, state.Location); ok && places[state.Name] == nil {
			add(state.Name, state.Location, func(*Poll) error { return fmt.Errorf("state %s was not listed, and is kept", state.Name) })
		}
	}
	for source, fault := range survey.Faults {
		add(source, source, func(*Poll) error { return fault })
	}
	slices.SortStableFunc(tasks, func(a, b task) int { return last[a.name].Time.Compare(last[b.name].Time) })

	for _, t := range tasks {
		if stop.Err() != nil {
			return result, err
		}
		poll := last[t.name]
		poll.State, poll.Location, poll.Time, poll.Error = t.name, t.location, p.Now(), ""
		if fault := t.do(&poll); fault != nil {
			poll.Error, result.Faults = fault.Error(), append(result.Faults, fault)
		}
		err = errors.Join(err, Polls(p.Ledger.Store).Put(ctx, poll.State, poll))
	}
	err = errors.Join(err, p.Ledger.ClearUnreadExcept(ctx, func(state string) bool { return places[state] != nil && !last[state].Gone }))
	for name, poll := range last {
		if places[name] == nil && poll.Retired.IsZero() {
			err = errors.Join(err, Polls(p.Ledger.Store).Delete(ctx, name))
		}
	}
	return result, err
}

func (p Poller) poll(ctx context.Context, survey *statesource.Survey, s tenure.Source, poll *Poll, result *Result) error {
	modified, err := p.Loader.Modified(ctx, survey, s.Location)
	if err != nil {
		return err
	}
	poll.Modified, poll.Gone = modified.UTC().Truncate(time.Second), false
	state, _, err := p.Ledger.State(ctx, s.Name)
	if err != nil {
		return err
	}
	latest, _, err := p.Ledger.LatestVersion(ctx, s.Name)
	if err != nil {
		return err
	}
	behind := poll.Modified.After(latest.Time) || !latest.Time.After(poll.Retired) ||
		state.Location != s.Location || state.Owner != s.Owner || !slices.Equal(state.Pipelines, s.Pipeline)
	offer, age := fmt.Sprint(poll.Modified.Unix(), poll.Retired.Unix(), s), poll.Time.Sub(poll.Queued)
	if due := behind && (offer != poll.Offered || age >= retryAge) || s.Code != "" && age >= codeAge; !due {
		return nil
	}
	if err := p.Queue(ctx, s.Location); err != nil {
		return err
	}
	poll.Queued, poll.Offered = poll.Time, offer
	result.Queued++
	return nil
}

func (p Poller) retire(ctx context.Context, state judge.State, poll *Poll, result *Result) error {
	var err error
	if _, configured := statesource.At(p.Config, state.Location); configured {
		_, err = p.Ingester().Retire(ctx, state.Name)
	} else {
		_, err = p.Ingester().Unwatch(ctx, state.Name, p.Now())
	}
	if err != nil {
		return err
	}
	latest, _, err := p.Ledger.LatestVersion(ctx, state.Name)
	if err != nil {
		return err
	}
	if !poll.Gone {
		result.Retired++
	}
	poll.Gone, poll.Retired = true, latest.Time
	return nil
}
