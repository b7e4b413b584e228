package config

import (
	"maps"
	"slices"

	"github.com/driftledger/driftledger/internal/base/memo"
)

// MaxSinks is the most sinks that a configuration may have. A change to a finding is queued for all in one transaction.
const MaxSinks = 50

// SinkType is the kind of service that a sink is.
type SinkType string

// The types of sink.
const (
	Webhook SinkType = "webhook"
	Teams   SinkType = "teams"
)

// Sink is a place other than Slack that is told of findings. It holds the names of its secrets, never their values.
type Sink struct {
	Name      string   `yaml:"name" required:"true" doc:"A unique name, of small letters, digits, - and _."`
	Type      SinkType `yaml:"type" required:"true" enum:"webhook,teams" doc:"A signed JSON webhook, or a Microsoft Teams workflow."`
	URLEnv    string   `yaml:"url_env" required:"true" doc:"The environment variable that holds its URL. On a hub, the key in the sinks secret."`
	SecretEnv string   `yaml:"secret_env" doc:"For a webhook: the variable or key that holds its signing secret."`
}

// Route sends what fits all of its conditions to a Slack channel, to sinks, or to both.
type Route struct {
	Owners      Names  `yaml:"owners" doc:"The owners that it is for. All, if left out."`
	Accounts    Names  `yaml:"accounts" doc:"The accounts that it is for, by id or by a pattern for their names. All, if left out."`
	MinSeverity Level  `yaml:"min_severity" doc:"The lowest severity that it is for."`
	Slack       string `yaml:"slack" doc:"The channel that takes the place of the owner's, in quotes. The first route that fits and has one wins."`
	Sinks       Names  `yaml:"sinks" doc:"The sinks to tell. Every route that fits adds its own."`
}

// Routed is what a route looks at in an alert or a finding.
type Routed struct {
	Owner, Account string
	Severity       Level
}

func (c *Config) fits(r Route, subject Routed) bool {
	name := c.AccountName(subject.Account)
	inAccount := slices.Contains(r.Accounts, subject.Account) || name != "" && Globs(r.Accounts).Match(name)
	return (len(r.Owners) == 0 || slices.Contains(r.Owners, subject.Owner)) &&
		(len(r.Accounts) == 0 || inAccount) &&
		slices.Index(Levels, subject.Severity) >= slices.Index(Levels, r.MinSeverity)
}

// RoutedChannel gives the Slack channel of the first route that fits and has one, or "".
func (c *Config) RoutedChannel(subject Routed) string {
	for _, r := range c.Routes {
		if r.Slack != "" && c.fits(r, subject) {
			return r.Slack
		}
	}
	return ""
}

// SinkTakes reports whether a sink is to be told of something. One that no route names is told of everything.
func (c *Config) SinkTakes(sink string, subject Routed) bool {
	named := false
	for _, r := range c.Routes {
		if !slices.Contains(r.Sinks, sink) {
			continue
		}
		if c.fits(r, subject) {
			return true
		}
		named = true
	}
	return !named
}

// RoutesOwner reports whether a route or a sink can take any of an owner's findings.
func (c *Config) RoutesOwner(name string) bool {
	return slices.ContainsFunc(c.Routes, func(r Route) bool { return len(r.Owners) == 0 || slices.Contains(r.Owners, name) }) ||
		slices.ContainsFunc(c.Sinks, func(s Sink) bool { return c.SinkTakes(s.Name, Routed{Owner: name}) })
}

// AlertChannels lists, once each, the Slack channels of the owners and the routes.
func (c *Config) AlertChannels() []string {
	var channels []string
	add := func(channel string) {
		if channel != "" && !slices.Contains(channels, channel) {
			channels = append(channels, channel)
		}
	}
	for _, o := range c.Owners {
		add(o.Slack)
	}
	for _, r := range c.Routes {
		add(r.Slack)
	}
	return channels
}

// UsesSlack is false only if there are other sinks, and no channel is named. With neither, alerts wait for a channel.
func (c *Config) UsesSlack() bool {
	return len(c.Sinks) == 0 || len(c.AlertChannels()) > 0 || c.Escalation.Slack != "" || c.Digest.Slack != ""
}

var (
	sinkName = memo.Pattern(`^[a-z0-9][a-z0-9_-]{0,39}$`)
)

// sinks checks the sinks, and gives their names.
func (v validator) sinks(c *Config) names {
	known := newNames("sink")
	if len(c.Sinks) > MaxSinks {
		v.fail("sinks", "there are %d sinks, over the limit of %d", len(c.Sinks), MaxSinks)
	}
	for i := range c.Sinks {
		s, at := &c.Sinks[i], index("sinks", i)
		v.define(known, at, s.Name)
		switch {
		case s.Name == "slack":
			v.fail(at+".name", `"slack" is taken by the Slack app; choose another name`)
		case s.Name != "" && !sinkName().MatchString(s.Name):
			v.fail(at+".name", "a sink's name has up to 40 small letters, digits, - and _")
		}
		if s.Type == "" {
			v.fail(at, "this sink has no type; use webhook or teams")
		} else {
			s.Type = oneOf(v, at, "type", s.Type, []SinkType{Webhook, Teams})
		}
		v.variable(at, "url_env", s.URLEnv, "URL")
		switch {
		case s.Type == Webhook:
			v.variable(at, "secret_env", s.SecretEnv, "signing secret")
		case s.Type == Teams && s.SecretEnv != "":
			v.fail(at+".secret_env", "Teams takes no signing secret; remove secret_env")
		}
	}
	return known
}

// variable never repeats what was typed, which may be the secret itself.
func (v validator) variable(entry, key, typed, secret string) {
	switch {
	case typed == "":
		v.fail(entry, "this sink has no %s; name the environment variable that holds its %s", key, secret)
	case !variableName().MatchString(typed):
		v.fail(entry+"."+key, "%s takes the name of an environment variable, in capitals, digits and _; the %s itself must stay out of this file", key, secret)
	}
}

func (v validator) routes(c *Config, owners, sinks names) {
	for i := range c.Routes {
		r, at := &c.Routes[i], index("routes", i)
		if r.Slack == "" && len(r.Sinks) == 0 {
			v.fail(at, "this route leads nowhere; give it slack or sinks")
		}
		v.patterns(at+".owners", Globs(r.Owners))
		for j, name := range r.Owners {
			v.refer(owners, index(at+".owners", j), name)
		}
		v.patterns(at+".sinks", Globs(r.Sinks))
		for j, name := range r.Sinks {
			v.refer(sinks, index(at+".sinks", j), name)
		}
		for j, typed := range r.Accounts {
			r.Accounts[j] = v.routedAccount(c, index(at+".accounts", j), typed)
		}
		if r.MinSeverity != "" {
			r.MinSeverity = oneOf(v, at, "min_severity", r.MinSeverity, Levels)
		}
	}
}

// routedAccount refuses a pattern that fits no account's name: a typo would keep findings from a pager.
func (v validator) routedAccount(c *Config, path, typed string) string {
	known := slices.Sorted(maps.Values(c.Accounts))
	switch {
	case slices.ContainsFunc(known, Globs{typed}.Match):
	case onlyOf(typed, digits+"-"):
		return v.account(path, typed)
	default:
		v.fail(path, "no account is named %q; %s", typed, Suggest(typed, known, "give its id, or name it under accounts"))
	}
	return typed
}
