// Package effect says whether a record altered configuration.
package effect

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/base/input"
	"github.com/driftledger/driftledger/internal/catalog"
	"github.com/driftledger/driftledger/internal/change/origin"
	"github.com/driftledger/driftledger/internal/cloudtrail"
)

// Effect is what a call did.
type Effect string

// The effects.
const (
	Change    Effect = "change"
	Failed    Effect = "failed"
	Operation Effect = "operation"
	Read      Effect = "read"
)

// Stored reports whether the ledger keeps records of this effect; the others are counted.
func (e Effect) Stored() bool { return e == Change || e == Failed }

// Of gives a record's effect, and the reason. Only a would-be change can be Failed: a denied read is a Read.
func Of(r *cloudtrail.Record, call catalog.Call) (Effect, string) {
	markedRead := r.ReadOnly != nil && *r.ReadOnly
	switch {
	case markedRead && PlainRead(call):
		return Read, "CloudTrail marks the call read-only"
	case call.Class == catalog.Read && r.ReadOnly != nil && !call.Fetches():
		return Operation, "CloudTrail marks the call a write, but IAM lists it as a read"
	case call.Class == catalog.Read:
		return Read, call.Reason
	case call.Class == catalog.Operation:
		return Operation, call.Reason
	}
	if reason := notAChange(r, call); reason != "" {
		return Operation, reason
	}
	if reason := failure(r); reason != "" {
		return Failed, reason
	}
	if markedRead {
		return Change, "the call alters configuration, though CloudTrail marks it read-only"
	}
	return Change, call.Reason
}

// PlainRead reports whether every record of this call that says readOnly:true is a Read, whatever else it holds.
// That is not so of all calls: AWS marks some mutations read-only, such as Backup's CreateLegalHold.
// IAM lists no call that is named noun first, so there the verb alone decides.
func PlainRead(call catalog.Call) bool { return !call.Configures() || !call.Known && !call.NounFirst() }

// notAChange says why a record is an operation although its call could be a change, or returns "".
func notAChange(r *cloudtrail.Record, call catalog.Call) string {
	switch {
	case r.Category == "Insight" || r.Type == "AwsCloudTrailInsight":
		return "an Insights record describes a rate of calls, not a call"
	case r.Category == "NetworkActivity" || r.Type == "AwsVpceEvent":
		return "a network activity event only shows a call passing through a VPC endpoint"
	case r.Category == "Data":
		return "a data event alters no configuration"
	case r.Type == "AwsConsoleSignIn" && !call.Known:
		return "a sign-in alters no configuration"
	case r.Type == "AwsServiceEvent" && !call.Known && !call.Configures():
		return "the record is a service's notice, not a call"
	case serviceGrant(r, call):
		return "a service keeps this grant so that it can use the key for one of its resources"
	}
	return ""
}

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
	return isServiceHost(input.Member(request, "granteePrincipal").Str) ||
		slices.ContainsFunc(request.Get("constraints.encryptionContext*.@keys").Array(), func(key gjson.Result) bool {
			return strings.HasPrefix(key.Str, "aws:")
		})
}

func isServiceHost(host string) bool {
	return strings.HasSuffix(strings.TrimSuffix(host, ".cn"), ".amazonaws.com") || strings.HasSuffix(host, ".aws.internal")
}
