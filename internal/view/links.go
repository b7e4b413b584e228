package view

import (
	"net/url"
	"strings"

	"github.com/driftledger/driftledger/internal/finding"
)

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
