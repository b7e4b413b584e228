// Package view puts changes, findings, alerts, digests and escalations into words. Its sub-packages
// lay those words out for a terminal, for Markdown and for HTML. Nothing here sends anything.
package view

import (
	"slices"
	"strings"
	"time"
)

// The most characters shown of one piece of users' text.
const (
	MaxName  = 64
	MaxBrief = 160
	MaxShort = 200
	MaxLong  = 1000
)

const (
	separator  = " · "
	dayAndTime = "2 Jan 15:04 UTC"
	dayLayout  = "2 Jan 2006"
	timeLayout = dayLayout + " 15:04 MST"
)

// Minute gives a time in UTC, to the minute.
func Minute(t time.Time) string { return t.UTC().Format("2006-01-02 15:04") }

// Join joins the parts that are not empty.
func Join(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ", ")
}

// Labelled puts a label before a value, if there is one.
func Labelled(label, value string) string {
	if value == "" {
		return ""
	}
	return label + " " + value
}
