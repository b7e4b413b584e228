// Package jobsfn does the work that runs on a schedule, or takes longer than Slack waits. Each job is
// safe to fire twice, stops in time, and carries on at its next run.
package jobsfn

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-lambda-go/lambdacontext"

	"github.com/driftledger/driftledger/internal/lambda"
	"github.com/driftledger/driftledger/internal/lambda/jobevent"
)

// Event names the job to run.
type Event = jobevent.Event

// A job begins no more work once stop has ended, and has until ctx ends to finish what it began.
type job func(ctx, stop context.Context) error

// New returns the handler. A job reads its own settings as it runs, so a bad one fails no other job.
func New(rt *lambda.Runtime) (lambda.Handler[Event, struct{}], error) {
	jobs := map[string]job{
		"alerts":       alertsJob(rt),
		"coverage":     coverageJob(rt),
		"digest":       digestJob(rt),
		"escalate":     escalateJob(rt),
		"report":       reportJob(rt),
		"seal":         sealJob(rt),
		"seal-backlog": sealBacklogJob(rt),
		"states":       statesJob(rt),
		"sweep":        sweepJob(rt),
		"trace":        traceJob(rt),
	}
	pressed := map[string]func(jobevent.Press) job{jobevent.Keep: keepJob(rt), jobevent.TellApprovers: tellApproversJob(rt)}
	return func(ctx context.Context, event Event) (struct{}, error) {
		run, ok := jobs[event.Job]
		switch {
		case pressed[event.Job] != nil:
			run, ok = pressed[event.Job](event.Press), true
		case invokedForSlack(ctx):
			return struct{}{}, fmt.Errorf("the job %q is refused: no press in Slack starts it", event.Job)
		}
		if !ok {
			return struct{}{}, fmt.Errorf("there is no job %q: the jobs are %s", event.Job, strings.Join(slices.Sorted(maps.Keys(jobs)), ", "))
		}
		stop, cancel := withTimeToFinish(ctx)
		defer cancel()
		if err := run(ctx, stop); err != nil {
			return struct{}{}, fmt.Errorf("job %s: %w", event.Job, err)
		}
		return struct{}{}, nil
	}, nil
}

// invokedForSlack reports whether the function was invoked by the alias that the interact function has to use.
func invokedForSlack(ctx context.Context) bool {
	invocation, ok := lambdacontext.FromContext(ctx)
	return ok && strings.HasSuffix(invocation.InvokedFunctionArn, ":"+jobevent.Alias)
}

// withTimeToFinish ends when a fifth of the time is left, which is for finishing the work under way.
func withTimeToFinish(ctx context.Context) (context.Context, context.CancelFunc) {
	deadline, ok := ctx.Deadline()
	if !ok {
		return context.WithCancel(ctx)
	}
	return context.WithDeadline(ctx, deadline.Add(-time.Until(deadline)/5))
}
