package notify

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/outbox"
	"github.com/driftledger/driftledger/internal/view"
	"github.com/driftledger/driftledger/internal/view/message"
)

// A notice says that a role is over its quota, and how to declare it as automation.
type notice struct {
	outbox.RoleDay
	services []string
	// first is the first change that did not fit.
	first *finding.Alert
}

// channels lists where to try. The role may cross owners, so the default owner comes first.
func (n notice) channels(cfg *config.Config) []string {
	r := routeOf(cfg, n.first.Resource.Owner)
	return slices.DeleteFunc([]string{r.fallback, r.own, cfg.RoutedChannel(routed(n.first))}, func(channel string) bool { return channel == "" })
}

// announce posts a notice, unless another notifier has. It fails with outbox.ErrLeased while one is trying.
func (r *run) announce(ctx context.Context, n notice) (err error) {
	lease, err := r.outbox.Lease(ctx, r.outbox.Sink.QuotaConversation(n.RoleDay))
	if err != nil {
		return err
	}
	defer release(ctx, lease, &err)
	quota, err := r.outbox.Quota(ctx, n.RoleDay)
	if err != nil || quota.Announced {
		return err
	}
	n.services = quota.Services
	if err := r.postNotice(ctx, n); err != nil {
		return err
	}
	r.sent.Posted++
	// The sink has the notice now. Record that even after an interrupt, or it would be posted again.
	recording, cancel := context.WithTimeout(context.WithoutCancel(ctx), outbox.LeaseTerm/2)
	defer cancel()
	_, err = r.outbox.UpdateQuota(recording, n.RoleDay, func(q *outbox.Quota) bool {
		q.Announced = true
		return true
	})
	return err
}

func (r *run) postNotice(ctx context.Context, n notice) error {
	_, err := r.sender.post(ctx, n.channels(r.Config), func(string, error) []message.Message {
		return []message.Message{view.QuotaNotice(r.Config, n.RoleDay, dailyQuota, n.services)}
	})
	switch {
	case errors.Is(err, errNoChannel):
		return fmt.Errorf("%w: %s", err, routeOf(r.Config, n.first.Resource.Owner).unset())
	case FaultOf(err) == BadChannel:
		return fmt.Errorf("%w: %w", errNoChannel, err)
	}
	return err
}
