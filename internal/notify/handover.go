package notify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/driftledger/driftledger/internal/base/parallel"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/outbox"
	"github.com/driftledger/driftledger/internal/view"
	"github.com/driftledger/driftledger/internal/view/message"
)

// handoversAtOnce bounds the findings that are read before a message goes, so that a run that is cut short has done some.
const handoversAtOnce = 200

// A handoverPost is the handovers to one owner that go by one route. Those that are no news share one with no route and no findings.
type handoverPost struct {
	to     route
	queued []outbox.QueuedHandover
	moved  []view.Moved
}

// handoverPosts groups one owner's handovers by the message that they go in.
func handoverPosts(ctx context.Context, l *ledger.Ledger, cfg *config.Config, box outbox.Outbox, queued []outbox.QueuedHandover) ([]*handoverPost, error) {
	each, err := parallel.Map(ctx, queued, func(ctx context.Context, h outbox.QueuedHandover) (*handoverPost, error) {
		return handoverPostOf(ctx, l, cfg, box, h)
	})
	if err != nil {
		return nil, err
	}
	var all []*handoverPost
	for _, one := range each {
		i := slices.IndexFunc(all, func(p *handoverPost) bool { return p.to == one.to })
		if i < 0 {
			all = append(all, one)
			continue
		}
		all[i].queued, all[i].moved = append(all[i].queued, one.queued...), append(all[i].moved, one.moved...)
	}
	return all, nil
}

// handoverPostOf reads a handover's finding as it now stands. It is routed and held as an alert of its severity would be.
func handoverPostOf(ctx context.Context, l *ledger.Ledger, cfg *config.Config, box outbox.Outbox, h outbox.QueuedHandover) (*handoverPost, error) {
	p := &handoverPost{queued: []outbox.QueuedHandover{h}}
	last, cameBack, err := box.LastHandedTo(ctx, h.Handover)
	if err != nil || last.Owner == h.To && !cameBack {
		return p, err
	}
	f, alerts, err := l.WithAlerts(ctx, h.Finding)
	switch {
	case errors.Is(err, ledger.ErrNoFinding):
		return p, nil
	case err != nil:
		return nil, err
	case f.ID != h.Finding: // late evidence has merged it into another, which has its own handover
		return p, nil
	case f.Status == finding.Reconciled || f.Resource.Owner != h.To || len(alerts) == 0:
		return p, nil
	}
	a := *alerts[0]
	a.Resource, a.Kind, a.Severity, a.Held = f.Resource, f.Kind, f.Severity, ""
	if leftToOtherSinks(cfg, &a) || holdOf(cfg, outbox.Queued{Alert: &a}, false) != nil {
		return p, nil
	}
	to := routeFor(cfg, outbox.Message{Route: cfg.RoutedChannel(routed(&a)), Leading: []*finding.Alert{&a}})
	if !cameBack && last.Owner != "" && last.Channel == to.recipient().Channel { // the team has only been renamed
		return p, nil
	}
	reached, elsewhere, err := whoWasAlerted(ctx, cfg, box, alerts, to)
	toldEarlier := last.Owner != ""
	if err == nil && cameBack && reached && !toldEarlier {
		toldEarlier, err = sentBefore(ctx, box, alerts, h.Time)
	}
	switch {
	case elsewhere != nil:
		p.to, p.moved = to, []view.Moved{{Finding: f, Alerted: elsewhere.FirstOwner()}}
	case toldEarlier: // it is back with a team that had its alert
		p.to, p.moved = to, []view.Moved{{Finding: f}}
	}
	return p, err
}

func (r route) recipient() outbox.Recipient {
	return outbox.Recipient{Owner: r.owner, Channel: cmp.Or(r.own, r.fallback)}
}

func fatesOf(ctx context.Context, box outbox.Outbox, a *finding.Alert) ([]outbox.Delivery, error) {
	return box.Deliveries(ctx, box.Sink.ConversationOf(a), a.Time, func(other *finding.Alert) bool { return other.ID == a.ID })
}

// sentBefore reports whether any of a finding's alerts was sent before a time. If none was before the finding came back,
// its alerts are all the news: facts that are read out of order can move a finding to and fro before anyone hears of it.
func sentBefore(ctx context.Context, box outbox.Outbox, alerts []*finding.Alert, at time.Time) (bool, error) {
	for _, a := range alerts {
		fates, err := fatesOf(ctx, box, a)
		if err != nil {
			return false, err
		}
		if slices.ContainsFunc(fates, func(d outbox.Delivery) bool { return d.Fate == outbox.FateSent && d.SentAt.Before(at) }) {
			return true, nil
		}
	}
	return false, nil
}

