package ingest_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/change/wanted"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/terraform/code"
	"github.com/driftledger/driftledger/internal/terraform/plan"
	"github.com/driftledger/driftledger/internal/testkit/story"
)

// These stories have a state and code that disagree: a refresh has taken drift in, or the code is yet to be applied.

// roleWith is appRole with more attributes, which start with a comma.
func roleWith(label string, seconds int, more string) story.Instance {
	return story.Resource("aws_iam_role", label,
		fmt.Sprintf(`{"id":"app","name":"app","arn":"arn:aws:iam::111111111111:role/app","max_session_duration":%d%s}`, seconds, more))
}

var (
	bareRole    = roleWith("app", 3600, `,"managed_policy_arns":[]`)
	listingRole = roleWith("app", 3600, `,"managed_policy_arns":["`+readOnlyAccess+`"]`)
)

func onlyPolicies(arns string) story.Instance {
	return story.Resource("aws_iam_role_policy_attachments_exclusive", "app", `{"role_name":"app","policy_arns":[`+arns+`]}`)
}

type instances = []story.Instance

// saveWithCode is a version of a state, whose code has the attributes of some instances as its arguments.
func saveWithCode(state string, minute float64, inState, inCode instances) event {
	return func(t *testing.T, s *story.Stage) {
		t.Helper()
		evaluation := code.Evaluation{Instances: map[string]code.Instance{}}
		for _, instance := range inCode {
			block := gjson.GetMany(string(instance), "type", "name", "instances.0.attributes")
			evaluation.Instances[block[0].Str+"."+block[1].Str] = code.Instance{Type: block[0].Str, Values: block[2].Raw}
		}
		v := s.Version(state, at(minute), inState...)
		v.Unapplied = wanted.AddCode(v.Claims, &code.Code{}, evaluation)
		if _, err := s.Index(t.Context(), v); err != nil {
			t.Fatal(err)
		}
	}
}

// applied is a version that has just what its code does.
func applied(state string, minute float64, all ...story.Instance) event {
	return saveWithCode(state, minute, all, all)
}

// plannedWithReadAccess is a plan of a role, with a change and a refresh's finding for readAccess. Either action may be empty.
func plannedWithReadAccess(minute float64, role story.Instance, found, action string) event {
	return func(t *testing.T, s *story.Stage) {
		t.Helper()
		file := story.PlanFile(at(minute), story.Planned{InState: role})
		values := `{"role":"app","policy_arn":"` + readOnlyAccess + `"}`
		sides := map[string]string{"create": `"before":null,"after":` + values, "delete": `"after":null,"before":` + values}
		for list, action := range map[string]string{`"resource_drift":[`: found, `"resource_changes":[`: action} {
			if action != "" {
				entry := fmt.Sprintf(`{"address":"aws_iam_role_policy_attachment.read","mode":"managed","change":{"actions":[%q],%s}},`, action, sides[action])
				file = strings.Replace(strings.Replace(file, list, list+entry, 1), ",]", "]", 1)
			}
		}
		p, err := plan.Read(strings.NewReader(file), "network", time.Time{})
		if err == nil {
			_, err = s.Plan(t.Context(), p, s.Now())
		}
		if err != nil {
			t.Fatal(err)
		}
	}
}

func closeByHand(t *testing.T, s *story.Stage, minute float64) {
	t.Helper()
	s.Clock = at(minute)
	all := s.Findings()
	decision := finding.Decision{Verb: finding.Close, By: "lee@example.com", Reason: "agreed with the owner", Via: "cli"}
	if _, _, err := s.Ledger.Decide(t.Context(), all[len(all)-1].ID, decision, func(_, _ string) bool { return true }); err != nil {
		t.Fatal(err)
	}
	s.Clock = at(1000)
}

