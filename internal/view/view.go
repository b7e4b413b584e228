// Package view puts changes, findings, alerts, digests and escalations into words. Its sub-packages
// lay those words out for a terminal, for Markdown and for HTML. Nothing here sends anything.
package view

import (
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/driftledger/driftledger/internal/finding"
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

// Owner says whose a resource is. One that is unowned has only fallen to the default owner, if there is one.
func Owner(name string, unowned bool) string {
	switch {
	case name == "":
		return "no clear owner"
	case unowned:
		return "no clear owner (falls to " + name + ")"
	}
	return "owner " + name
}

// maxURL is the longest link that Slack takes.
const maxURL = 3000

// ConsoleHost gives the console of a region's partition, or "" for the isolated partitions,
// whose consoles are not on the internet.
func ConsoleHost(region string) string {
	switch {
	case strings.HasPrefix(region, "cn-"):
		return "console.amazonaws.cn"
	case strings.HasPrefix(region, "us-gov-"):
		return "console.amazonaws-us-gov.com"
	case strings.HasPrefix(region, "eusc-"):
		return "console.amazonaws-eusc.eu"
	case strings.Contains(region, "-iso"):
		return ""
	}
	return "console.aws.amazon.com"
}

// eventURL opens the record in CloudTrail's event history. It is "" if there can be no link.
func eventURL(a *finding.Alert) string {
	if a.EventID == "" {
		return ""
	}
	return consoleURL(a, "cloudtrailv2/home?region="+url.QueryEscape(a.Region)+"#/events/"+url.PathEscape(a.EventID))
}

// resourceURL has the console find the page of the resource's ARN. It is "" if there can be no link.
func resourceURL(a *finding.Alert) string {
	if a.Resource.ARN == "" {
		return ""
	}
	return consoleURL(a, "go/view?arn="+url.QueryEscape(a.Resource.ARN))
}

func consoleURL(a *finding.Alert, page string) string {
	host := ConsoleHost(a.Region)
	link := "https://" + host + "/" + page
	if host == "" || len(link) > maxURL {
		return ""
	}
	return link
}
