package forwarding_test

import (
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"
	"golang.org/x/sync/errgroup"

	"github.com/driftledger/driftledger/internal/app"
	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/testkit/sinktest"
	"github.com/driftledger/driftledger/internal/testkit/storetest"
	"github.com/driftledger/driftledger/internal/testkit/story"
)

func TestAFindingIsFollowedFromOpenToClose(t *testing.T) {
	onEachStore(t, func(t *testing.T, w *world) {
		opening := dana.OpenPort(story.At(1), group, 22)
		w.Play(opening)
		w.tells("opened", "Critical: aws_security_group.web in prod (eu-west-1): opened tcp/22")
		w.Play(opening)
		w.tells("")
		w.Play(story.Console("omar").OpenPort(story.At(2), group, 3389))
		w.tells("changed")
		w.decide(finding.Decision{Verb: finding.Acknowledge, By: "lee"})
		w.tells("updated")
		w.decide(finding.Decision{Verb: finding.Close, By: "lee"})
		w.tells("closed", "Closed by hand")
		w.decide(finding.Decision{Verb: finding.Reopen, By: "lee"})
		w.tells("reopened", "reopened")

		w.Clock = w.Clock.Add(time.Hour)
		w.Save("shop", w.Clock.Add(-30*time.Minute), story.Group("moved", group))
		w.Save("network", w.Clock.Add(-30*time.Minute))
		w.tells("moved")
		w.Play(dana.ClosePort(w.Clock.Add(-2*time.Minute), group, 22), dana.ClosePort(w.Clock.Add(-time.Minute), group, 3389))
		w.tells("closed", "the change was undone")

		ids := map[string]bool{}
		for i, event := range w.pager.Accepted() {
			ids[event.Get("id").Str] = true
			if event.Get("data.sequence").Int() != int64(i+1) || len(ids) != i+1 || event.Get("data.finding.id").Str != w.Findings()[0].ID {
				t.Errorf("event %d is out of sequence, repeats an id or is of another finding: %s", i, event)
			}
		}
	})
}

func TestAnExceptionThatExpiresReopensItsFinding(t *testing.T) {
	onEachStore(t, func(_ *testing.T, w *world) {
		w.Play(dana.OpenPort(story.At(1), group, 22))
		w.tells("opened", "Critical")
		w.decide(finding.Decision{Verb: finding.RequestException, By: "lee", Owner: "lee", Scope: finding.TheseChanges, Until: w.Clock.Add(48 * time.Hour)})
		w.decide(finding.Decision{Verb: finding.Approve, By: "noor"})
		w.tells("updated updated")
		w.tells("")
		w.Clock = w.Clock.Add(48 * time.Hour)
		w.tells("reopened", "reopened")
		w.tells("")
	})
}

func TestAWithdrawalIsSentOnlyToThoseWhoMayKnow(t *testing.T) {
	onEachStore(t, func(t *testing.T, w *world) {
		bot := story.Pipeline("bot", "ASIABOT")
		w.Play(bot.OpenPort(story.At(1), group, 22))
		w.tells("opened", "Critical")
		tried, untried := bot.OpenPort(story.At(2), otherGroup(1), 22), bot.OpenPort(story.At(3), otherGroup(2), 22)
		w.Play(tried)
		w.pager.FailAll(http.StatusBadGateway)
		w.chat.FailAll(http.StatusBadGateway)
		if w.deliver() == nil {
			t.Fatal("no failure")
		}
		w.pager.FailAll(0)
		w.chat.FailAll(0)
		w.Play(untried)

		w.configure(story.Configuration + sinks + `automation: [{name: bot, roles: ["arn:aws:iam::*:role/bot"]}]`)
		w.Play(bot.OpenPort(story.At(1), group, 22), tried, untried)
		w.tells("withdrawn opened withdrawn", "Withdrawn: aws_security_group.web")
	})
}

func TestLateEvidenceLeavesEachFindingAsTheLedgerHasIt(t *testing.T) {
	records := []*cloudtrail.Record{
		dana.OpenPort(story.At(1), group, 22), dana.ClosePort(story.At(2), group, 22),
		dana.OpenPort(story.At(3), group, 80), dana.OpenPort(story.At(4), group, 22), dana.ClosePort(story.At(5), group, 80),
	}
	for _, order := range [][]int{{4, 3, 2, 1, 0}, {0, 3, 1, 2, 4}, {2, 4, 0, 1, 3}, {3, 0, 4, 1, 2}, {2, 4, 3, 1, 0}} {
		w := newWorld(t, storetest.SQLite(t))
		for _, i := range order {
			w.Play(records[i])
			if err := w.deliver(); err != nil {
				t.Fatal(err)
			}
		}
		heard := map[string]string{}
		for _, event := range w.pager.Accepted() {
			id := event.Get("data.finding.id").Str
			heard[id] = event.Get("data.finding.status").Str
			if event.Get("type").Str == "finding.withdrawn" {
				delete(heard, id)
			}
		}
		want := map[string]string{}
		for _, f := range w.Findings() {
			want[f.ID] = string(f.Status)
		}
		if !maps.Equal(heard, want) {
			t.Errorf("in the order %v the receiver is left with %v, and the ledger has %v", order, heard, want)
		}
	}
}

