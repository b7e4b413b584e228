// Package export writes changes, findings and exceptions for programs and spreadsheets: as JSON Lines and CSV.
package export

import (
	"cmp"
	"encoding/csv"
	"io"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/driftledger/driftledger/internal/base/text"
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
			c.EventID, c.Time.UTC().Format(time.RFC3339), c.Account, c.Region, c.Service, c.Call, string(c.Effect), c.Error, string(c.Action), string(c.Origin),
			strconv.FormatBool(c.OutOfBand), c.Pipeline, c.Actor.Name, c.Actor.ARN, cmp.Or(r.Severity, c.Severity).String(), summary,
			r.ID, r.ARN, r.State, r.Address, r.Owner, strings.Join(c.Reasons, "; "), r.IgnoredBy,
			run.Repository, run.Branch, run.ID, run.Commit, pullRequest, run.PullRequestURL, run.Author,
			strings.Join(run.Approvers, " "), strings.Join(run.Deployers, " "), string(run.Review), run.Why, strconv.FormatBool(run.Unconfirmed),
		}
	}
	return records
}

// formulaMarks start a formula in a spreadsheet; some take the full-width forms too.
const formulaMarks = "=+-@＝＋－＠"

// Sheet writes CSV that is safe to open in a spreadsheet. It has its header even with no rows.
type Sheet struct {
	out    *csv.Writer
	header []string // nil once written
}

// NewSheet returns a sheet with a header.
func NewSheet(w io.Writer, header []string) *Sheet {
	return &Sheet{out: csv.NewWriter(w), header: header}
}

// Add writes records.
func (s *Sheet) Add(records [][]string) error {
	if s.header != nil {
		records, s.header = append([][]string{s.header}, records...), nil
	}
	for _, record := range records {
		cells := make([]string, len(record))
		for i, text := range record {
			cells[i] = inert(text)
		}
		if err := s.out.Write(cells); err != nil {
			return err
		}
	}
	return nil
}

// Flush writes what is buffered.
func (s *Sheet) Flush() error {
	if err := s.Add(nil); err != nil {
		return err
	}
	s.out.Flush()
	return s.out.Error()
}

// inert makes a cell plain text: tabs and line ends are spelled out, and an apostrophe disarms a formula.
func inert(t string) string {
	t = text.Clean(t)
	if first, _ := utf8.DecodeRuneInString(strings.TrimSpace(t)); strings.ContainsRune(formulaMarks, first) {
		return "'" + t
	}
	return t
}
