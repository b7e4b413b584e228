package export

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/driftledger/driftledger/internal/change/effect"
	"github.com/driftledger/driftledger/internal/judge"
)

// ChangeFields is the header of a sheet of changes.
func ChangeFields() []string {
	return []string{
		"event_id", "time", "account", "region", "service", "call", "effect", "error", "action", "origin",
		"out_of_band", "pipeline", "actor", "actor_arn", "severity", "summary",
		"resource_id", "resource_arn", "state", "address", "owner", "reasons", "ignored_by",
	}
}

// ChangeRecords gives a row for each resource of a change.
func ChangeRecords(c *judge.Change) [][]string {
	resources := c.Resources
	if len(resources) == 0 {
		resources = []judge.Touched{{}}
	}
	records := make([][]string, len(resources))
	for i, r := range resources {
		summary := cmp.Or(r.Summary, c.Summary)
		if summary != "" && c.Effect == effect.Failed {
			summary = "attempted: " + summary
		}
		records[i] = []string{
			c.EventID, c.Time.UTC().Format(time.RFC3339), c.Account, c.Region, c.Service, c.Call, string(c.Effect), c.Error, string(c.Action), string(c.Origin),
			strconv.FormatBool(c.OutOfBand), c.Pipeline, c.Actor.Name, c.Actor.ARN, cmp.Or(r.Severity, c.Severity).String(), summary,
			r.ID, r.ARN, r.State, r.Address, r.Owner, strings.Join(c.Reasons, "; "), r.IgnoredBy,
		}
	}
	return records
}
