// Package export writes changes, findings and exceptions for programs and spreadsheets: as JSON Lines and CSV.
package export

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/driftledger/driftledger/internal/change/effect"
	"github.com/driftledger/driftledger/internal/judge"
)

// ChangeFields is the header of a sheet of changes.
func ChangeFields() []string {
	return []string{
		"event_id", "time", "account", "region", "service", "call", "effect", "error", "action", "origin",
		"out_of_band", "pipeline", "actor", "actor_arn", "severity", "summary",
		"resource_id", "resource_arn", "state", "address", "owner", "reasons", "ignored_by",
		"repository", "branch", "run", "commit", "pull_request", "pull_request_url", "author", "approvers", "deployment_approvers", "review",
		"review_reason", "unconfirmed",
	}
}

// ChangeRecords gives a row for each resource of a change.
func ChangeRecords(c *judge.Change) [][]string {
	resources := c.Resources
	if len(resources) == 0 {
		resources = []judge.Touched{{}}
	}
	records, run, pullRequest := make([][]string, len(resources)), c.Run, ""
	if run.PullRequest > 0 {
		pullRequest = strconv.Itoa(run.PullRequest)
	}
	for i, r := range resources {
		summary := cmp.Or(r.Summary, c.Summary)
		if summary != "" && c.Effect == effect.Failed {
			summary = "attempted: " + summary
		}
		records[i] = []string{
			c.EventID, Instant(c.Time), c.Account, c.Region, c.Service, c.Call, string(c.Effect), c.Error, string(c.Action), string(c.Origin),
			strconv.FormatBool(c.OutOfBand), c.Pipeline, c.Actor.Name, c.Actor.ARN, cmp.Or(r.Severity, c.Severity).String(), summary,
			r.ID, r.ARN, r.State, r.Address, r.Owner, strings.Join(c.Reasons, "; "), r.IgnoredBy,
			run.Repository, run.Branch, run.ID, run.Commit, pullRequest, run.PullRequestURL, run.Author,
			strings.Join(run.Approvers, " "), strings.Join(run.Deployers, " "), string(run.Review), run.Why, strconv.FormatBool(run.Unconfirmed),
		}
	}
	return records
}

// ChangeRecord gives one row for a change, so that rows can be counted. A cell lists what differs among its resources.
func ChangeRecord(c *judge.Change) []string {
	list := func(field func(judge.Touched) string) string {
		var values []string
		for _, r := range c.Resources {
			if value := field(r); value != "" && !slices.Contains(values, value) {
				values = append(values, value)
			}
		}
		return strings.Join(values, "; ")
	}
	var all judge.Touched
	all.ID = list(func(r judge.Touched) string { return r.ID })
	all.ARN = list(func(r judge.Touched) string { return r.ARN })
	all.State = list(func(r judge.Touched) string { return r.State })
	all.Address = list(func(r judge.Touched) string { return r.Address })
	all.Owner = list(func(r judge.Touched) string { return r.Owner })
	all.Summary = list(func(r judge.Touched) string { return r.Summary })
	all.IgnoredBy = list(func(r judge.Touched) string { return r.IgnoredBy })
	merged := *c
	merged.Resources = []judge.Touched{all}
	return ChangeRecords(&merged)[0]
}
