package gate_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/gap"
	"github.com/driftledger/driftledger/internal/gate"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/store/sqlite"
	"github.com/driftledger/driftledger/internal/terraform/plan"
	"github.com/driftledger/driftledger/internal/testkit/counting"
	"github.com/driftledger/driftledger/internal/testkit/story"
)

func logs(days int) story.Instance { return story.Logs("app", "/app", days) }

// world has a state with one log group, which keeps its logs for 30 days.
type world struct {
	*story.Stage
	t     *testing.T
	store *counting.Store
}

func newWorld(t *testing.T) world {
	t.Helper()
	file, err := sqlite.Open(t.Context(), ":memory:")
	check(t, err)
	t.Cleanup(func() { check(t, file.Close()) })
	store := counting.New(file)
	w := world{story.New(t, store), t, store}
	w.Configure(story.Configuration + `automation: [{name: tidy, roles: ["arn:aws:iam::*:role/tidy"]}]`)
	w.Save("shop", story.At(0), logs(30))
	return w
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (w world) ask(planFile string) (r *gate.Result) {
	w.t.Helper()
	p, err := plan.ReadProposal(strings.NewReader(planFile), w.Now())
	check(w.t, err)
	p.State = "shop"
	used := w.store.During(func() { r, err = gate.Check(w.t.Context(), w.Ledger, w.Config, p) })
	check(w.t, err)
	if used.Written > 0 {
		w.t.Errorf("the gate wrote %d items", used.Written)
	}
	return r
}

func (w world) expect(planFile, want string) {
	w.t.Helper()
	var got []string
	for _, d := range w.ask(planFile).Drift {
		words := []string{string(d.Outcome()), d.Address, string(d.Destroys)}
		if d.Finding == nil {
			words = append(words, "no-finding")
		}
		if d.Blocks() {
			words = append(words, "blocks")
		}
		got = append(got, strings.Join(strings.Fields(strings.Join(words, " ")), " "))
	}
	if got := strings.ReplaceAll(strings.Join(got, "; "), "aws_cloudwatch_log_group.", ""); got != want {
		w.t.Errorf("got %q, want %q", got, want)
	}
}

func (w world) decide(d finding.Decision) {
	w.t.Helper()
	_, _, err := w.Ledger.Decide(w.t.Context(), w.Findings()[0].ID, d, func(_, _ string) bool { return true })
	check(w.t, err)
}

// planned is a plan of the log group, made at minute 20.
func planned(live, wanted story.Instance) string {
	return story.PlanFile(story.At(20), story.Planned{InState: logs(30), Live: live, Wanted: wanted})
}

// doing gives a plan other actions for its last change.
func doing(planFile, actions string) string {
	const key = `"actions":[`
	start := strings.LastIndex(planFile, key) + len(key)
	return planFile[:start] + actions + planFile[start+strings.IndexByte(planFile[start:], ']'):]
}

func moved(planFile string) string {
	return strings.ReplaceAll(planFile, `"aws_cloudwatch_log_group.app"`, `"aws_cloudwatch_log_group.new","previous_address":"aws_cloudwatch_log_group.app"`)
}

func TestWhatAPlanDoesToAFinding(t *testing.T) {
	for name, c := range map[string]struct{ plan, want string }{
		"the code is as it was":        {planned(logs(7), logs(30)), "overwrites app blocks"},
		"the code has the value":       {planned(logs(7), logs(7)), "keeps app"},
		"the code has a third value":   {planned(logs(7), logs(14)), "overwrites app blocks"},
		"the drift is gone":            {planned(logs(30), logs(30)), "leaves app"},
		"unrefreshed, with the value":  {planned(logs(30), logs(7)), "keeps app"},
		"changed again with no record": {planned(logs(3), logs(7)), "overwrites app blocks"},
		"moved":                        {moved(planned(logs(7), logs(30))), "overwrites new blocks"},
		"moved, with the value":        {moved(planned(logs(7), logs(7))), "keeps new"},
		"replaced":                     {doing(planned(logs(7), logs(30)), `"delete","create"`), "overwrites app replace blocks"},
		"destroyed":                    {planned(logs(7), story.Gone), "overwrites app destroy blocks"},
		"forgotten":                    {doing(planned(logs(7), story.Gone), `"forget"`), "leaves app"},
		"left out by -target":          {`{"format_version":"1.2","complete":false,"resource_changes":[]}`, "leaves app"},
		"older than the change":        {story.PlanFile(story.At(5), story.Planned{InState: logs(30)}), "leaves app"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.Play(story.Console("dana").Retain(story.At(10), "/app", 7))
			w.expect(c.plan, c.want)
		})
	}
}

