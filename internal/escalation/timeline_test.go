package escalation_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/driftledger/driftledger/events/reviews"
	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/terraform/plan"
	"github.com/driftledger/driftledger/internal/testkit/slacktest"
	"github.com/driftledger/driftledger/internal/testkit/story"
)

func TestAFindingPastItsDeadline(t *testing.T) {
	onEachStore(t, week, func(w *world) {
		w.Play(dana.Retain(w.Clock, "orders", 1))
		w.close()
		w.Play(dana.OpenPort(w.after(time.Minute), web, 22))
		w.decide(finding.Decision{Verb: finding.Acknowledge, By: "omar"})
		w.after(7*day - time.Second)
		w.expect()
		w.after(time.Second)
		w.expect("#escalations|Past the deadline: 1 finding|aws_security_group.web|dana@example.com")
		w.after(30 * day)
		w.expect()
	})
}

func TestAnExceptionHoldsOffTheDeadlineUntilItExpires(t *testing.T) {
	onEachStore(t, week, func(w *world) {
		w.Play(dana.OpenPort(w.Clock, web, 22))
		w.except(10 * day)
		w.after(10*day - time.Second)
		w.expect()
		w.after(time.Second)
		w.expect("#escalations|Past the deadline", "#platform|exception expired: 1 finding|vendor <!channel> access")
		w.except(day)
		w.expect()
		w.after(day)
		w.expect("#platform|exception expired")
	})
}

func TestAnExpiryThatReopensNothingIsQuiet(t *testing.T) {
	onEachStore(t, never, func(w *world) {
		w.Play(dana.Retain(w.Clock, "orders", 1))
		w.except(day)
		w.close()
		w.Play(dana.OpenPort(w.after(time.Minute), web, 22))
		w.except(day)
		w.Play(dana.OpenPort(w.after(time.Hour), web, 23))
		w.after(2 * day)
		w.expect()
	})
}

func TestAnExceptionRenewedThreeTimes(t *testing.T) {
	onEachStore(t, never, func(w *world) {
		w.Play(dana.OpenPort(w.Clock, web, 22))
		for range 3 {
			w.except(7 * day)
			w.after(6 * day)
			w.expect()
		}
		w.except(7 * day)
		w.expect("#escalations|Renewed again and again: 1 exception|renewed 3 times")
	})
}

func TestRecurringDrift(t *testing.T) {
	onEachStore(t, never, func(w *world) {
		episode := func(pause time.Duration, n int) {
			w.Play(dana.OpenPort(w.after(pause), web, n))
			w.close()
			w.Play(dana.Retain(w.after(time.Minute), "orders", n)) // not IAM, network or data
			w.close()
		}
		for n := range 3 {
			episode(16*day, n+1)
			w.expect()
		}
		episode(day, 5)
		w.expect("#escalations|Drift keeps coming back: 1 resource|aws_security_group.web|3 findings since")
	})
}

func TestTheSameDiffInPlanAfterPlan(t *testing.T) {
	onEachStore(t, never, func(w *world) {
		const address = "aws_security_group.web"
		plan := func(diff string) {
			p := plan.Plan{Summary: plan.Summary{State: "network", Time: w.after(day), Diffs: map[string]string{address: diff}}}
			if diff == "" {
				p.Diffs = nil
			}
			for range 2 { // one plan handed in twice is one plan
				_, err := w.Plan(w.t.Context(), p, w.Now())
				w.must(err)
			}
		}
		for _, diff := range []string{"a", "a", "", "a", "b", "a", "a"} {
			plan(diff)
			w.expect()
		}
		plan("a")
		w.expect("#escalations|The same diff in plan after plan: 1 resource|" + address + "|platform")
		plan("a")
		w.expect()
	})
}

func run(n int) story.Caller {
	return story.Pipeline("apps-apply", fmt.Sprint("ASIARUN", string(rune('A'+n))))
}

func failing(r *cloudtrail.Record, code string) *cloudtrail.Record {
	r.ErrorCode = code
	return r
}

func denied(c story.Caller, at time.Time) *cloudtrail.Record {
	return failing(c.Retain(at, "orders", 7), "AccessDenied")
}

func TestFailedApplies(t *testing.T) {
	const want = "#escalations|Applies keep failing: 1 call|aws_cloudwatch_log_group.orders|logs:PutRetentionPolicy failed in 3 runs|AccessDenied"
	onEachStore(t, never, func(w *world) {
		late := denied(run(0), w.Clock)
		for n := range 2 {
			w.Play(denied(run(n+1), w.after(day)))
			w.expect()
		}
		w.after(day)
		w.Play(late)
		w.expect(want)
		for n := range 4 { // the first failures leave the window
			w.Play(denied(run(n+3), w.after(6*day)))
			w.expect()
		}
		w.Play(run(7).Retain(w.after(day), "orders", 7))
		for n := range 3 {
			w.expect()
			w.Play(denied(run(n+8), w.after(day)))
		}
		w.expect(want)
	})
}

