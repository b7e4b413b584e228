package forwarding_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/driftledger/driftledger/internal/app"
	"github.com/driftledger/driftledger/internal/app/forwarding"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/store"
	"github.com/driftledger/driftledger/internal/testkit/sinktest"
	"github.com/driftledger/driftledger/internal/testkit/storetest"
	"github.com/driftledger/driftledger/internal/testkit/story"
)

const (
	group = "sg-0123456789abcdef0"
	sinks = `
approvers: [noor]
severity: [{level: critical, reason: exposure, calls: ["ec2:AuthorizeSecurityGroupIngress"]}]
accounts: {"111111111111": prod, "222222222222": dev}
sinks:
  - {name: pager, type: webhook, url_env: PAGER_URL, secret_env: PAGER_SECRET}
  - {name: chat, type: teams, url_env: CHAT_URL}
`
)

var dana = story.Console("dana")

// A world is a ledger with a webhook and a Teams workflow.
type world struct {
	*story.Stage
	t           *testing.T
	pager, chat *sinktest.Server
	secrets     map[string]string
	// heard and seen count the events and the cards that the test has checked.
	heard, seen int
}

func newWorld(t *testing.T, s store.Store) *world {
	w := &world{Stage: story.New(t, s), t: t, pager: sinktest.Webhook(t), chat: sinktest.Teams(t)}
	w.secrets = map[string]string{"PAGER_URL": w.pager.URL, "PAGER_SECRET": sinktest.SigningSecret, "CHAT_URL": w.chat.URL}
	w.configure(story.Configuration + sinks)
	w.Save("network", story.At(-60), story.Group("web", group))
	return w
}

func onEachStore(t *testing.T, test func(*testing.T, *world)) {
	storetest.Each(t, func(t *testing.T, s store.Store) { test(t, newWorld(t, s)) })
}

func (w *world) configure(yaml string) {
	w.Configure(yaml)
	w.Ledger = ledger.New(w.Ledger.Store, w.Now).Under(w.Config)
}

func (w *world) service() app.Service {
	return app.Service{Ledger: w.Ledger, Config: w.Config, Now: w.Now}
}

// decide takes a decision on the finding of group.
func (w *world) decide(d finding.Decision) {
	w.t.Helper()
	all := w.Findings()
	d.Finding, d.Reason = all[slices.IndexFunc(all, func(f *finding.Finding) bool { return f.Resource.ID == group })].ID, "because"
	if _, _, err := w.service().Decide(w.t.Context(), d); err != nil {
		w.t.Fatal(err)
	}
}

func (w *world) deliver() (failures error) {
	secrets := func(context.Context) (forwarding.Secrets, error) {
		return forwarding.Secrets{Place: "the test", Get: func(name string) string { return w.secrets[name] }}, nil
	}
	for _, result := range (forwarding.Sinks{Service: w.service(), Secrets: secrets}).Start(w.t.Context())() {
		failures = errors.Join(failures, result.Err)
	}
	return failures
}

// tells expects a run to succeed, with these new events and a new card for each phrase.
func (w *world) tells(events string, cards ...string) {
	w.t.Helper()
	if err := w.deliver(); err != nil {
		w.t.Fatal(err)
	}
	w.told(events, cards...)
}

func (w *world) told(events string, cards ...string) {
	w.t.Helper()
	var types []string
	for _, body := range w.pager.Accepted()[w.heard:] {
		types = append(types, strings.TrimPrefix(body.Get("type").Str, "finding."))
	}
	if got := strings.Join(types, " "); got != events {
		w.t.Fatalf("the webhook got %q, want %q", got, events)
	}
	posted := w.chat.Accepted()[w.seen:]
	if len(posted) != len(cards) {
		w.t.Fatalf("Teams got %d cards, want %d: %v", len(posted), len(cards), posted)
	}
	for i, body := range posted {
		if text := sinktest.CardText(body); !strings.Contains(text, cards[i]) {
			w.t.Fatalf("missing %q in:\n%s", cards[i], text)
		}
	}
	w.heard, w.seen = w.heard+len(types), w.seen+len(posted)
}

func otherGroup(n int) string { return fmt.Sprintf("sg-%017d", n) }
