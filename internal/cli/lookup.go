package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/driftledger/driftledger/internal/adapter/aws/eventhistory"
	"github.com/driftledger/driftledger/internal/config"
)

type lookupOptions struct {
	on           bool
	since, until day
	regions      []string
}

func (a *application) lookupFlags(command *cobra.Command, o *lookupOptions) {
	command.Flags().BoolVar(&o.on, "lookup", false, "also read CloudTrail's event history")
	a.dayFlag(command, &o.since, "since", "look up from `DATE` (default: 7 days before the end)")
	a.dayFlag(command, &o.until, "until", "look up to the end of `DATE` (default: now)")
	command.Flags().StringSliceVar(&o.regions, "region", nil, "look up in `REGION` (default: the profile's); repeatable")
	must(command.RegisterFlagCompletionFunc("region", cobra.NoFileCompletions))
}

// historyQuery is nil without --lookup.
func (a *application) historyQuery(o lookupOptions) (*eventhistory.Query, error) {
	if !o.on {
		if !o.since.start.IsZero() || !o.until.start.IsZero() || len(o.regions) > 0 {
			return nil, errors.New("--since, --until and --region choose what --lookup reads: add --lookup, or leave them out")
		}
		return nil, nil
	}
	from, to, err := a.lookupPeriod(o)
	if err != nil {
		return nil, err
	}
	regions, err := regionNames(o.regions)
	if err != nil {
		return nil, err
	}
	cfg, err := a.aws()
	if err != nil {
		return nil, err
	}
	if len(regions) == 0 {
		regions = []string{cfg.Region}
		if global := globalRegion(cfg.Region); global != cfg.Region {
			a.log.hint(fmt.Sprintf("IAM and other global services log elsewhere. To see their changes too, add `--region %s,%s`.", cfg.Region, global))
		}
	}
	return &eventhistory.Query{AWS: cfg, Regions: regions, From: from, To: to, Now: a.env.Now()}, nil
}

func (a *application) lookupPeriod(o lookupOptions) (from, to time.Time, err error) {
	from, to, err = period(o.since, o.until)
	if err != nil {
		return from, to, err
	}
	now := a.env.Now().UTC()
	if to.After(now) {
		to = time.Time{}
	}
	if from.IsZero() {
		end := now
		if !to.IsZero() {
			end = o.until.last()
		}
		from = end.Truncate(24*time.Hour).AddDate(0, 0, -7)
	}
	oldest := now.Add(-eventhistory.Retention)
	limit := fmt.Sprintf("event history keeps only 90 days, back to %s: for earlier changes, scan a trail's bucket", oldest.Format(time.DateOnly))
	switch {
	case from.After(now):
		return from, to, fmt.Errorf("--since %s is in the future", &o.since)
	case !to.IsZero() && !to.After(oldest):
		return from, to, errors.New(limit)
	case from.Before(oldest.Truncate(24 * time.Hour)):
		a.log.warn(limit)
		from = oldest
	}
	return from, to, nil
}

func regionNames(given []string) ([]string, error) {
	var regions []string
	for _, text := range given {
		region := strings.ToLower(strings.TrimSpace(text))
		if !config.IsRegion(region) {
			return nil, fmt.Errorf("--region %q is not a region such as eu-west-1", text)
		}
		regions = append(regions, region)
	}
	slices.Sort(regions)
	return slices.Compact(regions), nil
}

// globalRegion is where IAM logs in a region's partition.
func globalRegion(region string) string {
	switch {
	case strings.HasPrefix(region, "cn-"):
		return "cn-north-1"
	case strings.HasPrefix(region, "us-gov-"):
		return "us-gov-west-1"
	}
	return "us-east-1"
}
