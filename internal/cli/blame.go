package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/driftledger/driftledger/internal/export"
	"github.com/driftledger/driftledger/internal/lookup"
	"github.com/driftledger/driftledger/internal/view/terminal"
)

type blameOptions struct {
	store                  storeFlags
	format                 string
	account, region, state string
}

func (a *application) blameCommand() *cobra.Command {
	var o blameOptions
	command := &cobra.Command{
		Use:   "blame RESOURCE",
		Short: "Tell one resource's story",
		Long: `Tell one resource's story: who created it, its state, module and owner, the
pipeline run that last touched it, every change since, and its findings.

RESOURCE is an id, a name, an ARN or a Terraform address. If it fits several,
they are listed for you to choose from.`,
		Example: `  driftledger blame sg-0a1b2c3d4e5f60718
  driftledger blame 'module.vpc.aws_subnet.private[0]' --state network`,
		Args:              oneArgument("RESOURCE: an id, a name, an ARN or an address"),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              a.action(func(ctx context.Context, args []string) error { return a.blame(ctx, o, strings.TrimSpace(args[0])) }),
	}
	a.storeFlags(command, &o.store)
	reportFormatFlag(command, &o.format)
	a.textFlag(command, &o.account, "account", "choose the one in `ACCOUNT`, an id or a configured name", accountNames)
	a.textFlag(command, &o.region, "region", "choose the one in `REGION`", nil)
	a.textFlag(command, &o.state, "state", "choose the one in the state `NAME`", stateNames)
	takeOnce(command, "account", "region", "state")
	return command
}

func (a *application) blame(ctx context.Context, o blameOptions, name string) (err error) {
	cfg, l, err := a.configured(ctx, o.store)
	if err != nil {
		return err
	}
	o.account, err = accountID(cfg, o.account)
	if err != nil {
		return err
	}
	resources, err := lookup.Resources(ctx, l, name, append(slices.Collect(maps.Keys(cfg.Accounts)), o.account))
	if err != nil {
		return err
	}
	blame, err := o.choose(name, resources)
	if err != nil {
		return err
	}
	if err := lookup.Complete(ctx, l, blame); err != nil {
		return err
	}
	if o.format == asJSON {
		return export.WriteJSONLine(a.out, blame)
	}
	return terminal.WriteBlame(a.out, cfg, blame)
}

func (o blameOptions) choose(name string, all []*lookup.Blame) (*lookup.Blame, error) {
	const maxListed = 20
	if len(all) == 0 {
		return nil, fmt.Errorf("no stored change or indexed state names %q\ntry its ARN or its address, or add --account", name)
	}
	resources := slices.DeleteFunc(slices.Clone(all), func(blame *lookup.Blame) bool {
		r := blame.Resource
		return cmp.Or(o.account, r.Account) != r.Account || !strings.EqualFold(cmp.Or(o.region, r.Region), r.Region) || cmp.Or(o.state, r.State) != r.State
	})
	// An address that has gained a count is still an address of its own.
	if exact := slices.DeleteFunc(slices.Clone(resources), func(blame *lookup.Blame) bool { return blame.Resource.Address != name }); len(exact) > 0 {
		resources = exact
	}
	if len(resources) == 1 {
		return resources[0], nil
	}
	lines := []string{fmt.Sprintf("%q fits %d resources:", name, len(resources))}
	if len(resources) == 0 {
		resources, lines[0] = all, fmt.Sprintf("%q fits nothing there, only:", name)
	}
	for _, blame := range resources[:min(len(resources), maxListed)] {
		r := blame.Resource
		line := "- " + cmp.Or(r.ARN, strings.Join(strings.Fields(r.Service+" "+r.Type+" "+r.ID+" "+r.Account+" "+r.Region), " "))
		if r.Address != "" {
			line += " (" + r.Address + " in state " + r.State + ")"
		}
		lines = append(lines, line)
	}
	if more := len(resources) - maxListed; more > 0 {
		lines = append(lines, fmt.Sprintf("- and %d more", more))
	}
	return nil, errors.New(strings.Join(append(lines, "choose one by its ARN or address, or with --state, --account or --region"), "\n"))
}