func TestFailuresThatAreNoFailedApply(t *testing.T) {
	onEachStore(t, never, func(w *world) {
		misses := map[string]func(n int, name string) []*cloudtrail.Record{
			"one-run": func(_ int, name string) []*cloudtrail.Record {
				return []*cloudtrail.Record{failing(run(0).Retain(w.Clock, name, 7), "AccessDenied")}
			},
			"retried": func(n int, name string) []*cloudtrail.Record {
				return []*cloudtrail.Record{run(n).Retain(w.Clock, name, 7), failing(run(n).Retain(w.Clock, name, 14), "ThrottlingException")}
			},
			"got-past": func(n int, name string) []*cloudtrail.Record {
				return []*cloudtrail.Record{failing(run(n).DeleteLogs(w.Clock, name), "ResourceNotFoundException"), run(n).Retain(w.Clock, name, 7)}
			},
			"dry-run": func(n int, _ string) []*cloudtrail.Record {
				return []*cloudtrail.Record{failing(run(n).OpenPort(w.Clock, web, 22), "Client.DryRunOperation")}
			},
			"people": func(n int, name string) []*cloudtrail.Record {
				return []*cloudtrail.Record{failing(story.Console(fmt.Sprint("person", n)).Retain(w.Clock, name, 7), "AccessDenied")}
			},
			"several-resources": func(n int, name string) []*cloudtrail.Record {
				return []*cloudtrail.Record{failing(run(n).Retain(w.Clock, fmt.Sprint(name, n), 7), "AccessDenied")}
			},
		}
		for n := range 4 {
			w.after(time.Minute)
			for name, records := range misses {
				w.Play(records(n, name)...)
			}
		}
		w.expect()
	})
}

func TestAReadLimitDelaysAndLosesNothing(t *testing.T) {
	onEachStore(t, never, func(w *world) {
		w.readLimit = 2
		for n := range 4 {
			w.Play(run(0).Retain(w.after(time.Minute), "other", n+1))
		}
		for n := range 3 { // a server that keeps its credentials from one run to the next
			w.Play(denied(run(0), w.after(time.Duration(n+2)*time.Hour)))
		}
		w.expect()
		w.expect("failed in 3 runs")
	})
}

func TestAReviewIsAskedOfEachOwnerOnce(t *testing.T) {
	onEachStore(t, never+`break_glass: [{name: emergency, roles: ["arn:aws:iam::*:role/glass"]}]`, func(w *world) {
		glass := story.Caller{Role: "glass", Session: "dana@example.com", Key: "ASIAGLASS", Agent: "aws-cli/2.15.0"}
		w.Play(glass.OpenPort(w.Clock, web, 22))
		w.close()
		w.Play(glass.Retain(w.after(time.Minute), "orders", 1), glass.CreateLogs(w.Clock, "debug", "payments"))
		w.Play(glass.CreateLogs(w.after(time.Minute), "reviewed", ""))
		w.decide(finding.Decision{Verb: finding.MarkReviewed, By: "lee", Reason: "needed"})
		w.expect()
		w.after(2 * time.Hour)
		w.must(w.run())
		got := map[string]string{}
		for _, m := range w.slack.Messages() {
			got[m.Channel] += m.String()
			w.seen++
		}
		if w.seen != 2 || !strings.Contains(got["#payments"], "under emergency: 2 changes") ||
			!strings.Contains(got["#platform"], "driftledger finding review "+w.Findings()[0].ID) {
			w.t.Errorf("got %q", got)
		}
		w.expect()
	})
}

func TestABacklogIsOneMessageThatOutlivesFailures(t *testing.T) {
	onEachStore(t, week, func(w *world) {
		var records []*cloudtrail.Record
		for n := range 60 {
			records = append(records, dana.CreateLogs(w.Clock, fmt.Sprint(n, strings.Repeat("x", 500)), ""))
		}
		w.Play(records...)
		w.after(8 * day)
		w.slack.FailNext(slacktest.Failure{Status: 503})
		if w.run() == nil {
			w.t.Error("an outage was not reported")
		}
		w.slack.Refuse("#escalations", "is_archived")
		w.expect("#ops|Past the deadline: 60 findings|And 50 more|meant for #escalations")
	})
}

func TestWithNoEscalationChannelTheDefaultOwnerIsTold(t *testing.T) {
	onEachStore(t, "", func(w *world) {
		w.Play(dana.OpenPort(w.Clock, web, 22))
		w.after(91 * day)
		w.expect("#ops|Past the deadline")
	})
}

