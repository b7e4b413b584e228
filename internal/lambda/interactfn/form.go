package interactfn

import (
	"context"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/adapter/slack"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/view"
	"github.com/driftledger/driftledger/internal/view/message"
)

// The names of the forms' inputs.
const (
	reasonInput = "reason"
	untilInput  = "until"
	scopeInput  = "scope"
	ownerInput  = "owner"
)

// usualException is the term that the form proposes, in days.
const usualException = 30

// forms has the words for each verb that needs a reason.
var forms = map[finding.Verb]struct{ title, submit, question string }{
	finding.RequestException: {"Ask for an exception", "Ask", "Why should it stay as it is?"},
	finding.Close:            {"Close the finding", "Close it", "Why is there nothing left to do?"},
	finding.Reopen:           {"Reopen the finding", "Reopen it", "What is left to do?"},
	finding.MarkReviewed:     {"Review the change", "Record", "What did the review find?"},
}

func (h *handler) openForm(ctx context.Context, client *slack.Client, d finding.Decision, press gjson.Result) error {
	rt, cfg, err := h.configured(ctx)
	if err != nil {
		return err
	}
	f, err := rt.Ledger.Finding(ctx, d.Finding)
	if err != nil {
		return err
	}
	words := forms[d.Verb]
	form := slack.Form{
		ID: string(d.Verb), Title: words.title, Submit: words.submit, Intro: view.Describe(f, cfg.Zone()),
		// A submission has no response_url of its own.
		Metadata: f.ID + " " + press.Get("response_url").Str,
		Inputs:   []slack.Input{{Name: reasonInput, Label: words.question, MaxLength: view.MaxLong}},
	}
	if d.Verb == finding.RequestException {
		form.Inputs = append(form.Inputs, termInputs(h.Now().In(cfg.Zone()))...)
	}
	return client.OpenForm(ctx, press.Get("trigger_id").Str, form)
}

func termInputs(now time.Time) []slack.Input {
	return []slack.Input{
		{
			Kind: slack.DateInput, Name: untilInput, Label: "Last day", Initial: now.AddDate(0, 0, usualException).Format(time.DateOnly),
			Hint: "The finding reopens as that day ends, in " + now.Location().String() + ".",
		},
		{Kind: slack.ChoiceInput, Name: scopeInput, Label: "Covers", Initial: string(finding.TheseChanges), Choices: []slack.Choice{
			{Label: "The changes so far", Value: string(finding.TheseChanges)},
			{Label: "Any change to this resource", Value: string(finding.TheResource)},
		}},
		{Name: ownerInput, Label: "Who answers for it", Hint: "You, unless you name someone else.", Optional: true, MaxLength: view.MaxBrief},
	}
}

// formErrors keeps a form open, with what was typed, and shows a text under each input named.
type formErrors struct {
	Action string            `json:"response_action"`
	Errors map[string]string `json:"errors"`
}

// submit acts on a form until work ends, and has until ctx ends to say so.
func (h *handler) submit(ctx, work context.Context, client *slack.Client, payload gjson.Result) (response, error) {
	form := payload.Get("view")
	finding, responseURL, _ := strings.Cut(form.Get("private_metadata").Str, " ")
	var outcome message.Message
	d, err := h.readForm(work, finding, form)
	if err == nil {
		outcome, err = h.decide(work, client, d, payload.Get("user.id").Str)
	}
	if err != nil {
		body, err := json.Marshal(formErrors{"errors", map[string]string{reasonInput: h.explain(work, err)}})
		return jsonReply(body), err
	}
	h.tell(ctx, client, responseURL, outcome)
	return done, nil
}

func (h *handler) readForm(ctx context.Context, f string, form gjson.Result) (finding.Decision, error) {
	answer := func(input, field string) string {
		return strings.TrimSpace(form.Get("state.values").Get(input).Get(input).Get(field).Str)
	}
	d := finding.Decision{Finding: f, Verb: finding.Verb(form.Get("callback_id").Str), Reason: answer(reasonInput, "value")}
	if d.Verb != finding.RequestException {
		return d, nil
	}
	_, cfg, err := h.configured(ctx)
	if err != nil {
		return d, err
	}
	d.Owner, d.Scope = answer(ownerInput, "value"), finding.Scope(answer(scopeInput, "selected_option.value"))
	last, err := time.ParseInLocation(time.DateOnly, answer(untilInput, "selected_date"), cfg.Zone())
	if err != nil {
		return d, finding.Refusal("pick the exception's last day")
	}
	d.Until = last.AddDate(0, 0, 1)
	return d, nil
}