func TestOnlyAChoiceToUndoPasses(t *testing.T) {
	w, reverting := newWorld(t), planned(logs(7), logs(30))
	w.Play(story.Console("dana").Retain(story.At(10), "/app", 7))
	w.decide(finding.Decision{Verb: finding.RequestException, By: "dana", Reason: "audit", Scope: finding.TheseChanges, Until: w.Now().AddDate(0, 0, 9)})
	w.decide(finding.Decision{Verb: finding.Approve, By: "omar"})
	w.expect(reverting, "overwrites app blocks")
	w.decide(finding.Decision{Verb: finding.Undo, By: "dana"})
	w.expect(reverting, "overwrites app")

	// The choice does not reach a change that nobody has seen.
	encrypted := story.Instance(strings.Replace(string(logs(7)), `"retention`, `"kms_key_id":"key","retention`, 1))
	w.expect(planned(encrypted, logs(30)), "overwrites app no-finding blocks; overwrites app")

	// Nor does it reach a newer value of the same setting.
	w.expect(planned(logs(3), logs(30)), "overwrites app blocks")
	w.expect(planned(logs(3), story.Gone), "overwrites app destroy blocks")
	w.expect(planned(logs(7), story.Gone), "overwrites app destroy")
}

func TestAPersonIsNamedOnlyForTheirValue(t *testing.T) {
	w := newWorld(t)
	w.Play(story.Console("dana").Retain(story.At(10), "/app", 7))
	named := func(days int) bool { return w.ask(planned(logs(days), logs(30))).Drift[0].Settings[0].By != nil }
	for days, want := range map[int]bool{7: true, 3: false, 30: false} {
		if got := named(days); got != want {
			t.Errorf("with %d days in AWS, named is %t", days, got)
		}
	}
	w.Submit("shop", story.At(15), story.Planned{InState: logs(30), Live: logs(3)})
	if named(3) {
		t.Error("dana is named for a value that only a submitted plan showed")
	}
}

// creating adds a new instance to a plan.
func creating(planFile, typ, after string) string {
	const key = `"resource_changes":[`
	return strings.Replace(planFile, key, fmt.Sprintf(`%s{"address":"%s.new","mode":"managed","change":{"actions":["create"],"after":%s}},`, key, typ, after), 1)
}

func TestNewInstances(t *testing.T) {
	const readOnly = "arn:aws:iam::aws:policy/ReadOnlyAccess"
	policy := func(effect string) string {
		return `{"Version":"2012-10-17","Statement":[{"Effect":"` + effect + `","Action":"s3:*","Principal":"*","Resource":"arn:aws:s3:::b/*"}]}`
	}
	bucket := story.Resource("aws_s3_bucket", "b", `{"id":"b","bucket":"b","arn":"arn:aws:s3:::b","policy":""}`)
	role := story.Resource("aws_iam_role", "r", `{"id":"r","name":"r","arn":"arn:aws:iam::`+story.Account+`:role/r","managed_policy_arns":[]}`)
	liveBucket := story.Instance(strings.Replace(string(bucket), `"policy":""`, fmt.Sprintf(`"policy":%q`, policy("Deny")), 1))
	liveRole := story.Instance(strings.Replace(string(role), `"managed_policy_arns":[]`, `"managed_policy_arns":["`+readOnly+`"]`, 1))
	dana := story.Console("dana")

	w := newWorld(t)
	w.Save("shop", story.At(1), bucket)
	w.Play(dana.Call(story.At(10), "s3", "PutBucketPolicy", `{"bucketName":"b","bucketPolicy":`+policy("Deny")+`}`, ""))
	base := story.PlanFile(story.At(20), story.Planned{InState: bucket, Live: liveBucket, Wanted: liveBucket})
	withPolicy := func(name, effect string) string {
		return creating(base, "aws_s3_bucket_policy", fmt.Sprintf(`{"bucket":%q,"policy":%q}`, name, policy(effect)))
	}
	w.expect(withPolicy("b", "Allow"), "overwrites aws_s3_bucket.b blocks")
	w.expect(withPolicy("b", "Deny"), "keeps aws_s3_bucket.b")
	if w.ask(withPolicy("other", "Allow")).Blocking() > 0 {
		t.Error("another bucket's policy blocks")
	}

	w = newWorld(t)
	w.Save("shop", story.At(1), role)
	w.Play(dana.Call(story.At(10), "iam", "AttachRolePolicy", `{"roleName":"r","policyArn":"`+readOnly+`"}`, ""))
	base = story.PlanFile(story.At(20), story.Planned{InState: role, Live: liveRole, Wanted: liveRole})
	const exclusive = "aws_iam_role_policy_attachments_exclusive"
	w.expect(creating(base, exclusive, `{"role_name":"r","policy_arns":[]}`), "overwrites aws_iam_role.r blocks")
	w.expect(creating(base, exclusive, `{"role_name":"r","policy_arns":["`+readOnly+`"]}`), "keeps aws_iam_role.r")
	unknownMembers := `{"role_name":"r"},"after_unknown":{"policy_arns":true}`
	w.expect(creating(base, exclusive, unknownMembers), "overwrites aws_iam_role.r blocks")
	if w.ask(creating(base, "aws_iam_user_policy_attachments_exclusive", `{"user_name":"r","policy_arns":[]}`)).Blocking() > 0 {
		t.Error("the list of a user of the same name blocks")
	}

	w = newWorld(t)
	group := story.Group("web", "sg-0123456789abcdef0")
	w.Save("shop", story.At(1), group)
	w.Play(dana.OpenPort(story.At(10), "sg-0123456789abcdef0", 22))
	base = story.PlanFile(story.At(5), story.Planned{InState: group})
	w.expect(creating(base, "aws_vpc_security_group_rules_exclusive", `{"security_group_id":"sg-0123456789abcdef0","ingress_rule_ids":[],"egress_rule_ids":[]}`),
		"overwrites aws_security_group.web blocks")
}

