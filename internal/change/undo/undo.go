// Package undo works out the AWS CLI command that undoes a change which no apply will. It runs nothing.
package undo

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/base/memo"
	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/catalog"
	"github.com/driftledger/driftledger/internal/change/forecast"
	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/redact"
	"github.com/driftledger/driftledger/internal/terraform/setting"
)

// Command is one call of the AWS CLI.
type Command struct {
	Account string   // whose credentials it needs
	Words   []string // from "aws" on, not yet quoted for a shell
}

// Advice is how to undo the settings of a finding that no apply undoes.
type Advice struct {
	Commands []Command
	// Manual holds the paths of the settings for which the record allows no command.
	Manual []string
	// InCode holds the settings whose changes the code now has. They get no command, as an apply would undo it.
	InCode []finding.Setting
}

// InCode reports whether the code has the change to a setting.
func InCode(s finding.Setting) bool {
	action := s.Outlook().Step.Action
	return action.Adopts() || action == forecast.RevertCode
}

// Add advises on a setting that is out of line. record is of the call that last wrote it, or nil if none is known.
func (a *Advice) Add(r finding.Resource, s finding.Setting, record *cloudtrail.Record) {
	if InCode(s) {
		a.InCode = append(a.InCode, s)
		return
	}
	command, ok := commandFor(r, s, record)
	switch {
	case !ok:
		a.Manual = append(a.Manual, s.Path)
	case !slices.ContainsFunc(a.Commands, func(c Command) bool { return slices.Equal(c.Words, command.Words) }):
		a.Commands = append(a.Commands, command)
	}
}

// A drift is a setting that is out of line, with the call that left it so.
type drift struct {
	finding.Setting
	resource finding.Resource
	call     catalog.Call
	request  gjson.Result
}

// A rule gives the call that undoes a drift, or nil if it knows of none.
type rule func(drift) *call

var rules = []rule{opposite, removal, groupRule, route, tag, formerValue}

func commandFor(r finding.Resource, s finding.Setting, record *cloudtrail.Record) (Command, bool) {
	if record == nil || record.Cut || s.Coarse {
		return Command{}, false
	}
	d := drift{s, r, catalog.Lookup(record.Source, record.Name), gjson.ParseBytes(record.Request)}
	for _, rule := range rules {
		if c := rule(d); c != nil {
			c.with("region", record.Region)
			return Command{Account: record.Account(), Words: c.words}, !c.unsound
		}
	}
	return Command{}, false
}

// param gives a member of the request, whose first letter CloudTrail may have put in either case.
func (d drift) param(name string) string {
	for key, value := range d.request.Map() {
		if strings.EqualFold(key, name) && value.Type != gjson.JSON {
			return value.String()
		}
	}
	return ""
}

// key gives "team" for the setting "tags[team]". It is empty if the path does not show the key whole.
func (d drift) key() string {
	_, key, _ := strings.Cut(d.Path, "[")
	if abridged().MatchString(key) {
		return ""
	}
	return strings.TrimSuffix(key, "]")
}

// abridged matches the end of a path whose key setting.Key had to alter.
var abridged = memo.Pattern(`#[0-9a-f]{16}\]$`)

// added reports whether the setting is known to be a part that was not there before.
func (d drift) added() bool { return d.Wanted.Value == setting.Absent && d.Current != setting.Absent }

// reversible reports whether the opposite of a call that adds or removes a part puts the setting in line.
// Where nothing says what is wanted, it does only if that call was the only one.
func (d drift) reversible() bool {
	if d.Wanted.Value == setting.Unknown {
		return !d.Rewritten
	}
	return (d.Wanted.Value == setting.Absent) != (d.Current == setting.Absent)
}

// A call is a command that is being put together.
type call struct {
	words []string
	// unsound means that one of its values is missing, or cannot be passed on as it is.
	unsound bool
}

// aws begins a command. Operations and options are named as in the API.
func aws(service, operation string) *call {
	return &call{words: []string{"aws", service, kebab(operation)}}
}

func (c *call) with(option, value string) *call {
	c.words = append(c.words, "--"+kebab(option), value)
	c.unsound = c.unsound || !literal(value)
	return c
}

// withJSON passes a list or a structure. Unlike the CLI's shorthand, JSON gives no meaning to a comma in a text.
func (c *call) withJSON(option string, value any) *call {
	encoded, err := json.Marshal(value, json.Deterministic(true))
	c.unsound = c.unsound || err != nil
	return c.with(option, string(encoded))
}

func (c *call) withSwitch(option string, on bool) *call {
	prefix := "--no-"
	if on {
		prefix = "--"
	}
	c.words = append(c.words, prefix+kebab(option))
	return c
}

// withParams passes on members of the request.
func (c *call) withParams(d drift, names ...string) *call {
	for _, name := range names {
		c.with(name, d.param(name))
	}
	return c
}

// literal reports whether a value is whole, and would be taken by the CLI as it is: not as an option, or as a file to read.
func literal(value string) bool {
	special := slices.ContainsFunc([]string{"-", "file://", "fileb://"}, func(prefix string) bool { return strings.HasPrefix(value, prefix) })
	return value != "" && !special && !redact.Hidden(value) && !strings.Contains(value, "…") && !strings.ContainsFunc(value, text.Unsafe)
}

var (
	wordStart = memo.Pattern(`(.)([A-Z][a-z]+)`)
	wordEnd   = memo.Pattern(`([a-z0-9])([A-Z])`)
)

// kebab spells a name of the API as the CLI does: "db-instance-class" for DBInstanceClass, which CloudTrail logs as dBInstanceClass.
func kebab(name string) string {
	if name == "" {
		return ""
	}
	name = strings.ToUpper(name[:1]) + name[1:]
	return strings.ToLower(wordEnd().ReplaceAllString(wordStart().ReplaceAllString(name, "$1-$2"), "$1-$2"))
}