func TestARequestMentionsThoseWhoCanApproveIt(t *testing.T) {
	onEachStore(t, never+"approvers: [lee@example.com, omar@example.com, dana@example.com, '*@audit.example.com']\n", func(w *world) {
		for _, name := range []string{"lee", "omar", "dana"} {
			w.slack.AddUser("U"+name, name+"@example.com")
		}
		w.Play(dana.OpenPort(w.Clock, web, 22))
		w.decide(finding.Decision{Verb: finding.RequestException, By: "omar@example.com", Reason: "vendor access", Until: w.after(time.Minute).Add(day)})
		w.expect("#platform|Awaiting approval: 1 exception|omar@example.com asks|vendor access|For <@Ulee>\n")

		approve := w.slack.Messages()[0].Buttons()[0]
		_, terms, _ := strings.Cut(approve.Value, " ")
		w.decide(finding.Decision{Verb: finding.Verb(approve.Action), By: "lee@example.com", Terms: terms})
		if f := w.Findings()[0]; f.Status != finding.Excepted {
			w.t.Errorf("the button left it %s", f.Status)
		}
		w.expect()
	})
}

func TestAnExceptionsOwnerHearsOfAnApplyThatOverwritesIt(t *testing.T) {
	onEachStore(t, never, func(w *world) {
		apply := func() { w.Play(story.Pipeline("apps-apply", "ASIARUN").Retain(w.after(time.Hour), "orders", 30)) }
		w.Play(dana.Retain(w.Clock, "orders", 1))
		w.except(day)
		apply()
		w.expect("#payments|An apply overwrote what was excepted: 1 finding|aws_cloudwatch_log_group.orders|For omar")

		w.Play(dana.Retain(w.after(time.Hour), "orders", 1))
		w.except(day)
		w.decide(finding.Decision{Verb: finding.Undo, By: "omar"})
		apply()
		w.expect()

		w.Play(dana.Retain(w.after(time.Hour), "orders", 1))
		w.except(day)
		w.decide(finding.Decision{Verb: finding.Undo, By: "dana"})
		apply()
		w.expect("#payments|An apply overwrote what was excepted: 1 finding|aws_cloudwatch_log_group.orders|For omar")
	})
}

func TestAnEscalationNamesTheApplysPullRequest(t *testing.T) {
	onEachStore(t, never, func(w *world) {
		var merges []reviews.Merge
		for n := range 3 {
			merges = append(merges, story.Merged(n+1, w.after(day)))
			w.Play(denied(w.Start(merges[n]), w.after(time.Minute)))
		}
		w.Trace(merges...)
		w.expect("#escalations|Applies keep failing|pull request #3|approved by noor")

		w.Play(dana.OpenPort(w.after(day), web, 22))
		w.decide(finding.Decision{Verb: finding.RequestException, By: "omar@example.com", Reason: "vendor access", Until: w.after(time.Minute).Add(day)})
		w.decide(finding.Decision{Verb: finding.Approve, By: "lee@example.com"})
		merge := story.Merged(4, w.after(time.Hour))
		w.Play(w.Start(merge).ClosePort(w.after(time.Minute), web, 22))
		w.Trace(merge)
		w.expect("#platform|An apply overwrote|pull request #4")
	})
}

func TestAReplacementThatMayNotBeMeant(t *testing.T) {
	onEachStore(t, never, func(w *world) {
		const address = "aws_lambda_function.api"
		replace := func(diff string, o plan.Observation) {
			o.Action, o.Replacing = plan.Replace, []string{"package_type"}
			w.must(w.Ledger.Plans().Add(w.t.Context(), plan.Plan{
				Summary:      plan.Summary{State: "shop", Time: w.after(day), Diffs: map[string]string{address: diff}},
				Observations: map[string]*plan.Observation{address: &o},
			}))
		}
		replace("a", plan.Observation{Sets: []string{"package_type"}})
		w.expect()
		replace("b", plan.Observation{Sets: []string{"package_type"}, Drifted: []string{"package_type"}})
		w.expect("#escalations|A plan replaces|" + address + "|package_type was changed outside Terraform")
		replace("c", plan.Observation{Sets: []string{"handler"}})
		w.expect("which the code does not set")
		replace("d", plan.Observation{Sets: []string{"package_type"}, ARN: "arn:aws:rds:eu-west-1:111111111111:db:orders"})
		w.expect("it may hold data")
	})
}

func TestTheProviderKeepsChanging(t *testing.T) {
	onEachStore(t, never, func(w *world) {
		lock := func(provider string) {
			v := w.Version("network", w.after(day), story.Group("web", web))
			v.Provider = provider
			_, err := w.Index(w.t.Context(), v)
			w.must(err)
		}
		for _, provider := range []string{"6.1.0", "6.2.0", "6.2.0", "6.1.0"} {
			lock(provider)
			w.expect()
		}
		lock("6.3.0")
		w.expect("#escalations|keeps changing: 1 state|state network|3 times in 30 days: 6.1.0, 6.2.0, 6.1.0, 6.3.0")
		lock("6.3.0")
		w.expect()
	})
}
