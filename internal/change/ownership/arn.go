package ownership

import (
	"slices"
	"strings"

	"github.com/driftledger/driftledger/internal/change/target"
)

// arn is the zero value for anything that is not an ARN.
type arn struct{ service, region, account, resource string }

func parseARN(s string) arn {
	rest, ok := strings.CutPrefix(s, "arn:")
	if !ok {
		return arn{}
	}
	var a arn
	_, rest, _ = strings.Cut(rest, ":") // the partition
	a.service, rest, _ = strings.Cut(rest, ":")
	a.region, rest, _ = strings.Cut(rest, ":")
	a.account, a.resource, ok = strings.Cut(rest, ":")
	if !ok {
		return arn{}
	}
	if len(a.account) != 12 { // "aws", for what AWS manages
		a.account = ""
	}
	return a
}

func isARN(s string) bool { return parseARN(s).service != "" }

// sameARN overlooks the ":*" that some spellings of a log group's ARN end in.
func sameARN(a, b string) bool {
	return a != "" && strings.TrimSuffix(a, ":*") == strings.TrimSuffix(b, ":*")
}

// otherForm reports whether two ARNs of one name are laid out differently, as a classic and an application
// load balancer's are. A qualifier at the end, or a path in IAM, makes no other form.
func otherForm(a, b string) bool {
	if a == "" || b == "" || parseARN(a).service == "iam" {
		return false
	}
	x, y := len(segments(a)), len(segments(b))
	return max(x, y)-min(x, y) > 1
}

func segments(s string) []string {
	return strings.FieldsFunc(parseARN(s).resource, func(r rune) bool { return r == '/' || r == ':' })
}

// inARN reports whether a name is a segment of an ARN, past the one that gives its kind.
func inARN(s, name string) bool {
	if !strings.Contains(s, name) {
		return false
	}
	parts := segments(s)
	return len(parts) > 0 && slices.Contains(parts[min(1, len(parts)-1):], name)
}

func short(id string) string {
	if id == "" {
		return ""
	}
	return target.ShortName(id)
}

// Elsewhere reports whether two ARNs name different accounts or regions.
func Elsewhere(a, b string) bool {
	x, y := parseARN(a), parseARN(b)
	return x.service != "" && y.service != "" && (x.account != y.account || x.region != y.region)
}