// An audience is who an alert is for, as the team that now has its finding sees it.
type audience uint8

const (
	nobody    audience = iota // it is held
	thisTeam                  // it has reached the team or its channel, or is on its way
	otherTeam                 // even if that team left it to the digest, which was only its own choice
)

// whoWasAlerted reports whether any of a finding's alerts is for a route's team. If none is, it gives the first that is for another.
func whoWasAlerted(ctx context.Context, cfg *config.Config, box outbox.Outbox, alerts []*finding.Alert, to route) (reached bool, elsewhere *finding.Alert, _ error) {
	for _, a := range alerts {
		fates, err := fatesOf(ctx, box, a)
		if err != nil {
			return false, nil, err
		}
		switch audienceOf(cfg, a, fates, to) {
		case thisTeam:
			return true, nil, nil
		case otherTeam:
			elsewhere = cmp.Or(elsewhere, a)
		case nobody:
		}
	}
	return false, elsewhere, nil
}

// audienceOf goes by where an alert was sent or, if it has not been, by where it would be.
func audienceOf(cfg *config.Config, a *finding.Alert, fates []outbox.Delivery, to route) audience {
	if i := slices.IndexFunc(fates, func(d outbox.Delivery) bool { return d.Fate == outbox.FateSent }); i >= 0 {
		if a.FirstOwner() == to.owner || fates[i].Channel == to.recipient().Channel {
			return thisTeam
		}
		return otherTeam
	}
	held := slices.ContainsFunc(fates, func(d outbox.Delivery) bool { return d.Fate == outbox.FateHeld && !d.DigestOnly })
	switch {
	case held || a.Held != "":
		return nobody
	case a.FirstOwner() != to.owner && a.Resource.Owner != to.owner:
		return otherTeam
	case holdOf(cfg, outbox.Queued{Alert: a}, false) != nil:
		return nobody
	}
	return thisTeam
}

// forms gives the post's message, fullest first. refusal may be nil.
func (p *handoverPost) forms(cfg *config.Config, refusal error) (forms []message.Message) {
	for _, listed := range []int{10, 3, 1} {
		if m := view.Handover(p.moved, listed, p.to.detour(refusal), cfg.Zone()); m.Size() <= view.MaxSize || listed == 1 {
			forms = append(forms, m)
		}
	}
	return forms
}

// handOver posts a conversation's handovers. One route's channel does not keep another's from its message.
func (r *run) handOver(ctx context.Context, lease *outbox.Lease, c outbox.Conversation) error {
	queued, err := r.outbox.Handovers(ctx, c)
	if err != nil {
		return err
	}
	var refusals []error
	for some := range slices.Chunk(queued, handoversAtOnce) {
		all, err := handoverPosts(ctx, r.Ledger, r.Config, r.outbox, some)
		if err != nil {
			return err
		}
		for _, p := range all {
			if err := lease.Keep(ctx); err != nil {
				return err
			}
			switch err := r.postHandovers(ctx, p); {
			case Permanent(err):
				refusals = append(refusals, err)
			case err != nil:
				return err
			}
		}
	}
	return errors.Join(refusals...)
}

func (r *run) postHandovers(ctx context.Context, p *handoverPost) error {
	if len(p.moved) > 0 {
		_, err := r.sender.post(ctx, []string{p.to.own, p.to.fallback}, func(_ string, refusal error) []message.Message { return p.forms(r.Config, refusal) })
		switch {
		case errors.Is(err, errNoChannel):
			return fmt.Errorf("%w: %s", err, p.to.unset())
		case FaultOf(err) == BadChannel:
			return fmt.Errorf("%w for the findings that moved to %q: %w", errNoChannel, p.to.owner, err)
		case err != nil:
			return err
		}
		r.sent.Posted++
	}
	// The sink has the message now. Record that even after an interrupt, or it would be posted again.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), outbox.LeaseTerm/2)
	defer cancel()
	if len(p.moved) > 0 {
		if err := r.outbox.MarkHandedOver(ctx, p.to.recipient(), p.queued); err != nil {
			return err
		}
	}
	return r.outbox.DequeueHandovers(ctx, p.queued)
}
