package eventhistory

import (
	"fmt"
	"net/http"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	api "github.com/aws/aws-sdk-go-v2/service/cloudtrail"
	"golang.org/x/time/rate"
)

const (
	// interval keeps just under the 2 requests a second that AWS allows an account in a region.
	interval = 525 * time.Millisecond
	// Other tools share that allowance, so a throttle is retried for longer than the SDK would.
	attempts   = 8
	maxBackoff = 5 * time.Second
)

func newClient(cfg aws.Config, region string) *api.Client {
	return api.NewFromConfig(cfg, func(o *api.Options) {
		o.Region = region
		o.HTTPClient = paced{o.HTTPClient, rate.NewLimiter(rate.Every(interval), 1)}
		o.Retryer = retry.NewStandard(func(o *retry.StandardOptions) {
			o.MaxAttempts, o.MaxBackoff, o.RateLimiter = attempts, maxBackoff, ratelimit.None
		})
	})
}

// paced spaces out requests below the SDK's retries, so that those count too.
type paced struct {
	client api.HTTPClient
	turns  *rate.Limiter
}

func (p paced) Do(request *http.Request) (*http.Response, error) {
	if err := p.turns.Wait(request.Context()); err != nil {
		return nil, fmt.Errorf("keep to the rate limit: %w", err)
	}
	return p.client.Do(request)
}
