package notify

import (
	"context"
	"errors"

	"github.com/driftledger/driftledger/internal/outbox"
)

// SendEvents sends each queued update that is news, at least once, and in order for one resource. An event
// that the sink refuses holds up only that resource's. Whatever is not sent stays queued.
func (f *Forwarder) SendEvents(ctx context.Context, sink EventSink, waiting []outbox.Conversation) (Sent, error) {
	failures, err := f.Outbox.Failures(ctx, waiting...)
	if err != nil {
		return Sent{}, err
	}
	// A few events that always fail would look like an outage, and end every run before the rest. So they go last.
	var fresh, failed []outbox.Conversation
	for _, c := range waiting {
		if failures[c] == "" {
			fresh = append(fresh, c)
		} else {
			failed = append(failed, c)
		}
	}
	r := forwarding{f, newProgress(f.Patience)}
	r.each(ctx, append(fresh, failed...), func(ctx context.Context, c outbox.Conversation) error {
		err := r.sendConversation(ctx, sink, c)
		switch refusal, refused := errors.AsType[*Error](err); {
		case refused && refusal.Code != failures[c]:
			return errors.Join(err, f.Outbox.MarkFailed(ctx, c, refusal.Code))
		case err == nil && failures[c] != "":
			return f.Outbox.ClearFailure(ctx, c)
		}
		return err
	})
	return r.finish(f.Warn)
}

func (r forwarding) sendConversation(ctx context.Context, sink EventSink, c outbox.Conversation) (err error) {
	lease, err := r.Outbox.Lease(ctx, c)
	if err != nil {
		return err
	}
	defer release(ctx, lease, &err)
	updates, err := r.Outbox.Updates(ctx, c)
	if err != nil {
		return err
	}
	withdrawals := map[string]int{} // the place of each finding's last
	for i, u := range updates {
		if u.Withdrawn {
			withdrawals[u.Finding.ID] = i
		}
	}
	for i, u := range updates {
		if err := lease.Keep(ctx); err != nil {
			return err
		}
		s, err := r.step(ctx, c, updates[i:i+1])
		if err != nil {
			return err
		}
		if !s.Before.Told && !s.Before.Tried && i < withdrawals[u.Finding.ID] {
			s.Event, s.After.Told = nil, false // withdrawn before the sink could know of it
		}
		if err := r.sendStep(ctx, sink, s); err != nil {
			return err
		}
	}
	return nil
}

func (r forwarding) sendStep(ctx context.Context, sink EventSink, s outbox.Step) error {
	if s.Event != nil {
		if !s.Before.Told && !s.Before.Tried {
			if err := r.Outbox.MarkTried(ctx, s); err != nil {
				return err
			}
		}
		if err := r.sender.call(ctx, true, func(ctx context.Context) error { return sink.Send(ctx, s.Event) }); err != nil {
			return err
		}
	}
	r.count(s)
	return r.record(ctx, s)
}