func TestWhatClosesTheDriftOfAPart(t *testing.T) {
	attach := func(minute float64) event { return readAccessByHand("AttachRolePolicy", minute) }
	detach := func(minute float64) event { return readAccessByHand("DetachRolePolicy", minute) }
	bare, withPart := saveWithCode("network", 0, instances{bareRole}, instances{appRole}), applied("network", 0, appRole, readAccess)
	awaited := saveWithCode("network", 100, instances{listingRole}, instances{appRole, readAccess})
	listed := onlyPolicies(`"` + readOnlyAccess + `"`)

	for name, c := range map[string]struct {
		first  event
		events []event
		want   []string
	}{
		"not putting back one that only the state lists": {
			saveWithCode("network", 0, instances{listingRole}, instances{appRole}), []event{detach(10), attach(20)}, []string{"open"},
		},
		"not removing one that the code has since gained": {bare, []event{attach(10), awaited, detach(200)}, []string{"open"}},
		"the code dropping that one again": {
			bare, []event{attach(10), awaited, detach(200), saveWithCode("network", 300, instances{bareRole}, instances{appRole})}, []string{"adopted@300"},
		},
		"not its leaving the code together with its whole": {withPart, []event{detach(10), applied("network", 100)}, []string{"open"}},
		"not a refresh of the list that has it": {
			applied("network", 0, appRole, listed),
			[]event{detach(10), saveWithCode("network", 100, instances{appRole, onlyPolicies("")}, instances{appRole, listed})}, []string{"open"},
		},
		"not putting back one that a plan showed the code to have dropped": {
			withPart, []event{plannedWithReadAccess(10, appRole, "delete", ""), attach(20)}, []string{"open"},
		},
	} {
		t.Run(name, func(t *testing.T) { wantInAnyOrder(t, c.first, c.events, c.want) })
	}
}

func setDuration(minute float64, seconds int) event {
	return call(dana.Call(at(minute), "iam", "UpdateRole", fmt.Sprintf(`{"roleName":"app","maxSessionDuration":%d}`, seconds), ""))
}

func TestPuttingBackAValueThatTheCodeHasLeftIsNoRepair(t *testing.T) {
	longer := roleWith("app", 7200, "")
	recoded := saveWithCode("network", 100, instances{appRole}, instances{longer})

	for name, c := range map[string]struct {
		events []event
		want   []string
	}{
		"the code changes after the drift":  {[]event{setDuration(10, 7200), recoded, setDuration(200, 3600)}, []string{"open"}},
		"the code changes before the drift": {[]event{recoded, setDuration(190, 9000), setDuration(200, 3600)}, []string{"open"}},
		"the code goes back too": {
			[]event{setDuration(10, 7200), recoded, setDuration(200, 3600), applied("network", 300, appRole)}, []string{"reverted@300"},
		},
		"a write that changes nothing still opens none": {[]event{recoded, setDuration(200, 3600)}, nil},
	} {
		t.Run(name, func(t *testing.T) { wantInAnyOrder(t, applied("network", 0, appRole), c.events, c.want) })
	}
}

func TestACleanPlanShowsWhatIsWantedWhereAStateAndItsCodeDisagree(t *testing.T) {
	longer := roleWith("app", 7200, "")
	absorbed, adopted := saveWithCode("network", 100, instances{longer}, instances{appRole}), clean(150, longer)

	for name, c := range map[string]struct {
		events []event
		want   []string
	}{
		"the old value is then drift":    {[]event{absorbed, adopted, setDuration(200, 3600)}, []string{"open"}},
		"the new value is then a repair": {[]event{absorbed, adopted, setDuration(190, 9000), setDuration(200, 7200)}, []string{"reverted@200"}},
		"with no plan the old one holds": {[]event{absorbed, setDuration(200, 3600)}, nil},
	} {
		t.Run(name, func(t *testing.T) { wantInAnyOrder(t, applied("network", 0, appRole), c.events, c.want) })
	}
}

