package notify

import (
	"context"
	"fmt"
	"slices"

	"github.com/driftledger/driftledger/internal/change/severity"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/outbox"
	"github.com/driftledger/driftledger/internal/view"
)

const (
	noPipeline     = "no pipeline is configured"
	noPipelineHelp = "alerts are held, not sent: " + noPipeline + ", so Terraform's own runs would look like drift. List their roles under pipelines in the configuration"
)

// A triage is what is to become of a conversation's unsent alerts. Each list is oldest first.
type triage struct {
	due       []outbox.Queued
	held      []outbox.Queued // each with its Hold
	cancelled []outbox.Queued // withdrawn before anyone was told, or left to other sinks
	notices   []notice
}

// sortUnsent decides each alert's fate. Delivery and Preview differ only in where they keep quotas.
func sortUnsent(ctx context.Context, cfg *config.Config, update updateQuota, unsent []outbox.Queued) (triage, error) {
	var t triage
	var counted []*finding.Alert
	unwanted := func(q outbox.Queued) bool { return q.Withdrawn || leftToOtherSinks(cfg, q.Alert) }
	for _, q := range unsent {
		if !q.Told && !unwanted(q) && lastingReason(cfg, q) == "" && countsAgainstQuota(cfg, q.Alert) {
			counted = append(counted, q.Alert)
		}
	}
	over, notices, err := chargeQuotas(ctx, update, counted)
	if err != nil {
		return t, err
	}
	t.notices = notices
	for _, q := range unsent {
		switch hold := holdOf(cfg, q, over[q.ID]); {
		case q.Told: // a message shows it, and must stay true
			t.due = append(t.due, q)
		case unwanted(q):
			t.cancelled = append(t.cancelled, q)
		case hold != nil:
			q.Hold = hold
			t.held = append(t.held, q)
		default:
			q.Route = cfg.RoutedChannel(routed(q.Alert))
			t.due = append(t.due, q)
		}
	}
	return t, nil
}

// holdOf says why an alert is not to be sent, or gives nil.
func holdOf(cfg *config.Config, q outbox.Queued, overQuota bool) *outbox.Hold {
	if reason := lastingReason(cfg, q); reason != "" {
		return &outbox.Hold{Alert: q.Alert, Reason: reason, Lasting: true}
	}
	owner, _ := cfg.Owner(q.Resource.Owner)
	digestOnly := func(covered string) *outbox.Hold {
		return &outbox.Hold{Alert: q.Alert, Reason: "its owner's digest_only covers " + covered, DigestOnly: true}
	}
	switch {
	case q.Severity == severity.Critical:
		return nil
	case overQuota:
		return &outbox.Hold{Alert: q.Alert, Reason: fmt.Sprintf("its role made more than %d out-of-band changes that day", dailyQuota)}
	case moreSevereThanHeld(q):
		return nil
	case owner.DigestOnly.Unmanaged && q.Kind == finding.Unmanaged && !view.NamesNoResource(q.Alert):
		return digestOnly("unmanaged resources")
	case below(q.Severity, owner.DigestOnly.Below):
		return digestOnly("changes below " + string(owner.DigestOnly.Below))
	}
	return nil
}

// lastingReason gives a reason to hold even a critical alert, or "". An alert that was held for such a
// reason stays held once the reason is gone, so that judging old changes again does not flood a channel.
func lastingReason(cfg *config.Config, q outbox.Queued) string {
	switch {
	case q.Held != "" && !moreSevereThanHeld(q):
		return q.Held
	case q.Hold != nil && q.Hold.Lasting && !moreSevereThanHeld(q):
		return q.Hold.Reason
	case len(cfg.Pipelines) == 0:
		return noPipeline
	}
	return ""
}

// moreSevereThanHeld reports whether an alert is more severe than when it was held.
func moreSevereThanHeld(q outbox.Queued) bool {
	return q.Hold != nil && q.Severity > q.Hold.Alert.Severity
}

// below reports whether a level is under a configured one. It is false if none is configured.
func below(level severity.Level, floor config.Level) bool {
	parsed, err := severity.Parse(string(floor))
	return err == nil && level < parsed
}

// hold announces the roles that are over their quotas, then takes the held alerts out of the queue.
// In that order, an announcement that fails leaves queued the alerts that will prompt another.
func (r *run) hold(ctx context.Context, t triage) error {
	for _, n := range t.notices {
		if err := r.announce(ctx, n); err != nil {
			return err
		}
	}
	if err := r.outbox.MarkHeld(ctx, t.held); err != nil {
		return err
	}
	r.sent.Held += len(t.held)
	if len(r.Config.Pipelines) == 0 && slices.ContainsFunc(t.held, func(q outbox.Queued) bool { return q.Hold.Reason == noPipeline }) {
		r.warn(noPipelineHelp)
	}
	return nil
}
