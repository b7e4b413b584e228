package doctor

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/lambda"
	"github.com/go-json-experiment/json"
	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/app/inspectjob"
	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/deployment"
)

// roundOverdue allows a daily round to take a day.
const roundOverdue = 48 * time.Hour

// Inspection has the inspect function try its provider and its role, which trusts nobody else. It also reports on the daily rounds.
func (r Records) Inspection(client *lambda.Client) Check {
	return Check{"inspection", func(ctx context.Context) []Result {
		return slices.Concat(r.tryInspection(ctx, client), r.round(ctx, inspectjob.OpenFindings), r.round(ctx, inspectjob.WholeStates))
	}}
}

func (r Records) tryInspection(ctx context.Context, client *lambda.Client) []Result {
	function := r.Hub.NameOf(deployment.Inspect)
	accounts := append(slices.Clone(r.accounts()), r.Hub.Account)
	slices.Sort(accounts)
	accounts = slices.Compact(accounts)
	payload, _ := json.Marshal(inspectjob.Event{Job: inspectjob.Check, Accounts: accounts}) // they were read as JSON or YAML, so are UTF-8
	reply, err := client.Invoke(ctx, &lambda.InvokeInput{FunctionName: &function, Payload: payload})
	var health inspectjob.Health
	switch {
	case hasCode(err, "ResourceNotFoundException"):
		return fault(reapply, "Function %s does not exist.", function)
	case err != nil:
		return unread("the provider and the read role", "lambda:InvokeFunction on "+function, err)
	case reply.FunctionError != nil || json.Unmarshal(reply.Payload, &health) != nil:
		return fault(r.readLog(deployment.Inspect), "Function %s failed: %s.", function, gjson.GetBytes(reply.Payload, "errorMessage").Str)
	}

	provider := pass("The function runs version %s of the provider, whose hash is right.", health.Version)
	if health.ProviderError != "" {
		provider = fault("Run `driftledger provider upload`, and apply the module with what it prints.", "The provider does not run: %s.", health.ProviderError)
	}
	var refusals []Result
	for _, account := range slices.Sorted(maps.Keys(health.RoleErrors)) {
		refusals = append(refusals, fault("Apply the forwarder submodule, or the StackSet, in that account, with the hub's present output and read_role on.",
			"The function cannot assume %s in account %s: %s.", r.Hub.ReadRole(), account, health.RoleErrors[account])...)
	}
	return append(provider, orPass(refusals, "The function can assume %s in %s.", r.Hub.ReadRole(), text.Count(len(accounts), "account"))...)
}

// round says nothing of whole states unless they are being read, since that is optional.
func (r Records) round(ctx context.Context, scope inspectjob.Scope) (problems []Result) {
	round, err := inspectjob.LatestRound(ctx, r.Ledger.Store, scope)
	age, fix := r.Now.Sub(round.Began), r.readLog(deployment.Inspect)
	switch {
	case err != nil:
		return unread("the daily round", readLedger, err)
	case scope == inspectjob.WholeStates && (round.Began.IsZero() || !round.Ended.IsZero() && age > roundOverdue):
		return nil
	case scope == inspectjob.OpenFindings && age > roundOverdue:
		return warn("A new deployment begins one within 5 minutes. Check that the schedule is on. "+fix, "No round of %s has begun in %s.", scope, span(roundOverdue))
	}
	for _, reason := range round.Faults {
		problems = append(problems, fault(fix+" The next round tries again.", "The round of %s passed over a state: %s.", scope, reason)...)
	}
	if round.Failed > 0 {
		problems = append(problems, warn("Look for `resource is unchecked` in the log. "+fix,
			"The round of %s could not read %d of %s.", scope, round.Failed, text.Count(round.Reads, "resource"))...)
	}
	return orPass(problems, "The round of %s that began %s ago has read %s.", scope, span(age), text.Count(round.Reads, "resource"))
}
