package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/driftledger/driftledger/internal/adapter/blob"
	"github.com/driftledger/driftledger/internal/app"
	"github.com/driftledger/driftledger/internal/base/stream"
	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/terraform/plan"
	"github.com/driftledger/driftledger/internal/view"
	"github.com/driftledger/driftledger/internal/view/terminal"
)

type planOptions struct {
	store storeFlags
	state string
	at    moment
}

func (a *application) planCommand() *cobra.Command {
	o := planOptions{at: moment{now: a.env.Now}}
	command := &cobra.Command{
		Use:   "plan --name STATE FILE",
		Short: "Take a Terraform plan as evidence",
		Long: `Read the output of terraform show -json for a plan, from a file, an s3:// object
or - for standard input. It closes the findings whose settings the plan shows
to be as the code wants them, and opens one for drift that made no CloudTrail
record. No secret in it is stored.

Give only refreshed plans of the default branch: a plan records neither its
branch nor -refresh=false. A plan that failed, or is targeted, refresh-only,
a destroy, undated or dated in the future, is inconclusive: it alters nothing,
and the status is 0. A plan of other resources than the state's is an error.`,
		Example: `  terraform plan -out=tfplan
  terraform show -json tfplan | driftledger plan --name network -

  # Before Terraform 1.5, a plan has no timestamp
  driftledger plan --name network --at 2026-12-01T09:30:00Z plan.json`,
		Args: oneArgument("FILE, or - for standard input"),
		RunE: a.action(func(ctx context.Context, args []string) error { return a.plan(ctx, o, args[0]) }),
	}
	a.writerFlags(command, &o.store)
	a.textFlag(command, &o.state, "name", "the plan is of the state named `STATE`", stateNames)
	must(command.MarkFlagRequired("name"))
	command.Flags().Var(&o.at, "at", "planning began at `TIME` (default: the plan's timestamp)")
	must(command.RegisterFlagCompletionFunc("at", cobra.NoFileCompletions))
	return command
}

func (a *application) plan(ctx context.Context, o planOptions, file string) (err error) {
	cfg, l, err := a.configured(ctx, o.store)
	if err != nil {
		return err
	}
	service := a.service(ctx, l, o.store, cfg)
	const advice = "\n--name takes a state's name, not its path; `driftledger scan` indexes new ones"
	if err := app.RequireState(ctx, service.Ledger, o.state, advice); err != nil {
		return err
	}
	body, _, err := a.files().Open(ctx, file)
	if err != nil {
		return err
	}
	defer finish(&err, body.Close)
	if file == blob.Stdin {
		file = "standard input"
	}
	wasOpen, err := openIn(ctx, l, o.state)
	if err != nil {
		return err
	}
	p, tally, err := service.TakePlan(ctx, o.state, file, body, o.at.time, time.Time{})
	if errors.Is(err, plan.FromTheFuture) && !o.at.time.IsZero() {
		return errors.New("--at is in the future: the plan would close findings for changes that it cannot have seen")
	}
	if err != nil {
		return a.explainRefusal(err)
	}
	clean, drifted := 0, 0
	for _, o := range p.Observations {
		switch {
		case o.Action == plan.NoOp:
			clean++
		case o.ShowsDrift():
			drifted++
		}
	}
	err = a.sayOfPlan("Plan of %s at %s UTC: %s with nothing to do, %d to change, of which %d drifted. %s closed, %d opened.",
		p.State, view.Minute(p.Time), text.Count(clean, "resource"), len(p.Diffs), drifted,
		text.Count(tally.Closed, "finding"), tally.Opened)
	if err != nil || tally.Closed+tally.Opened == 0 {
		return err
	}
	return a.listAltered(ctx, l, o.state, wasOpen)
}

// openIn gives the ids of a state's findings that are not reconciled.
func openIn(ctx context.Context, l *ledger.Ledger, state string) (map[string]bool, error) {
	open := map[string]bool{}
	for f, err := range l.Findings(ctx, ledger.FindingFilter{State: state, Statuses: finding.UnreconciledStatuses(), Brief: true}) {
		if err != nil {
			return nil, err
		}
		open[f.ID] = true
	}
	return open, nil
}

// listAltered lists a state's findings that have opened or closed since openIn was asked.
func (a *application) listAltered(ctx context.Context, l *ledger.Ledger, state string, wasOpen map[string]bool) error {
	altered := stream.Filter(l.Findings(ctx, ledger.FindingFilter{State: state}), func(f *finding.Finding) (bool, error) {
		return wasOpen[f.ID] == (f.Status == finding.Reconciled), nil
	})
	_, err := terminal.Findings().Write(a.out, terminal.Table, altered)
	return err
}

// explainRefusal says why a plan was not taken. An inconclusive one is no failure.
func (a *application) explainRefusal(err error) error {
	why, inconclusive := errors.AsType[plan.Inconclusive](err)
	switch {
	case errors.Is(err, finding.ErrOtherResources):
		return fmt.Errorf("%w\ncheck --name and the workspace, or run `driftledger scan` to index the state's latest version", err)
	case !inconclusive:
		return err
	case why == plan.Undated:
		why += "; say when it began with --at"
	}
	return a.sayOfPlan("The plan is inconclusive, and alters nothing: %s.", why)
}

func (a *application) sayOfPlan(format string, args ...any) error {
	lines := text.Wrap(text.Clean(fmt.Sprintf(format, args...)), a.out.Width, "", "")
	_, err := io.WriteString(a.out, strings.Join(lines, "\n")+"\n")
	return err
}

// moment is a flag that takes a time, in UTC unless it has an offset, or a span back from now.
type moment struct {
	time time.Time
	now  func() time.Time
}

func (*moment) Type() string { return "time" }

func (m *moment) String() string {
	if m.time.IsZero() {
		return ""
	}
	return m.time.Format(time.RFC3339)
}

func (m *moment) Set(text string) (err error) {
	if span, _, ok := spanAgo(strings.ToLower(text)); ok {
		m.time = m.now().UTC().Add(-span)
		return nil
	}
	m.time, err = plan.ParseTime(text)
	return err
}
