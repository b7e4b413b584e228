package faults_test

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-lambda-go/events"
	"github.com/go-json-experiment/json"

	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/lambda"
	"github.com/driftledger/driftledger/internal/terraform/plan"
	"github.com/driftledger/driftledger/internal/testkit/account"
	"github.com/driftledger/driftledger/internal/testkit/story"
)

// addAccount adds a simulated account's facts, with its states under names of their own.
func (h *history) addAccount(a *account.Account) {
	h.accounts = append(h.accounts, a)
	renamed := func(state string) string {
		name := fmt.Sprintf("%s-%d", state, len(h.accounts))
		if !slices.Contains(h.simulatedStates, name) {
			h.simulatedStates = append(h.simulatedStates, name)
		}
		return name
	}
	for _, from := range a.Facts {
		f := &fact{at: from.Time, account: a, decision: from.Decision}
		switch call, v := from.Call, from.Version; {
		case call != nil:
			by := story.Console("pat@example.com")
			if call.ByPipeline {
				by = story.Pipeline("infra-apply", "ASIAPIPELINE")
			}
			f.record = by.Call(f.at, call.Service, call.Name, call.Request, call.Response)
			f.record.ID, f.record.Region, f.record.ErrorCode = call.ID, call.Region, call.Error
		case v != nil:
			f.version = &version{state: renamed(v.State), file: v.JSON, code: map[string][]byte{"main.tf": v.Code, "terraform.tfvars": v.Variables}}
		case from.Plan != nil:
			f.plan = &account.Plan{State: renamed(from.Plan.State), JSON: from.Plan.JSON}
		}
		h.facts = append(h.facts, f)
	}
	for _, reading := range a.Readings {
		reading.State = renamed(reading.State)
		h.facts = append(h.facts, &fact{at: reading.Time, account: a, reading: &reading})
	}
}

// A readingRequest is a message for the inspect function, with the provider's answer in it.
type readingRequest struct {
	Finding string          `json:"finding"` // by which redrive knows a request
	Reading account.Reading `json:"reading"`
}

func planOf(r *account.Reading) plan.Plan {
	observations := map[string]*plan.Observation{}
	for _, i := range r.Instances {
		answer := plan.Answer{Type: i.Type, Stored: i.Stored, Live: i.Live, Planned: i.Planned, Arguments: i.Arguments, Sets: i.Sets}
		observations[i.Address] = answer.Observation()
	}
	reading := plan.NewReading(r.State, r.Time, observations)
	reading.Against = r.Against
	return reading
}

// storeReadings stands for the inspect function from the point at which the provider has answered.
// As there, the version that a reading is compared with has been indexed by then.
func storeReadings(rt *lambda.Runtime) (lambda.QueueHandler, error) {
	return func(ctx context.Context, batch events.SQSEvent) (reply events.SQSEventResponse, err error) {
		var request readingRequest
		if err := json.Unmarshal([]byte(batch.Records[0].Body), &request); err != nil {
			return reply, err
		}
		reading := request.Reading
		service, err := rt.Service(ctx)
		if err != nil {
			return reply, err
		}
		if _, near, err := rt.Ledger.Slot(ctx, reading.State, reading.Against); err != nil || near.Same == nil {
			return reply, cmp.Or(err, fmt.Errorf("%s has no version of %s yet", reading.State, reading.Against))
		}
		_, err = service.Ingester().Reading(ctx, planOf(&reading))
		return reply, err
	}, nil
}

func findingsOf(h *account.History, all []*finding.Finding) []*finding.Finding {
	return slices.DeleteFunc(slices.Clone(all), func(f *finding.Finding) bool { return !h.Owns(f.Resource.Address, f.Resource.ID, f.Resource.ARN) })
}

// checkAccounts holds the table's findings to what was true in the simulated accounts. Package account gives the method.
func (r *run) checkAccounts() {
	var score account.Score
	all, closedBy, read := r.Findings(), map[finding.How]int{}, 0
	for _, a := range r.accounts {
		for _, h := range a.Histories {
			var judged []account.Finding
			for _, f := range findingsOf(h, all) {
				judged = append(judged, asJudged(f))
				closedBy[f.How]++
				if f.Reading != nil {
					read++
				}
			}
			if faults := score.Judge(h, judged); len(faults) > 0 {
				r.t.Errorf("%s\nfindings: %v\n%s", h, judged, strings.Join(faults, "\n"))
			}
		}
	}
	kinds := map[string]int{decisionsTaken: r.turns.of(decisionsTaken)}
	for _, f := range r.facts {
		for kind, is := range map[string]bool{"versions": f.version != nil, "plans": f.plan != nil, "readings": f.reading != nil} {
			if is {
				kinds[kind]++
			}
		}
	}
	r.t.Logf("%d simulated accounts: %s", len(r.accounts), score)
	r.t.Logf("%v; %d findings closed by hand, %d that show a reading", kinds, closedBy[finding.Manual], read)
	if score.Closed == 0 || closedBy[finding.Manual] == 0 || read == 0 || kinds["plans"] == 0 {
		r.t.Error("the accounts lack a plan, a reading, or a close by evidence or by hand: try another seed")
	}
}

func asJudged(f *finding.Finding) account.Finding {
	judged := account.Finding{
		ID: f.ID, Status: string(f.Status), How: string(f.How), Address: f.Resource.Address, NextApply: string(f.NextApply),
		OpenedAt: f.OpenedAt.UTC(), ByHand: f.How == finding.Manual, EventIDs: f.EventIDs,
	}
	if f.Status == finding.Reconciled {
		judged.ClosedAt = f.ClosedAt.UTC()
	}
	return judged
}
