package estate

import (
	"context"
	"errors"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/configservice"
	"github.com/aws/aws-sdk-go-v2/service/configservice/types"

	"github.com/driftledger/driftledger/internal/coverage/inventory"
)

const configPage = 100 // the most that a query allows

// query asks an aggregator or, if none is named, this account's recorder in this region.
func query(ctx context.Context, cfg aws.Config, aggregator string, b *inventory.Builder) error {
	client, expression := configservice.NewFromConfig(cfg), aws.String(inventory.ConfigQuery)
	action := "config:SelectResourceConfig"
	fetch := func(token *string) ([]string, *string, error) {
		page, err := client.SelectResourceConfig(ctx, &configservice.SelectResourceConfigInput{
			Expression: expression, Limit: configPage, NextToken: token,
		})
		if err != nil {
			return nil, nil, err
		}
		return page.Results, page.NextToken, nil
	}
	if aggregator != "" {
		action = "config:SelectAggregateResourceConfig"
		fetch = func(token *string) ([]string, *string, error) {
			page, err := client.SelectAggregateResourceConfig(ctx, &configservice.SelectAggregateResourceConfigInput{
				ConfigurationAggregatorName: &aggregator, Expression: expression, Limit: configPage, NextToken: token,
			})
			if err != nil {
				return nil, nil, err
			}
			return page.Results, page.NextToken, nil
		}
	}
	err := eachPage(func(token *string) (*string, error) {
		results, next, err := fetch(token)
		if err != nil {
			return nil, err
		}
		for _, result := range results {
			if err := b.AddConfigResult(result); err != nil {
				return nil, fmt.Errorf("read a result: %w", err)
			}
		}
		return next, nil
	})
	if _, ok := errors.AsType[*types.NoSuchConfigurationAggregatorException](err); ok {
		return fmt.Errorf("no Config aggregator %q in %s: set AWS_REGION to its region; "+
			"`aws configservice describe-configuration-aggregators` lists them", aggregator, cfg.Region)
	}
	if err != nil {
		return fmt.Errorf("query AWS Config in %s, which needs %s: %w", cfg.Region, action, err)
	}
	return nil
}
