package config

import (
	"slices"
	"strings"

	"github.com/driftledger/driftledger/internal/base/input"
	"github.com/driftledger/driftledger/internal/base/memo"
)

// Match selects changes. Every field that is set must fit, and any one pattern of a field may.
type Match struct {
	Roles Globs `yaml:"roles" doc:"Patterns for the caller's role ARN, with the role's path."`
	// Calls are written service:Call, by CloudTrail's or IAM's name for the service, in any letter case.
	Calls     Globs    `yaml:"calls" doc:"Patterns of the form service:Call, such as ec2:CreateTags."`
	Accounts  []string `yaml:"accounts" doc:"The accounts in which the call took effect."`
	Addresses Globs    `yaml:"addresses" doc:"Patterns for the Terraform address."`
	// Tags must all be on the resource. A value is a pattern.
	Tags map[string]string `yaml:"tags" doc:"Tags that must all be on the resource. A value is a pattern."`
}

// Ignore keeps the changes that it matches from opening findings. They are stored all the same.
type Ignore struct {
	Name   string `yaml:"name" required:"true" doc:"A unique name, stored as ignored_by."`
	Reason string `yaml:"reason" doc:"Why these changes are expected."`
	Match  `yaml:",inline"`
}

// Reclassification overrides the catalog on whether writes alter configuration.
type Reclassification struct {
	Calls  Globs  `yaml:"calls" required:"true" doc:"Patterns of the form service:Call."`
	Effect string `yaml:"effect" required:"true" enum:"change,operation" doc:"Whether these writes alter configuration."`
}

// SeverityRule sets the severity of the changes that it matches.
type SeverityRule struct {
	Level  Level  `yaml:"level" required:"true" doc:"The severity to give."`
	Reason string `yaml:"reason" doc:"The reason shown with it."`
	Match  `yaml:",inline"`
}

// Level is a severity by name.
type Level string

// Levels lists the severities, lowest first.
var Levels = []Level{"low", "medium", "high", "critical"}

// Call is what a Match asks of a record.
type Call struct {
	Role, Account string
	// Service and Prefix are CloudTrail's and IAM's names for the service.
	Service, Prefix, Name string
	// Sender and Request are for presets: see preset.Call.
	Sender  string
	Request []byte
}

// FitsCall reports whether the role, call and account fit.
func (m Match) FitsCall(c Call) bool {
	return (len(m.Roles) == 0 || m.Roles.Match(c.Role)) &&
		(len(m.Accounts) == 0 || slices.Contains(m.Accounts, c.Account)) &&
		(len(m.Calls) == 0 || m.Calls.matchCall(c))
}

// AsksOfResource reports whether FitsResource can say no.
func (m Match) AsksOfResource() bool { return len(m.Addresses)+len(m.Tags) > 0 }

// FitsResource reports whether the address and tags fit. A resource in no state has no address to fit.
func (m Match) FitsResource(address string, tags map[string]string) bool {
	for key, want := range m.Tags {
		if got, ok := tags[key]; !ok || !input.Match(want, got) {
			return false
		}
	}
	return len(m.Addresses) == 0 || address != "" && m.Addresses.Match(address)
}

// Calls are compared in lower case.
var callNames, callPatterns memo.Table[string]

func callName(service, name string) string { return strings.ToLower(service + ":" + name) }

func (g Globs) matchCall(c Call) bool {
	byService, byPrefix := callNames.GetPair(c.Service, c.Name, callName), callNames.GetPair(c.Prefix, c.Name, callName)
	return slices.ContainsFunc(g, func(pattern string) bool {
		pattern = callPatterns.Get(pattern, strings.ToLower)
		return input.Match(pattern, byService) || input.Match(pattern, byPrefix)
	})
}

// Reclassified gives the effect that the first fitting rule sets for a write, or "".
func (c *Config) Reclassified(call Call) string {
	for _, r := range c.Reclassify {
		if r.Calls.matchCall(call) {
			return r.Effect
		}
	}
	return ""
}
