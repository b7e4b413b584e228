package faults_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/testkit/sinktest"
	"github.com/driftledger/driftledger/internal/testkit/standin"
)

func (w *world) createSecret(value string) (name string) {
	name = standin.Name("secret")
	_, err := secretsmanager.NewFromConfig(w.direct.Config()).CreateSecret(w.t.Context(), &secretsmanager.CreateSecretInput{Name: &name, SecretString: &value})
	w.check(err)
	return name
}

func (r *run) connectSinks() {
	r.webhook, r.teams = sinktest.Webhook(r.t), sinktest.Teams(r.t)
	faulty := func(sink *sinktest.Server, every int) string {
		unheard := r.faulty(sink.URL, sinkUnheard, every, http.StatusInternalServerError, true)
		return r.faulty(unheard, sinkRefused, every+1, http.StatusServiceUnavailable, false)
	}
	r.Settings["DRIFTLEDGER_SINKS_SECRET"] = r.createSecret(fmt.Sprintf(`{"PAGER_URL": %q, "PAGER_SECRET": %q, "CHAT_URL": %q}`,
		faulty(r.webhook, 40), sinktest.SigningSecret, faulty(r.teams, 5)))
}

// checkWebhook plays a receiver that drops repeats by their ids. It must have had each finding's events in
// order, with none missing, and be left with the findings that the table has.
func (r *run) checkWebhook() {
	received, last := map[string]bool{}, map[string]gjson.Result{}
	accepted := r.webhook.Accepted()
	for _, event := range accepted {
		if received[event.Get("id").Str] {
			continue
		}
		received[event.Get("id").Str] = true
		id := event.Get("data.finding.id").Str
		if got, before := event.Get("data.sequence").Int(), last[id].Get("data.sequence").Int(); got != before+1 {
			r.t.Errorf("the webhook got event %d of finding %s after event %d", got, id, before)
		}
		last[id] = event
	}
	for _, f := range r.Findings() {
		told := last[f.ID].Get("data.finding")
		fields, want := "[status,severity,changes]", fmt.Sprintf(`[%q,%q,%d]`, f.Status, f.Severity, f.Changes)
		if f.Status != finding.Reconciled { // a sink is not told that a closed finding has moved
			fields, want = "["+fields+",resource.address,resource.owner]", fmt.Sprintf(`[%s,%q,%q]`, want, f.Resource.Address, f.Resource.Owner)
		}
		if got := told.Get(fields).Raw; got != want || last[f.ID].Get("type").Str == "finding.withdrawn" {
			r.t.Errorf("finding %s is %s, and the webhook last heard %s %s", f.ID, want, last[f.ID].Get("type").Str, got)
		}
		delete(last, f.ID)
	}
	for id, event := range last {
		if event.Get("type").Str != "finding.withdrawn" {
			r.t.Errorf("finding %s is gone, and the webhook last heard %s", id, event.Get("type").Str)
		}
	}
	r.t.Logf("%d events at the webhook, and %d repeats; %d findings withdrawn", len(received), len(accepted)-len(received), len(last))
}

// checkTeams expects a card to name each of its owner's findings that is not reconciled, and nothing to be left unsent to any sink.
func (r *run) checkTeams() {
	cards, named := r.teams.Accepted(), 0
	for _, f := range r.Findings() {
		if f.Resource.Owner != teamsOwner || f.Status == finding.Reconciled {
			continue
		}
		named++
		if !slices.ContainsFunc(cards, func(card gjson.Result) bool { return strings.Contains(sinktest.CardText(card), f.ID) }) {
			r.t.Errorf("no card names finding %s on %s", f.ID, f.Resource.Address)
		}
	}
	unsent, _, err := r.ledger.Under(r.finalConfiguration()).Backlog(r.t.Context())
	r.check(err)
	if unsent > 0 || named == 0 {
		r.t.Errorf("%d alerts and updates are unsent, and Teams was owed %d findings", unsent, named)
	}
	r.t.Logf("%d cards in Teams", len(cards))
}
