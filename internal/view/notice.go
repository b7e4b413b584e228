package view

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/outbox"
	"github.com/driftledger/driftledger/internal/view/message"
)

// QuotaNotice says that a role has used a day's quota of alerts, and how to declare it as automation.
func QuotaNotice(cfg *config.Config, day outbox.RoleDay, quota int, services []string) message.Message {
	role := text.OneLine(day.Role, MaxLong)
	base := text.OneLine(path.Base(role), MaxName)
	name := base
	for i := 2; slices.ContainsFunc(cfg.Automation, func(a config.Automation) bool { return a.Name == name }); i++ {
		name = fmt.Sprintf("%s-%d", base, i)
	}
	var calls []string
	for _, service := range slices.Sorted(slices.Values(services)) {
		calls = append(calls, strconv.Quote(text.OneLine(service, MaxName)+":*"))
	}
	// Go's quoting is a subset of YAML's.
	entry := fmt.Sprintf("  - {name: %q, roles: [%q], calls: [%s]}", name, role, strings.Join(calls, ", "))
	return message.Message{
		Headline: message.Line{
			{Text: "The role "}, {Text: base, Bold: true},
			{Text: fmt.Sprintf(" made more than %d out-of-band changes on %s (UTC). The rest of that day's are held for the digest, unless critical.", quota, day.Day)},
		},
		Paragraphs: [][]message.Line{
			{{{Text: "If it is a controller that you trust, add this to the configuration:"}}},
			{{{Text: "automation:", Code: true}}, {{Text: entry, Code: true}}},
		},
	}
}
