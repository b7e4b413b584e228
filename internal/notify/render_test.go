package notify_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/change/origin"
	"github.com/driftledger/driftledger/internal/change/ownership"
	"github.com/driftledger/driftledger/internal/change/severity"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/notify"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func golden(t *testing.T, name, got string) {
	t.Helper()
	path := filepath.Join("testdata", name+".golden")
	if *update {
		if err := os.WriteFile(path, []byte(got), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(string(want), got); diff != "" {
		t.Errorf("the message differs (-want +got); -update rewrites it:\n%s", diff)
	}
}

func securityGroup(a *finding.Alert) {
	a.Severity, a.Summary = severity.Critical, "opened tcp/22 to 0.0.0.0/0"
	a.Resource.ID, a.Resource.Address = "sg-0abc", `module.web["eu"].aws_security_group.this`
	a.Resource.ARN = "arn:aws:ec2:eu-west-1:111111111111:security-group/sg-0abc"
}

func unheld(match ownership.Match) func(*finding.Alert) {
	return func(a *finding.Alert) { a.Match, a.Resource.State, a.Resource.Address = match, "", "" }
}

func inPartition(partition, region string) func(*finding.Alert) {
	return func(a *finding.Alert) {
		a.Region, a.Account = region, "222222222222"
		a.Resource.ARN = fmt.Sprintf("arn:%s:sqs:%s:%s:%s", partition, region, a.Account, a.Resource.ID)
	}
}

func TestMessages(t *testing.T) {
	// Each step is queued and sent in turn.
	for name, steps := range map[string][][]*finding.Alert{
		"one": {{change("web", 14, securityGroup)}},
		"burst": {{
			change("jobs", 1), change("jobs", 2, ranked(severity.Low, "tagged team=payments")),
			change("web", 3, securityGroup),
			change("scratch", 4, unheld(ownership.None), ranked(severity.Low, "created it"),
				func(a *finding.Alert) { a.Origin, a.Tool = origin.CLI, "CloudShell" }),
		}},
		"unsure": {{
			change("", 0, func(a *finding.Alert) { a.Resource, a.Summary = finding.Resource{Owner: "payments"}, "" }),
			change("jobs", 1, unheld(ownership.Ambiguous)),
			change("mail", 2, func(a *finding.Alert) { a.Match = ownership.Probable }),
		}},
		"foreign": {{change("jobs", 0, by("apps-ci"), func(a *finding.Alert) {
			a.Kind, a.Origin, a.Pipeline = finding.Foreign, origin.Pipeline, "apps-ci"
		})}},
		"borrowed": {{change("jobs", 0, func(a *finding.Alert) {
			a.Origin, a.Actor.Role = origin.CLI, "arn:aws:iam::111111111111:role/apply"
		})}},
		"partitions": {{
			change("china", 0, inPartition("aws-cn", "cn-north-1")),
			change("gov", 1, inPartition("aws-us-gov", "us-gov-west-1")),
			change("sovereign", 2, inPartition("aws-eusc", "eusc-de-east-1")),
			change("isolated", 3, inPartition("aws-iso", "us-iso-east-1")),
		}},
		"global": {{change("ci", 0, ranked(severity.High, "deleted role ci"), func(a *finding.Alert) {
			a.Service, a.Call, a.Region = "iam", "DeleteRole", "us-east-1"
			a.Resource.Address, a.Resource.ARN = "aws_iam_role.ci", "arn:aws:iam::111111111111:role/ci"
		})}},
		"planned": {{change("jobs", 0, ranked(severity.Medium, "a plan found delay_seconds changed"), func(a *finding.Alert) {
			a.EventID, a.Call, a.Origin, a.Actor = "", "", "", origin.Actor{}
		})}},
		"detour":    {{change("jobs", 0, ownedBy("data"))}},
		"withdrawn": {{change("jobs", 0), change("mail", 1)}, {change("jobs", 0, withdrawn)}},
	} {
		t.Run(name, func(t *testing.T) {
			w := inMemory(t)
			for _, alerts := range steps {
				w.queue(alerts...)
				if _, err := w.DeliverAll(t.Context()); err != nil {
					t.Fatal(err)
				}
			}
			var got string
			for _, m := range w.slack.Messages() {
				got += fmt.Sprintf("%s: %s\n\n%s\n", m.Channel, m.Text, m)
			}
			golden(t, name, got)
		})
	}
}

func TestUsersTextStaysText(t *testing.T) {
	const odd = "<!channel> <https://example.com|here> *a* `b` & it's"
	w := inMemory(t)
	for i := range 4 {
		w.queue(change("a", i, by(odd), ranked(severity.Low, odd+"\nnext\x1b[0m\u202e"),
			func(a *finding.Alert) { a.Resource.Address = `aws_sqs_queue.q["` + odd + `"]` }))
	}
	w.delivers(notify.Sent{Alerts: 4, Posted: 1})
	m := w.slack.Messages()[0]
	if strings.ContainsAny(m.Text, "<>\n\x1b\u202e") {
		t.Errorf("the notification holds markup or controls: %q", m.Text)
	}
	for _, element := range gjson.Get(m.Blocks, `#.elements.#.elements|@flatten:{"deep":true}`).Array() {
		if element.Get("type").Str != "text" && !strings.HasPrefix(element.Get("url").Str, "https://console.aws.amazon.com/") {
			t.Errorf("an element is neither literal text nor our link: %s", element.Raw)
		}
	}
	contains(t, m.String(), `aws_sqs_queue.q["`+odd+`"]`, "--actor '<!channel> <https://example.com|here> *a* `b` & it'\\''s' ")
}

func TestLongAddressesAreKeptBeforeLinks(t *testing.T) {
	w := inMemory(t)
	var addresses []string
	for i := range 24 {
		a := change(fmt.Sprint(strings.Repeat("long_", 40), i), 0)
		addresses = append(addresses, "`"+a.Resource.Address+"`")
		w.queue(a)
	}
	w.delivers(notify.Sent{Alerts: 24, Posted: 1})
	w.wantCalls(1)
	contains(t, w.slack.Messages()[0].String(), addresses...)
}

func TestHugeTextStillFits(t *testing.T) {
	huge := strings.Repeat("é&", 2000)
	w := inMemory(t)
	for i := range 30 {
		w.queue(change(fmt.Sprint(i, huge), 0, by(huge), ranked(severity.Low, huge), func(a *finding.Alert) { a.Tool = huge }))
	}
	w.delivers(notify.Sent{Alerts: 30, Posted: 1})
	w.wantCalls(1)
}
