package ownership_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/driftledger/driftledger/internal/catalog"
	"github.com/driftledger/driftledger/internal/change/ownership"
	"github.com/driftledger/driftledger/internal/change/target"
	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/terraform/state"
)

const account, region = "111111111111", "eu-west-1"

var (
	home   = ownership.Scope{Account: account, Region: region}
	expand = strings.NewReplacer("@", ":"+region+":"+account+":").Replace
)

func fixture(tb testing.TB, name string) []string {
	tb.Helper()
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		tb.Fatal(err)
	}
	return slices.DeleteFunc(strings.Split(string(data), "\n"), func(line string) bool { return line == "" || line[0] == '#' })
}

// stateOf makes a state of lines that each hold an address and its attributes.
func stateOf(lines ...string) string {
	var resources []string
	for _, line := range lines {
		address, attributes, _ := strings.Cut(expand(line), " ")
		typ, name, _ := strings.Cut(address, ".")
		resources = append(resources, fmt.Sprintf(`{"mode":"managed","type":%q,"name":%q,"instances":[{"attributes":%s}]}`, typ, name, attributes))
	}
	return `{"version":4,"resources":[` + strings.Join(resources, ",") + `]}`
}

func claimsOf(tb testing.TB, parsed string, scope ownership.Scope) []ownership.Claim {
	tb.Helper()
	s, err := state.Read(strings.NewReader(parsed))
	if err != nil {
		tb.Fatal(err)
	}
	return ownership.Claims(s, scope)
}

// index files claims as the ledger does.
type index map[ownership.Key][]ownership.Candidate

func (x index) add(state string, claims []ownership.Claim) index {
	for i := range claims {
		for _, key := range claims[i].Keys() {
			x[key] = append(x[key], ownership.Candidate{State: state, Claim: &claims[i]})
		}
	}
	return x
}

func (x index) read(q ownership.Question) []ownership.Candidate {
	var found []ownership.Candidate
	for _, key := range q.Keys() {
		for _, c := range x[key] {
			if !slices.Contains(found, c) {
				found = append(found, c)
			}
		}
	}
	return found
}

// questions asks about each target of a call, given as service, name, request and any response.
func questions(t *testing.T, call string) []ownership.Question {
	t.Helper()
	f := strings.SplitN(expand(call), " ", 3)
	r := &cloudtrail.Record{Source: f[0] + ".amazonaws.com", Name: f[1], Recipient: account, Region: region, Request: []byte(f[2])}
	if request, response, ok := strings.Cut(f[2], "} {"); ok {
		r.Request, r.Response = []byte(request+"}"), []byte("{"+response)
	}
	known := catalog.Lookup(r.Source, r.Name)
	naming := target.Of(r, known)
	if len(naming.Targets) == 0 {
		t.Fatalf("%s names no resource", call)
	}
	var all []ownership.Question
	for _, each := range naming.Targets {
		all = append(all, ownership.Question{Record: r, Call: known, Action: naming.Action, Target: each})
	}
	return all
}

func addresses(candidates []ownership.Candidate) []string {
	var all []string
	for _, c := range candidates {
		all = append(all, c.Address)
	}
	return all
}

func TestCallsJoinToTheirHolders(t *testing.T) {
	x := index{}.add("estate", claimsOf(t, stateOf(fixture(t, "estate.txt")...), home))
	for _, line := range fixture(t, "calls.txt") {
		call, want, _ := strings.Cut(line, " =>")
		t.Run(strings.Fields(call)[1], func(t *testing.T) {
			for _, q := range questions(t, call) {
				candidates := x.read(q)
				answer := ownership.Join(q, candidates)
				if got := addresses(answer.Holders); !slices.Equal(got, strings.Fields(want)) {
					t.Errorf("%s\n%s %+v of %+v: got %v (%s), want%s", call, q.Action, q.Target.Ref, q.Target.Parent, got, answer.Reason, want)
				}
				slices.Reverse(candidates)
				if again := ownership.Join(q, candidates); again.Reason != answer.Reason || again.Whole != answer.Whole {
					t.Errorf("the order of candidates matters: %+v, then %+v", answer, again)
				}
				if n := len(q.Keys()); n < 1 || n > 4 {
					t.Errorf("%d keys, want 1 to 4", n)
				}
			}
		})
	}
}