func TestASinkThatIsDownKeepsItsOrderAndTroublesNoOther(t *testing.T) {
	onEachStore(t, func(t *testing.T, w *world) {
		w.pager.FailAll(http.StatusServiceUnavailable)
		for i, step := range []struct {
			record *cloudtrail.Record
			card   string
		}{{dana.OpenPort(story.At(1), group, 22), "Critical"}, {dana.ClosePort(story.At(2), group, 22), "Reconciled"}} {
			w.Play(step.record)
			if err := w.deliver(); err == nil || !strings.Contains(err.Error(), "sink pager: HTTP 503") {
				t.Fatalf("step %d: got %v", i, err)
			}
			w.told("", step.card)
			w.Clock = w.Clock.Add(time.Minute)
		}
		shown, err := w.Ledger.DeliveriesOf(t.Context(), w.Findings()[0].ID)
		if err != nil || shown[0].Queued != 2 || shown[0].Failure != "HTTP 503" || shown[1].Sent != 2 {
			t.Errorf("show has %+v, %v", shown, err)
		}
		w.pager.FailAll(0)
		w.tells("opened closed")
		if first, taken := w.pager.Tried()[0], w.pager.Accepted()[0]; first.Raw != taken.Raw {
			t.Errorf("a retry differs:\n%s\n%s", first, taken)
		}
	})
}

func TestEventsThatAlwaysFailDoNotStarveTheRest(t *testing.T) {
	w := newWorld(t, storetest.SQLite(t))
	w.pager.Refuse(func(body gjson.Result) int {
		if body.Get("data.finding.resource.id").Str != group {
			return http.StatusServiceUnavailable
		}
		return 0
	})
	for i := range 3 {
		w.Play(dana.OpenPort(story.At(1), otherGroup(i), 22))
	}
	w.Clock = w.Clock.Add(time.Minute)
	w.Play(dana.OpenPort(story.At(2), group, 22))
	for attempt := range 2 {
		if w.deliver() == nil {
			t.Errorf("attempt %d did not fail", attempt+1)
		}
	}
	w.told("opened", "4 opened")
}

func TestSendersSideBySideSendEachEventOnce(t *testing.T) {
	onEachStore(t, func(t *testing.T, w *world) {
		w.Play(dana.OpenPort(story.At(1), group, 22))
		w.Play(dana.OpenPort(story.At(2), group, 80))
		var senders errgroup.Group
		for range 4 {
			senders.Go(w.deliver)
		}
		if err := senders.Wait(); err != nil {
			t.Fatal(err)
		}
		w.told("opened changed", "Critical")
	})
}

func TestRoutesChooseWhatASinkIsFirstToldOf(t *testing.T) {
	w := newWorld(t, storetest.SQLite(t))
	w.configure(story.Configuration + sinks + `
routes:
  - {accounts: prod, owners: platform, min_severity: critical, sinks: pager}
  - {accounts: dev, sinks: [pager, chat]}`)
	w.Play(dana.ClosePort(story.At(1), group, 443), dana.OpenPort(story.At(3), otherGroup(1), 22))
	w.tells("")
	w.Play(dana.OpenPort(story.At(2), group, 22))
	w.tells("opened")

	w.configure(story.Configuration + sinks + "routes: [{accounts: dev, sinks: [pager, chat]}]")
	w.decide(finding.Decision{Verb: finding.Close, By: "lee"})
	w.tells("closed")
	if count, _, err := w.Ledger.Outbox("chat").Backlog(t.Context()); count != 0 || err != nil {
		t.Errorf("%d updates stay queued: %v", count, err)
	}
}

func TestWhatSlackWouldHoldPagesNobody(t *testing.T) {
	for name, yaml := range map[string]string{
		"no pipeline": sinks,
		"incident":    story.Configuration + sinks + "incidents: [{name: outage, from: 2020-01-01, until: 2030-01-01}]",
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, storetest.SQLite(t))
			w.configure(yaml)
			w.Play(dana.OpenPort(story.At(1), group, 22))
			w.tells("")
			if shown, err := w.Ledger.DeliveriesOf(t.Context(), w.Findings()[0].ID); err != nil || shown[0].Held == "" {
				t.Errorf("show has %+v, %v", shown, err)
			}
			w.Play(dana.ClosePort(story.At(2), group, 22))
			w.tells("")
		})
	}
}

