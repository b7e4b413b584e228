package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/driftledger/driftledger/internal/app/scan"
	"github.com/driftledger/driftledger/internal/app/tracing"
	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/change/origin"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/trace"
)

type traceOptions struct {
	store storeFlags
	since day
}

func (a *application) traceCommand() *cobra.Command {
	var o traceOptions
	command := &cobra.Command{
		Use:   "trace --since DATE",
		Short: "Look up each pipeline run's commit, pull request and approvers",
		Long: `Look up the commit, the pull request and the approvers of each pipeline run that
made a change. Only the repository in a run's signed OIDC subject, or in its
pipeline's entry, is asked. A run is looked up once, unless it had not ended or
its pull request was open.

It reads GITHUB_TOKEN and GITHUB_API_URL, GITLAB_TOKEN and CI_API_V4_URL, and
TFE_TOKEN and TFE_ADDRESS. If a host cannot be asked, the status is 1, and the
reviews stay unknown until the next time.`,
		Example: `  driftledger trace --since 30d
  driftledger changes --unapproved`,
		RunE: a.action(func(ctx context.Context, _ []string) error { return a.trace(ctx, o) }),
	}
	a.writerFlags(command, &o.store)
	a.dayFlag(command, &o.since, "since", "start with the changes of `DATE`")
	must(command.MarkFlagRequired("since"))
	return command
}

func (a *application) trace(ctx context.Context, o traceOptions) error {
	cfg, l, err := a.configured(ctx, o.store)
	if err != nil {
		return err
	}
	survey, err := trace.SurveyOf(l.Revisions(ctx, ledger.Filter{Since: o.since.start, Origin: origin.Pipeline}), cfg)
	if err != nil {
		return err
	}
	tracer := tracing.Tracer(a.service(ctx, l, o.store, cfg), a.env.Getenv)
	advance, done := a.log.progress("Tracing", int64(len(survey.Questions)), scan.Items)
	tracer.Progress = func() { advance(1) }
	tally, err := tracer.Ask(ctx, survey.Questions)
	done()
	if err != nil {
		return err
	}

	a.out.Print(text.Plain, "", "", fmt.Sprintf("%s: %d approved, %d unapproved, %d unknown. %d looked up now.", text.Count(len(survey.Questions), "run"),
		tally.Reviews[origin.Approved], tally.Reviews[origin.Unapproved], tally.Reviews[origin.ReviewUnknown]+len(tally.Failed), tally.Asked))
	for _, pipeline := range slices.Sorted(maps.Keys(survey.Untraceable)) {
		a.log.warn(fmt.Sprintf("pipeline %s has %s that cannot be traced", pipeline, text.Count(survey.Untraceable[pipeline], "change")))
	}
	if len(survey.Untraceable) > 0 {
		a.log.hint(`set TF_APPEND_USER_AGENT="commit/$SHA run/$ID" in the pipeline, and give its entry a repository unless it uses OIDC`)
	}
	if len(tally.Failed) > 0 {
		return fmt.Errorf("%s could not be looked up, and will be asked again\n%w", text.Count(len(tally.Failed), "run"), errors.Join(tally.Faults...))
	}
	if tally.Reviews[origin.Unapproved] > 0 {
		a.suggest(slices.Concat([]string{"driftledger", "changes", "--unapproved"}, o.store.args())...)
	}
	return nil
}
