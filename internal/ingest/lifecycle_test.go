package ingest_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/driftledger/driftledger/internal/change/forecast"
	"github.com/driftledger/driftledger/internal/change/wanted"
	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/terraform/code"
	"github.com/driftledger/driftledger/internal/testkit/story"
)

type event func(*testing.T, *story.Stage)

func call(r *cloudtrail.Record) event { return func(_ *testing.T, s *story.Stage) { s.Play(r) } }

func save(minute float64, instances ...story.Instance) event {
	return func(_ *testing.T, s *story.Stage) { s.Save("network", at(minute), instances...) }
}

func planned(minute float64, instances ...story.Planned) event {
	return func(_ *testing.T, s *story.Stage) { s.Submit("network", at(minute), instances...) }
}

// clean is a plan that finds an instance as its state has it.
func clean(minute float64, instance story.Instance) event {
	return planned(minute, story.Planned{InState: instance})
}

// endings tells how each finding stands: "open", or how and in which minute it closed.
func endings(s *story.Stage) []string {
	var got []string
	for _, f := range s.Findings() {
		if f.Status == finding.Reconciled && f.Evidence != "" {
			got = append(got, fmt.Sprint(f.How, "@", f.ClosedAt.Sub(at(0)).Minutes()))
		} else {
			got = append(got, string(f.Status))
		}
	}
	return got
}

