package slack_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/driftledger/driftledger/internal/adapter/slack"
	"github.com/driftledger/driftledger/internal/testkit/slacktest"
	"github.com/driftledger/driftledger/internal/view/message"
)

func TestAFormOpensOnceForATrigger(t *testing.T) {
	server := slacktest.New(t)
	client := slack.New("xoxb-test", server.URL)
	form := slack.Form{ID: "ask", Title: "Ask", Submit: "Send", Metadata: "f-1", Inputs: []slack.Input{
		{Name: "reason", Label: "Why"},
		{Kind: slack.DateInput, Name: "until", Label: "Until", Initial: "2026-12-01"},
		{Kind: slack.ChoiceInput, Name: "scope", Label: "Scope", Initial: "a", Choices: []slack.Choice{{Label: "A", Value: "a"}}},
	}}
	if err := client.OpenForm(t.Context(), "t1", form); err != nil {
		t.Fatal(err)
	}
	if got := server.Forms()[0]; got.Metadata != "f-1" || !slices.Equal(got.Inputs, []string{"reason", "until", "scope"}) {
		t.Errorf("opened %+v", got)
	}
	if client.OpenForm(t.Context(), "t1", form) == nil {
		t.Error("a trigger worked twice")
	}
	form.Title = strings.Repeat("x", 25)
	if client.OpenForm(t.Context(), "t2", form) == nil {
		t.Error("a title past the limit was taken")
	}
}

func TestAResponseIsPrivateAndLiteral(t *testing.T) {
	server := slacktest.New(t)
	m := message.Message{Headline: message.Line{{Text: "<!channel>"}}}
	m.Add([]message.Line{{{Text: "Paste:"}}, {{Text: "a {", Listing: true}}, {{Text: "}", Listing: true}}}, message.Button{Label: "Take", Action: "take", Value: "f-1"})
	if err := slack.New("xoxb-test", server.URL).Respond(t.Context(), server.ResponseURL(), m); err != nil {
		t.Fatal(err)
	}
	got := server.Responses()[0]
	if !got.Ephemeral || got.Replaces || got.Text != "&lt;!channel&gt;" || got.String() != "<!channel>\n\nPaste:\n```\na {\n}\n```\n\n[Take]" {
		t.Errorf("got %+v", got)
	}
}

func TestEmailOf(t *testing.T) {
	server := slacktest.New(t)
	server.AddUser("U1", "dana@example.com")
	client := slack.New("xoxb-test", server.URL)
	if email, err := client.EmailOf(t.Context(), "U1"); err != nil || email != "dana@example.com" {
		t.Errorf("EmailOf = %q, %v", email, err)
	}
	if _, err := client.EmailOf(t.Context(), "U2"); err == nil {
		t.Error("an unknown user has an address")
	}
}