func TestAPlanFindsDriftThatARefreshTookIntoState(t *testing.T) {
	longer, moved, movedLonger := roleWith("app", 7200, ""), roleWith("moved", 3600, ""), roleWith("moved", 7200, "")
	absorbed := saveWithCode("network", 100, instances{longer}, instances{appRole})
	undoes := planned(200, story.Planned{InState: longer, Wanted: appRole})
	lengthen := call(infra.Call(at(99), "iam", "UpdateRole", `{"roleName":"app","maxSessionDuration":7200}`, ""))
	lost := saveWithCode("network", 100, instances{appRole}, instances{appRole, readAccess})
	remakes := plannedWithReadAccess(200, bareRole, "", "create")

	for name, c := range map[string]struct {
		events []event
		want   []string
	}{
		"an argument": {[]event{absorbed, undoes}, []string{"open"}},
		"at a new address": {[]event{
			saveWithCode("network", 100, instances{movedLonger, readAccess}, instances{moved, readAccess}),
			planned(200, story.Planned{InState: movedLonger, Wanted: moved}, story.Planned{InState: readAccess}),
		}, []string{"open"}},
		"a deleted part": {[]event{lost, remakes}, []string{"open"}},

		"not a new value in the code":         {[]event{planned(200, story.Planned{InState: appRole, Wanted: longer})}, nil},
		"not code that goes back":             {[]event{applied("network", 100, longer), undoes}, nil},
		"not what a plan showed to be wanted": {[]event{absorbed, clean(150, longer), undoes}, nil},
		"not what the pipeline wrote":         {[]event{lengthen, absorbed, undoes}, nil},
		"not a version that was not indexed":  {[]event{undoes}, nil},
		"not a part that is there again":      {[]event{lost, plannedWithReadAccess(200, listingRole, "", "create")}, nil},
		"not a part that the code takes back": {[]event{applied("network", 100, appRole), remakes}, nil},
	} {
		t.Run(name, func(t *testing.T) { wantInAnyOrder(t, applied("network", 0, appRole, readAccess), c.events, c.want) })
	}
}

func TestAPlanToDestroyAPartTakesBackACloseByHand(t *testing.T) {
	s := story.New(t, inMemory(t))
	for _, e := range []event{
		applied("network", 0, appRole, readAccess), readAccessByHand("DetachRolePolicy", 10), clean(20, appRole), readAccessByHand("AttachRolePolicy", 30),
	} {
		e(t, s)
	}
	closeByHand(t, s, 40)
	plannedWithReadAccess(50, appRole, "", "delete")(t, s)
	wantEndings(t, s, "adopted@20 open")
}

func TestAFindingThatOpensAgainStillFollowsWhatWasRepaired(t *testing.T) {
	s := story.New(t, inMemory(t))
	tagged := func(seconds int, team string) story.Instance {
		return roleWith("app", seconds, `,"tags":{"team":"`+team+`"}`)
	}
	tag := func(minute float64, team string) {
		s.Play(dana.Call(at(minute), "iam", "TagRole", `{"roleName":"app","tags":[{"key":"team","value":"`+team+`"}]}`, ""))
	}
	s.Save("network", at(0), tagged(3600, "a"))
	s.Play(dana.Call(at(10), "iam", "UpdateRole", `{"roleName":"app","maxSessionDuration":7200}`, ""))
	tag(11, "b")
	s.Save("network", at(50), tagged(7200, "b"))
	tag(60, "a")
	closeByHand(t, s, 70)
	s.Submit("network", at(80), story.Planned{InState: tagged(7200, "b"), Live: tagged(7200, "a"), Wanted: tagged(3600, "a")})
	// The code takes the duration, and the tag has drifted again with no record.
	s.Submit("network", at(90), story.Planned{InState: tagged(7200, "b"), Wanted: tagged(7200, "a")})
	wantEndings(t, s, "open")
}

func TestAPartIsNotInANewStateBeforeItsWholeIs(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *story.Stage) {
		s.Save("network", at(0), appRole)
		readAccessByHand("AttachRolePolicy", 10)(t, s)
		s.Save("shop", at(100), appRole, readAccess)
		wantChanges(t, s, "console AttachRolePolicy network:aws_iam_role.app platform")
	})
}

func TestAResourceIsMadeByTheStateThatHadItFirst(t *testing.T) {
	events := []event{
		call(dana.Call(at(10), "ec2", "DeleteSecurityGroup", `{"groupId":"`+web+`"}`, "")),
		call(infra.Call(at(20), "ec2", "CreateSecurityGroup", `{"groupName":"web"}`, `{"groupId":"`+db+`"}`)),
		save(22, story.Group("web", db)),
		applied("shop", 100, story.Group("web", db)),
	}
	wantInAnyOrder(t, save(0, story.Group("web", web)), events, []string{"reapplied@20"})
}