func TestSecretMapWithNoFinding(t *testing.T) {
	function := func(variables string) story.Instance {
		return story.Resource("aws_lambda_function", "f", `{"id":"f","function_name":"f","environment":[{"variables":`+variables+`}]}`)
	}
	w := newWorld(t)
	w.Save("shop", story.At(1), function(`{"A":"1"}`))
	wanting := func(variables string) string {
		return story.PlanFile(story.At(20), story.Planned{InState: function(`{"A":"1"}`), Live: function(`{"A":"2"}`), Wanted: function(variables)})
	}
	w.expect(wanting(`{"A":"2","B":"new"}`), "")
	w.expect(wanting(`{"A":"1","B":"new"}`), "overwrites aws_lambda_function.f no-finding blocks")
	w.expect(wanting(`null`), "overwrites aws_lambda_function.f no-finding blocks")
}

func TestLoggingOff(t *testing.T) {
	w, clean := newWorld(t), planned(logs(30), logs(30))
	w.Play(story.Console("dana").Call(story.At(10), "cloudtrail", "StopLogging", `{"name":"main"}`, ""))
	gaps := w.ask(clean).Records.Gaps
	if len(gaps) != 1 || gaps[0].Cause != gap.LoggingOff || !gaps[0].Since.Equal(story.At(10)) {
		t.Errorf("got %+v, want a gap from when the trail stopped", gaps)
	}
	w.Play(story.Console("dana").Call(story.At(12), "cloudtrail", "StartLogging", `{"name":"main"}`, ""))
	if gaps := w.ask(clean).Records.Gaps; len(gaps) != 1 || !gaps[0].Until.Equal(story.At(12)) {
		t.Errorf("got %+v, want the gap to end when the trail started", gaps)
	}
	w.Save("shop", story.At(15), logs(30), story.Logs("other", "/other", 7))
	if gaps := w.ask(clean).Records.Gaps; len(gaps) > 0 {
		t.Errorf("got %+v, though the state was written since", gaps)
	}
}

func TestDriftWithNoFinding(t *testing.T) {
	w := newWorld(t)
	w.expect(planned(logs(30), logs(14)), "")
	w.expect(planned(story.Gone, logs(30)), "overwrites app no-finding blocks")
	w.expect(planned(logs(7), logs(30)), "overwrites app no-finding blocks")
	w.expect(planned(logs(7), story.Gone), "overwrites app destroy no-finding blocks")
	w.expect(doing(planned(logs(7), story.Gone), `"forget"`), "")
	w.expect(planned(logs(30), story.Gone), "")

	w.Play(story.Caller{Role: "tidy", Session: "nightly", Key: "ASIATIDY", Agent: "Boto3/1.0"}.Retain(story.At(10), "/app", 7))
	w.expect(planned(logs(7), logs(30)), "overwrites app no-finding")
	w.expect(planned(logs(7), story.Gone), "overwrites app destroy no-finding")
	w.expect(planned(logs(3), logs(30)), "overwrites app no-finding blocks")

	w.Play(story.Console("dana").Retain(story.At(11), "/app", 1))
	w.decide(finding.Decision{Verb: finding.Close, By: "omar", Reason: "fine"})
	w.expect(planned(logs(1), logs(30)), "overwrites app no-finding blocks")
}

