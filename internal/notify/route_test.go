package notify_test

import (
	"testing"

	"github.com/driftledger/driftledger/internal/change/severity"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/notify"
	"github.com/driftledger/driftledger/internal/outbox"
)

func inDev(a *finding.Alert) { a.Account = "222222222222" }

func TestOneBurstIsSplitAmongItsRoutes(t *testing.T) {
	onEachStore(t, func(t *testing.T, w *world) {
		w.Config.Routes = []config.Route{
			{Accounts: config.Names{"222222222222"}, Slack: "#dev"},
			{Owners: config.Names{"payments"}, MinSeverity: "high", Slack: "#urgent"},
		}
		high := ranked(severity.High, "made it public")
		w.queue(change("a", 0), change("b", 0, inDev, high), change("c", 0, high), change("d", 1, inDev))
		w.delivers(notify.Sent{Alerts: 4, Posted: 3})
		w.shows("#payments a", "#dev b d", "#urgent c")

		// An alert stays in its message, whatever the routes have become.
		w.Config.Routes = nil
		w.queue(change("d", 1, inDev, ranked(severity.Low, "tagged it")), change("e", 2))
		w.delivers(notify.Sent{Alerts: 2, Updated: 2})
		w.shows("#payments a e", "#dev b d", "#urgent c")

		b := change("b", 0)
		shown, err := w.Ledger.Outbox(outbox.Slack).Deliveries(t.Context(), outbox.Slack.ConversationOf(b), b.Time, func(a *finding.Alert) bool { return a.ID == b.ID })
		if err != nil || len(shown) != 1 || shown[0].Channel != "#dev" {
			t.Errorf("show has %+v, %v", shown, err)
		}
	})
}

func TestARoutesChannelFallsBackToTheOwners(t *testing.T) {
	w := inMemory(t)
	w.Config.Routes = []config.Route{{Slack: "#dev"}}
	w.slack.Refuse("#dev", "is_archived")
	w.queue(change("a", 0))
	w.delivers(notify.Sent{Alerts: 1, Posted: 1})
	w.shows("#payments a")
	contains(t, w.slack.Messages()[0].String(), "the channel of a route, is archived")
}

func TestAnOwnerWhoHearsInTeamsIsLeftOutOfSlack(t *testing.T) {
	w := inMemory(t)
	w.Config.Sinks = []config.Sink{{Name: "chat", Type: config.Teams}}
	w.queue(change("a", 0, ownedBy("data")), change("b", 1))
	w.delivers(notify.Sent{Alerts: 1, Posted: 1, Cancelled: 1})
	w.shows("#payments b")
}
