package ingest_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/driftledger/driftledger/internal/change/forecast"
	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/outbox"
	"github.com/driftledger/driftledger/internal/store"
	"github.com/driftledger/driftledger/internal/testkit/counting"
	"github.com/driftledger/driftledger/internal/testkit/storetest"
	"github.com/driftledger/driftledger/internal/testkit/story"
)

const api = "a1b2c3d4e5"

// hotRecords edits one log group and puts it back, over and over.
func hotRecords(n int) []*cloudtrail.Record {
	records := make([]*cloudtrail.Record, n)
	for i := range records {
		records[i] = dana.Retain(at(10+float64(i)/2), "orders", []int{1, 30}[i%2])
	}
	return records
}

var orders = map[string]func([]*cloudtrail.Record){
	"oldest first": func([]*cloudtrail.Record) {},
	"newest first": slices.Reverse[[]*cloudtrail.Record],
	"shuffled": func(r []*cloudtrail.Record) {
		rand.New(rand.NewPCG(1, 2)).Shuffle(len(r), func(i, j int) { r[i], r[j] = r[j], r[i] })
	},
}

// played plays records so many at a time.
func played(tb testing.TB, db store.Store, records []*cloudtrail.Record, batch int) *story.Stage {
	s := story.New(tb, db)
	s.Save("shop", at(0), story.Logs("orders", "orders", 30))
	for some := range slices.Chunk(records, batch) {
		s.Play(some...)
	}
	return s
}

func TestAHotResourceCostsTheSameInAnyOrder(t *testing.T) {
	const edits = 601
	var want []*finding.Finding
	for _, name := range []string{"oldest first", "newest first", "shuffled"} {
		records, db := hotRecords(edits), counting.New(storetest.SQLite(t))
		orders[name](records)
		var s *story.Stage
		usage := db.During(func() {
			s = played(t, db, records, 20)
			s.CatchUp()
		})
		if usage.Read > 10*edits {
			t.Errorf("%s: read %d items for %d edits", name, usage.Read, edits)
		}
		if want == nil {
			want = s.Findings()
		}
		if diff := cmp.Diff(want, s.Findings()); diff != "" || len(want) != edits/2+1 {
			t.Errorf("%s: %d findings (-want +got):\n%s", name, len(want), diff)
		}
		if queued, _, err := s.Ledger.Outbox(outbox.Slack).Backlog(t.Context()); queued != edits || err != nil {
			t.Errorf("%s: %d alerts are queued, error %v", name, queued, err)
		}
	}
}

func TestAnotherWriterMakesTheReplaysThatWerePutOff(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db store.Store) {
		records := hotRecords(141)
		s := played(t, db, records[2:], len(records))
		s.Play(records[:2]...)
		if got := len(s.Findings()); got != 70 {
			t.Fatalf("before the replay: got %d findings, want 70", got)
		}
		story.New(t, db).CatchUp()
		if got := len(s.Findings()); got != 71 {
			t.Errorf("got %d findings, want 71", got)
		}
	})
}

func TestALiveChangeDoesNotWaitForAReplayThatWasPutOff(t *testing.T) {
	records := hotRecords(140)
	s := played(t, storetest.SQLite(t), records[2:], len(records))
	s.Play(records[:2]...)
	s.Play(dana.Retain(s.Clock.Add(-time.Minute), "orders", 1))
	if found := s.Findings(); len(found) != 71 || found[70].Status != finding.Open {
		t.Errorf("got %d findings, want 71, the last of them open", len(found))
	}
}

func TestARecordFromTheFutureForcesNoReplay(t *testing.T) {
	records := hotRecords(140)
	s := played(t, storetest.SQLite(t), records[2:], len(records))
	s.Play(records[:2]...)
	s.Play(dana.Retain(s.Clock.Add(24*time.Hour), "orders", 1))
	if got := len(s.Findings()); got != 69 {
		t.Errorf("before the replay: got %d findings, want 69", got)
	}
	s.CatchUp()
	if got := len(s.Findings()); got != 71 {
		t.Errorf("got %d findings, want 71", got)
	}
}

func TestReclassifyingALongHistoryWithdrawsEveryAlert(t *testing.T) {
	s := played(t, storetest.SQLite(t), hotRecords(200), 200)
	s.Configure(story.Configuration + `ignore: [{name: retention, calls: ["logs:PutRetentionPolicy"]}]`)
	reclassify(t, s, at(0))
	if got := outcomeOf(t, s); len(got.Findings) != 0 || len(got.Messages) != 0 {
		t.Errorf("%d findings and %d messages are left", len(got.Findings), len(got.Messages))
	}
}

// methods gives an API with n methods, and the calls that make them.
func methods(by story.Caller, n int) ([]story.Instance, []*cloudtrail.Record) {
	instances := []story.Instance{story.Resource("aws_api_gateway_rest_api", "shop", `{"id":"`+api+`","name":"shop","arn":"arn:aws:apigateway:eu-west-1::/restapis/`+api+`"}`)}
	var records []*cloudtrail.Record
	for i := range n {
		instances = append(instances, story.Resource("aws_api_gateway_method", fmt.Sprint("m", i),
			fmt.Sprintf(`{"id":"agm-%[1]s-r%05[2]d-GET","rest_api_id":%[1]q,"resource_id":"r%05[2]d","http_method":"GET"}`, api, i)))
		records = append(records, by.Call(at(10), "apigateway", "PutMethod", fmt.Sprintf(`{"restApiId":%q,"resourceId":"r%05d","httpMethod":"GET"}`, api, i), ""))
	}
	return instances, records
}

