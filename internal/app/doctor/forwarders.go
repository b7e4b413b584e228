package doctor

import (
	"context"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/eventbridge"
	"github.com/aws/aws-sdk-go-v2/service/eventbridge/types"

	"github.com/driftledger/driftledger/internal/deployment"
)

// Rules is the part of EventBridge that doctor reads.
type Rules interface {
	DescribeRule(context.Context, *eventbridge.DescribeRuleInput, ...func(*eventbridge.Options)) (*eventbridge.DescribeRuleOutput, error)
	ListTargetsByRule(context.Context, *eventbridge.ListTargetsByRuleInput, ...func(*eventbridge.Options)) (*eventbridge.ListTargetsByRuleOutput, error)
}

const deployForwarder = "Apply the forwarder submodule, or the StackSet, in that account and region."

// Forwarders reads the rules in each region of the hub's account. Coverage speaks for the other accounts.
func Forwarders(client Rules, hub deployment.Deployment, manifest deployment.Manifest) Check {
	return Check{"forwarders", func(ctx context.Context) []Result {
		if len(manifest.Accounts) > 0 && !slices.Contains(manifest.Accounts, hub.Account) {
			return unchecked("See coverage, which infers them from the sweep.", "Every forwarder is in another account, out of these credentials' reach.")
		}
		if len(manifest.Regions) == 0 {
			return fault("List the regions in the Terraform module, and apply it.", "The deployment watches no region.")
		}
		name := hub.NameOf(deployment.Forward)
		problems := each(manifest.Regions, 8, func(region string) []Result {
			changes := examineRule(ctx, client, hub, region, name)
			sessions := examineRule(ctx, client, hub, region, name+"-sessions")
			return slices.Compact(append(changes, sessions...))
		})
		return orPass(problems, "Account %s forwards from %s.", hub.Account, strings.Join(manifest.Regions, ", "))
	}}
}

func examineRule(ctx context.Context, client Rules, hub deployment.Deployment, region, name string) []Result {
	there := func(o *eventbridge.Options) { o.Region = region }
	place := hub.Account + " " + region
	rule, err := client.DescribeRule(ctx, &eventbridge.DescribeRuleInput{Name: &name}, there)
	switch {
	case hasCode(err, "ResourceNotFoundException"):
		return fault(deployForwarder, "%s has no rule %s.", place, name)
	case err != nil:
		return unread("the rules in "+place, "events:DescribeRule", err)
	case rule.State == types.RuleStateDisabled:
		return fault(deployForwarder, "Rule %s in %s is disabled.", name, place)
	case rule.State != types.RuleStateEnabledWithAllCloudtrailManagementEvents:
		return fault(deployForwarder, "Rule %s in %s misses the calls marked read-only, such as AssumeRole: its state must be %s.", name, place, types.RuleStateEnabledWithAllCloudtrailManagementEvents)
	}
	// A rule has at most five targets, so there is one page.
	targets, err := client.ListTargetsByRule(ctx, &eventbridge.ListTargetsByRuleInput{Rule: &name}, there)
	if err != nil {
		return unread("the rules' targets in "+place, "events:ListTargetsByRule", err)
	}
	if !slices.ContainsFunc(targets.Targets, func(t types.Target) bool { return aws.ToString(t.Arn) == hub.Bus() }) {
		return fault(deployForwarder, "Rule %s in %s does not send to the hub's bus.", name, place)
	}
	return nil
}
