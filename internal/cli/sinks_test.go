package cli_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/driftledger/driftledger/internal/testkit/sinktest"
)

// startSinks gives a script a webhook at $PAGER_URL, with $PAGER_SECRET, and a Teams workflow at $CHAT_URL.
func startSinks(t *testing.T, env *testscript.Env) {
	pager, chat := sinktest.Webhook(t), sinktest.Teams(t)
	env.Values["pager"], env.Values["chat"] = pager, chat
	env.Vars = append(env.Vars, "PAGER_URL="+pager.URL, "PAGER_SECRET="+sinktest.SigningSecret, "CHAT_URL="+chat.URL)
}

// sink pager|chat down|up|events|cards
func sinkCommand(ts *testscript.TestScript, _ bool, args []string) {
	server := ts.Value(args[0]).(*sinktest.Server)
	switch args[1] {
	case "down":
		server.FailAll(http.StatusServiceUnavailable)
	case "up":
		server.FailAll(0)
	default:
		for _, body := range server.Accepted() {
			text := body.Raw
			if args[1] == "cards" {
				text = sinktest.CardText(body)
			}
			_, err := fmt.Fprintln(ts.Stdout(), text)
			ts.Check(err)
		}
	}
}
