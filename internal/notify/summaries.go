package notify

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/driftledger/driftledger/internal/base/parallel"
	"github.com/driftledger/driftledger/internal/change/severity"
	"github.com/driftledger/driftledger/internal/outbox"
	"github.com/driftledger/driftledger/internal/view"
	"github.com/driftledger/driftledger/internal/view/message"
)

const (
	summaryResources = 200 // the most that one summary stands for

	// Past maxSummaries in a summarySpan, all but critical findings wait to share a later one.
	maxSummaries = 10
	summarySpan  = 5 * time.Minute
)

// PostSummaries posts one message for all that has become of the findings since the last, or one for
// each 200 resources. Whatever is not posted stays queued.
func (f *Forwarder) PostSummaries(ctx context.Context, sink SummarySink, waiting []outbox.Conversation) (Sent, error) {
	r := forwarding{f, newProgress(f.Patience)}
	for page := range slices.Chunk(waiting, summaryResources) {
		r.each(ctx, []outbox.Conversation{f.Outbox.Sink.SummaryConversation()}, func(ctx context.Context, c outbox.Conversation) (err error) {
			lease, err := f.Outbox.Lease(ctx, c)
			if err != nil {
				return err
			}
			defer release(ctx, lease, &err)
			return r.summarise(ctx, sink, lease, page)
		})
		if len(r.failures) > 0 {
			break
		}
	}
	return r.finish(f.Warn)
}

func (r forwarding) summarise(ctx context.Context, sink SummarySink, lease *outbox.Lease, conversations []outbox.Conversation) error {
	ofEach, err := parallel.Map(ctx, conversations, r.summarySteps)
	if err != nil {
		return err
	}
	steps := slices.Concat(ofEach...)
	var events []*outbox.Event
	for _, s := range steps {
		if s.Event != nil {
			events = append(events, s.Event)
		}
	}
	if err := lease.Keep(ctx); err != nil {
		return err
	}
	if len(events) > 0 {
		posted, err := r.postSummary(ctx, sink, events)
		if err != nil {
			return err
		}
		if !posted {
			r.sent.Deferred += len(events)
			steps = slices.DeleteFunc(steps, func(s outbox.Step) bool { return s.Event != nil })
		}
	}
	for _, s := range steps {
		r.count(s)
	}
	return parallel.Each(context.WithoutCancel(ctx), len(steps), func(ctx context.Context, i int) error { return r.record(ctx, steps[i]) })
}

// summarySteps gives one step for each of a conversation's findings that has updates.
func (f *Forwarder) summarySteps(ctx context.Context, c outbox.Conversation) ([]outbox.Step, error) {
	updates, err := f.Outbox.Updates(ctx, c)
	if err != nil {
		return nil, err
	}
	byFinding := map[string][]outbox.QueuedUpdate{}
	for _, u := range updates {
		byFinding[u.Finding.ID] = append(byFinding[u.Finding.ID], u)
	}
	var steps []outbox.Step
	for _, updates := range byFinding {
		s, err := f.step(ctx, c, updates)
		if err != nil {
			return nil, err
		}
		if s.Event != nil && !worthAMessage(s.Event) {
			s.Event = nil
		}
		steps = append(steps, s)
	}
	return steps, nil
}

// worthAMessage leaves out decisions, moves and further changes that make nothing worse.
func worthAMessage(e *outbox.Event) bool {
	return !slices.Contains([]outbox.EventType{outbox.Moved, outbox.Changed, outbox.Updated}, e.Type) || view.Worsened(e)
}

// postSummary posts one message for events, unless the channel has had its fill and none is critical.
func (r forwarding) postSummary(ctx context.Context, sink SummarySink, events []*outbox.Event) (posted bool, err error) {
	slices.SortFunc(events, func(a, b *outbox.Event) int {
		return cmp.Or(cmp.Compare(urgency(b), urgency(a)), a.Finding.OpenedAt.Compare(b.Finding.OpenedAt), cmp.Compare(a.Finding.ID, b.Finding.ID))
	})
	recent, err := r.Outbox.SummariesPosted(ctx)
	if err != nil {
		return false, err
	}
	now := r.Outbox.Now().UTC()
	recent = slices.DeleteFunc(recent, func(at time.Time) bool { return now.Sub(at) >= summarySpan })
	if len(recent) >= maxSummaries && urgency(events[0]) < int(severity.Critical) {
		return false, nil
	}
	var forms []message.Message
	for _, listed := range []int{10, 5, 1} {
		forms = append(forms, view.Summary(events, listed, r.Config))
	}
	if err := r.sender.offer(ctx, forms, false, sink.Post); err != nil {
		return false, err
	}
	r.sent.Posted++
	// The steps must be recorded whether or not this is, or the message would be posted again.
	if err := r.Outbox.SetSummariesPosted(ctx, append(recent, now)); err != nil {
		r.fail(err)
	}
	return true, nil
}

// urgency is an event's severity, or less than any if it leaves nothing to do.
func urgency(e *outbox.Event) int {
	if e.Type == outbox.Closed || e.Type == outbox.Withdrawn {
		return -1
	}
	return int(e.Finding.Severity)
}
