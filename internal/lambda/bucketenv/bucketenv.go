// Package bucketenv connects a function to the buckets of the trail and the states.
package bucketenv

import (
	"context"
	"fmt"
	"sync"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/go-json-experiment/json"

	"github.com/driftledger/driftledger/internal/adapter/aws/bucketrole"
	"github.com/driftledger/driftledger/internal/adapter/blob"
	"github.com/driftledger/driftledger/internal/lambda"
)

const setting = "DRIFTLEDGER_BUCKET_ROLES"

// Files reads each bucket under the role that DRIFTLEDGER_BUCKET_ROLES gives it, as {"BUCKET": "ROLE-ARN"},
// and any other as the function itself.
func Files(rt *lambda.Runtime) blob.Finder {
	text := rt.Getenv(setting)
	if text == "" {
		return rt.Files
	}
	client := sync.OnceValues(func() (*s3.Client, error) {
		var roles bucketrole.Roles
		if err := json.Unmarshal([]byte(text), &roles); err != nil {
			return nil, fmt.Errorf("read %s: %w", setting, err)
		}
		return roles.S3(rt.AWS), nil
	})
	return blob.Finder{S3: func(context.Context) (*s3.Client, error) { return client() }}
}
