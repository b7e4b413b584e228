package notify

import (
	"context"
	"slices"
	"time"

	"github.com/driftledger/driftledger/internal/change/origin"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/outbox"
)

const (
	dailyQuota  = 20 // changes by one non-human role that are alerted in a UTC day
	maxServices = 40 // that a quota remembers
)

// updateQuota has the contract of outbox.Outbox.UpdateQuota.
type updateQuota func(context.Context, outbox.RoleDay, func(*outbox.Quota) bool) (outbox.Quota, error)

// countsAgainstQuota reports whether a change counts against its role's quota. Those that no automation
// entry could cover do not: a person's, the console's, and any made with a pipeline's role.
func countsAgainstQuota(cfg *config.Config, a *finding.Alert) bool {
	return a.Origin.OutOfBand() && a.Origin != origin.Console && !a.Actor.Person && a.Actor.Role != "" &&
		!slices.ContainsFunc(cfg.Pipelines, func(p config.Pipeline) bool { return p.Roles.Match(a.Actor.Role) })
}

// chargeQuotas charges alerts to their roles' quotas, with one update for each role and day. It gives the
// ids of the alerts that did not fit, and the notices that are still to be sent.
func chargeQuotas(ctx context.Context, update updateQuota, alerts []*finding.Alert) (over map[string]bool, notices []notice, err error) {
	var days []outbox.RoleDay
	byDay := map[outbox.RoleDay][]*finding.Alert{}
	for _, a := range alerts {
		day := outbox.RoleDay{Role: a.Actor.Role, Day: a.Time.UTC().Format(time.DateOnly)}
		if byDay[day] == nil {
			days = append(days, day)
		}
		byDay[day] = append(byDay[day], a)
	}
	over = map[string]bool{}
	for _, day := range days {
		quota, err := update(ctx, day, func(q *outbox.Quota) bool { return charge(q, byDay[day]) })
		if err != nil {
			return nil, nil, err
		}
		noticed := quota.Announced
		for _, a := range byDay[day] {
			if slices.Contains(quota.Events, a.EventID) {
				continue
			}
			over[a.ID] = true
			if !noticed {
				notices, noticed = append(notices, notice{RoleDay: day, services: quota.Services, first: a}), true
			}
		}
	}
	return over, notices, nil
}

// charge adds changes to a quota while they fit, and reports whether that altered it.
func charge(q *outbox.Quota, alerts []*finding.Alert) (altered bool) {
	if q.Announced {
		return false
	}
	add := func(set *[]string, member string, limit int) {
		if len(*set) < limit && !slices.Contains(*set, member) {
			*set, altered = append(*set, member), true
		}
	}
	for _, a := range alerts {
		add(&q.Events, a.EventID, dailyQuota)
		add(&q.Services, a.Service, maxServices)
	}
	return altered
}
