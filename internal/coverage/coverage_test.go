package coverage_test

import (
	"fmt"
	"iter"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/driftledger/driftledger/internal/coverage"
	"github.com/driftledger/driftledger/internal/coverage/inventory"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/terraform/setting"
	"github.com/driftledger/driftledger/internal/testkit/storetest"
	"github.com/driftledger/driftledger/internal/testkit/story"
)

const (
	here  = story.Region + ":" + story.Account + ":"
	ec2   = "arn:aws:ec2:" + here
	logs  = "arn:aws:logs:" + here + "log-group:"
	iam   = "arn:aws:iam::" + story.Account + ":"
	group = "sg-0123456789abcdef0"
)

func listing(arns ...string) *inventory.Inventory {
	inv := &inventory.Inventory{Source: inventory.ResourceExplorer}
	for _, arn := range arns {
		inv.Add(inventory.Resource{ARN: arn})
	}
	return inv
}

func all[T any](list coverage.List[T]) []T { return slices.Collect(iter.Seq[T](list)) }

func measure(t *testing.T, s *story.Stage, inv *inventory.Inventory) *coverage.Result {
	t.Helper()
	r, err := coverage.Measure(t.Context(), s.Ledger, s.Config, inv, s.Clock)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestClasses(t *testing.T) {
	s := story.New(t, storetest.SQLite(t))
	s.Save("network", story.At(0), story.Logs("app", "app", 7),
		story.Resource("aws_instance", "web", `{"id":"i-0123456789abcdef0","root_block_device":[{"volume_id":"vol-0123456789abcdef0"}]}`),
		story.Resource("aws_elasticache_replication_group", "carts", `{"id":"carts","member_clusters":["carts-001"]}`),
		story.Resource("awscc_ecr_repository", "web", `{"id":"web","repository_name":"web"}`),
		story.Resource("aws_iam_role", "ci", `{"id":"ci","name":"ci"}`),
		story.Resource("aws_lambda_function", "f", `{"id":"f","function_name":"f","arn":"arn:aws:lambda:`+here+`function:f"}`))
	for arn, want := range map[string]coverage.Class{
		logs + "app:*": coverage.Managed,
		"arn:aws:logs:us-west-2:" + story.Account + ":log-group:app": coverage.Unmanaged,
		"arn:aws:sqs:" + here + "app":                                coverage.Unmanaged,
		ec2 + "instance/i-0123456789abcdef0":                         coverage.Managed,
		ec2 + "volume/vol-0123456789abcdef0":                         coverage.Child,
		ec2 + "volume/vol-0fffffffffffffff0":                         coverage.Unmanaged,
		"arn:aws:elasticache:" + here + "cluster:carts-001":          coverage.Child,
		"arn:aws:elasticache:" + here + "user:carts-001":             coverage.Unmanaged,
		"arn:aws:ecr:" + here + "repository/web":                     coverage.Managed,
		iam + "role/team/ci":                                         coverage.Managed,
		iam + "user/ci":                                              coverage.Unmanaged,
		iam + "role/aws-service-role/x/AWSServiceRoleForX":           coverage.AWSDefault,
		iam + "role/aws-controltower-AdministratorExecutionRole":     coverage.OtherTool,
		"arn:aws:iam::aws:policy/ReadOnlyAccess":                     coverage.AWSDefault,
		"arn:aws:rds:" + here + "pg:default.postgres16":              coverage.AWSDefault,
		"arn:aws:rds:" + here + "pg:defaults-of-ours":                coverage.Unmanaged,
		"arn:aws:lambda:" + here + "function:f:3":                    coverage.Child,
		logs + "/aws/lambda/f":                                       coverage.Child,
		logs + "/aws/lambda/g":                                       coverage.Unmanaged,
	} {
		if got := all(measure(t, s, listing(arn)).Resources())[0]; got.Class != want || got.Reason == "" {
			t.Errorf("%s is %s (%s), want %s", arn, got.Class, got.Reason, want)
		}
	}
}

func TestFindingsAndCreators(t *testing.T) {
	s := story.New(t, storetest.SQLite(t))
	s.Save("network", story.At(0), story.Group("web", group), story.Logs("app", "app", 7))
	dana := story.Console("dana@example.com")
	s.Play(dana.OpenPort(story.At(5), group, 22), dana.CreateLogs(story.At(6), "scratch", ""))
	r := measure(t, s, listing(ec2+"security-group/"+group, logs+"app", logs+"scratch", "arn:aws:iam::999999999999:role/x"))
	if *r.Total.Coverage != 0.5 || *r.Total.Effective != 0.25 {
		t.Errorf("coverage is %v and %v, want 0.5 and 0.25", *r.Total.Coverage, *r.Total.Effective)
	}
	ranked := all(r.Ranked())
	if len(ranked) != 2 || ranked[0].Service != "iam" || ranked[1].Creator != "dana@example.com" || !ranked[1].Created.Equal(story.At(6)) {
		t.Errorf("ranked: %+v", ranked)
	}
	if len(r.Places) != 2 || r.Places[0].Ungoverned != "" || r.Places[1].Ungoverned != "no state and no events" {
		t.Errorf("places: %+v", r.Places)
	}
}

func TestDisagreements(t *testing.T) {
	s := story.New(t, storetest.SQLite(t))
	s.Save("network", story.At(0), story.Logs("app", "app", 7), story.Logs("old", "old", 7), story.Group("unseen_kind", group),
		story.Resource("aws_sns_topic_subscription", "unseen_kind", `{"arn":"arn:aws:sns:`+here+`news:8a21d249-4329-4871-acc6-7be709c6ea7f"}`))
	s.Clock = story.At(0).AddDate(0, 4, 0)
	shop := s.Version("shop", s.Clock, story.Logs("app", "app", 7), story.Logs("b", "b", 7))
	shop.Claims[0].Code = &setting.Code{}
	if _, err := s.Index(t.Context(), shop); err != nil {
		t.Fatal(err)
	}
	inv, usual := listing("arn:aws:sns:"+here+"news"), map[string]string{"owner": "a", "environment": "production", "application": "x"}
	inv.Add(inventory.Resource{ARN: logs + "app", Tags: usual})
	inv.Add(inventory.Resource{ARN: logs + "b", Tags: usual})
	inv.Add(inventory.Resource{ARN: logs + "c", Tags: map[string]string{"owner": "b", "Env": "prod"}})
	want := map[coverage.Kind]int{coverage.Gone: 1, coverage.TwoStates: 1, coverage.NoCode: 1, coverage.StaleState: 1, coverage.MissingTags: 1, coverage.TagSpelling: 1}
	if r := measure(t, s, inv); !maps.Equal(r.Disagreed, want) {
		t.Errorf("want one of each kind, got %+v", all(r.Disagreements()))
	}
	inv.Partial = "it has a next page"
	if n := measure(t, s, inv).Disagreed[coverage.Gone]; n != 0 {
		t.Errorf("a partial inventory calls %d gone", n)
	}
}

func TestSnapshotsAreDailyAndBounded(t *testing.T) {
	s := story.New(t, storetest.SQLite(t))
	var arns []string
	for i := range 5000 {
		arns = append(arns, fmt.Sprintf("arn:aws:iam::%012d:role/x", i))
	}
	snapshot := measure(t, s, listing(arns...)).Snapshot
	for _, hours := range []time.Duration{24, 0, 1, -24} {
		snapshot.Time = story.At(0).Add(hours * time.Hour)
		if err := coverage.Save(t.Context(), s.Ledger, snapshot); err != nil {
			t.Fatal(err)
		}
	}
	got, err := coverage.Snapshots(t.Context(), s.Ledger, story.At(0))
	if err != nil || len(got) != 2 {
		t.Fatalf("got %d snapshots and %v, want 2", len(got), err)
	}
	if first := got[0]; !first.Time.Equal(story.At(60)) || !first.Trimmed || first.Total.Unmanaged != 5000 {
		t.Errorf("the first is of %v, trimmed %v, with %+v", first.Time, first.Trimmed, first.Total)
	}
}

func TestAnExceptedResourceIsNotFreeOfDrift(t *testing.T) {
	s := story.New(t, storetest.SQLite(t))
	s.Save("network", story.At(0), story.Group("web", group))
	s.Play(story.Console("dana@example.com").OpenPort(story.At(5), group, 22))
	for _, d := range []finding.Decision{
		{Verb: finding.RequestException, By: "omar", Reason: "agreed", Until: s.Clock.AddDate(0, 0, 7)},
		{Verb: finding.Approve, By: "lee"},
	} {
		if _, _, err := s.Ledger.Decide(t.Context(), s.Findings()[0].ID, d, func(_, _ string) bool { return true }); err != nil {
			t.Fatal(err)
		}
	}
	if r := measure(t, s, listing(ec2+"security-group/"+group)); *r.Total.Effective != 0 {
		t.Errorf("effective coverage is %v, want 0", *r.Total.Effective)
	}
}

func TestWhatTheInventoryLacksAndNobodyOwnsIsNamed(t *testing.T) {
	s := story.New(t, storetest.SQLite(t))
	s.Save("network", story.At(0), story.Logs("app", "app", 7),
		story.Resource("aws_iam_role", "far", `{"id":"far","name":"far","arn":"arn:aws:iam::333333333333:role/far"}`))
	r := measure(t, s, listing(logs+"app", logs+"scratch"))
	if want := map[string]int{"333333333333": 1}; !maps.Equal(r.Unlisted, want) {
		t.Errorf("the inventory lacks %v, want %v", r.Unlisted, want)
	}
	if r.Unowned.Managed != 0 || r.Unowned.Unmanaged != 1 {
		t.Errorf("with no clear owner: %+v, want only the unmanaged one", r.Unowned)
	}
}
