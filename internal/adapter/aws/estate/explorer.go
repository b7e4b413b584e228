package estate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	explorer "github.com/aws/aws-sdk-go-v2/service/resourceexplorer2"
	"github.com/aws/aws-sdk-go-v2/service/resourceexplorer2/types"

	"github.com/driftledger/driftledger/internal/coverage/inventory"
)

// explorerPage is under 1,000, at which ListResources gives no token for the next page.
const explorerPage = 999

// explore lists a view, or else the default view of the aggregator index's region.
// Any other region's view sees only that region, which partial then says.
func explore(ctx context.Context, cfg aws.Config, view arn.ARN, b *inventory.Builder) (partial string, err error) {
	cfg.Region = cmp.Or(view.Region, cfg.Region)
	home, err := aggregatorRegion(ctx, explorer.NewFromConfig(cfg))
	cfg.Region = cmp.Or(view.Region, home, cfg.Region)
	switch {
	case err != nil:
		partial = fmt.Sprintf("it may hold only %s: allow resource-explorer-2:ListIndexes, to find the aggregator index (%v)", cfg.Region, err)
	case home == "":
		partial = fmt.Sprintf("it holds only %s, as there is no aggregator index: promote one with `aws resource-explorer-2 update-index-type --type AGGREGATOR`", cfg.Region)
	case home != cfg.Region:
		partial = fmt.Sprintf("it holds only %s: name a view in %s, where the aggregator index is", cfg.Region, home)
	}

	client := explorer.NewFromConfig(cfg)
	in := explorer.ListResourcesInput{MaxResults: aws.Int32(explorerPage)}
	if view.Region != "" {
		in.ViewArn = aws.String(view.String())
	}
	err = eachPage(func(token *string) (*string, error) {
		in.NextToken = token
		page, err := client.ListResources(ctx, &in)
		if err != nil {
			return nil, err
		}
		for _, r := range page.Resources {
			tags, err := explorerTags(r.Properties)
			if err != nil {
				return nil, fmt.Errorf("read the tags of %s: %w", aws.ToString(r.Arn), err)
			}
			b.Add(inventory.Resource{
				ARN: aws.ToString(r.Arn), Type: aws.ToString(r.ResourceType),
				Account: aws.ToString(r.OwningAccountId), Region: aws.ToString(r.Region), Tags: tags,
			})
		}
		return page.NextToken, nil
	})
	if reply, ok := errors.AsType[*awshttp.ResponseError](err); ok && reply.HTTPStatusCode() == http.StatusUnauthorized {
		return "", fmt.Errorf("no usable Resource Explorer view in %s: allow resource-explorer-2:Search on it, set a default with "+
			"`aws resource-explorer-2 associate-default-view`, or name one as resource-explorer:VIEW-ARN: %w", cfg.Region, err)
	}
	if err != nil {
		return "", fmt.Errorf("list resources in %s, which needs resource-explorer-2:Search: %w", cfg.Region, err)
	}
	return partial, nil
}

// aggregatorRegion returns "" if the account has no aggregator index.
func aggregatorRegion(ctx context.Context, client *explorer.Client) (region string, err error) {
	err = eachPage(func(token *string) (*string, error) {
		page, err := client.ListIndexes(ctx, &explorer.ListIndexesInput{Type: types.IndexTypeAggregator, NextToken: token})
		if err != nil {
			return nil, err
		}
		for _, index := range page.Indexes {
			region = aws.ToString(index.Region)
		}
		return page.NextToken, nil
	})
	return region, err
}

// explorerTags returns nil if there is no tags property, as in a view that leaves it out.
func explorerTags(properties []types.ResourceProperty) (map[string]string, error) {
	var tags map[string]string
	for _, property := range properties {
		if aws.ToString(property.Name) != "tags" || property.Data == nil {
			continue
		}
		var pairs []struct{ Key, Value string }
		if err := property.Data.UnmarshalSmithyDocument(&pairs); err != nil {
			return nil, err
		}
		tags = make(map[string]string, len(pairs))
		for _, pair := range pairs {
			tags[pair.Key] = pair.Value
		}
	}
	return tags, nil
}