func TestSecretWithoutItsCode(t *testing.T) {
	parameter := func(value string) story.Instance {
		return story.Resource("aws_ssm_parameter", "key", fmt.Sprintf(
			`{"id":"/key","name":"/key","arn":"arn:aws:ssm:%s:%s:parameter/key","value":%q}`, story.Region, story.Account, value))
	}
	w := newWorld(t)
	w.Save("shop", story.At(1), parameter("old"))
	w.Play(story.Console("dana").Call(story.At(10), "ssm", "PutParameter", `{"name":"/key","value":"new","overwrite":true}`, `{}`))
	asked := story.Planned{InState: parameter("old"), Live: parameter("new")}
	w.expect(story.PlanFile(story.At(20), asked), "overwrites aws_ssm_parameter.key blocks")
	asked.Wanted = asked.Live
	w.expect(story.PlanFile(story.At(20), asked), "leaves aws_ssm_parameter.key") // it may as well be under ignore_changes
}

func TestUnmanagedResource(t *testing.T) {
	w := newWorld(t)
	w.Play(story.Console("dana").CreateLogs(story.At(10), "/incident", "payments"))
	w.expect(planned(logs(30), logs(30)), "leaves")
	w.expect(story.PlanFile(story.At(20), story.Planned{InState: logs(30)}, story.Planned{InState: story.Logs("incident", "/incident", 0)}), "keeps incident")
}

func TestStaleRecordsAndGaps(t *testing.T) {
	w, clean := newWorld(t), planned(logs(30), logs(30))
	if r := w.ask(clean).Records; !r.Stale {
		t.Errorf("a ledger with no change and no sweep is not stale: %+v", r)
	}
	if gaps := w.ask(clean).Records.Gaps; len(gaps) != 1 || gaps[0].Account != story.Account {
		t.Errorf("got %+v, want a gap for the account, of which nothing was read", gaps)
	}
	for at := story.At(0); at.Before(w.Now()); at = at.AddDate(0, 0, 1) {
		check(t, gap.Note(t.Context(), w.Ledger, gap.Watch{SourceDay: gap.SourceDay{Account: story.Account, Region: story.Region, Day: at.Format(time.DateOnly)}}))
	}
	silences := []gap.TrailGap{{From: story.At(-900), To: story.At(-400)}, {From: story.At(60), To: story.At(600)}}
	for _, region := range []string{story.Region, "ap-south-1"} {
		mark := gap.SweepMark{Account: story.Account, Region: region, Folder: region, Watermark: w.Now(), NewestFile: w.Now(), Gaps: silences}
		check(t, gap.AdvanceSweep(t.Context(), w.store, mark))
		day := gap.SourceDay{Account: story.Account, Region: region, Day: w.Now().Format(time.DateOnly)}
		check(t, gap.NoteDrops(t.Context(), w.store, gap.SweptPart{SourceDay: day}, 3))
	}
	want := []gap.Gap{{Account: story.Account, Region: story.Region, Since: story.At(60), Until: story.At(600), Cause: gap.Unread}}
	if r := w.ask(clean).Records; r.Stale || !slices.Equal(r.Gaps, want) || len(r.Dropped) != 1 {
		t.Errorf("got %+v, want only the drops and the gap of the state's region since it was written", r)
	}

	stalledAt := w.Now()
	w.Clock = stalledAt.Add(2 * time.Hour)
	want = append(want, gap.Gap{Account: story.Account, Region: story.Region, Since: stalledAt, Until: w.Clock, Cause: gap.Unread})
	if r := w.ask(clean).Records; !r.Stale || !slices.Equal(r.Gaps, want) {
		t.Errorf("after the sweep stalled, got %+v, want %+v", r, want)
	}
}

func TestAnotherAccountsRecordsDoNotMakeAStateFresh(t *testing.T) {
	w, clean := newWorld(t), planned(logs(30), logs(30))
	w.Clock = story.At(15)
	elsewhere := story.Console("dana").CreateLogs(story.At(10), "/elsewhere", "payments")
	elsewhere.Recipient = "999999999999"
	w.Play(elsewhere)
	if r := w.ask(clean).Records; !r.Stale || !slices.Equal(r.StaleAccounts, []string{story.Account}) {
		t.Errorf("with a change in another account only, got %+v", r)
	}
	w.Play(story.Console("dana").CreateLogs(story.At(11), "/here", "payments"))
	if r := w.ask(clean).Records; r.Stale {
		t.Errorf("with a change in the state's account, got %+v", r)
	}
}

func TestAStateThatCouldNotBeReadIsSaidToBe(t *testing.T) {
	w, clean := newWorld(t), planned(logs(30), logs(30))
	for _, state := range []string{"network", "shop"} {
		if err := w.Ledger.NoteUnread(t.Context(), ledger.Unread{State: state, Error: "denied"}); err != nil {
			t.Fatal(err)
		}
		if got := w.ask(clean).Records.StateUnread; got != (state == "shop") {
			t.Errorf("once %s is unread: got %t", state, got)
		}
	}
}
