package judge

import (
	"path"
	"slices"
	"strings"

	"github.com/driftledger/driftledger/internal/change/origin"
	"github.com/driftledger/driftledger/internal/change/target"
	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/deployment"
)

// Installation is the IgnoredBy of a call that put driftledger in place. It is also the name of the
// automation that the deployment's StackSet counts as.
const Installation = "driftledger-install"

// MarkInstall marks the observation if its call put a part of a deployment in place. Like Guard's, the mark is stored.
// unforwarded says that the call was made before its account and region were forwarded to the hub.
func (o *Observation) MarkInstall(self deployment.Deployment, unforwarded bool) {
	r := o.Record
	if o.Installs || r.FromConsole {
		return
	}
	if self.BuildsForwarder(r) {
		// The module makes these calls last, or beside those that it makes last, so they may be forwarded.
		last := slices.Contains([]string{"PutTargets", "CreateStackSet", "CreateStackInstances"}, r.Name)
		o.Installs = byStackSet(r) || (unforwarded || last) && !underStackSetRole(r)
		return
	}
	// The module makes the hub before any forwarder.
	o.Installs = unforwarded && o.Guarded && !underStackSetRole(r) && o.buildsHub(self)
}

func (o *Observation) buildsHub(self deployment.Deployment) bool {
	ofForwarder := func(t target.Target) bool { return strings.Contains(t.Name, self.NameOf(deployment.Forward)) }
	undoes := func(verb string) bool { return strings.HasPrefix(o.Record.Name, verb) }
	return !slices.ContainsFunc(o.Naming().Targets, ofForwarder) &&
		!slices.ContainsFunc([]string{"Delete", "Detach", "Disable", "Remove", "ScheduleKeyDeletion"}, undoes)
}

// underStackSetRole reports whether a call was made under the role that service-managed StackSets have in each account.
func underStackSetRole(r *cloudtrail.Record) bool {
	return strings.HasPrefix(path.Base(origin.RoleOf(r)), "stacksets-exec-")
}

// byStackSet also asks that CloudFormation made the call, which only AWS can assert. Anyone can give a role that name.
func byStackSet(r *cloudtrail.Record) bool {
	// StackSets itself has a name below CloudFormation's.
	return underStackSetRole(r) && strings.HasSuffix("."+r.Identity.InvokedBy, ".cloudformation.amazonaws.com")
}

// trustOwnStackSet makes an automation of the StackSet that builds the deployment's forwarder.
func (o *Observation) trustOwnStackSet(v origin.Verdict) origin.Verdict {
	if o.Installs && v.Origin.OutOfBand() && byStackSet(o.Record) {
		v.Origin, v.Automation, v.Actor.Name, v.Actor.Person = origin.Automation, Installation, Installation, false
		v.Reasons = []string{"CloudFormation made the call for a StackSet, and it builds driftledger's forwarder as the module defines it"}
	}
	return v
}