func TestWhatClosesAFinding(t *testing.T) {
	logs, group := story.Logs("audit", "audit", 30), story.Group("web", web)
	role := story.Resource("aws_iam_role", "app", `{"id":"app","name":"app","arn":"arn:aws:iam::111111111111:role/app"}`)
	attached := story.Resource("aws_iam_role", "app", `{"id":"app","name":"app","arn":"arn:aws:iam::111111111111:role/app",`+
		`"managed_policy_arns":["arn:aws:iam::aws:policy/AdministratorAccess"]}`)
	short := story.Logs("audit", "audit", 1)
	attachment := story.Resource("aws_iam_role_policy_attachment", "admin", `{"id":"app-1","role":"app","policy_arn":"arn:aws:iam::aws:policy/AdministratorAccess"}`)
	policy := func(who story.Caller, name string, minute float64) event {
		return call(who.Call(at(minute), "iam", name, `{"roleName":"app","policyArn":"arn:aws:iam::aws:policy/AdministratorAccess"}`, ""))
	}
	tag := func(who story.Caller, minute float64) event {
		return call(who.Call(at(minute), "logs", "TagLogGroup", `{"logGroupName":"audit","tags":{"note":"x"}}`, ""))
	}
	shortened := call(dana.Retain(at(10), "audit", 1))

	for name, c := range map[string]struct {
		events []event
		want   []string
	}{
		"its pipeline sets the same setting": {[]event{shortened, call(infra.Retain(at(20), "audit", 30))}, []string{"reapplied@20"}},
		"its pipeline recreates it":          {[]event{call(dana.DeleteLogs(at(10), "audit")), call(infra.CreateLogs(at(20), "audit", ""))}, []string{"reapplied@20"}},
		"its pipeline recreates it under a new id": {[]event{
			call(dana.Call(at(10), "ec2", "DeleteSecurityGroup", `{"groupId":"`+web+`"}`, "")),
			call(infra.Call(at(20), "ec2", "CreateSecurityGroup", `{"groupName":"web"}`, `{"groupId":"`+db+`"}`)),
			save(21, logs, story.Group("web", db), role),
		}, []string{"reapplied@20"}},
		"someone puts the value back":    {[]event{shortened, call(dana.Retain(at(15), "audit", 3)), call(lee.Retain(at(20), "audit", 30))}, []string{"reverted@20"}},
		"someone removes the rule":       {[]event{call(dana.OpenPort(at(10), web, 22)), call(lee.ClosePort(at(20), web, 22))}, []string{"reverted@20"}},
		"the resource is imported":       {[]event{call(dana.CreateLogs(at(10), "new", "")), save(20, logs, group, role, story.Logs("new", "new", 0))}, []string{"imported@20"}},
		"the added part is imported":     {[]event{policy(dana, "AttachRolePolicy", 10), save(20, logs, group, role, attachment)}, []string{"imported@20"}},
		"the unmanaged resource goes":    {[]event{call(dana.CreateLogs(at(10), "new", "")), call(lee.DeleteLogs(at(20), "new"))}, []string{"deleted@20"}},
		"the first clean plan":           {[]event{shortened, clean(20, logs), clean(30, logs)}, []string{"plan_clean@20"}},
		"all its changes are dealt with": {[]event{shortened, tag(dana, 11), call(infra.Retain(at(20), "audit", 30)), clean(30, logs)}, []string{"plan_clean@30"}},
		"it drifts again":                {[]event{shortened, call(infra.Retain(at(20), "audit", 30)), call(dana.Retain(at(30), "audit", 1))}, []string{"reapplied@20", "open"}},

		"the code takes the value":                             {[]event{shortened, planned(20, story.Planned{InState: logs, Live: short, Wanted: short})}, []string{"adopted@20"}},
		"a plan finds it back after a close":                   {[]event{shortened, call(lee.Retain(at(20), "audit", 30)), planned(30, story.Planned{InState: logs, Live: short})}, []string{"reverted@20", "open"}},
		"it is deleted, and then taken out of the code":        {[]event{call(dana.DeleteLogs(at(10), "audit")), clean(20, group), clean(30, group)}, []string{"adopted@20"}},
		"a write that changes nothing opens none":              {[]event{call(dana.Retain(at(10), "audit", 30))}, nil},
		"a critical deletion of what no state holds opens one": {[]event{call(dana.DeleteLogs(at(10), "other"))}, []string{"open"}},
		"any other opens none":                                 {[]event{call(dana.Call(at(10), "events", "DeleteRule", `{"name":"nightly"}`, ""))}, nil},

		"not a plan that will undo it":        {[]event{shortened, planned(20, story.Planned{InState: logs, Live: short})}, []string{"open"}},
		"not a plan of the call's own second": {[]event{shortened, clean(10, logs)}, []string{"open"}},
		"not an undo in the same second":      {[]event{shortened, call(lee.Retain(at(10), "audit", 30))}, []string{"open"}},
		"not the value from before an apply":  {[]event{call(infra.Retain(at(5), "audit", 60)), shortened, call(lee.Retain(at(20), "audit", 30))}, []string{"open"}},
		"not the pipeline sending it again":   {[]event{shortened, call(infra.Retain(at(20), "audit", 1))}, []string{"open"}},
		"not removing every tag": {[]event{
			call(dana.Call(at(10), "ec2", "CreateTags", `{"resourcesSet":{"items":[{"resourceId":"`+web+`"}]},"tagSet":{"items":[{"key":"a","value":"b"}]}}`, "")),
			save(15, logs, role, story.Resource("aws_security_group", "web", `{"id":"`+web+`","arn":"arn:aws:ec2:eu-west-1:111111111111:security-group/`+web+`","tags":{"team":"platform"}}`)),
			call(dana.Call(at(20), "ec2", "DeleteTags", `{"resourcesSet":{"items":[{"resourceId":"`+web+`"}]},"tagSet":{}}`, "")),
		}, []string{"open"}},
		"not a new state version":          {[]event{shortened, save(20, story.Logs("audit", "audit", 1), group, role)}, []string{"open"}},
		"not the value that a refresh saw": {[]event{shortened, save(20, story.Logs("audit", "audit", 1), group, role), call(lee.Retain(at(30), "audit", 1))}, []string{"open"}},
		"not another setting":              {[]event{shortened, tag(infra, 20)}, []string{"open"}},
		"not one change of two":            {[]event{shortened, tag(dana, 11), call(infra.Retain(at(20), "audit", 30))}, []string{"open"}},
		"not another pipeline":             {[]event{shortened, call(apps.Retain(at(20), "audit", 7))}, []string{"open"}},
		"not an earlier apply or plan":     {[]event{call(infra.Retain(at(5), "audit", 30)), clean(6, logs), shortened}, []string{"open"}},
		"not a plan of other resources":    {[]event{shortened, clean(20, group)}, []string{"open"}},
		"not a plan that is blind to it":   {[]event{policy(dana, "AttachRolePolicy", 10), planned(20, story.Planned{InState: role, Live: attached, Wanted: attached})}, []string{"open"}},
		"not making it again by hand":      {[]event{call(dana.DeleteLogs(at(10), "audit")), call(dana.CreateLogs(at(20), "audit", ""))}, []string{"open"}},
		"not its leaving the code while it exists": {[]event{
			call(dana.Call(at(10), "logs", "DeleteRetentionPolicy", `{"logGroupName":"audit"}`, "")), save(15, group, role), clean(20, group),
		}, []string{"open"}},
		"not a failed apply": {[]event{shortened, call(func() *cloudtrail.Record {
			denied := infra.Retain(at(20), "audit", 30)
			denied.ErrorCode = "AccessDenied"
			return denied
		}())}, []string{"open"}},
	} {
		t.Run(name, func(t *testing.T) { wantInAnyOrder(t, save(0, logs, group, role), c.events, c.want) })
	}
}

