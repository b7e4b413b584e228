package interactfn

import (
	"context"
	"errors"
	"strings"

	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/digest"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/view"
	"github.com/driftledger/driftledger/internal/view/message"
)

// A query answers one subcommand from the ledger.
type query func(ctx context.Context, l *ledger.Ledger, cfg *config.Config, argument string) (message.Message, error)

// command answers the text typed after /driftledger.
func (h *handler) command(ctx context.Context, t string) message.Message {
	words := strings.Fields(t)
	if len(words) == 0 {
		return help(purpose)
	}
	// A name that was copied from a message comes with its formatting.
	name, argument := strings.ToLower(words[0]), strings.Trim(strings.Join(words[1:], " "), "`*\"“”")
	switch {
	case name == "open":
		return h.answer(ctx, openFindings, argument, "findings")
	case name == "history" && argument == "":
		return help("Name the resource, by its address, id, name or ARN.")
	case name == "history":
		return h.answer(ctx, history, argument, "changes --resource RESOURCE")
	case name == "digest":
		return h.answer(ctx, h.digest, argument, "digest")
	case name == "help":
		return help(purpose)
	default:
		return help("There is no command “" + text.Clip(words[0], view.MaxName) + "”.")
	}
}

// answer runs a query. If that fails, it names the CLI's command for the same thing.
func (h *handler) answer(ctx context.Context, ask query, argument, command string) message.Message {
	var m message.Message
	rt, cfg, err := h.configured(ctx)
	if err == nil {
		m, err = ask(ctx, rt.Ledger, cfg, argument)
	}
	if err == nil {
		return m
	}
	h.Log.ErrorContext(ctx, "command failed", "command", command, "error", err)
	m = message.Plain("The ledger could not be read. The interact function's log has the cause.")
	if ctx.Err() != nil {
		m = message.Plain("That could not be ready in the three seconds that Slack allows.")
	}
	m.Add(h.advice("Try again, or run ", command))
	return m
}

// advice names a command of the CLI, aimed at this deployment.
func (h *handler) advice(lead, command string) []message.Line {
	return []message.Line{{{Text: lead}, {Text: "driftledger " + command + " --table " + h.Getenv("DRIFTLEDGER_TABLE"), Code: true}}}
}

const purpose = "driftledger follows changes made outside Terraform until evidence closes them."

func help(headline string) message.Message {
	line := func(usage, meaning string) message.Line {
		return message.Line{{Text: "/driftledger " + usage, Code: true}, {Text: " " + meaning}}
	}
	m := message.Plain(headline)
	m.Add([]message.Line{
		line("open [OWNER]", "lists the open findings, most severe first."),
		line("history RESOURCE", "shows a resource's findings and changes. Give its address, id, name or ARN, or a finding's id."),
		line("digest [OWNER]", "shows the latest weekly digest."),
	})
	return m
}

// ownerNamed gives the configuration's spelling of an owner, or a reply that lists the owners.
// No name at all stands for everyone.
func ownerNamed(cfg *config.Config, typed string) (name string, unknown *message.Message) {
	if _, exact := cfg.Owner(typed); exact || typed == "" {
		return typed, nil
	}
	var names []string
	for _, owner := range cfg.Owners {
		if strings.EqualFold(owner.Name, typed) {
			return owner.Name, nil
		}
		names = append(names, owner.Name)
	}
	return "", new(message.Plain("There is no owner “" + text.Clip(typed, view.MaxName) + "”. The owners are: " + text.Clip(strings.Join(names, ", "), view.MaxLong)))
}

// digest shows the one that the weekly job stored: to work one out could take longer than Slack waits.
func (h *handler) digest(ctx context.Context, l *ledger.Ledger, cfg *config.Config, typed string) (message.Message, error) {
	owner, unknown := ownerNamed(cfg, typed)
	if unknown != nil {
		return *unknown, nil
	}
	d, err := digest.Latest(ctx, l, cfg, owner, h.Now())
	switch {
	case errors.Is(err, digest.ErrNotStored):
		m := message.Plain("Not ready: " + digest.ErrNotStored.Error() + ".")
		m.Add(h.advice("To work it out now, run ", "digest"))
		return m, nil
	case err != nil:
		return message.Message{}, err
	}
	return view.Digest(d, cfg), nil
}
