package notify

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/outbox"
)

// A route is the channels that an owner's message may go to. Either may be empty.
type route struct {
	owner    string
	own      string
	fallback string // the default owner's, if that is another
	// routed means that own is from the configuration's routes. Then fallback is the owner's, if it has one.
	routed bool
}

// routeFor gives the channels for a message of alerts.
func routeFor(cfg *config.Config, m outbox.Message) route {
	r := routeOf(cfg, m.Leading[0].Resource.Owner)
	if m.Route != "" && m.Route != r.own {
		r.own, r.fallback, r.routed = m.Route, cmp.Or(r.own, r.fallback), true
	}
	return r
}

// routed gives what the configuration's routes look at in an alert.
func routed(a *finding.Alert) config.Routed {
	return config.Routed{Owner: a.Resource.Owner, Account: cmp.Or(a.Resource.Account, a.Account), Severity: config.Level(a.Severity.String())}
}

// leftToOtherSinks reports whether Slack is to leave an alert alone: it has no channel of its own, and its
// owner hears in Teams, or there is not even a default channel and a webhook takes it.
func leftToOtherSinks(cfg *config.Config, a *finding.Alert) bool {
	r := routeOf(cfg, a.Resource.Owner)
	if r.own != "" || cfg.RoutedChannel(routed(a)) != "" {
		return false
	}
	return slices.ContainsFunc(cfg.Sinks, func(s config.Sink) bool {
		return (s.Type == config.Teams || r.fallback == "") && cfg.SinkTakes(s.Name, routed(a))
	})
}

func routeOf(cfg *config.Config, name string) route {
	r := route{owner: name}
	if owner, ok := cfg.Owner(name); ok {
		r.own = owner.Slack
	}
	if owner, ok := cfg.Owner(cfg.DefaultOwner); ok && owner.Slack != r.own {
		r.fallback = owner.Slack
	}
	return r
}

// detour says why a message is not in its owner's channel, or gives "" if it is. refusal may be nil.
func (r route) detour(refusal error) string {
	switch {
	case r.own == "":
		return r.unset()
	case refusal != nil:
		return r.refused(refusal)
	}
	return ""
}

// unset says that the owner has no channel, and how to fix that.
func (r route) unset() string {
	if r.owner == "" {
		return "no owner was found. Give the state an owner, or set default_owner, in the configuration"
	}
	return fmt.Sprintf(`the owner %q has no Slack channel. Set its "slack" in the configuration`, r.owner)
}

// refused says why Slack would not post in an owner's channel, and how to fix that.
func (r route) refused(err error) string {
	var code string
	if failure, ok := errors.AsType[*Error](err); ok {
		code = failure.Code
	}
	var problem string
	switch code {
	case "is_archived":
		problem = "is archived. Unarchive it"
	case "not_in_channel":
		problem = "does not have this app in it. Add the app with /invite"
	case "channel_not_found":
		problem = "is private or does not exist. Add this app to it with /invite"
	default:
		problem = "does not let this app post. Allow that in its settings"
	}
	if r.routed {
		return fmt.Sprintf(`%s, the channel of a route, %s, or change the route's "slack" in the configuration`, r.own, problem)
	}
	return fmt.Sprintf(`%s, the channel of the owner %q, %s, or change the owner's "slack" in the configuration`, r.own, r.owner, problem)
}