// wantInAnyOrder plays some events after a first, in order and then in reverse on each store, and gives the findings.
func wantInAnyOrder(t *testing.T, first event, events []event, want []string) []*finding.Finding {
	t.Helper()
	play := func(t *testing.T, s *story.Stage, events []event) []*finding.Finding {
		t.Helper()
		first(t, s)
		for _, e := range events {
			e(t, s)
		}
		if diff := cmp.Diff(want, endings(s)); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
		return s.Findings()
	}
	timely := play(t, story.New(t, inMemory(t)), events)
	late := slices.Clone(events)
	slices.Reverse(late)
	onEachStore(t, func(t *testing.T, s *story.Stage) {
		if diff := cmp.Diff(timely, play(t, s, late)); diff != "" {
			t.Errorf("(-timely +late):\n%s", diff)
		}
	})
	return timely
}

func TestALaterStateWithTheCallsValueGivesNoForecast(t *testing.T) {
	for days, want := range map[int]forecast.NextApply{1: forecast.Unknown, 30: forecast.Reverts} {
		found := wantInAnyOrder(t, save(20, story.Logs("audit", "audit", days)), []event{call(dana.Retain(at(10), "audit", 1))}, []string{"open"})
		if got := found[0].NextApply; got != want {
			t.Errorf("with %d days in the state, the next apply %s, want %s", days, got, want)
		}
	}
}

func TestAPlanOfAResourceThatHadLeftItsAddressOpensNothing(t *testing.T) {
	found := planned(385, story.Planned{InState: story.Logs("audit", "audit", 3), Live: story.Logs("audit", "audit", 1)})
	wantInAnyOrder(t, save(0, story.Logs("audit", "audit", 2)), []event{save(170, story.Logs("audit", "other", 3)), found}, nil)
}

func TestAValueThatOnlyARefreshPutInStateIsNotMerelySentAgain(t *testing.T) {
	for inState, want := range map[int]string{128: "open", 512: "open", 256: ""} {
		s := story.New(t, inMemory(t))
		v := s.Version("network", at(0), story.Resource("aws_lambda_function", "f",
			fmt.Sprintf(`{"id":"f","function_name":"f","arn":"arn:aws:lambda:eu-west-1:111111111111:function:f","memory_size":%d,"timeout":3}`, inState)))
		inCode, sent := min(inState, 256), max(inState, 256)
		instance := code.Instance{Type: "aws_lambda_function", Values: fmt.Sprintf(`{"memory_size":%d}`, inCode), Ignores: []string{"timeout"}}
		wanted.AddCode(v.Claims, &code.Code{}, code.Evaluation{Instances: map[string]code.Instance{"aws_lambda_function.f": instance}})
		if _, err := s.Index(t.Context(), v); err != nil {
			t.Fatal(err)
		}
		s.Play(dana.Call(at(10), "lambda", "UpdateFunctionConfiguration20150331v2", fmt.Sprintf(`{"functionName":"f","memorySize":%d,"timeout":9}`, sent), ""))
		if got := strings.Join(endings(s), " "); got != want {
			t.Errorf("with %d in the state, %d in the code and %d sent: got %q, want %q", inState, inCode, sent, got, want)
		}
	}
}

func TestAPlansDriftGoesToTheWholeThatALateVersionShows(t *testing.T) {
	gone := planned(30, story.Planned{InState: readAccess, Live: story.Gone})
	events := []event{save(20, appRole, readAccess), gone}
	wantInAnyOrder(t, save(0, readAccess), events, []string{"open"})

	s := story.New(t, inMemory(t))
	for _, e := range []event{save(0, readAccess), gone, events[0]} {
		e(t, s)
	}
	wantAllAlerted(t, s)
	wantAlertsIn(t, s, "#platform")
}

