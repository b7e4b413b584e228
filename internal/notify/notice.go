package notify

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/driftledger/driftledger/internal/adapter/slack"
	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/outbox"
)

// A notice says that a role is over its quota, and how to declare it as automation.
type notice struct {
	outbox.RoleDay
	services []string
	owner    string // of the first change that did not fit
}

// channels lists where to try. The role may cross owners, so the default owner comes first.
func (n notice) channels(cfg *config.Config) []string {
	r := routeOf(cfg, n.owner)
	return slices.DeleteFunc([]string{r.fallback, r.own}, func(channel string) bool { return channel == "" })
}

func (n notice) render(cfg *config.Config) slack.Message {
	role := text.OneLine(n.Role, longText)
	base := text.OneLine(path.Base(role), nameText)
	name := base
	for i := 2; slices.ContainsFunc(cfg.Automation, func(a config.Automation) bool { return a.Name == name }); i++ {
		name = fmt.Sprintf("%s-%d", base, i)
	}
	var calls []string
	for _, service := range slices.Sorted(slices.Values(n.services)) {
		calls = append(calls, strconv.Quote(text.OneLine(service, nameText)+":*"))
	}
	// Go's quoting is a subset of YAML's.
	entry := fmt.Sprintf("  - {name: %q, roles: [%q], calls: [%s]}", name, role, strings.Join(calls, ", "))
	return slack.Message{
		Headline: slack.Line{
			{Text: "The role "}, {Text: base, Bold: true},
			{Text: fmt.Sprintf(" made more than %d out-of-band changes on %s (UTC). The rest of that day's are held for the digest, unless critical.", dailyQuota, n.Day)},
		},
		Paragraphs: [][]slack.Line{
			{{{Text: "If it is a controller that you trust, add this to the configuration:"}}},
			{{{Text: "automation:", Code: true}}, {{Text: entry, Code: true}}},
		},
	}
}

// announce posts a notice, unless another notifier has. It fails with outbox.ErrLeased while one is trying.
func (r *run) announce(ctx context.Context, n notice) (err error) {
	lease, err := r.ledger.Outbox(outbox.Slack).Lease(ctx, outbox.Slack.QuotaConversation(n.RoleDay))
	if err != nil {
		return err
	}
	defer release(ctx, lease, &err)
	quota, err := r.ledger.Outbox(outbox.Slack).Quota(ctx, n.RoleDay)
	if err != nil || quota.Announced {
		return err
	}
	n.services = quota.Services
	if err := r.courier.postNotice(ctx, n); err != nil {
		return err
	}
	r.sent.Posted++
	// Slack has the notice: were an interrupt to stop this write, it would be posted again.
	recording, cancel := context.WithTimeout(context.WithoutCancel(ctx), outbox.LeaseTerm/2)
	defer cancel()
	_, err = r.ledger.Outbox(outbox.Slack).UpdateQuota(recording, n.RoleDay, func(q *outbox.Quota) bool {
		q.Announced = true
		return true
	})
	return err
}

func (c *courier) postNotice(ctx context.Context, n notice) error {
	err := errors.New(routeOf(c.config, n.owner).unset())
	for _, channel := range n.channels(c.config) {
		err = c.call(ctx, false, func(ctx context.Context) error {
			_, err := c.slack.Post(ctx, channel, n.render(c.config))
			return err
		})
		if slack.FaultOf(err) != slack.BadChannel {
			return err
		}
	}
	return fmt.Errorf("%w: %w", errNoChannel, err)
}
