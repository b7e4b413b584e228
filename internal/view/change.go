package view

import (
	"cmp"
	"fmt"

	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/catalog"
	"github.com/driftledger/driftledger/internal/change/origin"
	"github.com/driftledger/driftledger/internal/change/ownership"
	"github.com/driftledger/driftledger/internal/change/severity"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/finding"
)

// NamesNoResource reports whether an alert is of a write whose record does not name its resource.
func NamesNoResource(a *finding.Alert) bool { return a.Resource.ID == "" && a.Resource.Address == "" }

// planned reports whether only a plan showed the drift, so that nobody knows who made it, or when.
func planned(a *finding.Alert) bool { return a.EventID == "" }

// finder names what showed the drift of an alert that has no record.
func finder(a *finding.Alert) string {
	switch {
	case a.ByReading:
		return "reading"
	case a.ByState:
		return "state"
	}
	return "plan"
}

// subject is the name that an owner knows the resource by, or the call if it has none.
func subject(a *finding.Alert) string {
	if NamesNoResource(a) {
		return a.Service + ":" + a.Call
	}
	return cmp.Or(a.Resource.Address, a.Resource.ID)
}

func actorName(a *finding.Alert) string { return cmp.Or(a.Actor.Name, a.Actor.ARN, "An unknown actor") }
func accountOf(a *finding.Alert) string { return cmp.Or(a.Resource.Account, a.Account) }

func summaryOf(a *finding.Alert) string {
	if planned(a) {
		return cmp.Or(a.Summary, "a plan found it changed")
	}
	return cmp.Or(a.Summary, "called "+a.Call)
}

// regionOf is "" for a global service, whose records name only the region that logged them.
func regionOf(a *finding.Alert) string {
	if a.Resource.Region != "" || catalog.Global(cmp.Or(a.Resource.Service, a.Service)) {
		return a.Resource.Region
	}
	return a.Region
}

func where(a *finding.Alert, cfg *config.Config) string {
	account := text.OneLine(cmp.Or(cfg.AccountName(accountOf(a)), accountOf(a), "an unknown account"), MaxName)
	if regionOf(a) == "" {
		return account
	}
	return fmt.Sprintf("%s (%s)", account, text.OneLine(regionOf(a), MaxName))
}

// how names the way in which a change came in, and any pipeline whose role it borrowed.
func how(a *finding.Alert, cfg *config.Config) string {
	if a.Origin.OutOfBand() && a.Actor.Role != "" {
		for _, p := range cfg.Pipelines {
			if p.Roles.Match(a.Actor.Role) {
				return via(a) + ", with the " + text.OneLine(p.Name, MaxName) + " pipeline's role"
			}
		}
	}
	return via(a)
}

func via(a *finding.Alert) string {
	tool := text.OneLine(a.Tool, MaxName)
	switch {
	case planned(a):
		return "found by a " + finder(a)
	case a.Origin == origin.Pipeline:
		return "via the " + text.OneLine(a.Pipeline, MaxName) + " pipeline"
	case a.Origin == origin.IaC:
		return "via " + cmp.Or(tool, "infrastructure code") + " outside a pipeline"
	case tool != "":
		return "via " + tool
	case a.Origin == origin.Console:
		return "via the console"
	case a.Origin == origin.CLI:
		return "via the CLI"
	case a.Origin == origin.SDK:
		return "via an SDK"
	}
	return "via " + string(a.Origin)
}

// ownershipOf says what Terraform knows of the resource, and how sure that is.
func ownershipOf(a *finding.Alert) string {
	r := a.Resource
	switch {
	case NamesNoResource(a):
		return "Unresolved: the record does not name the resource"
	case a.Match == ownership.Ambiguous:
		return "Ambiguous: several Terraform addresses fit, so none is named"
	case r.Address == "" && r.Type != "":
		return "No state holds this " + text.OneLine(r.Type, MaxName)
	case r.Address == "":
		return "No state holds it"
	}
	t := "State " + text.OneLine(r.State, MaxShort)
	if a.Match == ownership.Probable {
		t = "Probably in state " + text.OneLine(r.State, MaxShort) + " (matched by name alone)"
	}
	if a.Kind == finding.Foreign {
		t += ", which another pipeline applies"
	}
	if r.ID != "" {
		t += separator + text.OneLine(r.ID, MaxName)
	}
	return t
}

func badge(level severity.Level) string {
	switch level {
	case severity.Critical:
		return "🔴 Critical"
	case severity.High:
		return "🟠 High"
	case severity.Medium:
		return "🟡 Medium"
	case severity.Low:
		return "⚪ Low"
	}
	return "⚪ Unranked"
}
