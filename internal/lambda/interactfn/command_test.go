package interactfn_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/driftledger/driftledger/internal/lambda/ingestfn"
	"github.com/driftledger/driftledger/internal/lambda/jobsfn"
	"github.com/driftledger/driftledger/internal/testkit/interacttest"
	"github.com/driftledger/driftledger/internal/testkit/lambdaenv"
)

func TestCommands(t *testing.T) {
	w := newWorld(t)
	resource := w.finding().Resource.ID
	for text, want := range map[string][]string{
		"":                           {"/driftledger open [OWNER]", "/driftledger digest"},
		"shut":                       {"no command “shut”", "/driftledger history"},
		"open":                       {"1 open finding", resource, "dana@example.com", w.id},
		" Open  PLATFORM ":           {"1 open finding for platform"},
		"open payments":              {"0 open findings for payments"},
		"open <!channel>":            {"no owner", "platform, payments"},
		"history":                    {"Name the resource"},
		"history `" + resource + "`": {"1 finding and 1 change", "JST", "(console)"},
		"history sg-none":            {"nothing on “sg-none”"},
		"digest":                     {"no digest yet", "driftledger digest --table"},
	} {
		reply := w.command(text)
		wantText(t, reply.String(), want...)
		if strings.Contains(reply.Text, "<") {
			t.Errorf("%q: the notification has markup: %s", text, reply.Text)
		}
	}
}

func TestTheDigestIsTheOneThatWasSent(t *testing.T) {
	w := newWorld(t)
	for w.Now().UTC().Weekday() != time.Wednesday {
		w.Skip(24 * time.Hour)
	}
	if _, err := lambdaenv.Start(w.Deployment, w.Cloud, jobsfn.New)(t.Context(), jobsfn.Event{Job: "digest"}); err != nil {
		t.Fatal(err)
	}
	sent := map[string]string{}
	for _, m := range w.Slack.Messages() {
		sent[m.Channel] = m.String()
	}
	for text, channel := range map[string]string{"digest": "#drift", "digest Platform": "#platform"} {
		if got := w.command(text).String(); got != sent[channel] {
			t.Errorf("%s gives:\n%s\nand %s was sent:\n%s", text, got, channel, sent[channel])
		}
	}
}

func TestALongListIsCutAndItsButtonsWork(t *testing.T) {
	w := newWorld(t)
	var records []string
	for i := range 12 {
		records = append(records, strings.NewReplacer("ca02135e", fmt.Sprintf("%08d", i), "sg-0a1b", fmt.Sprintf("sg-%04d", i)).Replace(w.Sample("console-opens-port")))
	}
	w.Deliver(lambdaenv.Start(w.Deployment, w.Cloud, ingestfn.New), records...)

	reply := w.command("open")
	wantText(t, reply.String(), "13 open findings", "the 10 most severe")
	undo := reply.Buttons()[1]
	w.told(interacttest.Press(w.Slack, "lee", undo))
	for _, f := range w.Findings() {
		if (f.Undo != nil) != (f.ID == undo.Value) {
			t.Errorf("after %+v, finding %s has the choice %+v", undo, f.ID, f.Undo)
		}
	}
}
