package blob

import (
	"slices"
	"strings"
)

// unwanted reports whether a walk leaves out the last of a path's names, which is a folder or a file.
//
// A log bucket is laid out as [prefix/]AWSLogs/[organization/]account/service/…,
// and of the services only "CloudTrail" holds records.
func unwanted(names []string, folder bool) bool {
	name, parents := names[len(names)-1], names[:len(names)-1]
	switch {
	case hidden(name):
		return true
	case !folder:
		return name == "Thumbs.db" || name == "desktop.ini" || strings.HasSuffix(name, "_$folder$")
	case name == "CloudTrail-Digest", name == "CloudTrail-Insight", name == "CloudTrail-Aggregated", name == "__MACOSX":
		return true
	}
	return len(parents) > 0 && isAccount(parents[len(parents)-1]) && slices.Contains(parents, "AWSLogs") &&
		!slices.Contains(parents, "CloudTrail") && !strings.EqualFold(name, "CloudTrail") && name != "CloudTrail-NetworkActivity"
}

func hidden(name string) bool { return strings.HasPrefix(name, ".") }

func isAccount(name string) bool {
	name = strings.TrimPrefix(name, "aws-account-id=") // as flow logs spell it for Hive
	return len(name) == 12 && strings.Trim(name, "0123456789") == ""
}
