package notify

import (
	"bytes"
	"cmp"
	"context"
	"time"

	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/outbox"
	"github.com/driftledger/driftledger/internal/store"
)

// Forwarder tells one of the configuration's sinks of the queued updates to findings. It is safe for
// concurrent use, and beside others on the same ledger.
type Forwarder struct {
	Outbox outbox.Outbox
	Config *config.Config
	// Patience and Warn are as a Notifier's.
	Patience time.Duration
	Warn     func(text string)
}

// Waiting lists the conversations in which the sink may have something to be told. also names some that
// the ledger's index may not show yet.
func (f *Forwarder) Waiting(ctx context.Context, also ...outbox.Conversation) ([]outbox.Conversation, error) {
	waiting, err := f.Outbox.Waiting(ctx)
	if err != nil {
		return nil, err
	}
	expired, err := f.Outbox.Expired(ctx)
	return distinct(f.Outbox.Sink, waiting, also, expired), err
}

// A forwarding is one call of SendEvents or PostSummaries.
type forwarding struct {
	*Forwarder
	*progress
}

// step decides what the sink is to be told of some updates to one finding, taken together. A sink is
// first told of a finding that its routes take, by a change that is not held. It then hears the rest.
func (f *Forwarder) step(ctx context.Context, c outbox.Conversation, updates []outbox.QueuedUpdate) (outbox.Step, error) {
	last := updates[len(updates)-1]
	before, err := f.Outbox.Standing(ctx, c, last.Finding.ID)
	if err != nil {
		return outbox.Step{}, err
	}
	s := outbox.Step{Conversation: c, Updates: updates, Before: before, After: before}
	s.After.Finding, s.After.Hold = &last.Finding, nil
	news := newsIn(updates)
	s.After.Alert = cmp.Or(news, before.Alert)

	var kind outbox.EventType
	switch known := before.Told || before.Tried; {
	case last.Withdrawn:
		s.After.Told, s.After.Tried = false, false
		if known {
			kind = outbox.Withdrawn
		}
	case before.Told:
		kind = difference(before.Finding, &last.Finding)
		if kind == outbox.Changed && news != nil {
			s.After.Hold, err = f.hold(ctx, news, before.Hold)
		}
	case before.Tried:
		kind = firstEvent(&last.Finding)
	case s.After.Alert != nil && f.takes(&last.Finding, s.After.Alert):
		kind = firstEvent(&last.Finding)
		s.After.Hold, err = f.hold(ctx, s.After.Alert, before.Hold)
	}
	if err != nil || kind == "" || s.After.Hold != nil {
		return s, err
	}
	s.After.Told = !last.Withdrawn
	s.Event = &outbox.Event{
		ID: last.ID, Type: kind, Time: last.Time, Sequence: before.Events + 1,
		Finding: &last.Finding, Alert: s.After.Alert, SupersededBy: last.SupersededBy,
	}
	if before.Told {
		s.Event.Previous = before.Finding
	}
	return s, nil
}

// newsIn gives the most pressing of some updates' alerts, and of equals the latest. It is nil if they have none.
func newsIn(updates []outbox.QueuedUpdate) *finding.Alert {
	var news *finding.Alert
	for _, u := range updates {
		if u.Alert != nil && u.Alert.AsPressingAs(news) {
			news = u.Alert
		}
	}
	return news
}

func (f *Forwarder) takes(about *finding.Finding, a *finding.Alert) bool {
	now := *a
	now.Resource, now.Severity = about.Resource, about.Severity
	return f.Config.SinkTakes(string(f.Outbox.Sink), routed(&now))
}

// hold says why an alert is not to be sent, by the same rules as for Slack, or gives nil. earlier may be nil, or of another alert.
func (f *Forwarder) hold(ctx context.Context, a *finding.Alert, earlier *outbox.Hold) (*outbox.Hold, error) {
	q := outbox.Queued{Alert: a}
	if earlier != nil && earlier.Alert.ID == a.ID {
		q.Hold = earlier
	}
	if lastingReason(f.Config, q) != "" || !countsAgainstQuota(f.Config, a) {
		return holdOf(f.Config, q, false), nil
	}
	over, _, err := chargeQuotas(ctx, f.Outbox.UpdateQuota, []*finding.Alert{a})
	return holdOf(f.Config, q, over[a.ID]), err
}

// firstEvent does not open what has already closed, which would page someone for nothing.
func firstEvent(f *finding.Finding) outbox.EventType {
	if f.Status == finding.Reconciled {
		return outbox.Closed
	}
	return outbox.Opened
}

// difference says how a finding has changed, or gives "" if in no way that a sink is told of.
func difference(was, is *finding.Finding) outbox.EventType {
	rest := func(f *finding.Finding) []byte {
		return store.Encode(finding.Finding{
			Kind: f.Kind, Status: f.Status, How: f.How, Summary: f.Summary, Actor: f.Actor, NextApply: f.NextApply, AcknowledgedBy: f.AcknowledgedBy,
			Assignee: f.Assignee, Exception: f.Exception, Request: f.Request, Undo: f.Undo, PullRequest: f.PullRequest,
		})
	}
	switch from, to := was.Resource, is.Resource; {
	case is.Status == finding.Reconciled && was.Status != finding.Reconciled:
		return outbox.Closed
	case was.Status == finding.Reconciled && is.Status != finding.Reconciled, was.Status == finding.Excepted && is.Outstanding():
		return outbox.Reopened
	case is.Status != finding.Reconciled && (from.Owner != to.Owner || from.State != to.State || from.Address != to.Address):
		return outbox.Moved
	case was.Changes != is.Changes || was.Severity != is.Severity:
		return outbox.Changed
	case !bytes.Equal(rest(was), rest(is)):
		return outbox.Updated
	}
	return ""
}

// record stores a step whose event, if it has one, the sink now has. It does so even after an
// interrupt, or the event would be sent again.
func (f *Forwarder) record(ctx context.Context, s outbox.Step) error {
	if s.Event != nil {
		s.After.Events, s.After.LastType, s.After.SentAt = s.Event.Sequence, s.Event.Type, f.Outbox.Now().UTC()
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), outbox.LeaseTerm/2)
	defer cancel()
	return f.Outbox.MarkDone(ctx, s)
}

// count adds a recorded step to the run's figures.
func (r forwarding) count(s outbox.Step) {
	switch hold := s.After.Hold; {
	case s.Event != nil:
		r.sent.Events++
	case hold != nil && (s.Before.Hold == nil || s.Before.Hold.Alert.ID != hold.Alert.ID):
		r.sent.Held++
		if hold.Reason == noPipeline {
			r.warn(noPipelineHelp)
		}
	}
}
