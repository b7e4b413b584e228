package inspectfn

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/smithy-go"
	"golang.org/x/sync/errgroup"

	"github.com/driftledger/driftledger/internal/app/inspectjob"
)

// check is for doctor, which can neither assume the role itself nor tell whether the provider runs here.
func (h *handler) check(ctx context.Context, accounts []string) inspectjob.Health {
	health := inspectjob.Health{Version: h.pack.Version, RoleErrors: h.tryRole(ctx, accounts)}
	err := h.unpack(ctx)
	if err == nil {
		_, err = h.executable().Schemas(ctx, nil)
	}
	if err != nil {
		health.ProviderError = err.Error()
	}
	return health
}

// tryRole gives, by account, why the role cannot be assumed there.
func (h *handler) tryRole(ctx context.Context, accounts []string) map[string]string {
	var (
		client  = sts.NewFromConfig(h.AWS)
		reasons = map[string]string{}
		mu      sync.Mutex
		group   errgroup.Group
	)
	group.SetLimit(8)
	for _, account := range accounts {
		group.Go(func() error {
			role := fmt.Sprintf("arn:%s:iam::%s:role/%s", h.Self.Partition, account, h.role)
			if _, err := client.AssumeRole(ctx, &sts.AssumeRoleInput{RoleArn: &role, RoleSessionName: new("driftledger-doctor")}); err != nil {
				mu.Lock()
				defer mu.Unlock()
				reasons[account] = reasonOf(err)
			}
			return nil
		})
	}
	_ = group.Wait() // a refusal is a reason, never an error
	return reasons
}

func reasonOf(err error) string {
	if reply, ok := errors.AsType[smithy.APIError](err); ok {
		return reply.ErrorCode()
	}
	return err.Error()
}
