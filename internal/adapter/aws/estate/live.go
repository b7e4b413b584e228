// Package estate lists the estate by calling AWS's inventory services.
package estate

import (
	"context"
	"fmt"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	"github.com/aws/aws-sdk-go-v2/aws/retry"

	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/coverage/inventory"
)

// attempts is for each page. A listing is thousands of pages at a few a second, shared with the
// account's other tools, and the SDK's three would lose it all to one throttled moment.
const attempts = 10

// request is a parsed spec. Only the fields of its source are set, and each may be empty.
type request struct {
	source     inventory.Source
	view       arn.ARN
	aggregator string
	regions    []string
}

func parse(spec string) (request, error) {
	name, detail, _ := strings.Cut(strings.TrimSpace(spec), ":")
	r := request{source: inventory.Source(strings.ToLower(name))}
	switch r.source {
	case inventory.ResourceExplorer:
		if detail == "" {
			break
		}
		var err error
		r.view, err = arn.Parse(detail)
		if err != nil || !config.IsRegion(r.view.Region) {
			return r, fmt.Errorf("%q is not a view's ARN: `aws resource-explorer-2 list-views` lists them", detail)
		}
	case inventory.Config:
		r.aggregator = detail
	case inventory.Tagging:
		for _, region := range strings.Fields(strings.ToLower(strings.ReplaceAll(detail, ",", " "))) {
			if !config.IsRegion(region) {
				return r, fmt.Errorf("%q is not a region: write tagging:us-east-1,eu-west-1", region)
			}
			r.regions = append(r.regions, region)
		}
	default:
		return r, fmt.Errorf("unknown inventory source %q: use resource-explorer[:VIEW-ARN], config[:AGGREGATOR] or tagging[:REGION,...]", name)
	}
	return r, nil
}

// Check reports whether List would understand spec. It calls nothing.
func Check(spec string) error {
	_, err := parse(spec)
	return err
}

// List reads every page of the source that spec names:
// "resource-explorer[:VIEW-ARN]", "config[:AGGREGATOR]" or "tagging[:REGION,...]".
// If any page fails it returns no inventory, as a short one would misstate coverage.
func List(ctx context.Context, cfg aws.Config, spec string) (*inventory.Inventory, error) {
	r, err := parse(spec)
	if err != nil {
		return nil, err
	}
	cfg.RetryMaxAttempts = max(cfg.RetryMaxAttempts, attempts)
	cfg.Retryer = func() aws.Retryer {
		// The SDK's quota of retries is for a client's whole life, and a long listing would spend it.
		return retry.NewStandard(func(o *retry.StandardOptions) { o.RateLimiter = ratelimit.None })
	}
	var b inventory.Builder
	var partial string
	switch r.source {
	case inventory.ResourceExplorer:
		partial, err = explore(ctx, cfg, r.view, &b)
	case inventory.Config:
		err = query(ctx, cfg, r.aggregator, &b)
	case inventory.Tagging:
		err = tagged(ctx, cfg, r.regions, &b)
	}
	if err != nil {
		return nil, err
	}
	inv := b.Inventory()
	inv.Source, inv.Partial = r.source, partial
	return inv, nil
}

// eachPage calls fetch with each page's token in turn, starting with none.
// The last page's token is absent or, from the tagging API, empty.
func eachPage(fetch func(token *string) (next *string, err error)) error {
	seen := map[string]bool{}
	for token := (*string)(nil); ; {
		next, err := fetch(token)
		if err != nil || aws.ToString(next) == "" {
			return err
		}
		if seen[*next] {
			return fmt.Errorf("page %d points back to an earlier page: try again", len(seen)+1)
		}
		seen[*next], token = true, next
	}
}
