package interactfn

import (
	"context"
	"errors"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/adapter/slack"
	"github.com/driftledger/driftledger/internal/app"
	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/lambda/jobevent"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/view"
	"github.com/driftledger/driftledger/internal/view/message"
)

// press acts on a button, and gives what to tell the person who pressed it, if anything.
func (h *handler) press(ctx context.Context, client *slack.Client, payload gjson.Result) message.Message {
	button := payload.Get("actions.0")
	d := finding.Decision{Verb: finding.Verb(button.Get("action_id").Str)}
	d.Finding, d.Terms, _ = strings.Cut(button.Get("value").Str, " ")
	var (
		outcome message.Message
		err     error
	)
	switch _, asks := forms[d.Verb]; {
	case asks:
		err = h.openForm(ctx, client, d, payload)
	case d.Verb == finding.Keep:
		outcome, err = h.keep(ctx, client, d, payload)
	default:
		outcome, err = h.decide(ctx, client, d, payload.Get("user.id").Str)
	}
	if err != nil {
		return message.Plain(h.explain(ctx, err))
	}
	return outcome
}

// decider gives the e-mail address under which a Slack user's decisions are recorded.
func decider(ctx context.Context, client *slack.Client, user string) (string, error) {
	email, err := client.EmailOf(ctx, user)
	if err == nil && email == "" {
		return "", finding.Refusal("a decision is recorded under an e-mail address, and Slack gave none for you: the app needs the scope users:read.email")
	}
	return email, err
}

// decide records a Slack user's decision, and says what came of it.
func (h *handler) decide(ctx context.Context, client *slack.Client, d finding.Decision, user string) (message.Message, error) {
	email, err := decider(ctx, client, user)
	if err != nil {
		return message.Message{}, err
	}
	rt, cfg, err := h.configured(ctx)
	if err != nil {
		return message.Message{}, err
	}
	d.By, d.Via = email, "slack"
	f, changed, err := app.Service{Ledger: rt.Ledger, Config: cfg}.Decide(ctx, d)
	if err != nil {
		return message.Message{}, err
	}
	h.Log.InfoContext(ctx, "decision taken", "finding", f.ID, "verb", d.Verb, "by", d.By, "changed", changed)
	if d.Verb == finding.RequestException && changed {
		event := jobevent.Event{Job: jobevent.TellApprovers, Press: jobevent.Press{Finding: f.ID, By: email}}
		if err := jobevent.Send(ctx, h.Host, event); err != nil {
			h.Log.WarnContext(ctx, "the approvers will be told at the next run of the job escalate", "error", err)
		}
	}
	outcome := view.Outcome(d.Verb, f, changed, cfg.Zone())
	if d.Verb != finding.Undo {
		return message.Plain(outcome), nil
	}
	advice, err := rt.Ledger.UndoAdvice(ctx, f.ID)
	return view.UndoReply(outcome, f, advice), err
}

// keep hands the work to the jobs function, which has the time, the code and the repository's token.
func (h *handler) keep(ctx context.Context, client *slack.Client, d finding.Decision, press gjson.Result) (message.Message, error) {
	email, err := decider(ctx, client, press.Get("user.id").Str)
	if err != nil {
		return message.Message{}, err
	}
	rt, cfg, err := h.configured(ctx)
	if err != nil {
		return message.Message{}, err
	}
	f, err := rt.Ledger.Finding(ctx, d.Finding)
	if err != nil {
		return message.Message{}, err
	}
	d.By = email
	if _, err := d.Check(*f, nil, cfg.MayApprove); err != nil {
		return message.Message{}, err
	}
	event := jobevent.Event{Job: jobevent.Keep, Press: jobevent.Press{Finding: f.ID, By: email, ResponseURL: press.Get("response_url").Str}}
	return view.KeepBegun(f), jobevent.Send(ctx, h.Host, event)
}

// explain words a failure for the person who met it. What is not their doing goes to the log instead.
func (h *handler) explain(ctx context.Context, err error) string {
	if refusal, ok := errors.AsType[finding.Refusal](err); ok {
		return "Not done: " + text.Clip(string(refusal), view.MaxLong) + "."
	}
	if errors.Is(err, ledger.ErrNoFinding) {
		return "Not done: that finding is no longer in the ledger."
	}
	h.Log.ErrorContext(ctx, "request failed", "error", err)
	if ctx.Err() != nil {
		return "That took too long, and may not have been done. Try again: a repeat does no harm."
	}
	return "That failed, and may not have been done. Try again: a repeat does no harm. The interact function's log has the cause."
}