func TestEachOfManyPartsIsFoundWithoutReadingTheRest(t *testing.T) {
	const parts = 200
	db := counting.New(storetest.SQLite(t))
	s := story.New(t, db)
	instances, records := methods(infra, parts)
	s.Save("shop", at(0), instances[:parts]...)
	s.Play(records[0])
	if usage := db.During(func() { s.Play(records[1]) }); usage.Read > 20 {
		t.Errorf("one more change read %d items", usage.Read)
	}
	story.New(t, db).Save("shop", at(5), instances...) // by a writer that remembers no list
	s.Play(records...)
	addresses := map[string]bool{}
	for _, c := range s.Changes(ledger.Filter{}) {
		if address := c.Resources[0].Address; strings.HasPrefix(address, "aws_api_gateway_method.") {
			addresses[address] = true
		}
	}
	if len(addresses) != parts {
		t.Errorf("the calls joined to %d methods, want %d", len(addresses), parts)
	}
}

// A part must be judged alike with few siblings, and with so many that they are indexed.
func TestManySiblingsAlterNoVerdict(t *testing.T) {
	const group, admin = "sg-0123456789abcdef0", "arn:aws:iam::aws:policy/AdministratorAccess"
	rule := func(name, protocol string, from, to int) story.Instance {
		return story.Resource("aws_security_group_rule", name, fmt.Sprintf(
			`{"id":"sgrule-%s","security_group_id":%q,"type":"ingress","protocol":%q,"from_port":%d,"to_port":%d,"cidr_blocks":["10.0.0.0/8"]}`, name, group, protocol, from, to))
	}
	for name, c := range map[string]struct {
		held    []story.Instance
		sibling func(i int) story.Instance
		call    *cloudtrail.Record
	}{
		"a rule for any port": {
			[]story.Instance{story.Group("g", group), rule("all", "-1", 0, 65535)},
			func(i int) story.Instance { return rule(fmt.Sprint("r", i), "tcp", 1000+i, 1000+i) },
			dana.Call(at(10), "ec2", "RevokeSecurityGroupIngress", `{"groupId":"`+group+`","ipPermissions":{"items":[{"ipProtocol":"-1","ipRanges":{"items":[{"cidrIp":"10.0.0.0/8"}]}}]}}`, ""),
		},
		"an attachment to several principals": {
			[]story.Instance{story.Resource("aws_iam_policy_attachment", "a", `{"id":"a","name":"a","policy_arn":"`+admin+`","roles":["app"],"groups":["dev"]}`)},
			func(i int) story.Instance {
				return story.Resource("aws_iam_role_policy", fmt.Sprint("p", i), fmt.Sprintf(`{"id":"app:p%d","name":"p%[1]d","role":"app"}`, i))
			},
			dana.Call(at(10), "iam", "DetachRolePolicy", `{"roleName":"app","policyArn":"`+admin+`"}`, ""),
		},
		"a deleted method": {
			[]story.Instance{story.Resource("aws_api_gateway_method", "m", `{"id":"agm-`+api+`-x1-GET","rest_api_id":"`+api+`","resource_id":"x1","http_method":"GET","authorization":"NONE","operation_name":""}`)},
			func(i int) story.Instance { all, _ := methods(infra, i+1); return all[i+1] },
			dana.Call(at(10), "apigateway", "DeleteMethod", `{"restApiId":"`+api+`","resourceId":"x1","httpMethod":"GET"}`, ""),
		},
	} {
		for _, siblings := range []int{2, 70} {
			s, instances := story.New(t, storetest.SQLite(t)), slices.Clone(c.held)
			for i := range siblings {
				instances = append(instances, c.sibling(i))
			}
			s.Save("shop", at(0), instances...)
			s.Play(c.call)
			if found := s.Findings(); len(found) != 1 || found[0].NextApply != forecast.Recreates {
				t.Errorf("%s, with %d siblings: got %+v, for %+v", name, siblings, found, s.Changes(ledger.Filter{})[0].Resources)
			}
		}
	}
}

func TestTagsThatComeNewestFirstAreActedOnOnce(t *testing.T) {
	read := func(edits int) int {
		var records []*cloudtrail.Record
		for i := range edits {
			records = append(records, dana.Call(at(float64(edits+10-i)), "logs", "TagLogGroup", `{"logGroupName":"orders","tags":{"team":"payments"}}`, ""))
		}
		db := counting.New(storetest.SQLite(t))
		return db.During(func() { played(t, db, records, 10).CatchUp() }).Read
	}
	if few, many := read(300), read(600); many > few*9/4 {
		t.Errorf("read %d items for 300 edits, and %d for 600", few, many)
	}
}

func TestOfManyPartsChangedInOneSecondNoneIsLost(t *testing.T) {
	const parts = 400
	instances, records := methods(dana, parts)
	s := story.New(t, storetest.SQLite(t))
	s.Save("shop", at(0), instances...)
	for some := range slices.Chunk(records, 50) {
		s.Play(some...)
	}
	s.CatchUp()
	if found := s.Findings(); len(found) != 1 || found[0].Status != finding.Open || found[0].Changes != parts {
		t.Errorf("got %+v, want one open finding of %d changes", found, parts)
	}
}
