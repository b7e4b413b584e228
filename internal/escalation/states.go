package escalation

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/driftledger/driftledger/internal/base/parallel"
	"github.com/driftledger/driftledger/internal/catalog"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/judge"
	"github.com/driftledger/driftledger/internal/ledger/plans"
	"github.com/driftledger/driftledger/internal/terraform/plan"
)

// planNews is how long what a plan would replace stays news.
const planNews = 14 * day

// ofStates finds the signs in each state's latest plans and versions.
func (e *Escalator) ofStates(ctx context.Context, excepted map[address]bool, now time.Time) ([]Sign, error) {
	states, err := e.Ledger.States(ctx)
	if err != nil {
		return nil, err
	}
	found, err := parallel.Map(ctx, states, func(ctx context.Context, state judge.State) ([]Sign, error) {
		stored, err := e.Ledger.Plans().Latest(ctx, state.Name, tooOften)
		if err != nil {
			return nil, err
		}
		repeated := slices.DeleteFunc(repeatedDiffs(state, stored), func(s Sign) bool { return excepted[address{state.Name, s.Resource.Address}] })
		replaced, err := e.replacements(ctx, state, stored, now)
		if err != nil {
			return nil, err
		}
		churn, err := e.providerChurn(ctx, state, now)
		return slices.Concat(repeated, replaced, churn), err
	})
	return slices.Concat(found...), err
}

// repeatedDiffs takes a state's plans, newest first.
func repeatedDiffs(state judge.State, stored []plans.Stored) []Sign {
	if len(stored) < tooOften {
		return nil
	}
	stored = stored[:tooOften]
	var signs []Sign
	for address, diff := range stored[0].Diffs {
		if slices.ContainsFunc(stored, func(p plans.Stored) bool { return p.Diffs[address] != diff }) {
			continue
		}
		signs = append(signs, Sign{
			Kind: RepeatedDiff, Since: stored[0].Time,
			Resource: finding.Resource{State: state.Name, Address: address, Owner: state.Owner},
			Detail:   fmt.Sprintf("the same diff in the last %d plans, since %s", tooOften, minute(stored[tooOften-1].Time)),
			Key:      keyOf(RepeatedDiff, state.Name, address, diff),
		})
	}
	return signs
}

// replacements takes a state's plans, newest first, and looks at the newest.
func (e *Escalator) replacements(ctx context.Context, state judge.State, stored []plans.Stored, now time.Time) ([]Sign, error) {
	if len(stored) == 0 || len(stored[0].Diffs) == 0 || now.Sub(stored[0].Time) > planNews {
		return nil, nil
	}
	latest := stored[0]
	observations, err := e.Ledger.Plans().Observations(ctx, latest, slices.Collect(maps.Keys(latest.Diffs)))
	var signs []Sign
	for address, o := range observations {
		if why := unexpected(o); why != "" {
			signs = append(signs, Sign{
				Kind: Replacement, Since: latest.Time,
				Resource: finding.Resource{ID: o.ID, ARN: o.ARN, State: state.Name, Address: address, Owner: state.Owner},
				Detail:   "the plan of " + minute(latest.Time) + " destroys it and makes it anew, " + why,
				Key:      keyOf(Replacement, state.Name, address, latest.Diffs[address]),
			})
		}
	}
	return signs, err
}

// unexpected says why a plan's author may not have meant a replacement. It is "" for any other action.
func unexpected(o *plan.Observation) string {
	if o.Action != plan.Replace {
		return ""
	}
	for _, argument := range o.Replacing {
		switch {
		case slices.Contains(o.Drifted, argument):
			return "because " + argument + " was changed outside Terraform"
		case len(o.Sets) > 0 && !slices.Contains(o.Sets, argument):
			return "because of " + argument + ", which the code does not set"
		}
	}
	if arn, ok := catalog.ParseARN(o.ARN); ok && finding.ClassOf(arn.Prefix, "") == finding.Data {
		return "and it may hold data"
	}
	return ""
}

// providerChurn counts how often the locked provider differs from one version of a state to the next.
func (e *Escalator) providerChurn(ctx context.Context, state judge.State, now time.Time) ([]Sign, error) {
	latest, _, err := e.Ledger.LatestVersion(ctx, state.Name)
	start := now.Add(-recurrence)
	if err != nil || latest.Provider == "" || latest.Time.Before(start) {
		return nil, err
	}
	before, err := e.Ledger.VersionBefore(ctx, state.Name, start)
	if err != nil {
		return nil, err
	}
	versions, err := e.Ledger.VersionsSince(ctx, state.Name, start)
	var used []string
	var changed time.Time
	for _, v := range slices.Insert(versions, 0, before) {
		if v.Provider != "" && (len(used) == 0 || used[len(used)-1] != v.Provider) {
			used, changed = append(used, v.Provider), v.Time
		}
	}
	if err != nil || len(used) <= tooOften {
		return nil, err
	}
	return []Sign{{
		Kind: ProviderChurn, Since: changed,
		Resource: finding.Resource{State: state.Name, Address: "provider.aws", Owner: state.Owner},
		Detail:   fmt.Sprintf("the version changed %d times in 30 days: %s", len(used)-1, strings.Join(used, ", ")),
		Key:      keyOf(ProviderChurn, state.Name, instant(changed)),
	}}, nil
}
