package ingest_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/driftledger/driftledger/internal/change/forecast"
	"github.com/driftledger/driftledger/internal/change/severity"
	"github.com/driftledger/driftledger/internal/change/wanted"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/terraform/code"
	"github.com/driftledger/driftledger/internal/terraform/plan"
	"github.com/driftledger/driftledger/internal/testkit/story"
	"github.com/driftledger/driftledger/internal/view"
)

const auditLogs = "aws_cloudwatch_log_group.audit"

// Days of retention that stand for something else.
const (
	deleted     = -1 // in AWS
	unevaluated = -2 // in the code
)

// coded saves a version of the state, together with its code.
func coded(minute float64, inState, inCode int) event {
	return func(t *testing.T, s *story.Stage) {
		v := s.Version("network", at(minute), story.Logs("audit", "audit", inState))
		instance := code.Instance{Type: "aws_cloudwatch_log_group", Values: fmt.Sprintf(`{"name":"audit","retention_in_days":%d}`, inCode)}
		v.Unapplied = wanted.AddCode(v.Claims, &code.Code{}, code.Evaluation{Instances: map[string]code.Instance{auditLogs: instance}})
		if _, err := s.Index(t.Context(), v); err != nil {
			t.Fatal(err)
		}
	}
}

func read(minute float64, inState, inAWS, inCode int) event {
	attributes := func(days int) string {
		if days < 0 {
			return ""
		}
		return fmt.Sprintf(`{"id":"audit","name":"audit","retention_in_days":%d}`, days)
	}
	answer := plan.Answer{
		Type: "aws_cloudwatch_log_group", Stored: attributes(inState), Live: attributes(inAWS), Planned: attributes(inCode),
		Arguments: []string{"name", "retention_in_days"}, Sets: []string{"name", "retention_in_days"},
	}
	if inCode == unevaluated {
		answer.Unevaluated = []string{"retention_in_days"}
	}
	return func(t *testing.T, s *story.Stage) {
		reading := plan.NewReading("network", at(minute), map[string]*plan.Observation{auditLogs: answer.Observation()})
		if _, err := s.Reading(t.Context(), reading); err != nil {
			t.Fatal(err)
		}
	}
}

func TestWhatAReadingProves(t *testing.T) {
	shortened := call(dana.Retain(at(10), "audit", 1))
	for name, c := range map[string]struct {
		events []event
		want   []string
	}{
		"an undo with no record":                      {[]event{shortened, read(20, 30, 30, 30)}, []string{"reverted@20"}},
		"an undo, whatever a working copy says":       {[]event{shortened, read(20, 30, 30, 90)}, []string{"reverted@20"}},
		"an undo, though the code cannot be told":     {[]event{shortened, read(20, 30, 30, unevaluated)}, []string{"reverted@20"}},
		"an undo after a refresh took the drift in":   {[]event{shortened, coded(15, 1, 30), read(20, 1, 30, 30)}, []string{"reverted@20"}},
		"drift with no record, once":                  {[]event{read(10, 30, 1, 30), read(20, 30, 1, 30)}, []string{"open"}},
		"drift and an undo, neither with a record":    {[]event{read(10, 30, 1, 30), read(20, 30, 30, 30)}, []string{"reverted@20"}},
		"a deletion with no record":                   {[]event{read(10, 30, deleted, 30)}, []string{"open"}},
		"drift that a refresh took in":                {[]event{coded(5, 1, 30), read(10, 1, 1, 30)}, []string{"open"}},
		"drift that is back after a close":            {[]event{shortened, call(lee.Retain(at(20), "audit", 30)), read(30, 30, 1, 30)}, []string{"reverted@20", "open"}},
		"drift that has a record makes one finding":   {[]event{shortened, read(20, 30, 1, 30)}, []string{"open"}},
		"no close on the state's value":               {[]event{shortened, coded(15, 1, 30), read(20, 1, 1, 30)}, []string{"open"}},
		"no close on it if the code cannot be told":   {[]event{shortened, coded(15, 1, 30), read(20, 1, 1, unevaluated)}, []string{"open"}},
		"no close on a working copy":                  {[]event{shortened, read(20, 30, 1, 1)}, []string{"open"}},
		"no close on the value that a copy wanted":    {[]event{read(10, 30, 1, 90), read(20, 30, 90, 90)}, []string{"open"}},
		"no close before AWS can show the change":     {[]event{shortened, read(10.1, 30, 30, 30)}, []string{"open"}},
		"no close on two readings of one second":      {[]event{read(10, 30, 1, 30), read(10, 30, 30, 30)}, []string{"open"}},
		"no finding for code that awaits its apply":   {[]event{read(10, 30, 30, 90)}, nil},
		"no finding if no apply is known to undo it":  {[]event{read(10, 30, 1, unevaluated)}, nil},
		"no finding for a checkout that is behind":    {[]event{call(infra.Retain(at(4), "audit", 90)), coded(5, 90, 30), read(10, 90, 90, 30)}, nil},
		"no finding against a state since replaced":   {[]event{coded(5, 90, 90), read(10, 30, 90, 30)}, nil},
		"no finding for an apply that is running":     {[]event{call(infra.Retain(at(9), "audit", 90)), read(10, 30, 90, 30)}, nil},
		"no finding for a value that is being undone": {[]event{shortened, call(lee.Retain(at(20), "audit", 30)), read(20.1, 30, 1, 30)}, []string{"reverted@20"}},
	} {
		t.Run(name, func(t *testing.T) { wantInAnyOrder(t, coded(0, 30, 30), c.events, c.want) })
	}
}

