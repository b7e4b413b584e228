package main

import (
	"context"
	"fmt"

	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/testkit/counting"
	"github.com/driftledger/driftledger/internal/testkit/story"
)

const (
	fullHistory = 100_000
	// sampled is how many further changes are counted: enough to take in one of the checkpoints
	// that a history gets every so often.
	sampled = 64
	// sameBytes allows for counters that have gained digits.
	sameBytes = 1.02
)

func hotResource(ctx context.Context, b *bench) ([]row, error) {
	history := max(2, b.size(fullHistory))
	var rows []row
	for _, by := range []struct {
		name   string
		caller story.Caller
	}{{"pipeline", story.Pipeline("infra-apply", "ASIAINFRA")}, {"console", story.Console("dana@example.com")}} {
		second, later, err := b.costsOf(ctx, by.caller, history)
		if err != nil {
			return nil, err
		}
		var requests, bytes int
		for _, u := range later {
			requests, bytes = max(requests, u.Requests), bytes+u.Bytes
		}
		ratio := float64(bytes) / sampled / float64(second.Bytes)
		rows = append(rows, row{
			work:     fmt.Sprintf("a %s change after %s", by.name, comma(history)),
			baseline: fmt.Sprintf("the second: %d requests", second.Requests), measured: fmt.Sprintf("%d requests", requests),
			must: target{"no more", requests <= second.Requests},
		}, row{
			work: "  its bytes, read and written", baseline: "the second: " + comma(second.Bytes),
			measured: fmt.Sprintf("%s, %.2f×", comma(bytes/sampled), ratio), must: atMost(ratio, sameBytes, "%.2f×"),
		})
	}
	return rows, nil
}

// costsOf counts what a security group's second change asks of the store, and each of those that
// follow a long history. Each opens another port, so none settles an earlier one.
func (b *bench) costsOf(ctx context.Context, by story.Caller, history int) (second counting.Usage, later []counting.Usage, err error) {
	const group = "sg-0123456789abcdef0"
	change := func(n int) *cloudtrail.Record { return by.OpenPort(story.At(float64(n)), group, 10_000+n%50_000) }
	err = b.withLedger(ctx, []story.Instance{story.Group("web", group)}, func(l countedLedger) error {
		alone := func(n int) (u counting.Usage, err error) {
			u = l.store.During(func() { err = l.fill(ctx, n, n+1, change) })
			return u, err
		}
		for n := range 2 {
			second, err = alone(n)
			if err != nil {
				return err
			}
		}
		if err := l.fill(ctx, 2, history, change); err != nil {
			return err
		}
		for n := range sampled {
			u, err := alone(history + n)
			if err != nil {
				return err
			}
			later = append(later, u)
		}
		return nil
	})
	return second, later, err
}
