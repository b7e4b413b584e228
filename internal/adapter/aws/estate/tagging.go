package estate

import (
	"context"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	tagging "github.com/aws/aws-sdk-go-v2/service/resourcegroupstaggingapi"

	"github.com/driftledger/driftledger/internal/coverage/inventory"
)

const taggingPage = 100 // the most that GetResources allows

// tagged asks each region in turn or, if none is named, the configured one.
func tagged(ctx context.Context, cfg aws.Config, regions []string, b *inventory.Builder) error {
	if len(regions) == 0 {
		regions = []string{cfg.Region}
	}
	for _, region := range regions {
		cfg.Region = region
		client := tagging.NewFromConfig(cfg)
		err := eachPage(func(token *string) (*string, error) {
			page, err := client.GetResources(ctx, &tagging.GetResourcesInput{ResourcesPerPage: aws.Int32(taggingPage), PaginationToken: token})
			if err != nil {
				return nil, err
			}
			for _, r := range page.ResourceTagMappingList {
				tags := make(map[string]string, len(r.Tags))
				for _, tag := range r.Tags {
					tags[aws.ToString(tag.Key)] = aws.ToString(tag.Value)
				}
				b.Add(inventory.Resource{ARN: aws.ToString(r.ResourceARN), Tags: tags})
			}
			return page.PaginationToken, nil
		})
		if err != nil {
			return fmt.Errorf("list tagged resources in %s, which needs tag:GetResources: %w", region, err)
		}
	}
	return nil
}
