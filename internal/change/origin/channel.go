package origin

import (
	"cmp"
	"slices"
	"strings"

	"github.com/driftledger/driftledger/internal/base/memo"
	"github.com/driftledger/driftledger/internal/cloudtrail"
)

const (
	cloudShell     = "CloudShell"
	cloudFormation = "CloudFormation"
	amazonQ        = "Amazon Q"
	mcpServer      = "AWS MCP server"
	chatbot        = "AWS Chatbot"
	cdk            = "CDK"
	// awsInternal stands where AWS does not say which of its own systems sent a call.
	awsInternal = "AWS Internal"
)

// channel is what a call came through: its origin, unless the caller is trusted.
type channel struct {
	origin   Origin
	tool     string
	reason   string
	signedIn bool // there is a sign of the console, whatever the origin
	relayed  bool // an AWS service carried out a customer's instructions
}

// tool is a program or service that is known by a marker.
type tool struct {
	marker, name string
	origin       Origin
}

// agents are found in lowercase user agents. Each comes before any that it wraps and also names.
var agents = []tool{
	{"crossplane", "Crossplane", IaC},
	{"pulumi", "Pulumi", IaC},
	{"terragrunt", "Terragrunt", IaC},
	{"opentofu", "OpenTofu", IaC},
	{"terraform", "Terraform", IaC},
	{"aws-cdk", cdk, IaC},
	{"aws-sam-cli", "SAM", IaC},
	{"cloudformation.amazonaws.com", cloudFormation, IaC},
	{"ansible", "Ansible", IaC},
	{"eksctl", "eksctl", IaC},
	{"amazonq-for-cli", amazonQ, CLI},
	{"awslabs/mcp", mcpServer, SDK},
	{"awslabs#mcp", mcpServer, SDK},
	{"exec-env/cloudshell", cloudShell, CLI},
	{"aws-cli/", "AWS CLI", CLI},
	{"aws cli/", "AWS CLI", CLI},
	{"amazon cli/", "AWS CLI", CLI},
	{"awspowershell", "AWS Tools for PowerShell", CLI},
	{"aws.tools.", "AWS Tools for PowerShell", CLI},
}

// relays are the services that make whatever calls a customer tells them to, by the first label of their names.
var relays = []tool{
	{"cloudformation", cloudFormation, IaC},
	{"cloudcontrolapi", "Cloud Control API", IaC},
	{"servicecatalog", "Service Catalog", IaC},
	{"q", amazonQ, SDK},
	{"aws-mcp", mcpServer, SDK},
	{"chatbot", chatbot, SDK},
	{"ssm", "Systems Manager", SDK},
	{"states", "Step Functions", SDK},
	{"scheduler", "EventBridge Scheduler", SDK},
	{"tagging", "Resource Groups Tagging API", SDK},
}

// Messenger reports whether the AWS service at a host sends whatever call its user asks for.
func Messenger(host string) bool {
	service, _, _ := strings.Cut(host, ".")
	// CloudShell and API Gateway do too, but are no channel of their own by their host alone.
	return isConsoleHost(host) || service == "cloudshell" || service == "apigateway" ||
		slices.ContainsFunc(relays, func(t tool) bool { return t.marker == service })
}

func channelOf(r *cloudtrail.Record, who Caller) channel {
	c := agentChannel(r, who)
	c.signedIn = c.signedIn || r.FromConsole

	by := invoker(r)
	service, _, _ := strings.Cut(by, ".")
	if isChatSession(who.Session) {
		service = "chatbot"
	}
	for _, t := range relays {
		if t.marker != service {
			continue
		}
		c.tool, c.relayed, c.reason = t.name, true, t.name+" made the call on the caller's instructions"
		// A stack is infrastructure as code wherever it was launched.
		c.origin = t.origin
		if c.signedIn && t.name != cloudFormation {
			c.origin = Console
		}
		if t.name == cloudFormation && strings.Contains(who.Role, "-cfn-exec-role-") {
			c.tool = cdk
		}
		return c
	}
	if by != "" {
		c.reason = by + " made the call with the caller's credentials"
	}
	return c
}

// agentChannel is the channel by what the call itself shows, as if no service had passed it on.
func agentChannel(r *cloudtrail.Record, who Caller) channel {
	agent := userAgents.Get(r.UserAgent, readUserAgent)
	if agent.tool.origin != "" {
		return agent.tool
	}
	console := func(reason string) channel { return channel{origin: Console, reason: reason, signedIn: true} }
	switch {
	case r.FromConsole:
		return console("AWS marks the credentials as a console session's")
	case isConsoleHost(r.Identity.InvokedBy) || strings.HasPrefix(r.Type, "AwsConsole"):
		return console("the call came through the console's sign-in")
	case agent.browser:
		return console("the user agent is a browser's")
	case agent.console:
		return console("the user agent is the console's")
	case r.UserAgent == awsInternal && who.isPerson() && r.Identity.SessionContext.Attributes.CreationDate != "":
		return channel{origin: Console, reason: "AWS sent the call within a person's session, as the console does"}
	}
	return channel{origin: SDK, reason: "the user agent shows no console, CLI or infrastructure tool"}
}

// userAgent is what a user agent tells.
type userAgent struct {
	tool             channel // with no origin if it names none
	browser, console bool
}

var userAgents memo.Table[userAgent]

func readUserAgent(text string) userAgent {
	text = strings.ToLower(strings.Trim(text, "[] ")) // S3 puts brackets round it
	for _, t := range agents {
		if strings.Contains(text, t.marker) {
			return userAgent{tool: channel{
				origin: t.origin, tool: t.name, reason: "the user agent names " + t.name,
				signedIn: strings.Contains(text, "exec-env/cloudshell"),
			}}
		}
	}
	// Later in an agent, "console" may be part of anything, such as the name of an application.
	product, _, _ := strings.Cut(text, "/")
	return userAgent{browser: product == "mozilla", console: strings.Contains(product, "console") || isConsoleHost(product)}
}

func isConsoleHost(host string) bool {
	return strings.HasPrefix(host, "signin.") || strings.HasPrefix(host, "console.")
}

// invoker is the AWS service that sent a call, if one did. AWS sets both of the fields that can tell.
func invoker(r *cloudtrail.Record) string {
	host := cmp.Or(r.Identity.InvokedBy, r.SourceIP)
	for _, domain := range []string{".amazonaws.com", ".amazonaws.com.cn", ".aws.internal"} {
		if strings.HasSuffix(host, domain) && !isConsoleHost(host) {
			return host
		}
	}
	return ""
}