func TestAPlanOpensAFindingOnlyForDriftWithNoRecord(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *story.Stage) {
		s.Configure(story.Configuration + "ignore: [{name: web, addresses: ['*.web']}]")
		s.Save("network", at(0), story.Logs("audit", "audit", 30), story.Group("web", web))
		s.Play(dana.OpenPort(at(5), web, 22))
		opened := story.Resource("aws_security_group", "web", `{"id":"`+web+`","ingress":[`+
			`{"protocol":"tcp","from_port":443,"to_port":443,"cidr_blocks":["10.0.0.0/8"]},{"protocol":"tcp","from_port":22,"to_port":22,"cidr_blocks":["10.0.0.0/8"]}]}`)
		found := []story.Planned{
			{InState: story.Logs("audit", "audit", 30), Live: story.Logs("audit", "audit", 1)}, {InState: story.Group("web", web), Live: opened},
		}
		s.Submit("network", at(10), found...)
		s.Submit("network", at(20), found...)
		wantFindings(t, s, "open drift audit platform x0")
		wantAlertsIn(t, s, "#platform")

		s.Play(infra.Retain(at(30), "audit", 30))
		wantFindings(t, s, "reconciled drift audit platform x0")
	})
}

func TestARepairThatWaitsForItsWindowClosesNothing(t *testing.T) {
	const (
		large, small = `"dBInstanceClass":"db.t4g.large"`, `"dBInstanceClass":"db.t4g.small"`
		medium       = `"dBInstanceClass":"db.t4g.medium"`
		now          = `,"applyImmediately":true`
		public       = `"publiclyAccessible":true`
		password     = `"masterUserPassword":"****"`
	)
	database := func(class string) story.Instance {
		return story.Resource("aws_db_instance", "orders", `{"id":"db-ORDERS","identifier":"orders","arn":"arn:aws:rds:eu-west-1:111111111111:db:orders",`+
			`"instance_class":"`+class+`","publicly_accessible":false}`)
	}
	coded := database("db.t4g.small")
	modify := func(who story.Caller, minute float64, values, pending string) event {
		return call(who.Call(at(minute), "rds", "ModifyDBInstance", `{"dBInstanceIdentifier":"orders",`+values+`}`,
			`{"dBInstanceIdentifier":"orders","pendingModifiedValues":{`+pending+`}}`))
	}
	atOnce := modify(dana, 10, large+now, large)
	for name, c := range map[string]struct {
		events []event
		want   string
	}{
		"by the pipeline":             {[]event{atOnce, modify(infra, 20, small, small)}, "open"},
		"whose state has the drift":   {[]event{atOnce, modify(infra, 20, small, small), save(21, database("db.t4g.large"))}, "open"},
		"by hand":                     {[]event{atOnce, modify(dana, 20, small, small)}, "open"},
		"until a plan shows it":       {[]event{atOnce, modify(infra, 20, small, small), clean(30, coded)}, "plan_clean@30"},
		"unless it cancels the drift": {[]event{modify(dana, 10, large, large), modify(dana, 20, small, "")}, "reverted@20"},
		"nor does the value that it replaces": {
			[]event{atOnce, modify(infra, 20, medium, medium), modify(dana, 30, small+now, small)}, "open",
		},
		"until the pipeline applies the same at once": {
			[]event{atOnce, modify(infra, 20, small, small), modify(infra, 30, small+now, small)}, "reapplied@30",
		},
		"until the pipeline applies a new value at once": {
			[]event{atOnce, modify(infra, 20, medium, medium), modify(infra, 25, medium, medium), modify(infra, 30, medium+now, medium)}, "reapplied@30",
		},
		"unless it is a password": {
			[]event{modify(dana, 10, password+now, password), modify(infra, 20, password, password)}, "reapplied@20",
		},
		"unless only another setting waits": {
			[]event{modify(dana, 10, public, ""), modify(infra, 20, `"publiclyAccessible":false,"allocatedStorage":40`, `"allocatedStorage":40`)}, "reapplied@20",
		},
	} {
		t.Run(name, func(t *testing.T) { wantInAnyOrder(t, save(0, coded), c.events, []string{c.want}) })
	}

	tooEarly := planned(30, story.Planned{InState: coded, Live: database("db.t4g.large")})
	found := wantInAnyOrder(t, save(0, coded), []event{atOnce, modify(infra, 20, small, small), tooEarly}, []string{"open"})
	if got := found[0].Step.Action; got != forecast.AwaitRepair {
		t.Errorf("after a plan from before the window, the next step is %s", got)
	}
}
