package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/driftledger/driftledger/internal/adapter/blob"
	"github.com/driftledger/driftledger/internal/app"
	"github.com/driftledger/driftledger/internal/app/gating"
	"github.com/driftledger/driftledger/internal/export"
	"github.com/driftledger/driftledger/internal/gate"
	"github.com/driftledger/driftledger/internal/terraform/plan"
	"github.com/driftledger/driftledger/internal/view"
	"github.com/driftledger/driftledger/internal/view/markdown"
	"github.com/driftledger/driftledger/internal/view/terminal"
)

type gateOptions struct {
	store   storeFlags
	project gating.Project
	format  terminal.Format
}

func (a *application) gateCommand() *cobra.Command {
	o := gateOptions{format: "text"}
	command := &cobra.Command{
		Use:   "gate --name STATE PLAN",
		Short: "Say what a plan would do to a state's drift",
		Long: `Read the output of terraform show -json for a plan, from a file, an s3:// object
or - for standard input, and say what it would do to each finding of the state:

    overwrites  the apply undoes the change, or deletes the resource for good
    keeps       the code now has the value
    leaves      the apply does not touch it

The status is 2 if the plan overwrites drift that nobody chose to undo. An
excepted finding counts, and so does drift that only the plan shows. It is 1 if
the gate cannot tell, as when planning failed or the name is of another state.

The plan may be of any branch, and targeted. Nothing is stored, and no secret is
shown. A new stack passes if an entry in states covers its name.`,
		Example: `  terraform plan -out=tfplan
  terraform show -json tfplan | driftledger gate --name network -

  # As a comment for a pull request
  driftledger gate --name network --format markdown plan.json`,
		Args: oneArgument("PLAN, or - for standard input"),
		RunE: a.action(func(ctx context.Context, args []string) error { return a.gate(ctx, o, args[0]) }),
	}
	a.storeFlags(command, &o.store)
	a.textFlag(command, &o.project.Name, "name", "the plan is of the state named `STATE`, or of one of its workspaces", stateNames)
	must(command.MarkFlagRequired("name"))
	a.textFlag(command, &o.project.Workspace, "workspace", "the plan is of the Terraform workspace `NAME` (default: $TF_WORKSPACE)", nil)
	choiceFlag(command, &o.format, "format", "write `FORMAT`", o.format, asJSON, asMarkdown)
	return command
}

func (a *application) gate(ctx context.Context, o gateOptions, file string) error {
	if o.project.Name == "" {
		return errors.New("--name is empty")
	}
	o.project.Workspace = cmp.Or(o.project.Workspace, a.env.Getenv("TF_WORKSPACE"))
	result, err := a.checkPlan(ctx, o, file)
	if err != nil && o.format == asMarkdown {
		_, writeErr := io.WriteString(a.out, markdown.GateUnchecked(o.project.String()))
		return errors.Join(err, writeErr)
	}
	if err != nil {
		return err
	}
	answer := view.GateOf(result)
	switch o.format {
	case asJSON:
		err = export.WriteJSONLine(a.out, answer)
	case asMarkdown:
		_, err = io.WriteString(a.out, markdown.Gate(o.project.String(), answer))
	default:
		terminal.WriteGate(a.out, answer)
	}
	if err == nil && !answer.Passes {
		return errOpenFindings
	}
	return err
}

func (a *application) checkPlan(ctx context.Context, o gateOptions, file string) (*gate.Result, error) {
	cfg, l, err := a.configured(ctx, o.store)
	if err != nil {
		return nil, err
	}
	proposal, err := a.readProposal(ctx, file)
	if err != nil {
		return nil, err
	}
	return gating.Check(ctx, app.Service{Ledger: l, Config: cfg, Now: a.env.Now}, o.project, proposal)
}

func (a *application) readProposal(ctx context.Context, file string) (_ plan.Proposal, err error) {
	body, _, err := a.files().Open(ctx, file)
	if err != nil {
		return plan.Proposal{}, err
	}
	defer finish(&err, body.Close)
	if file == blob.Stdin {
		file = "standard input"
	}
	proposal, err := plan.ReadProposal(body, a.env.Now())
	if err != nil {
		return proposal, fmt.Errorf("%s: %w", file, err)
	}
	return proposal, nil
}
