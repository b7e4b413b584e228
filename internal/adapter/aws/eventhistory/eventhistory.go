// Package eventhistory reads CloudTrail's event history, which every account has without a trail.
package eventhistory

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"net/http"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	api "github.com/aws/aws-sdk-go-v2/service/cloudtrail"
	"github.com/aws/aws-sdk-go-v2/service/cloudtrail/types"
	"github.com/aws/smithy-go"
	"golang.org/x/time/rate"

	"github.com/driftledger/driftledger/internal/adapter/aws/trail"
	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/gap"
)

const (
	// Retention is how far back event history goes.
	Retention = 90 * 24 * time.Hour

	pageSize = 50 // the most that AWS gives
	// longestSession is how long before a change its credentials may have been issued.
	longestSession = 12 * time.Hour
)

// Query asks for one account's writes in a period, and for the AssumeRole calls that could lie behind them.
type Query struct {
	AWS     aws.Config
	Regions []string
	// From is in the period, and To is not. A zero To leaves it open.
	From, To time.Time
	// Now says which of the period's days AWS still has, and which have ended.
	Now time.Time
}

// Read yields a chunk for each page. Regions are read at once, as each has its own rate limit.
// The last chunk has the watches of the regions that were read in full.
// A region that fails ends with a problem, and the others go on. If ctx ends, so does the sequence.
func (q Query) Read(ctx context.Context) iter.Seq[trail.Chunk] {
	return func(yield func(trail.Chunk) bool) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		chunks := make(chan trail.Chunk)
		send := func(chunk trail.Chunk) {
			select {
			case chunks <- chunk:
			case <-ctx.Done():
			}
		}
		var regions sync.WaitGroup
		read := make([]regionRead, len(q.Regions))
		for i, region := range q.Regions {
			regions.Go(func() {
				days := gap.NewInput(gap.History)
				broken := false
				err := q.readRegion(ctx, region, func(page trail.Chunk) {
					for _, r := range page.Records {
						days.Add(r)
					}
					broken = broken || len(page.Problems) > 0
					send(page)
				})
				read[i] = regionRead{region, days.Watches(), err == nil && !broken}
				if err != nil && ctx.Err() == nil {
					send(trail.Chunk{Problems: []error{fmt.Errorf("read event history in %s: %w", region, explained(err))}})
				}
			})
		}
		go func() {
			regions.Wait()
			if watches := q.watches(read); len(watches) > 0 {
				send(trail.Chunk{Watches: watches})
			}
			close(chunks)
		}()
		for chunk := range chunks {
			if !yield(chunk) {
				return
			}
		}
	}
}

// lookups are separate because each may filter on only one attribute.
// Sessions come first, so that a change is judged once and not amended.
func (q Query) lookups() []*api.LookupEventsInput {
	lookup := func(key types.LookupAttributeKey, value string, from time.Time) *api.LookupEventsInput {
		in := &api.LookupEventsInput{
			LookupAttributes: []types.LookupAttribute{{AttributeKey: key, AttributeValue: &value}},
			StartTime:        &from,
			MaxResults:       aws.Int32(pageSize),
		}
		if !q.To.IsZero() {
			in.EndTime = new(q.To.Add(-time.Second)) // AWS includes the end
		}
		return in
	}
	var all []*api.LookupEventsInput
	for _, call := range []string{"AssumeRole", "AssumeRoleWithSAML", "AssumeRoleWithWebIdentity"} {
		all = append(all, lookup(types.LookupAttributeKeyEventName, call, q.From.Add(-longestSession)))
	}
	return append(all, lookup(types.LookupAttributeKeyReadOnly, "false", q.From))
}

func (q Query) readRegion(ctx context.Context, region string, send func(trail.Chunk)) error {
	client := newClient(q.AWS, region)
	for _, lookup := range q.lookups() {
		pages := api.NewLookupEventsPaginator(client, lookup, func(o *api.LookupEventsPaginatorOptions) { o.StopOnDuplicateToken = true })
		var next string
		for pages.HasMorePages() {
			page, err := pages.NextPage(ctx)
			if err != nil {
				return err
			}
			send(parse(page.Events, region))
			next = aws.ToString(page.NextToken)
		}
		if next != "" {
			return errors.New("a page points back to itself, so events may be missing: scan again")
		}
	}
	return nil
}

func parse(events []types.Event, region string) trail.Chunk {
	var chunk trail.Chunk
	for _, event := range events {
		text := aws.ToString(event.CloudTrailEvent)
		chunk.Bytes += int64(len(text))
		if record, err := cloudtrail.Parse([]byte(text)); err != nil {
			chunk.Problems = append(chunk.Problems, fmt.Errorf("event history in %s: event %s: %w", region, aws.ToString(event.EventId), err))
		} else {
			chunk.Records = append(chunk.Records, record)
		}
	}
	return chunk
}

// explained names the fix for the likely refusals.
func explained(err error) error {
	if refusal, ok := errors.AsType[smithy.APIError](err); ok {
		switch refusal.ErrorCode() {
		case "AccessDenied", "AccessDeniedException":
			return fmt.Errorf("%w\nthe caller needs cloudtrail:LookupEvents", refusal)
		case "ThrottlingException":
			return fmt.Errorf("%w\nsomething else is using the account's 2 lookups a second: scan again later", refusal)
		case "UnrecognizedClientException":
			return fmt.Errorf("%w\ncheck the credentials, and that the region is enabled", refusal)
		}
	}
	return err
}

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
