package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/driftledger/driftledger/internal/app"
	"github.com/driftledger/driftledger/internal/app/fixing"
	"github.com/driftledger/driftledger/internal/app/keeping"
	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/export"
	"github.com/driftledger/driftledger/internal/fix"
)

type fixOptions struct {
	store  storeFlags
	format string
	write  bool
	pr     bool
	by     string
	state  string
}

func (a *application) fixCommand() *cobra.Command {
	var o fixOptions
	command := &cobra.Command{
		Use:   "fix FINDING",
		Short: "Write the patch that makes the code keep a finding's drift",
		Long: `Write the patch that makes a state's code keep a finding's drift, at the place
that the value comes from. The patched code is evaluated again, to check that it
has every current value and changes no other instance.

Where there is no such patch, the outcome is manual, with the reason and the
file and line to look at. Paths are relative to the state's code folder.

--pr opens the patch as a pull request, or a merge request, on the repository
that the state's entry names. It needs GITHUB_TOKEN or GITLAB_TOKEN. Asking
twice gives one.`,
		Example: `  driftledger fix f-940bc8372ecdff69
  driftledger fix --write f-940bc8372ecdff69
  driftledger fix --pr --by dana@example.com f-940bc8372ecdff69`,
		Args:              oneArgument("FINDING: a finding's id"),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              a.action(func(ctx context.Context, args []string) error { return a.fix(ctx, o, strings.TrimSpace(args[0])) }),
	}
	a.storeFlags(command, &o.store)
	reportFormatFlag(command, &o.format)
	command.Flags().BoolVar(&o.write, "write", false, "apply the patch to the state's code, which must be local")
	command.Flags().BoolVar(&o.pr, "pr", false, "open a pull request with the patch")
	a.textFlag(command, &o.by, "by", "record that `PERSON` asked for the pull request (default $DRIFTLEDGER_USER)", nil)
	a.textFlag(command, &o.state, "name", "import an unmanaged resource into the state named `STATE` (default: its owner's only one)", stateNames)
	command.MarkFlagsMutuallyExclusive("write", "pr")
	return command
}

func (a *application) fix(ctx context.Context, o fixOptions, id string) error {
	cfg, l, err := a.configured(ctx, o.store)
	if err != nil {
		return err
	}
	service := a.service(ctx, l, o.store, cfg)
	if o.pr {
		return a.openPullRequest(ctx, service, o, id)
	}
	proposed, err := fixing.Propose(ctx, service, a.loader(), id, o.state)
	if err != nil {
		return err
	}
	proposal := proposed.Proposal
	if o.write {
		if err := a.writePatch(proposal); err != nil {
			return err
		}
	}
	if o.format == asJSON {
		return export.WriteJSONLine(a.out, proposal)
	}
	a.printProposal(proposal)
	return nil
}

func (a *application) openPullRequest(ctx context.Context, service app.Service, o fixOptions, id string) error {
	who, err := a.decider(ctx, o.by, o.store)
	if err != nil {
		return err
	}
	keeper := keeping.Keeper{Service: service, Loader: a.loader(), Getenv: a.env.Getenv, Via: "cli", Identity: who.identity, NeedsRepository: true, ImportInto: o.state}
	kept, err := keeper.Keep(ctx, id, who.name)
	switch {
	case err != nil:
		return err
	case o.format == asJSON:
		return export.WriteJSONLine(a.out, struct {
			fix.Proposal
			URL string `json:"pull_request,omitempty"`
		}{kept.Proposal, kept.URL})
	case kept.URL == "":
		a.printProposal(kept.Proposal)
	default:
		a.out.Line(text.Clean(kept.URL))
	}
	return nil
}

func (a *application) writePatch(proposal fix.Proposal) error {
	if err := fixing.Write(proposal.Files); err != nil {
		return err
	}
	for _, file := range proposal.Files {
		a.log.note("patched " + file.Name)
	}
	return nil
}

// printProposal writes nothing but the diff where there is one, so that it can be piped to patch.
func (a *application) printProposal(proposal fix.Proposal) {
	switch {
	case proposal.Outcome == fix.Manual:
		a.out.Print(text.Plain, "manual: ", "  ", proposal.Reason)
		if proposal.Place != "" {
			a.out.Line("look at " + text.Clean(proposal.Place))
		}
	case proposal.Withheld:
		a.log.note(text.Clean(proposal.Place) + ": " + proposal.Reason + ". --write and --pr work without it")
	case proposal.Patch == "":
		a.log.note(proposal.Reason)
	default:
		a.printDiff(proposal.Patch)
	}
}

var diffStyles = map[byte]text.Style{'+': text.Green, '-': text.Red, '@': text.Faint}

// printDiff cleans the lines for a terminal. Anything else gets them exactly, or they would not apply.
func (a *application) printDiff(diff string) {
	for line := range strings.Lines(diff) {
		shown := strings.TrimSuffix(line, "\n")
		if a.out.Live {
			shown = a.out.Paint(diffStyles[line[0]], text.Clean(strings.TrimSuffix(shown, "\r")))
		}
		a.out.Line(shown)
	}
}
