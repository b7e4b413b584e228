// Package organization reads the accounts of an organisation from AWS Organizations.
package organization

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/organizations"
	"github.com/aws/aws-sdk-go-v2/service/organizations/types"
)

// patience is how long a page may take, credentials and retries included. The names are not worth a long wait.
const patience = 5 * time.Second

// AccountNames gives the name of each account that is not closed, by id.
// AWS allows that only in the management account, or in a delegated administrator's.
func AccountNames(ctx context.Context, cfg aws.Config) (map[string]string, error) {
	cfg.Region = cmp.Or(cfg.Region, "us-east-1") // the service is global
	names := map[string]string{}
	pages := organizations.NewListAccountsPaginator(organizations.NewFromConfig(cfg), &organizations.ListAccountsInput{})
	for pages.HasMorePages() {
		timed, cancel := context.WithTimeout(ctx, patience)
		page, err := pages.NextPage(timed)
		cancel()
		if err != nil {
			return nil, fmt.Errorf("list the organisation's accounts: %w", err)
		}
		for _, account := range page.Accounts {
			if account.State != types.AccountStateClosed {
				names[aws.ToString(account.Id)] = aws.ToString(account.Name)
			}
		}
	}
	return names, nil
}
