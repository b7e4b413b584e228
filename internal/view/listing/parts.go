package listing

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/base/text/table"
	"github.com/driftledger/driftledger/internal/change/severity"
	"github.com/driftledger/driftledger/internal/finding"
)

func minute(t time.Time) string  { return t.UTC().Format("2006-01-02 15:04") }
func instant(t time.Time) string { return t.UTC().Format(time.RFC3339) }

// list joins the parts that are not empty.
func list(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ", ")
}

// labelled puts a label before a value, if there is one.
func labelled(label, value string) string {
	if value == "" {
		return ""
	}
	return label + " " + value
}

func severityCell(level severity.Level) table.Cell {
	cell := table.Cell{Text: level.String()}
	switch level {
	case severity.Critical:
		cell.Style = text.Alarm
	case severity.High:
		cell.Style = text.Red
	case severity.Medium:
		cell.Style = text.Yellow
	default:
	}
	return cell
}

func unresolved(r finding.Resource) bool { return r.Address == "" && r.ID == "" && r.ARN == "" }

// resourceDetail names a resource as its owner knows it: by its Terraform address where it has one.
func resourceDetail(r finding.Resource, notes ...string) table.Detail {
	name := r.Address
	switch {
	case name != "":
		notes = append([]string{"state " + r.State}, notes...)
	case unresolved(r):
		name = "unresolved: the record names no resource"
	default:
		name = strings.TrimSpace(r.Service + " " + r.Type + " " + cmp.Or(r.ID, r.ARN))
	}
	if note := list(notes...); note != "" {
		name += " (" + note + ")"
	}
	return table.Detail{Text: name, Style: text.Address}
}
