package interactfn

import (
	"context"
	"errors"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/adapter/slack"
	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/view"
)

// press acts on a button, and gives what to tell the person who pressed it.
func (h *handler) press(ctx context.Context, client *slack.Client, payload gjson.Result) string {
	button := payload.Get("actions.0")
	d := finding.Decision{Verb: finding.Verb(button.Get("action_id").Str)}
	d.Finding, d.Terms, _ = strings.Cut(button.Get("value").Str, " ")
	var (
		outcome string
		err     error
	)
	if _, asks := forms[d.Verb]; asks {
		err = h.openForm(ctx, client, d, payload)
	} else {
		outcome, err = h.decide(ctx, client, d, payload.Get("user.id").Str)
	}
	if err != nil {
		return h.explain(ctx, err)
	}
	return outcome
}

// decide records a Slack user's decision under their e-mail address, and says what came of it.
func (h *handler) decide(ctx context.Context, client *slack.Client, d finding.Decision, user string) (string, error) {
	email, err := client.EmailOf(ctx, user)
	if err != nil {
		return "", err
	}
	if email == "" {
		return "", finding.Refusal("a decision is recorded under an e-mail address, and Slack gave none for you: the app needs the scope users:read.email")
	}
	rt, cfg, err := h.configured(ctx)
	if err != nil {
		return "", err
	}
	d.By, d.Via = email, "slack"
	f, changed, err := rt.Ledger.Decide(ctx, d.Finding, d, cfg.MayApprove)
	if err != nil {
		return "", err
	}
	h.Log.InfoContext(ctx, "decision taken", "finding", f.ID, "verb", d.Verb, "by", d.By, "changed", changed)
	return view.Outcome(d.Verb, f, changed, cfg.Zone()), nil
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
