package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/driftledger/driftledger/internal/base/input"
	"github.com/driftledger/driftledger/internal/change/origin"
	"github.com/driftledger/driftledger/internal/change/severity"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/lookup"
)

const filterHelp = dateHelp + `

A filter that is given twice means either. An ADDRESS also takes all beneath it,
so module.vpc is a whole module. In it, a * stands for any text.`

// filterFlags are those that changes and findings share. Each holds every value that it was given.
type filterFlags struct {
	since, until, periods                      days
	accounts, regions, services, calls, actors []string
	owners, states, addresses, resources       []string
	origins                                    []origin.Origin
	severities                                 []string
}

func (a *application) filterFlags(command *cobra.Command, o *filterFlags) {
	a.daysFlag(command, &o.since, "since", "only those from the start of `DATE`")
	a.daysFlag(command, &o.until, "until", "only those up to the end of `DATE`")
	o.periods.now = a.env.Now
	periodFlag(command, &o.periods)
	a.textsFlag(command, &o.accounts, "account", "only those in `ACCOUNT`, an id or a configured name", accountNames)
	a.textsFlag(command, &o.regions, "region", "only those in `REGION`", nil)
	a.textsFlag(command, &o.services, "service", "only those of `SERVICE`, such as ec2", nil)
	a.textsFlag(command, &o.calls, "call", "only those by the API call `NAME`, such as PutBucketPolicy", nil)
	a.textsFlag(command, &o.actors, "actor", "only those by the actor with this full `NAME`, in any letter case", nil)
	a.textsFlag(command, &o.owners, "owner", "only those of the owner `NAME`", ownerNames)
	a.textsFlag(command, &o.states, "state", "only those in the state `NAME`, in which * stands for any text", stateNames)
	a.textsFlag(command, &o.addresses, "address", "only those at the Terraform `ADDRESS`", nil)
	a.textsFlag(command, &o.resources, "resource", "only those of the resource with this `ID`, name, ARN or address", nil)
	choicesFlag(command, &o.origins, "origin", "only those of `ORIGIN`", origins()...)
	choicesFlag(command, &o.severities, "severity", "only those of `LEVEL` and above", "low", "medium", "high", "critical")
}

// either gives a copy of each filter for each value, or the filters themselves if there is no value.
func either[F, V any](filters []F, values []V, set func(*F, V)) []F {
	if len(values) == 0 {
		return filters
	}
	var all []F
	for _, f := range filters {
		for _, value := range values {
			narrowed := f
			set(&narrowed, value)
			all = append(all, narrowed)
		}
	}
	return all
}

// parsed reads each of a flag's values.
func parsed[T any](texts []string, parse func(string) (T, error)) ([]T, error) {
	var values []T
	for _, text := range texts {
		value, err := parse(text)
		if err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	return values, nil
}

// read gives a filter for each way to pick one value of every flag.
func (o *filterFlags) read(cfg *config.Config) ([]ledger.Filter, error) {
	since, until, periodErr := period(o.since.covering(), o.until.covering())
	accounts, accountErr := parsed(o.accounts, func(text string) (string, error) { return accountID(cfg, text) })
	regions, regionErr := regionNames(slices.DeleteFunc(o.regions, func(text string) bool { return text == "" }))
	levels, levelErr := parsed(o.severities, severity.Parse)
	if err := cmp.Or(periodErr, accountErr, regionErr, levelErr); err != nil {
		return nil, err
	}
	all := []ledger.Filter{{Since: since, Until: until}}
	all = either(all, o.periods.given, func(f *ledger.Filter, d day) { f.Since, f.Until = d.start, d.asPeriod().end })
	all = either(all, accounts, func(f *ledger.Filter, account string) { f.Account = account })
	all = either(all, regions, func(f *ledger.Filter, region string) { f.Region = region })
	all = either(all, o.services, setService)
	all = either(all, o.calls, setCall)
	all = either(all, o.actors, func(f *ledger.Filter, actor string) { f.Actor = actor })
	all = either(all, o.owners, func(f *ledger.Filter, owner string) { f.Owner = owner })
	all = either(all, o.states, func(f *ledger.Filter, state string) { f.State = state })
	all = either(all, o.addresses, func(f *ledger.Filter, address string) { f.Address = addressPattern(address) })
	all = either(all, o.resources, func(f *ledger.Filter, resource string) { f.Resource = resource })
	all = either(all, o.origins, func(f *ledger.Filter, from origin.Origin) { f.Origin = from })
	return either(all, levels, func(f *ledger.Filter, level severity.Level) { f.Severity = level }), nil
}

// setService also takes a service as a record has it: ec2.amazonaws.com.
func setService(f *ledger.Filter, service string) {
	f.Service = strings.TrimSuffix(strings.ToLower(service), ".amazonaws.com")
}

// setCall also takes a call as a listing shows it: ec2:CreateTags.
func setCall(f *ledger.Filter, call string) {
	f.Call = call
	if service, name, ok := strings.Cut(call, ":"); ok && (f.Service == "" || strings.EqualFold(f.Service, service)) {
		f.Service, f.Call = service, name
	}
}

func addressPattern(text string) ledger.AddressPattern {
	return ledger.AddressPattern(strings.TrimSuffix(strings.TrimSpace(text), "."))
}

// resolve gives a filter for each state that a glob matches. It refuses a state or an address that the ledger has never
// indexed, since a gate must not pass on a typo.
func (o *filterFlags) resolve(ctx context.Context, l *ledger.Ledger, filters []ledger.Filter) ([]ledger.Filter, error) {
	matching := map[string][]string{}
	for _, pattern := range o.states {
		names, err := statesMatching(ctx, l, pattern)
		if err != nil {
			return nil, err
		}
		matching[pattern] = names
	}
	var resolved []ledger.Filter
	for _, f := range filters {
		resolved = append(resolved, either([]ledger.Filter{f}, matching[f.State], func(f *ledger.Filter, state string) { f.State = state })...)
	}
	return resolved, lookup.ResolveAddresses(ctx, l, resolved)
}

func statesMatching(ctx context.Context, l *ledger.Ledger, pattern string) ([]string, error) {
	if !strings.Contains(pattern, "*") {
		return []string{pattern}, checkState(ctx, l, pattern)
	}
	states, err := l.States(ctx)
	var names []string
	for _, state := range states {
		if input.Match(pattern, state.Name) {
			names = append(names, state.Name)
		}
	}
	if err == nil && len(names) == 0 {
		return nil, fmt.Errorf("the ledger has no state whose name matches %q; `driftledger states` lists them", pattern)
	}
	return names, err
}

// takeAll reports whether no filter was given.
func takeAll(filters []ledger.Filter) bool { return slices.Contains(filters, ledger.Filter{}) }

func ofFindings(filters []ledger.Filter, statuses []finding.Status) []ledger.FindingFilter {
	var all []ledger.FindingFilter
	for _, f := range filters {
		all = append(all, ledger.FindingFilter{
			Statuses: statuses, Owner: f.Owner, State: f.State, Resource: f.Resource, Severity: f.Severity, Since: f.Since, Until: f.Until,
			Address: f.Address, Account: f.Account, Region: f.Region, Service: f.Service, Call: f.Call, Actor: f.Actor, Origin: f.Origin,
		})
	}
	return all
}
