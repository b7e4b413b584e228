package effect

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/catalog"
	"github.com/driftledger/driftledger/internal/change/origin"
	"github.com/driftledger/driftledger/internal/cloudtrail"
)

var grantCalls = []string{"CreateGrant", "RetireGrant", "RevokeGrant"}

// serviceGrant reports whether an AWS service made or gave up a KMS grant in order to use a key for one of
// its resources, as EBS does whenever a volume is attached. Anyone can word a request as a service would, so the
// request counts only beside a field that AWS sets.
func serviceGrant(r *cloudtrail.Record, call catalog.Call) bool {
	if call.Prefix != "kms" || !slices.Contains(grantCalls, call.Name) {
		return false
	}
	sender := cmp.Or(r.Identity.InvokedBy, r.SourceIP)
	switch {
	case r.Identity.Type == "AWSService":
		return true
	case isServiceHost(sender):
		return !origin.Messenger(sender) // or the grant is its user's own
	case sender == "AWS Internal": // the console's calls can say this too
		return r.Identity.ARN == "" && r.Identity.PrincipalID == "" || forResource(body(r.Request))
	}
	return false
}

// forResource reports whether a grant goes to a service, or is bound to a resource by a context key such as aws:ebs:id.
func forResource(request gjson.Result) bool {
	return isServiceHost(member(request, "granteePrincipal").Str) ||
		slices.ContainsFunc(request.Get("constraints.encryptionContext*.@keys").Array(), func(key gjson.Result) bool {
			return strings.HasPrefix(key.Str, "aws:")
		})
}

func isServiceHost(host string) bool {
	return strings.HasSuffix(strings.TrimSuffix(host, ".cn"), ".amazonaws.com") || strings.HasSuffix(host, ".aws.internal")
}
