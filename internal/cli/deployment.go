package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/driftledger/driftledger/internal/deployment"
)

// findDeployment finds what the Terraform module made, from the name of its table.
func (a *application) findDeployment(ctx context.Context, table string) (hub deployment.Deployment, manifest deployment.Manifest, err error) {
	hub, err = a.deploymentOf(ctx, table)
	if err != nil {
		return hub, manifest, err
	}
	manifest, err = a.manifestOf(ctx, hub)
	return hub, manifest, err
}

func (a *application) manifestOf(ctx context.Context, hub deployment.Deployment) (deployment.Manifest, error) {
	body, _, err := a.files().Open(ctx, hub.ManifestLocation())
	if err != nil {
		return deployment.Manifest{}, fmt.Errorf("%w\ntable %s does not seem to be one that the Terraform module made", err, hub.Name)
	}
	manifest, err := deployment.ReadManifest(body)
	return manifest, errors.Join(err, body.Close())
}

// deploymentOf gives the deployment that a table belongs to, from its ARN.
func (a *application) deploymentOf(ctx context.Context, table string) (hub deployment.Deployment, err error) {
	client, err := a.dynamoDB()
	if err != nil {
		return hub, err
	}
	described, err := client.DescribeTable(ctx, &dynamodb.DescribeTableInput{TableName: &table})
	if _, missing := errors.AsType[*types.ResourceNotFoundException](err); missing {
		return hub, fmt.Errorf("there is no deployment %s in %s\nuse the hub's credentials and AWS_REGION, and give the module's name as --table; `make deploy` makes one", table, client.Options().Region)
	}
	if err != nil {
		return hub, fmt.Errorf("find deployment %s in %s: %w", table, client.Options().Region, err)
	}
	hub, ok := deployment.OfTable(aws.ToString(described.Table.TableArn))
	if !ok {
		return hub, fmt.Errorf("table %s has no ARN", table)
	}
	return hub, nil
}
