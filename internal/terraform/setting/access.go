package setting

import (
	"cmp"
	"slices"

	"github.com/driftledger/driftledger/internal/redact"
)

// OfPolicy gives the value of a policy document. Anything else, such as a document that was cut, is Unknown.
func OfPolicy(text string) Value {
	if _, ok := parseDocument(text); !ok {
		return Unknown
	}
	return kept(redact.Policy, text)
}

func readInlinePolicy(o object, m members) {
	if len(o.members) > 0 || o.hides("name", "policy") { // an empty block asks for no policies
		m.put(o.text("name"), OfPolicy(o.text("policy")))
	}
}

// readPolicyAttachment reads one policy's attachment to roles, users and groups. The path does not say
// to which of them, so it has a value only if there is just one.
func readPolicyAttachment(o object, m members) {
	value := Unknown
	if len(slices.Concat(o.texts("roles"), o.texts("users"), o.texts("groups"))) == 1 {
		value = o.unless(Present, "roles", "users", "groups")
	}
	m.put(o.text("policy_arn"), value)
}

// Permission is a statement that Lambda or EventBridge adds to a resource's policy for the caller.
type Permission struct {
	Principal, Action                      string
	SourceARN, SourceAccount, Organization string
	URLAuthType                            string
	ViaURL                                 bool
}

// Value is Unknown if the statement lacks its principal or its action.
func (p Permission) Value() Value {
	if p.Principal == "" || p.Action == "" {
		return Unknown
	}
	via := ""
	if p.ViaURL {
		via = "url"
	}
	return ofFields(accountOfRoot(p.Principal), p.Action, p.SourceARN, p.SourceAccount, p.Organization, p.URLAuthType, via)
}

func readFunctionPermission(o object, m members) {
	value := Permission{
		Principal: o.text("principal"), Action: o.text("action"),
		SourceARN: o.text("source_arn"), SourceAccount: o.text("source_account"), Organization: o.text("principal_org_id"),
		URLAuthType: o.text("function_url_auth_type"), ViaURL: o.text("invoked_via_function_url") == "true",
	}.Value()
	if o.raw("event_source_token").Exists() ||
		o.hides("source_arn", "source_account", "principal_org_id", "function_url_auth_type", "invoked_via_function_url", "event_source_token") {
		value = Unknown
	}
	if id := o.text("statement_id"); id != "" && !o.hides("qualifier") {
		m.put(spaced(o.text("qualifier"), id), value)
	}
}

func readBusPermission(o object, m members) {
	// The only condition that EventBridge takes is on the caller's organization.
	p := Permission{Principal: o.text("principal"), Action: cmp.Or(o.text("action"), "events:PutEvents"), Organization: o.raw("condition").Get("0.value").Str}
	m.put(o.text("statement_id"), o.unless(p.Value(), "action", "condition"))
}
