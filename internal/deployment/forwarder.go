package deployment

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/base/memo"
	"github.com/driftledger/driftledger/internal/cloudtrail"
)

// BuildsForwarder reports whether a call creates or updates a part of the deployment's forwarder as the
// module defines it. It goes by what was asked, so a call that stops, narrows or redirects forwarding
// is none, whoever makes it. It mirrors infra/modules/forwarder and infra/modules/stackset.
func (d Deployment) BuildsForwarder(r *cloudtrail.Record) bool {
	if d.Name == "" || r.Cut {
		return false
	}
	request := gjson.ParseBytes(r.Request)
	switch service, _, _ := strings.Cut(r.Source, "."); service {
	case "events":
		return d.buildsRule(r.Name, request)
	case "iam":
		return d.buildsRole(r.Name, request)
	case "sqs":
		return d.buildsQueue(r.Name, request)
	case "monitoring":
		return d.buildsAlarm(r.Name, request)
	case "cloudformation":
		return d.buildsStack(r.Name, request)
	}
	return false
}

// ConnectsForwarder reports whether a call points a forwarder's rule at the hub, which is when forwarding begins.
func (d Deployment) ConnectsForwarder(r *cloudtrail.Record) bool {
	return r.Name == "PutTargets" && r.ErrorCode == "" && d.BuildsForwarder(r)
}

// Bus is the ARN of the hub's bus.
func (d Deployment) Bus() string {
	return fmt.Sprintf("arn:%s:events:%s:%s:event-bus/%s", d.Partition, d.Region, d.Account, d.Name)
}

func (d Deployment) buildsRule(call string, request gjson.Result) bool {
	switch call {
	case "PutRule":
		return d.isForwardRule(request.Get("name").Str) && d.isWantedRule(request)
	case "PutTargets":
		return d.isForwardRule(request.Get("rule").Str) && all(request.Get("targets"), d.isHubTarget)
	case "TagResource", "UntagResource":
		return d.isForwardRule(path.Base(request.Get("resourceARN").Str))
	}
	return false
}

func (d Deployment) isForwardRule(name string) bool {
	suffix, ok := strings.CutPrefix(name, d.NameOf(Forward))
	return ok && (suffix == "" || suffix == "-sessions" || suffix == "-states")
}

