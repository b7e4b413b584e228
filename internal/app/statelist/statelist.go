// Package statelist says how each state stands, and forgets one.
package statelist

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/driftledger/driftledger/internal/adapter/statesource"
	"github.com/driftledger/driftledger/internal/app"
	"github.com/driftledger/driftledger/internal/app/statepoll"
	"github.com/driftledger/driftledger/internal/base/parallel"
	"github.com/driftledger/driftledger/internal/change/ownership"
	"github.com/driftledger/driftledger/internal/change/tenure"
	"github.com/driftledger/driftledger/internal/export"
	"github.com/driftledger/driftledger/internal/ledger"
)

// Known lists the states that the ledger has indexed or failed to, by name. It reads only the ledger.
func Known(ctx context.Context, service app.Service) ([]export.State, error) {
	byName, err := known(ctx, service)
	return sorted(byName), err
}

// All is Known together with the configured states. It reads those of which the ledger knows nothing, and stores nothing.
func All(ctx context.Context, service app.Service, loader statesource.Loader) ([]export.State, error) {
	byName, err := known(ctx, service)
	if err != nil {
		return nil, err
	}
	sources, missing, err := loader.Search(ctx, service.Config, nil)
	if err != nil {
		return nil, err
	}
	listed, err := parallel.Map(ctx, sources, func(ctx context.Context, source tenure.Source) (export.State, error) {
		s, found := byName[source.Name]
		describe(&s, source)
		if found {
			return s, nil
		}
		version, err := loader.Load(ctx, source, "")
		if err != nil {
			s.Error = err.Error()
		}
		s.Serial, s.WrittenAt, s.Resources = version.Serial, version.Time.Truncate(time.Second), len(version.Claims)
		return s, ctx.Err()
	})
	if err != nil {
		return nil, err
	}
	for _, s := range listed {
		byName[s.Name] = s
	}
	for _, m := range missing {
		s := byName[m.Name]
		s.Name, s.Source, s.Error, s.Configured = m.Name, m.Location, m.Err.Error(), true
		byName[m.Name] = s
	}
	return sorted(byName), nil
}

func describe(s *export.State, source tenure.Source) {
	s.Name, s.Source, s.Owner, s.Pipelines, s.Code, s.Configured = source.Name, source.Location, source.Owner, source.Pipeline, source.Code, true
}

func sorted(byName map[string]export.State) []export.State {
	return slices.SortedFunc(maps.Values(byName), func(a, b export.State) int { return cmp.Compare(a.Name, b.Name) })
}

func known(ctx context.Context, service app.Service) (map[string]export.State, error) {
	l := service.Ledger
	states, statesErr := l.States(ctx)
	unread, unreadErr := l.UnreadStates(ctx)
	polls, pollsErr := statepoll.Polls(l.Store).All(ctx)
	if err := cmp.Or(statesErr, unreadErr, pollsErr); err != nil {
		return nil, err
	}
	versions := make([]ledger.StateVersion, len(states))
	err := parallel.Each(ctx, len(states), func(ctx context.Context, i int) (err error) {
		versions[i], _, err = l.LatestVersion(ctx, states[i].Name)
		return err
	})
	if err != nil {
		return nil, err
	}
	byName := map[string]export.State{}
	for i, state := range states {
		byName[state.Name] = export.State{
			Name: state.Name, Source: state.Location, Owner: state.Owner, Pipelines: state.Pipelines,
			Serial: versions[i].Serial, WrittenAt: versions[i].Time, Resources: versions[i].Instances, Indexed: true,
		}
	}
	fail := func(name, location, why string) {
		s := byName[name]
		s.Name, s.Source, s.Error = name, location, why
		byName[name] = s
	}
	for _, poll := range polls {
		switch {
		case poll.Error != "":
			fail(poll.State, poll.Location, poll.Error)
		case poll.Gone && !byName[poll.State].WrittenAt.After(poll.Retired):
			delete(byName, poll.State)
		}
	}
	for _, u := range unread {
		fail(u.State, u.Location, u.Error)
	}
	for name, s := range byName {
		if source, ok := statesource.At(service.Config, s.Source); ok && source.Name == name {
			describe(&s, source)
			byName[name] = s
		}
	}
	return byName, nil
}

// Forget ends a state's claims, and takes it off the list. Changes that were made while it had them keep their addresses.
func Forget(ctx context.Context, service app.Service, name string) error {
	l := service.Ledger
	state, indexed, err := l.State(ctx, name)
	if err != nil {
		return err
	}
	if !indexed {
		unread, err := l.UnreadStates(ctx)
		if err == nil && !slices.ContainsFunc(unread, func(u ledger.Unread) bool { return u.State == name }) {
			return fmt.Errorf("the ledger has no state named %q; `driftledger states` lists them", name)
		}
		return cmp.Or(err, l.ClearUnread(ctx, name))
	}
	at, err := endOf(ctx, service, name)
	if err != nil {
		return err
	}
	if _, err := service.Ingester().Unwatch(ctx, name, at); err != nil {
		return err
	}
	last, _, err := l.LatestVersion(ctx, name)
	if err != nil {
		return err
	}
	poll := statepoll.Poll{State: name, Location: state.Location, Time: service.Now(), Gone: true, Retired: last.Time}
	return cmp.Or(statepoll.Polls(l.Store).Put(ctx, name, poll), l.ClearUnread(ctx, name))
}

// endOf gives the time at which a state's claims end: now, or when its file moved. It moved to the state that has its
// lineage and most of its resources. The lineage alone would not do, as people start new states from copies of old ones.
func endOf(ctx context.Context, service app.Service, name string) (time.Time, error) {
	l := service.Ledger
	last, _, lastErr := l.LatestVersion(ctx, name)
	states, statesErr := l.States(ctx)
	if err := cmp.Or(lastErr, statesErr); err != nil {
		return time.Time{}, err
	}
	end := service.Now()
	for _, other := range states {
		first, err := l.VersionBefore(ctx, other.Name, time.Time{})
		if err != nil {
			return time.Time{}, err
		}
		if other.Name == name || last.Lineage == "" || first.Lineage != last.Lineage || !first.Time.Before(end) {
			continue
		}
		had, hadErr := resourcesAt(ctx, l, name, last.Time)
		took, tookErr := resourcesAt(ctx, l, other.Name, first.Time)
		if err := cmp.Or(hadErr, tookErr); err != nil {
			return time.Time{}, err
		}
		all := len(had)
		maps.DeleteFunc(had, func(resource ownership.Identity, _ bool) bool { return !took[resource] })
		if 2*len(had) > all {
			end = first.Time
		}
	}
	return slices.MaxFunc([]time.Time{end, last.Time.Add(time.Second)}, time.Time.Compare), nil
}

func resourcesAt(ctx context.Context, l *ledger.Ledger, state string, when time.Time) (map[ownership.Identity]bool, error) {
	tenures, err := l.TenuresOf(ctx, state)
	held := make(map[ownership.Identity]bool, len(tenures))
	for _, t := range tenures {
		if claim := t.At(when); claim != nil {
			held[claim.Identity()] = true
		}
	}
	return held, err
}
