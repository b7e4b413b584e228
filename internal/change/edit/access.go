package edit

import (
	"cmp"
	"slices"
	"strings"

	"github.com/driftledger/driftledger/internal/terraform/setting"
)

func managedPolicy(c *call) {
	arn := c.param("policyArn")
	if arn == "" {
		return
	}
	op, _ := c.opOf()
	e, object := Edit{Setting: part("managed_policy_arns", arn), Op: op, Result: after(op, setting.Present)}, lastSegment(arn)
	if c.Target.Kind == "policy" {
		kind := strings.TrimSuffix(c.noun, "_policy")
		who := kind + " " + c.param(kind+"Name")
		e.Setting, e.Value, object = part("attachment", who), arn, join(object, toOrFrom(op), who)
	}
	c.note(e, c.did(), object)
}

// gist reads the call's policy document, and words it to follow the policy's name.
func (c *call) gist() string {
	if gist := c.policy(c.Request.get("policyDocument")); gist != "" {
		return ": " + gist
	}
	return ""
}

func (c *call) policyDocument() setting.Value { return setting.OfPolicy(c.param("policyDocument")) }

func inlinePolicy(c *call) {
	if name := c.param("policyName"); name != "" {
		op, _ := c.opOf()
		e := Edit{Setting: part("inline_policy", name), Op: op, Result: after(op, c.policyDocument())}
		c.note(e, c.did(), "inline policy "+name+c.gist())
	}
}

func trustPolicy(c *call) {
	c.note(Edit{Setting: "assume_role_policy", Op: Set, Result: c.policyDocument()}, "changed", "the trust policy"+c.gist())
}

// policyVersion counts a version as the policy only once it is the default.
func policyVersion(c *call) {
	switch {
	case c.verb == "set":
		c.note(Edit{Setting: "policy", Op: Set}, "switched", "the policy to version "+c.param("versionId"))
	case c.param("setAsDefault") == "true":
		c.note(Edit{Setting: "policy", Op: Set, Result: c.policyDocument()}, "changed", "the policy"+c.gist())
	default:
		e := Edit{Setting: Unlisted, Op: Add}
		if id := get(get(c.response(), "policyVersion"), "versionId").Str; id != "" {
			e.Setting, e.Result, e.Fresh = part("version", id), setting.Present, true
		}
		c.note(e, "added", "a policy version, not yet the default"+c.gist())
	}
}

func membership(c *call) {
	user, group := c.param("userName"), c.param("groupName")
	if user == "" || group == "" {
		return
	}
	op, verb := c.opOf()
	e := Edit{Setting: part("users", user), Op: op, Value: group, Result: after(op, setting.Present)}
	if c.Target.Kind == "user" {
		e.Setting = part("groups", group)
	}
	c.note(e, verb, join("user", user, toOrFrom(op), "group", group))
}

// permission describes one statement that a service adds to a resource's policy for the caller.
func permission(c *call) {
	id := c.param("statementId", "label")
	if id == "" {
		return
	}
	op, verb := c.opOf()
	_, qualifier, _ := strings.Cut(strings.TrimPrefix(brief(c.param("functionName")), "function:"), ":")
	id = join(cmp.Or(c.param("qualifier"), qualifier), id)
	object := "permission " + id
	if op != Remove {
		g := Grant{
			Principals: texts(c.Request.get("principal", "awsAccountIds", "awsAccountId")),
			Actions:    texts(c.Request.get("action", "actions", "actionName")),
		}
		for _, name := range [...]string{"sourceArn", "sourceAccount", "principalOrgID"} {
			if c.param(name) != "" {
				g.Conditions = append(g.Conditions, "aws:"+strings.ToLower(name))
			}
		}
		if key := get(c.Request.get("condition"), "key").Str; key != "" {
			g.Conditions = append(g.Conditions, strings.ToLower(key))
		}
		c.grants = append(c.grants, g)
		object += ": " + allows(c.grants)
	}
	c.note(Edit{Setting: part("policy", id), Op: op, Result: after(op, c.statement()), Fresh: op == Add}, verb, object)
}

// statement gives the value of a permission. Those of SQS and SNS have no resource type to be compared with.
func (c *call) statement() setting.Value {
	p := setting.Permission{Principal: c.param("principal"), Action: c.param("action")}
	switch {
	case c.Call.Prefix == "events":
		p.Organization = get(c.Request.get("condition"), "value").Str
	case c.Call.Prefix == "lambda" && c.param("eventSourceToken") == "":
		p.SourceARN, p.SourceAccount, p.Organization = c.param("sourceArn"), c.param("sourceAccount"), c.param("principalOrgID")
		p.URLAuthType, p.ViaURL = c.param("functionUrlAuthType"), c.param("invokedViaFunctionUrl") == "true"
	default:
		return setting.Unknown
	}
	return p.Value()
}

// bucketACL reads a canned ACL, grant headers or a list of grants.
func bucketACL(c *call) {
	grant := func(grantee, permission string) {
		if strings.Contains(grantee, "/global/AllUsers") || strings.Contains(grantee, "/global/AuthenticatedUsers") {
			grantee = Anyone
		}
		c.grants = append(c.grants, Grant{Principals: []string{clip(grantee, 24)}, Actions: []string{permission}})
	}
	canned := strings.Join(texts(c.Request.get("x-amz-acl")), "")
	if strings.HasPrefix(canned, "public-") || canned == "authenticated-read" {
		grant(Anyone, canned)
	}
	for _, m := range slices.Concat(c.Request.object, open(c.Request.get("accessControlList"))) {
		if permission, ok := strings.CutPrefix(m.key, "x-amz-grant-"); ok {
			grant(m.value.String(), permission)
		}
	}
	for _, g := range items(get(get(c.Request.get("AccessControlPolicy"), "AccessControlList"), "Grant")) {
		grant(get(get(g, "Grantee"), "URI", "ID", "EmailAddress").Str, get(g, "Permission").Str)
	}
	e := Edit{Setting: "acl", Op: Set, Value: canned, Old: c.old("acl"), Result: given("acl", canned)}
	switch {
	case canned != "":
		c.note(e, "", transition("acl", e.Old, canned))
	case len(c.grants) > 0:
		c.note(e, "changed", "the ACL: "+allows(c.grants))
	default:
		c.note(e, "changed", "the ACL")
	}
}

func keyGrant(c *call) {
	e := Edit{Setting: Unlisted, Op: Add}
	if id := get(c.response(), "grantId").Str; id != "" {
		e.Setting, e.Result = part("grant", id), setting.Present
	}
	c.grants = append(c.grants, Grant{Principals: []string{c.param("granteePrincipal")}, Actions: texts(c.Request.get("operations"))})
	c.note(e, "added", "a grant: "+allows(c.grants))
}