func TestARoleHasItsDailyQuota(t *testing.T) {
	w := newWorld(t, storetest.SQLite(t))
	for i := range 25 {
		w.Play(story.Pipeline("scaler", "ASIASCALER").CreateLogs(story.At(float64(i)), otherGroup(i), "platform"))
	}
	w.tells(strings.TrimSpace(strings.Repeat("opened ", 20)), "20 opened")
}

func TestTeamsIsNotFlooded(t *testing.T) {
	w := newWorld(t, storetest.SQLite(t))
	w.configure(story.Configuration + sinks + "routes: [{accounts: dev, sinks: pager}]")
	for i := range 60 {
		w.Play(dana.CreateLogs(story.At(1), strings.Repeat("長", 150)+otherGroup(i), "platform"))
	}
	w.tells("", "more findings not shown")
	for i := range 9 {
		w.Play(dana.CreateLogs(story.At(2), otherGroup(i), "platform"))
		w.tells("", otherGroup(i))
	}
	for i := range 3 {
		w.Play(dana.CreateLogs(story.At(3), otherGroup(10+i), "platform"))
		w.tells("")
	}
	w.Play(dana.OpenPort(story.At(4), group, 22))
	w.tells("", "4 opened")
	w.Play(dana.CreateLogs(story.At(5), "late", "platform"))
	w.tells("")
	w.Clock = w.Clock.Add(5 * time.Minute)
	w.tells("", "late")
}

func TestUsersTextStaysTextInTeams(t *testing.T) {
	const name = "[click](example.com) **bold** <at>Everyone {{{DATE(2026-01-01)}}"
	w := newWorld(t, storetest.SQLite(t))
	w.Play(dana.CreateLogs(story.At(1), name, "platform"))
	w.tells("opened", name)
	for _, link := range w.chat.Accepted()[0].Get("attachments.0.content.body.#.inlines.#.selectAction.url|@flatten").Array() {
		if host := strings.Split(link.Str, "/")[2]; !strings.HasSuffix(host, "console.aws.amazon.com") {
			t.Errorf("a link leads to %s", link)
		}
	}
}

func TestNoErrorShowsASecret(t *testing.T) {
	gone := httptest.NewServer(nil)
	gone.Close()
	untrusted := httptest.NewTLSServer(nil)
	defer untrusted.Close()
	for _, c := range []struct {
		key, value string
		status     int
		want       string
	}{
		{key: "PAGER_URL", want: "PAGER_URL is not set in the test"},
		{key: "PAGER_URL", value: "http://sink.invalid/" + sinktest.Token, want: "must start with https://"},
		{key: "PAGER_URL", value: "https://%/" + sinktest.Token, want: "is not a URL"},
		{key: "PAGER_URL", value: gone.URL + "/" + sinktest.Token, want: "no connection"},
		{key: "PAGER_URL", value: untrusted.URL + "/" + sinktest.Token, want: "certificate is not trusted"},
		{key: "PAGER_SECRET", value: sinktest.Token, want: "PAGER_SECRET in the test must be whsec_"},
		{status: http.StatusTemporaryRedirect, want: "redirects are not followed"},
		{status: http.StatusUnauthorized, want: "HTTP 401"},
		{status: http.StatusTooManyRequests, want: "try again in 10m"},
	} {
		w := newWorld(t, storetest.SQLite(t))
		w.secrets[c.key] = c.value
		w.pager.FailAll(c.status)
		w.Play(dana.OpenPort(story.At(1), group, 22))
		err := w.deliver()
		if err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), sinktest.Token) || strings.Contains(err.Error(), "127.0.0.1") {
			t.Errorf("got %v, want %q", err, c.want)
		}
		w.told("", "Critical")
	}
}

func TestEitherOfTwoSigningSecretsVerifies(t *testing.T) {
	w := newWorld(t, storetest.SQLite(t))
	w.secrets["PAGER_SECRET"] = "whsec_" + strings.Repeat("AAAA", 8) + " " + sinktest.SigningSecret + "\n"
	w.Play(dana.OpenPort(story.At(1), group, 22))
	w.tells("opened", "Critical")
}

func TestADecisionWithNoConfigurationStillReachesTheSinks(t *testing.T) {
	w := newWorld(t, storetest.SQLite(t))
	w.Play(dana.OpenPort(story.At(1), group, 22))
	w.tells("opened", "Critical")
	bare := app.Service{Ledger: ledger.New(w.Ledger.Store, w.Now), Config: config.Default(), Now: w.Now}
	if _, _, err := bare.Decide(t.Context(), finding.Decision{Finding: w.Findings()[0].ID, Verb: finding.Close, By: "lee", Reason: "gone"}); err != nil {
		t.Fatal(err)
	}
	w.tells("closed", "Closed by hand")
}
