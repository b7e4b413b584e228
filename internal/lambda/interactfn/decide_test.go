package interactfn_test

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/digest"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/testkit/interacttest"
	"github.com/driftledger/driftledger/internal/testkit/slacktest"
	"github.com/driftledger/driftledger/internal/testkit/standin"
	"github.com/driftledger/driftledger/internal/testkit/storetest"
)

func TestADoubleClickIsRecordedOnce(t *testing.T) {
	w := newWorld(t)
	for _, verb := range []finding.Verb{finding.Acknowledge, finding.Take} {
		wantText(t, w.told(w.pressing("lee", verb)), "Done", "acknowledged")
		wantText(t, w.told(w.pressing("lee", verb)), "Nothing to do")
	}
	if f := w.finding(); f.Status != finding.Acknowledged || f.Assignee != "lee@example.com" {
		t.Errorf("finding: %+v", f)
	}
	decisions, err := ledger.New(storetest.Open(t, w.Cloud, w.Table), w.Now).DecisionsOn(t.Context(), w.id)
	if err != nil || len(decisions) != 2 || decisions[0].By != "lee@example.com" || decisions[0].Via != "slack" {
		t.Errorf("decisions: %+v, %v", decisions, err)
	}
}

func TestAnExceptionIsAskedForInAFormAndApprovedBySomeoneElse(t *testing.T) {
	w := newWorld(t)
	form, day := w.form("lee", finding.RequestException), w.Now().AddDate(0, 0, 10).Format(time.DateOnly)
	wantText(t, form.View, "sg-0a1b", "Asia/Tokyo")

	past := w.send(interacttest.Submit("lee", form, map[string]string{"reason": "vendor", "until": "2020-01-01"}))
	wantText(t, gjson.Get(past, "errors.reason").Str, "must expire in the future")
	asked := w.told(interacttest.Submit("lee", form, map[string]string{"reason": "vendor", "until": day, "scope": "resource", "owner": "payments"}))
	wantText(t, asked, "You asked for an exception")

	wantText(t, w.told(w.pressing("lee", finding.Approve)), "Not done", "you asked")
	wantText(t, w.told(w.pressing("dana", finding.Approve)), "Not done", "you made a change")
	wantText(t, w.told(w.pressing("sam", finding.Approve)), "Done", "excepted until", "for any change", "vendor")

	f := w.finding()
	if e := f.Exception; f.Status != finding.Excepted || e.Owner != "payments" || e.ApprovedBy != "sam@example.com" ||
		e.Until.UTC().Format(time.DateTime) != day+" 15:00:00" {
		t.Errorf("%s, with exception %+v", f.Status, e)
	}
}

func TestClosingNeedsAReason(t *testing.T) {
	w := newWorld(t)
	form := w.form("lee", finding.Close)
	wantText(t, w.send(interacttest.Submit("lee", form, map[string]string{"reason": "  "})), `"response_action":"errors"`, "give a reason")
	wantText(t, w.told(interacttest.Submit("lee", form, map[string]string{"reason": "account retired"})), "reconciled (manual)")
	wantText(t, w.told(w.pressing("sam", finding.Take)), "Not done", "already reconciled")
}

func TestAReasonLosesItsSecrets(t *testing.T) {
	w := newWorld(t)
	w.told(interacttest.Submit("lee", w.form("lee", finding.Close), map[string]string{"reason": "see OPS-12, password=hunter2"}))
	wantText(t, w.finding().Evidence, "see OPS-12, password=[redacted]")
}

func TestAFindingClosedByHandIsReopenedInAForm(t *testing.T) {
	w := newWorld(t)
	w.told(interacttest.Submit("lee", w.form("lee", finding.Close), map[string]string{"reason": "account retired"}))
	form := w.form("sam", finding.Reopen)
	wantText(t, form.View, "What is left to do?")
	wantText(t, w.told(interacttest.Submit("sam", form, map[string]string{"reason": "the port is still open"})), "Done", "open")
	if f := w.finding(); f.Status != finding.Open || f.ClosedAt != nil {
		t.Errorf("finding: %+v", f)
	}
}

func TestTheDigestsButtonsDecideItsFindings(t *testing.T) {
	w := newWorld(t)
	w.told(interacttest.Submit("lee", w.form("lee", finding.RequestException), map[string]string{"reason": "vendor", "until": w.Now().AddDate(0, 0, 20).Format(time.DateOnly)}))
	w.Skip(7 * 24 * time.Hour)
	l := ledger.New(storetest.Open(t, w.Cloud, w.Table), w.Now)
	cfg, err := config.Parse("driftledger.yaml", []byte(configuration))
	if err != nil {
		t.Fatal(err)
	}
	digests, err := digest.Compute(t.Context(), l, cfg, digest.LastComplete(w.Now(), cfg.Zone()), w.Now())
	if err := errors.Join(err, digests.Save(t.Context(), l)); err != nil {
		t.Fatal(err)
	}
	buttons := w.command("digest").Buttons()
	i := slices.IndexFunc(buttons, func(b slacktest.Button) bool { return b.Label == "Approve" })
	if i < 0 {
		t.Fatalf("the digest has the buttons %+v", buttons)
	}
	wantText(t, w.told(interacttest.Press(w.Slack, "sam", buttons[i])), "Done", "excepted until")
}

func TestAPressThatCannotBeRecordedSaysWhy(t *testing.T) {
	w := newWorld(t)
	w.Slack.AddUser("bot", "")
	wantText(t, w.told(w.pressing("bot", finding.Acknowledge)), "users:read.email")
	wantText(t, w.told(interacttest.Press(w.Slack, "lee", slacktest.Button{Action: "take", Value: "gone"})), "no longer in the ledger")
	w.Slack.FailLookups(slacktest.Failure{Code: "missing_scope"})
	wantText(t, w.told(w.pressing("lee", finding.Acknowledge)), "That failed")
	if f := w.finding(); f.Status != finding.Open {
		t.Errorf("the finding is %s", f.Status)
	}
}

func TestALedgerThatNeverAnswersStillGetsSlackAReply(t *testing.T) {
	w := newWorld(t)
	form := w.form("lee", finding.Close)
	w.start(w.Cloud.Through(t, func(call standin.Call, send standin.Send) standin.Reply {
		if call.Service == "dynamodb" {
			<-t.Context().Done()
			return standin.Refuse("ThrottlingException")(call, send)
		}
		return send(call)
	}))
	wantText(t, w.told(w.pressing("lee", finding.Take)), "took too long")
	wantText(t, w.send(interacttest.Submit("lee", form, map[string]string{"reason": "done"})), "took too long")
	wantText(t, w.command("digest").String(), "could not be ready", "driftledger digest --table "+w.Table)
}
