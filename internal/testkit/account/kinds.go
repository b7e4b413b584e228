package account

import (
	"fmt"
	"strings"
)

// class is how AWS and Terraform treat a setting.
type class int

const (
	presence   class = iota
	number           // an argument with a provider default
	document         // a computed argument that holds a JSON policy
	tag              // a key of tags_all
	rule             // an inline ingress rule, whose value is its description
	attachment       // a managed policy, with an instance of its own if the code has it
)

type setting struct {
	name     string
	class    class
	key      string // its name in the API, its tag key, its port or its policy
	fallback string // its value when the resource's code does not set it
	choices  []string
}

const (
	existence  = "exists"
	present    = "yes"
	defaultTag = "tags.env"
	// fixedRule is always in the code, since a group with no ingress block leaves its rules to AWS.
	fixedRule = "ingress.443"
)

var exists = setting{name: existence, class: presence, fallback: present}

// kind is a type of resource.
type kind struct {
	terraform, service string
	settings           []setting
	ignorable          []string
	api                api
	// attributes gives an instance's attributes, other than its tags and numbers.
	attributes func(h *History, v values) object
}

func withTags(settings ...setting) []setting {
	return append(settings,
		setting{defaultTag, tag, "env", "prod", []string{"dev", "test"}},
		setting{"tags.tier", tag, "tier", "", []string{"web", "batch", "data"}})
}

var (
	function = &kind{
		terraform: "aws_lambda_function", service: "lambda", api: lambdaAPI{}, attributes: functionAttributes,
		ignorable: []string{"timeout", "tags"},
		settings: withTags(
			setting{"timeout", number, "timeout", "3", []string{"3", "30", "60", "900"}},
			setting{"memory_size", number, "memorySize", "128", []string{"256", "512", "1024"}}),
	}
	queue = &kind{
		terraform: "aws_sqs_queue", service: "sqs", api: sqsAPI{}, attributes: queueAttributes,
		ignorable: []string{"visibility_timeout_seconds", "tags"},
		settings: withTags(
			setting{"visibility_timeout_seconds", number, "VisibilityTimeout", "30", []string{"45", "120", "600"}},
			setting{"policy", document, "Policy", "", []string{"222222222222", "333333333333", "*"}}),
	}
	group = &kind{
		terraform: "aws_security_group", service: "ec2", api: ec2API{}, attributes: groupAttributes,
		ignorable: []string{"tags"},
		settings: withTags(
			setting{fixedRule, rule, "443", "", []string{"web", "https", "load balancer"}},
			setting{"ingress.22", rule, "22", "", []string{"ssh", "bastion"}},
			setting{"ingress.5432", rule, "5432", "", []string{"database", "reports"}}),
	}
	role = &kind{
		terraform: "aws_iam_role", service: "iam", api: iamAPI{}, attributes: roleAttributes,
		ignorable: []string{"max_session_duration", "tags"},
		settings: withTags(
			setting{"max_session_duration", number, "maxSessionDuration", "3600", []string{"7200", "14400", "43200"}},
			setting{"attachment.admin", attachment, "AdministratorAccess", "", []string{present}},
			setting{"attachment.read", attachment, "ReadOnlyAccess", "", []string{present}}),
	}
	kinds = []*kind{function, queue, group, role}
)

func (s setting) policyARN() string { return "arn:aws:iam::aws:policy/" + s.key }

// suffix is the part of a setting's name after its dot, if it has one.
func (s setting) suffix() string { return s.name[strings.Index(s.name, ".")+1:] }

func (h *History) groupPrefix() string { return fmt.Sprintf("sg-0%014d", h.Seed) }

// id is Terraform's id. Only a security group gets a new one when it is created again.
func (h *History) id() string {
	switch h.kind.service {
	case "sqs":
		return "https://sqs." + Region + ".amazonaws.com/" + ID + "/" + h.name
	case "ec2":
		return fmt.Sprintf("%s%02d", h.groupPrefix(), h.generation)
	}
	return h.name
}

func (h *History) arn() string {
	regional := "arn:aws:" + h.kind.service + ":" + Region + ":" + ID + ":"
	switch h.kind.service {
	case "lambda":
		return regional + "function:" + h.name
	case "sqs":
		return regional + h.name
	case "ec2":
		return regional + "security-group/" + h.id()
	}
	return "arn:aws:iam::" + ID + ":role/" + h.name
}

// policySpellings are one queue policy written in three ways. The first is the provider's.
var policySpellings = []string{
	`{"Statement":[{"Action":"sqs:SendMessage","Effect":"Allow","Principal":{"AWS":%q},"Resource":%q}],"Version":"2012-10-17"}`,
	`{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Principal":{"AWS":%q},"Action":["sqs:SendMessage"],"Resource":%q}]}`,
	"{\n  \"Version\": \"2012-10-17\",\n  \"Statement\": [\n    {\"Principal\": {\"AWS\": %q}, \"Effect\": \"Allow\", \"Resource\": [%q], \"Action\": \"sqs:SendMessage\"}\n  ]\n}",
}

// policy lets an account, or anyone, send to the queue.
func (h *History) policy(principal string, spelling int) string {
	if principal == "" {
		return ""
	}
	if principal != "*" {
		principal = "arn:aws:iam::" + principal + ":root"
	}
	return fmt.Sprintf(policySpellings[spelling%len(policySpellings)], principal, h.arn())
}