func TestHowSureAJoinIs(t *testing.T) {
	const (
		role       = `aws_iam_role.app {"id":"app","name":"app"}`
		attachment = `aws_iam_role_policy_attachment.read {"id":"app-1","role":"app","policy_arn":"arn:aws:iam::aws:policy/Read"}`
		group      = `aws_cloudwatch_log_group.app {"id":"app","name":"app"}`
		vpc        = `aws_vpc.main {"id":"vpc-0000000000000000a"}`
		update     = `iam UpdateRole {"roleName":"app"}`
		attach     = `iam AttachRolePolicy {"roleName":"app","policyArn":"arn:aws:iam::aws:policy/Read"}`
		retain     = `logs PutRetentionPolicy {"logGroupName":"app"}`
	)
	type state struct {
		instance string
		scope    ownership.Scope
	}
	for _, test := range []struct {
		name, call    string
		states        []state
		match         ownership.Match
		holder, whole string // the states' numbers
	}{
		{"its own instance", update, []state{{role, home}}, ownership.Exact, "0", "0"},
		{"a part with no instance", attach, []state{{role, home}}, ownership.ByParent, "0", "0"},
		{"a part in another state", attach, []state{{role, home}, {attachment, home}}, ownership.Exact, "1", "0"},
		{"a part of an unmanaged whole", attach, []state{{attachment, home}}, ownership.Exact, "0", ""},
		{"a tag is no part", `ec2 CreateTags {"resourcesSet":{"items":[{"resourceId":"vpc-0000000000000000a"}]}}`, []state{{instance: vpc}}, ownership.Exact, "0", "0"},
		{"an unknown account", update, []state{{instance: role}}, ownership.Probable, "0", "0"},
		{"a known account beats an unknown one", update, []state{{instance: role}, {role, home}}, ownership.Exact, "1", "1"},
		{"another account", update, []state{{role, ownership.Scope{Account: "222222222222"}}}, ownership.None, "", ""},
		{"another region", retain, []state{{group, ownership.Scope{Account: account, Region: "us-east-1"}}}, ownership.None, "", ""},
		{"a global service", update, []state{{role, ownership.Scope{Account: account, Region: "us-east-1"}}}, ownership.Exact, "0", "0"},
		{"another service", retain, []state{{role, home}}, ownership.None, "", ""},
		{"two states", update, []state{{role, home}, {role, home}}, ownership.Ambiguous, "", ""},
		{"a part in two states", attach, []state{{attachment, home}, {attachment, home}}, ownership.Ambiguous, "", ""},
	} {
		t.Run(test.name, func(t *testing.T) {
			x := index{}
			for i, s := range test.states {
				x.add(fmt.Sprint(i), claimsOf(t, stateOf(s.instance), s.scope))
			}
			q := questions(t, test.call)[0]
			got := ownership.Join(q, x.read(q))
			var holder string
			for _, c := range got.Holders {
				holder += c.State
			}
			if got.Match != test.match || holder != test.holder || got.Whole.State != test.whole || got.Reason == "" {
				t.Errorf("got %q in %q, of %q (%s); want %q in %q, of %q", got.Match, holder, got.Whole.State, got.Reason, test.match, test.holder, test.whole)
			}
		})
	}
}

func TestAChangeReadsFewClaims(t *testing.T) {
	var lines []string
	for i := range 200 {
		lines = append(lines,
			fmt.Sprintf(`aws_route53_record.r%d {"id":"r%[1]d","zone_id":"Z0123456789ABCDEFGHIJ","fqdn":"h%[1]d.example.com","type":"A"}`, i),
			fmt.Sprintf(`aws_iam_role_policy.p%d {"id":"r%[1]d:logs","role":"r%[1]d","name":"logs"}`, i),
			fmt.Sprintf(`aws_iam_role_policy_attachment.a%d {"id":"r%[1]d-1","role":"r%[1]d","policy_arn":"arn:aws:iam::aws:policy/Read"}`, i),
			fmt.Sprintf(`aws_s3_object.o%d {"id":"o%[1]d","bucket":"site","key":"o%[1]d"}`, i))
	}
	x := index{}.add("big", claimsOf(t, stateOf(lines...), home))
	for key, claims := range x {
		if len(claims) > 2 {
			t.Errorf("%d claims are filed under %v", len(claims), key)
		}
	}
	if keys := questions(t, `ec2 AuthorizeSecurityGroupIngress {"groupId":"sg-0000000000000000a"}`)[0].Keys(); len(keys) != 1 {
		t.Errorf("a security group's change reads %v, want one key", keys)
	}
}
