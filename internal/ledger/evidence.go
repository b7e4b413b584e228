package ledger

import (
	"context"
	"slices"
	"time"

	"github.com/driftledger/driftledger/internal/change/ownership"
	"github.com/driftledger/driftledger/internal/change/tenure"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/ledger/plans"
)

// evidence is the state versions and plans that bear on a stretch of one resource's history.
type evidence struct {
	*Ledger
	subject finding.Subject
	since   time.Time
	// tenures are those of the holders, their wholes, and the wholes' other parts.
	tenures []tenure.Tenure
	// lacking holds the resources of which something is or was missing from AWS.
	lacking map[ownership.Identity]bool
}

// unreadPlan stands in a history for a plan whose observations are read only if the timeline needs them.
type unreadPlan struct {
	entry *finding.Entry
	plan  plans.Stored
}

// findEvidence makes a resource follow the claims that bear on a timeline and the entries to come, and reads them.
// It gives nil if none does.
func (l *Ledger) findEvidence(ctx context.Context, subject finding.Subject, h *head, start finding.Timeline, entries []*finding.Entry) (*evidence, error) {
	ev := &evidence{Ledger: l, subject: subject, since: start.Last.Time(), lacking: map[ownership.Identity]bool{}}
	if i := slices.IndexFunc(entries, func(e *finding.Entry) bool { return e.Alert() != nil }); i >= 0 && start.Idle() {
		ev.since = entries[i].Position.Time()
	}
	var (
		keys    []ownership.Key
		seen    = map[ownership.Key]bool{}
		related = map[ownership.Identity]bool{}
	)
	for holder, absent := range start.Holders(entries) {
		related[holder.Identity], related[holder.Whole] = true, true
		if absent {
			ev.lacking[holder.Identity] = true
		}
		for _, key := range holder.Keys {
			if !seen[key] {
				seen[key], keys = true, append(keys, key)
			}
		}
	}
	if len(keys) == 0 {
		return nil, nil
	}
	if err := l.follow(ctx, subject, h, keys, nil); err != nil {
		return nil, err
	}
	for _, key := range keys {
		tenures, err := l.Tenures(ctx, key)
		if err != nil {
			return nil, err
		}
		ev.tenures = append(ev.tenures, tenures.All...)
	}
	ev.tenures = tenure.Related(tenure.Union(ev.tenures), related)

	var topics []topic
	for _, t := range ev.tenures {
		topics = append(topics, plansTopic(t.State))
		if ev.lacks(t) {
			topics = append(topics, versionsTopic(t.State))
		}
	}
	return ev, l.follow(ctx, subject, h, nil, topics)
}

func (ev *evidence) lacks(t tenure.Tenure) bool {
	return len(ev.lacking) > 0 && slices.ContainsFunc(t.Spans, func(s tenure.Span) bool { return ev.lacking[s.Claim.Identity()] })
}

// versions gives the entries of the state versions.
func (ev *evidence) versions(ctx context.Context) ([]*finding.Entry, error) {
	var departures []finding.DatedDeparture
	byID := tenure.IndexByID(ev.tenures)
	for _, t := range ev.tenures {
		if ev.lacks(t) {
			found, err := ev.departures(ctx, t, byID)
			if err != nil {
				return nil, err
			}
			departures = append(departures, found...)
		}
	}
	changed := slices.ContainsFunc(ev.tenures, func(t tenure.Tenure) bool { return !t.Spans[len(t.Spans)-1].From.Before(ev.since) })
	if !changed && len(departures) == 0 {
		return nil, nil
	}
	owners := map[string]string{}
	for _, name := range statesIn(ev.tenures) {
		state, known, err := ev.State(ctx, name)
		if err != nil {
			return nil, err
		}
		if known {
			owners[name] = state.Owner
		}
	}
	// A state that has been given another name keeps its old claims, which no longer count.
	current := slices.DeleteFunc(slices.Clone(ev.tenures), func(t tenure.Tenure) bool {
		_, known := owners[t.State]
		return !known
	})
	return finding.VersionEntries(ev.subject, current, owners, departures, ev.since), nil
}

// departures lists the versions in which an address neither holds nor wants a resource that it had.
func (ev *evidence) departures(ctx context.Context, t tenure.Tenure, byID tenure.ByID) ([]finding.DatedDeparture, error) {
	first := slices.IndexFunc(t.Spans, func(s tenure.Span) bool { return ev.lacking[s.Claim.Identity()] })
	claim := t.Spans[first].Claim
	left := slices.IndexFunc(t.Spans[first:], func(s tenure.Span) bool { return s.Claim.Identity() != claim.Identity() })
	if left < 0 {
		return nil, nil
	}
	whole, err := ev.TenureOf(ctx, t.State, t.Address) // what it has held under other keys too
	if err != nil {
		return nil, err
	}
	versions, err := ev.VersionsSince(ctx, t.State, slices.MaxFunc([]time.Time{t.Spans[first+left].From, ev.since}, time.Time.Compare))
	var departures []finding.DatedDeparture
	for _, v := range versions {
		held := whole.At(v.Time)
		unwanted := held == nil && v.Code.Omits(t.Address)
		replaced := held != nil && held.Identity() != claim.Identity()
		if (unwanted || replaced) && !byID.HeldElsewhere(t, claim, v.Time) {
			departure := finding.Departure{State: t.State, Address: t.Address, Identity: claim.Identity(), Replaced: replaced}
			departure.MayHaveMoved = unwanted && v.Code.MayHave(claim.Type)
			departures = append(departures, finding.DatedDeparture{Departure: departure, Time: v.Time})
		}
	}
	return departures, err
}

// plans lists the plans, without reading their observations.
func (ev *evidence) plans(ctx context.Context) ([]unreadPlan, error) {
	var unread []unreadPlan
	for _, state := range statesIn(ev.tenures) {
		stored, err := ev.Plans().Since(ctx, state, ev.since)
		if err != nil {
			return nil, err
		}
		for _, p := range stored {
			unread = append(unread, unreadPlan{finding.PlanEntry(ev.subject, p.Summary, nil, nil), p})
		}
	}
	return unread, nil
}

// read gives a plan's entry with its observations.
func (ev *evidence) read(ctx context.Context, p plans.Stored) (*finding.Entry, error) {
	var addresses []string
	for _, t := range ev.tenures {
		if t.State == p.State {
			addresses = append(addresses, t.Address)
		}
	}
	observations, err := ev.Plans().Observations(ctx, p, addresses)
	return finding.PlanEntry(ev.subject, p.Summary, ev.tenures, observations), err
}
