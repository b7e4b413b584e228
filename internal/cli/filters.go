package cli

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/driftledger/driftledger/internal/change/severity"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/ledger"
)

const filterHelp = dateHelp + `

An ADDRESS also takes all beneath it, so module.vpc is a whole module. In it,
a * stands for any text.`

// filterFlags are those that changes and findings share.
type filterFlags struct {
	since, until day
	severity     string
	filter       ledger.Filter
}

func (a *application) filterFlags(command *cobra.Command, o *filterFlags) {
	f := &o.filter
	a.dayFlag(command, &o.since, "since", "only those from the start of `DATE`")
	a.dayFlag(command, &o.until, "until", "only those up to the end of `DATE`")
	a.periodFlag(command, &o.since, &o.until)
	a.textFlag(command, &f.Account, "account", "only those in `ACCOUNT`, an id or a configured name", accountNames)
	a.textFlag(command, &f.Region, "region", "only those in `REGION`", nil)
	a.textFlag(command, &f.Service, "service", "only those of `SERVICE`, such as ec2", nil)
	a.textFlag(command, &f.Call, "call", "only those by the API call `NAME`, such as PutBucketPolicy", nil)
	a.textFlag(command, &f.Actor, "actor", "only those by the actor with this full `NAME`, in any letter case", nil)
	a.textFlag(command, &f.Owner, "owner", "only those of the owner `NAME`", ownerNames)
	a.textFlag(command, &f.State, "state", "only those in the state `NAME`", stateNames)
	a.textFlag(command, (*string)(&f.Address), "address", "only those at the Terraform `ADDRESS`", nil)
	a.textFlag(command, &f.Resource, "resource", "only those of the resource with this `ID`, name, ARN or address", nil)
	choiceFlag(command, &f.Origin, "origin", "only those of one `ORIGIN`", origins()...)
	choiceFlag(command, &o.severity, "severity", "only those of `LEVEL` and above", "low", "medium", "high", "critical")
}

// read completes the filter from what was typed.
func (o *filterFlags) read(cfg *config.Config) (err error) {
	f := &o.filter
	f.Since, f.Until, err = period(o.since, o.until)
	if err != nil {
		return err
	}
	f.Account, err = accountID(cfg, f.Account)
	if err != nil {
		return err
	}
	if f.Region != "" {
		regions, err := regionNames([]string{f.Region})
		if err != nil {
			return err
		}
		f.Region = regions[0]
	}
	if o.severity != "" {
		f.Severity, err = severity.Parse(o.severity)
		if err != nil {
			return err
		}
	}
	// A listing shows a call as ec2:CreateTags, and a record its service as ec2.amazonaws.com.
	f.Service = strings.TrimSuffix(strings.ToLower(f.Service), ".amazonaws.com")
	if service, call, ok := strings.Cut(f.Call, ":"); ok && (f.Service == "" || strings.EqualFold(f.Service, service)) {
		f.Service, f.Call = service, call
	}
	f.Address = ledger.AddressPattern(strings.TrimSuffix(strings.TrimSpace(string(f.Address)), "."))
	return nil
}

// resolve refuses a state or an address that the ledger has never indexed, since a gate must not
// pass on a typo. It takes --resource for an address if a state has had one of that name.
func (o *filterFlags) resolve(ctx context.Context, l *ledger.Ledger) error {
	f := &o.filter
	if err := checkState(ctx, l, f.State); err != nil {
		return err
	}
	pattern := f.Address
	if pattern == "" && mayBeAddress(f.Resource) {
		pattern = ledger.AddressPattern(f.Resource)
	}
	if pattern == "" {
		return nil
	}
	tenures, err := l.TenuresAt(ctx, "", pattern)
	switch {
	case err != nil:
		return err
	case len(tenures) == 0 && f.Address != "":
		return fmt.Errorf("no indexed state has had the address %q\ngive it as `terraform state list` does, in quotes if it has [ or *", pattern)
	case len(tenures) > 0 && f.Address == "":
		f.Address, f.Resource = pattern, ""
	}
	return nil
}

func mayBeAddress(text string) bool {
	return regexp.MustCompile(`^(module|[a-z0-9]+_[\w*]+)\.`).MatchString(text)
}

func (o *filterFlags) ofFindings(statuses []finding.Status) ledger.FindingFilter {
	f := o.filter
	return ledger.FindingFilter{
		Statuses: statuses, Owner: f.Owner, State: f.State, Resource: f.Resource, Severity: f.Severity, Since: f.Since, Until: f.Until,
		Address: f.Address, Account: f.Account, Region: f.Region, Service: f.Service, Call: f.Call, Actor: f.Actor, Origin: f.Origin,
	}
}
