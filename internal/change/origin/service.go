package origin

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/driftledger/driftledger/internal/cloudtrail"
)

// serviceEvent is the type of a record that a service logs of its own accord, with no API call.
const serviceEvent = "AwsServiceEvent"

// actsAlone says why a call under a customer's identity, or none, is AWS acting by itself. It is empty if not.
// invokedBy is not enough: a service that does what a person asked passes on that person's identity.
func actsAlone(r *cloudtrail.Record, who Caller, via channel, behind chain) string {
	by := invoker(r)
	anonymous := who.Kind == unknown && r.Identity.ARN == "" && r.Identity.UserName == ""
	switch {
	case r.Type == serviceEvent && !via.signedIn:
		return "AWS logged this as a service's own event"
	case anonymous && (by != "" || r.Identity.InvokedBy == awsInternal):
		return "AWS made the call under no customer's identity"
	case by == "":
		return ""
	case r.Name == "CreateServiceLinkedRole":
		return by + " set up its own service-linked role"
	case via.relayed:
		return ""
	case isUpkeep(r.Name):
		return by + " made the call to keep up one of its own resources"
	case via.signedIn:
		return ""
	case by == r.Source:
		return by + " called itself to finish earlier work"
	case who.Kind == root && r.Identity.SessionContext.Attributes.CreationDate == "":
		return by + " acted as the account, with no root session"
	case who.isPerson() || behind.first().isPerson() || who.SourceIdentity != "" || isEmail(who.Session) || r.Identity.SessionContext.Attributes.MFA:
		return ""
	}
	return fmt.Sprintf("%s acted through %s, with no sign of a person", by, who)
}

// isUpkeep reports whether a call is one that services make for their own needs, under whoever set them to work.
func isUpkeep(call string) bool {
	return strings.Contains(call, "NetworkInterface") || call == "CreateGrant" || call == "RetireGrant" || call == "RevokeGrant"
}

// byService makes the verdict that AWS acted by itself. With no reason given, the caller's kind is the reason.
func (v *Verdict) byService(r *cloudtrail.Record, who Caller, reason string) {
	v.Origin, v.Tool, v.Actor.Name = Service, "", cmp.Or(invoker(r), r.Source)
	if who.Kind == linkedRole {
		// The path is /aws-service-role/SERVICE/.
		_, path, _ := strings.Cut(who.Role, "/aws-service-role/")
		service, _, _ := strings.Cut(path, "/")
		v.Actor.Name = cmp.Or(invoker(r), service)
	}
	if reason == "" {
		reason = "made by " + who.String() + ", which only AWS can act as"
	}
	v.Reasons = append(v.Reasons, reason)
}