func (d Deployment) isWantedRule(request gjson.Result) bool {
	state := cmp.Or(request.Get("state").Str, "ENABLED")
	if len(d.Rules) == 0 { // the manifest could not be read
		return state != "DISABLED"
	}
	// Terraform's jsonencode, from which the digests are made, gives the canonical form of these patterns.
	pattern := jsontext.Value(request.Get("eventPattern").Str)
	if pattern.Canonicalize() != nil {
		return false
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%s %s %s", request.Get("name").Str, state, []byte(pattern)))
	return slices.Contains(d.Rules, fmt.Sprintf("%x", sum))
}

func (d Deployment) isHubTarget(target gjson.Result) bool {
	altered := target.Get("input").Exists() || target.Get("inputPath").Exists() || target.Get("inputTransformer").Exists()
	return !altered && target.Get("arn").Str == d.Bus() && d.isForwardRole(path.Base(target.Get("roleArn").Str))
}

// isForwardRole knows the role's name in the forwarder module, and in the StackSet, where it ends in a region.
func (d Deployment) isForwardRole(name string) bool {
	suffix, ok := strings.CutPrefix(name, d.NameOf(Forward))
	return ok && regionSuffix().MatchString(suffix)
}

var (
	regionSuffix = memo.Pattern(`^(-[a-z]{2,4}(-[a-z]+)+-\d+)?$`)
	readAction   = memo.Pattern(`:(Get|List|Describe|View|Validate)[A-Za-z]+$`)
)

func (d Deployment) buildsRole(call string, request gjson.Result) bool {
	name := request.Get("roleName").Str
	trusted, permitted := admitsEventBridge, d.putsEventsOnHub
	switch {
	case name == d.ReadRole():
		trusted, permitted = d.admitsInspect, onlyReads
	case !d.isForwardRole(name):
		return false
	}
	switch call {
	case "CreateRole":
		return all(statements(request.Get("assumeRolePolicyDocument")), trusted)
	case "UpdateAssumeRolePolicy":
		return all(statements(request.Get("policyDocument")), trusted)
	case "PutRolePolicy":
		return all(statements(request.Get("policyDocument")), permitted)
	case "AttachRolePolicy":
		return name == d.ReadRole() && request.Get("policyArn").Str == "arn:"+d.Partition+":iam::aws:policy/SecurityAudit"
	case "TagRole", "UntagRole", "UpdateRole", "UpdateRoleDescription":
		return true
	}
	return false
}

func (d Deployment) buildsQueue(call string, request gjson.Result) bool {
	if cmp.Or(request.Get("queueName").Str, path.Base(request.Get("queueUrl").Str)) != d.DeadLetters(Forward) {
		return false
	}
	switch call {
	case "CreateQueue", "SetQueueAttributes":
		policy := request.Get("attribute*.Policy") // CloudTrail has both attribute and attributes
		return !policy.Exists() || all(statements(policy), admitsEventBridge)
	case "TagQueue", "UntagQueue":
		return true
	}
	return false
}

func (d Deployment) buildsAlarm(call string, request gjson.Result) bool {
	switch call {
	case "PutMetricAlarm":
		return request.Get("alarmName").Str == d.DeadLetters(Forward)
	case "TagResource", "UntagResource":
		return strings.HasSuffix(request.Get("resourceARN").Str, ":alarm:"+d.DeadLetters(Forward))
	}
	return false
}

// stackSetPrefix is what CloudFormation puts before a StackSet's name, to name its stack in each account.
const stackSetPrefix = "StackSet-"

// buildsStack need not see the template: each call that CloudFormation makes for it is judged in turn.
func (d Deployment) buildsStack(call string, request gjson.Result) bool {
	switch call {
	case "CreateStackSet", "CreateStackInstances":
		return request.Get("stackSetName").Str == d.NameOf(Forward)
	case "CreateStack", "UpdateStack", "CreateChangeSet", "ExecuteChangeSet", "DeleteChangeSet":
		stack := request.Get("stackName").Str
		if _, name, isARN := strings.Cut(stack, ":stack/"); isARN {
			stack = name
		}
		return strings.HasPrefix(stack, stackSetPrefix+d.NameOf(Forward)+"-")
	}
	return false
}

// statements gives those of a policy that a request holds as text.
func statements(policy gjson.Result) gjson.Result { return gjson.Get(policy.Str, "Statement") }

func admitsEventBridge(statement gjson.Result) bool {
	return admits(statement, "Service", "events.amazonaws.com")
}

func (d Deployment) admitsInspect(statement gjson.Result) bool {
	iam := "arn:" + d.Partition + ":iam::" + d.Account
	return admits(statement, "AWS", iam+":root") && only(statement.Get("Condition.ArnEquals.aws:PrincipalArn"), iam+":role/"+d.NameOf(Inspect))
}

func admits(statement gjson.Result, kind, principal string) bool {
	principals := statement.Get("Principal").Map()
	return statement.Get("Effect").Str == "Allow" && len(principals) == 1 && only(principals[kind], principal)
}

func (d Deployment) putsEventsOnHub(statement gjson.Result) bool {
	return statement.Get("Effect").Str == "Allow" && !statement.Get("Condition").Exists() &&
		only(statement.Get("Action"), "events:PutEvents") && only(statement.Get("Resource"), d.Bus())
}

func onlyReads(statement gjson.Result) bool {
	return statement.Get("Effect").Str == "Deny" || all(statement.Get("Action"), func(action gjson.Result) bool { return readAction().MatchString(action.Str) })
}

func only(values gjson.Result, want string) bool {
	return all(values, func(value gjson.Result) bool { return value.Str == want })
}

// all takes a list or a single value, as policies do. It is false if there is neither.
func all(values gjson.Result, fits func(gjson.Result) bool) bool {
	list := values.Array()
	return len(list) > 0 && !slices.ContainsFunc(list, func(value gjson.Result) bool { return !fits(value) })
}
