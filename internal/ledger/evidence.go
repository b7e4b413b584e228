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
	// newSince, if set, is the time before which the timeline has met every state version, and passed over those after its last entry.
	newSince time.Time
	// tenures are those of the holders, their wholes, and the wholes' other parts.
	tenures   []tenure.Tenure
	vacancies []vacancy
}

// vacancy is an address's loss of a holder. Any version of its state from then on may show that the code has let go of it too.
type vacancy struct {
	tenure tenure.Tenure
	claim  *ownership.Claim
	from   time.Time
}

// unreadPlan stands in a history for a plan whose observations are read only if the timeline needs them.
type unreadPlan struct {
	entry *finding.Entry
	plan  plans.Stored
}

// findEvidence makes a resource follow the claims that bear on a timeline and the entries to come, and reads them.
// It gives nil if none does.
func (l *Ledger) findEvidence(ctx context.Context, subject finding.Subject, h *head, start finding.Timeline, entries []*finding.Entry) (*evidence, error) {
	ev := &evidence{Ledger: l, subject: subject, since: start.Last.Time()}
	if i := slices.IndexFunc(entries, func(e *finding.Entry) bool { return e.Alert() != nil }); i >= 0 && start.Idle() {
		ev.since = entries[i].Position.Time()
	}
	if start.Last == h.Timeline.Last {
		ev.newSince = h.Stale.Time()
	}
	var (
		keys    []ownership.Key
		seen    = map[ownership.Key]bool{}
		holders = map[ownership.Identity]bool{}
		related = map[ownership.Identity]bool{}
	)
	for holder := range start.Holders(entries) {
		holders[holder.Identity], related[holder.Identity], related[holder.Whole] = true, true, true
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
		ev.vacancies = append(ev.vacancies, vacanciesOf(t, holders)...)
	}
	for _, v := range ev.vacancies {
		topics = append(topics, versionsTopic(v.tenure.State))
	}
	return ev, l.follow(ctx, subject, h, nil, topics)
}

// vacanciesOf gives the first time at which a tenure lost each of some holders. It goes by the claims alone: were it to go by
// the settings' values, a fold from a later timeline would find less than one from the start.
func vacanciesOf(t tenure.Tenure, holders map[ownership.Identity]bool) (vacancies []vacancy) {
	for i := 1; i < len(t.Spans); i++ {
		claim := t.Spans[i-1].Claim
		identity := claim.Identity()
		known := func(v vacancy) bool { return v.claim.Identity() == identity }
		if holders[identity] && t.Spans[i].Claim.Identity() != identity && !slices.ContainsFunc(vacancies, known) {
			vacancies = append(vacancies, vacancy{t, claim, t.Spans[i].From})
		}
	}
	return vacancies
}

// versions gives the entries of the state versions.
func (ev *evidence) versions(ctx context.Context) ([]*finding.Entry, error) {
	var departures []finding.DatedDeparture
	byID := tenure.IndexByID(ev.tenures)
	for _, v := range ev.vacancies {
		found, err := ev.departures(ctx, v, byID)
		if err != nil {
			return nil, err
		}
		departures = append(departures, found...)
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
func (ev *evidence) departures(ctx context.Context, vacant vacancy, byID tenure.ByID) ([]finding.DatedDeparture, error) {
	t, claim := vacant.tenure, vacant.claim
	whole, err := ev.TenureOf(ctx, t.State, t.Address) // what it has held under other keys too
	if err != nil {
		return nil, err
	}
	versions, err := ev.VersionsSince(ctx, t.State, slices.MaxFunc([]time.Time{vacant.from, ev.since, ev.newSince}, time.Time.Compare))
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
