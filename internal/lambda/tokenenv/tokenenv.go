// Package tokenenv reads the API tokens that a deployment's owner keeps in Secrets Manager.
package tokenenv

import (
	"context"
	"fmt"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
)

// Read gives the token that a secret holds as plain text.
func Read(ctx context.Context, cfg aws.Config, id string) (string, error) {
	secret, err := secretsmanager.NewFromConfig(cfg).GetSecretValue(ctx, &secretsmanager.GetSecretValueInput{SecretId: &id})
	if err != nil {
		return "", fmt.Errorf("read secret %s: %w", id, err)
	}
	token := strings.TrimSpace(aws.ToString(secret.SecretString))
	if token == "" || strings.HasPrefix(token, "{") { // JSON is what the console stores by default
		return "", fmt.Errorf("secret %s is empty or JSON: store the bare token, as plain text", id)
	}
	return token, nil
}
