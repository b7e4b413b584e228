package notify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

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

// A briefing is the handovers to one owner that go by one route. If none of them is news, it has no findings.
type briefing struct {
	to     route
	queued []outbox.Handover
	moved  []view.Moved
}

// briefings groups one owner's handovers by the message that they go in.
func briefings(ctx context.Context, l *ledger.Ledger, cfg *config.Config, box outbox.Outbox, queued []outbox.Handover) ([]*briefing, error) {
	each, err := parallel.Map(ctx, queued, func(ctx context.Context, h outbox.Handover) (*briefing, error) {
		return briefingOf(ctx, l, cfg, box, h)
	})
	if err != nil {
		return nil, err
	}
	var all []*briefing
	for _, one := range each {
		i := slices.IndexFunc(all, func(b *briefing) bool { return b.to == one.to })
		if i < 0 {
			all = append(all, one)
			continue
		}
		b := all[i]
		b.queued = append(b.queued, one.queued...)
		if len(one.moved) > 0 && !slices.ContainsFunc(b.moved, func(m view.Moved) bool { return m.ID == one.moved[0].ID }) {
			b.moved = append(b.moved, one.moved...)
		}
	}
	return all, nil
}

// briefingOf reads a handover's finding as it now stands. It is routed and held as an alert of its severity would be.
func briefingOf(ctx context.Context, l *ledger.Ledger, cfg *config.Config, box outbox.Outbox, h outbox.Handover) (*briefing, error) {
	b := &briefing{queued: []outbox.Handover{h}}
	last, err := box.LastHandedTo(ctx, h.Finding)
	if err != nil || last.Owner == h.To {
		return b, err
	}
	f, alerts, err := l.WithAlerts(ctx, h.Finding)
	switch {
	case errors.Is(err, ledger.ErrNoFinding):
		return b, nil
	case err != nil:
		return nil, err
	case f.ID != h.Finding: // late evidence has merged it into another, which has its own handover
		return b, nil
	case f.Status == finding.Reconciled || f.Resource.Owner != h.To || len(alerts) == 0:
		return b, nil
	}
	a := *alerts[0]
	a.Resource, a.Kind, a.Severity, a.Held = f.Resource, f.Kind, f.Severity, ""
	if leftToOtherSinks(cfg, &a) || holdOf(cfg, outbox.Queued{Alert: &a}, false) != nil {
		return b, nil
	}
	to := routeFor(cfg, outbox.Message{Route: cfg.RoutedChannel(routed(&a)), Leading: []*finding.Alert{&a}})
	alerted, err := alertedElsewhere(ctx, cfg, box, alerts, to)
	switch {
	case last.Owner != "" && last.Channel == to.recipient().Channel: // the team has only been renamed
	case alerted != nil:
		b.to, b.moved = to, []view.Moved{{Finding: f, Alerted: alerted.FirstOwner()}}
	case last.Owner != "": // it is back with a team that had its alert
		b.to, b.moved = to, []view.Moved{{Finding: f}}
	}
	return b, err
}

func (r route) recipient() outbox.Recipient {
	return outbox.Recipient{Owner: r.owner, Channel: cmp.Or(r.own, r.fallback)}
}

// alertedElsewhere gives the first of a finding's alerts that was not held, unless one is for a route's owner or in its channel.
// So a team that only has a new name is told nothing twice, and what was held stays for the digest. Another owner's digest_only
// does not count as a hold, since that was only its own choice. An alert that is held from the route's owner has told it nothing.
func alertedElsewhere(ctx context.Context, cfg *config.Config, box outbox.Outbox, alerts []*finding.Alert, to route) (elsewhere *finding.Alert, _ error) {
	for _, a := range alerts {
		fates, err := box.Deliveries(ctx, box.Sink.ConversationOf(a), a.Time, func(other *finding.Alert) bool { return other.ID == a.ID })
		if err != nil {
			return nil, err
		}
		held := slices.ContainsFunc(fates, func(d outbox.Delivery) bool {
			return d.Fate == outbox.FateHeld && !strings.HasPrefix(d.Reason, underDigestOnly)
		})
		theirs := a.FirstOwner() == to.owner
		switch sent := slices.IndexFunc(fates, func(d outbox.Delivery) bool { return d.Fate == outbox.FateSent }); {
		case sent < 0 && (theirs || a.Resource.Owner == to.owner):
			if !held && holdOf(cfg, outbox.Queued{Alert: a}, false) == nil { // it is on its way
				return nil, nil
			}
		case sent >= 0 && (theirs || fates[sent].Channel == to.recipient().Channel):
			return nil, nil
		case sent >= 0 || a.Held == "" && !held:
			elsewhere = cmp.Or(elsewhere, a)
		}
	}
	return elsewhere, nil
}

// forms gives the briefing's message, fullest first. refusal may be nil.
func (b *briefing) forms(cfg *config.Config, refusal error) (forms []message.Message) {
	for _, listed := range []int{10, 3, 1} {
		if m := view.Handover(b.moved, listed, b.to.detour(refusal), cfg.Zone()); m.Size() <= view.MaxSize || listed == 1 {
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
		all, err := briefings(ctx, r.Ledger, r.Config, r.outbox, some)
		if err != nil {
			return err
		}
		for _, b := range all {
			if err := lease.Keep(ctx); err != nil {
				return err
			}
			switch err := r.brief(ctx, b); {
			case Permanent(err):
				refusals = append(refusals, err)
			case err != nil:
				return err
			}
		}
	}
	return errors.Join(refusals...)
}

func (r *run) brief(ctx context.Context, b *briefing) error {
	if len(b.moved) > 0 {
		_, err := r.sender.post(ctx, []string{b.to.own, b.to.fallback}, func(_ string, refusal error) []message.Message { return b.forms(r.Config, refusal) })
		switch {
		case errors.Is(err, errNoChannel):
			return fmt.Errorf("%w: %s", err, b.to.unset())
		case FaultOf(err) == BadChannel:
			return fmt.Errorf("%w for the findings that moved to %q: %w", errNoChannel, b.to.owner, err)
		case err != nil:
			return err
		}
		r.sent.Posted++
	}
	// The sink has the message now. Record that even after an interrupt, or it would be posted again.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), outbox.LeaseTerm/2)
	defer cancel()
	told := make([]string, len(b.moved))
	for i, f := range b.moved {
		told[i] = f.ID
	}
	if err := r.outbox.MarkHandedOver(ctx, b.to.recipient(), told); err != nil {
		return err
	}
	return r.outbox.DequeueHandovers(ctx, b.queued)
}