func TestAReadingSettlesAForecastAndShowsTheDifference(t *testing.T) {
	withoutCode, shortened := save(0, story.Logs("audit", "audit", 30)), call(dana.Call(at(10), "logs", "DeleteRetentionPolicy", `{"logGroupName":"audit"}`, ""))
	f := wantInAnyOrder(t, withoutCode, []event{shortened, read(20, 30, 0, 30), read(30, 30, 0, 30)}, []string{"open"})[0]
	want := []string{"Read from AWS at " + view.Minute(at(20)) + " UTC:", "retention_in_days: 30 -> 0"}
	if got := view.Full.Reading(f); !slices.Equal(got, want) || f.NextApply != forecast.Reverts {
		t.Errorf("the next apply %s, and the reading is %q; want reverts, and %q", f.NextApply, got, want)
	}
	f = wantInAnyOrder(t, withoutCode, []event{shortened, read(20, 30, 0, 30), call(dana.Retain(at(30), "audit", 3))}, []string{"open"})[0]
	if f.Reading != nil {
		t.Errorf("a reading from before the latest change is still shown: %+v", f.Reading)
	}
}

func TestAReadingReopensAFindingClosedByHand(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *story.Stage) {
		coded(0, 30, 30)(t, s)
		s.Play(dana.Retain(at(10), "audit", 1))
		s.Clock = at(15)
		id := s.Findings()[0].ID
		closing := finding.Decision{Verb: finding.Close, By: "lee@example.com", Reason: "it was put back", Via: "cli"}
		if _, _, err := s.Ledger.Decide(t.Context(), id, closing, nil); err != nil {
			t.Fatal(err)
		}
		read(20, 30, 1, 30)(t, s)
		if all := s.Findings(); len(all) != 1 || all[0].ID != id || all[0].Status != finding.Open {
			t.Errorf("want %s open again, got %v", id, endings(s))
		}
	})
}

func TestAReadingNamesASettingThatOnlyTheAPIHadNamed(t *testing.T) {
	strange := call(dana.Call(at(10), "logs", "UpdateLogGroup", `{"logGroupName":"audit","keepFor":1}`, ""))
	wantInAnyOrder(t, coded(0, 30, 30), []event{strange, read(20, 30, 1, 30), read(30, 30, 30, 30)}, []string{"reverted@30"})
	f := wantInAnyOrder(t, coded(0, 30, 30), []event{strange, read(20, 30, 3, 30), read(30, 30, 30, 30)}, []string{"open"})[0]
	if said := strings.Join(view.Full.Reading(f), " "); !strings.Contains(said, "sees no difference") {
		t.Errorf("the reading is %q", said)
	}
}

func TestAReadingThatFindsAPortOpenToTheWorldIsCritical(t *testing.T) {
	group := func(rules string) string { return `{"id":"` + web + `","ingress":[` + rules + `]}` }
	for peer, want := range map[string]severity.Level{"0.0.0.0/0": severity.Critical, "10.0.0.0/8": severity.High} {
		s, rule := story.New(t, inMemory(t)), `{"protocol":"tcp","from_port":22,"to_port":22,"cidr_blocks":["`+peer+`"]}`
		s.Save("network", at(0), story.Group("web", web))
		answer := plan.Answer{Type: "aws_security_group", Stored: group(""), Live: group(rule), Planned: group(""), Arguments: []string{"ingress"}}
		if _, err := s.Reading(t.Context(), plan.NewReading("network", at(10), map[string]*plan.Observation{"aws_security_group.web": answer.Observation()})); err != nil {
			t.Fatal(err)
		}
		if found := s.Findings(); len(found) != 1 || found[0].Severity != want {
			t.Errorf("open to %s: got %+v, want one finding that is %s", peer, found, want)
		}
	}
}
