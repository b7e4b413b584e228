package config

import (
	"fmt"
	"strings"

	"github.com/driftledger/driftledger/internal/base/input"
)

const (
	digits  = "0123456789"
	letters = "abcdefghijklmnopqrstuvwxyz"
)

func onlyOf(s, allowed string) bool { return strings.Trim(s, allowed) == "" }

// roleFix says how to mend a pattern that is not one for role ARNs. It is empty for a sound one.
func roleFix(pattern string) string {
	const form = `write it as "arn:aws:iam::ACCOUNT:role/PATH/NAME", with * for any part`
	parts := strings.SplitN(pattern, ":", 6)
	switch {
	case strings.Contains(pattern, ":assumed-role/"):
		return "that is a session's ARN: " + form
	case strings.Contains(pattern, ":user/") || strings.HasSuffix(pattern, ":root"):
		return "only a role earns trust: have the user assume one, and name the user in assumed_by"
	case strings.ContainsAny(pattern, "? \t[]{}$|"):
		return "give one ARN an entry, with * as the only wildcard"
	case len(parts) == 1 && !strings.Contains(pattern, "role/") && strings.Trim(pattern, "*") != "":
		return fmt.Sprintf("did you mean %q?", "arn:aws:iam::*:role/"+pattern)
	case len(parts) < 6:
		// A * may stand for several parts, colons and all.
		if strings.Contains(pattern, "*") && (parts[0] == "arn" || pattern[0] == '*' && strings.Contains(pattern, "role/")) {
			return ""
		}
		return form
	}
	partition, service, region, account, resource := parts[1], parts[2], parts[3], parts[4], parts[5]
	fixed, _, starred := strings.Cut(resource, "*")
	switch {
	case !input.Match(parts[0], "arn"), !input.Match(service, "iam"), !input.Match(region, ""),
		!strings.HasPrefix(partition, "aws") && !strings.Contains(partition, "*"),
		resource == "role/",
		!strings.HasPrefix(resource, "role/") && (!starred || !input.Match(fixed+"*", "role/")):
		return form
	case !onlyOf(account, digits+"*") || len(account) != 12 && !strings.Contains(account, "*"):
		return "its account must be 12 digits or *"
	}
	return ""
}

// IsRole reports whether text is one role's ARN, and so is safe to write as a pattern.
func IsRole(text string) bool {
	return text != "" && !strings.Contains(text, "*") && roleFix(text) == ""
}

// IsRegion reports whether s is a region code. It goes by form, so that a new region needs no new release.
func IsRegion(s string) bool {
	return strings.Count(s, "-") >= 2 && onlyOf(s, letters+digits+"-") && onlyOf(s[len(s)-1:], digits)
}

// captures lists the {captures} in a value, braces included.
func captures(s string) []string {
	var found []string
	for _, part := range strings.Split(s, "{")[1:] {
		if name, _, closed := strings.Cut(part, "}"); closed {
			found = append(found, "{"+name+"}")
		}
	}
	return found
}

func hasCapture(s string) bool { return len(captures(s)) > 0 }
