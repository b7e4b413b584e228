package cloudtrail

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/driftledger/driftledger/internal/base/memo"
	"github.com/driftledger/driftledger/internal/redact"
)

// RedactAgain applies today's rules to a stored record, and reports whether they took anything more out of it.
// A part that was cut no longer says how long it was, so that any whole copy replaces it.
func (r *Record) RedactAgain() (*Record, bool) {
	stored, err := json.Marshal(r, lenient...)
	if err != nil {
		return r, false // only a record that was built by hand can fail here or below
	}
	read, err := Parse(stored)
	if err != nil {
		return r, false
	}
	again := *r
	again.Request, again.Response, again.ServiceDetails = read.Request, read.Response, read.ServiceDetails
	again.ErrorMessage, again.UserAgent = read.ErrorMessage, read.UserAgent
	again.Identity.SessionContext.WebIdentity = read.Identity.SessionContext.WebIdentity
	if after, err := json.Marshal(&again, lenient...); err == nil && slices.Equal(stored, after) {
		return r, false
	}
	again.CutFrom = Sizes{
		Request:        min(r.CutFrom.Request, len(again.Request)),
		Response:       min(r.CutFrom.Response, len(again.Response)),
		ServiceDetails: min(r.CutFrom.ServiceDetails, len(again.ServiceDetails)),
	}
	return &again, true
}

// Trails repeat the same few agents, so each is worked out once.
var redactedAgents memo.Table[string]

// redactor takes out of one record what package redact does not keep.
type redactor struct {
	parser        *parser
	valueIsSecret bool     // in this call, a member named just "value" holds the secret
	apiKeyIsID    bool     // API Gateway calls a key's id "apiKey", and the key itself "value"
	removed       []string // to find again in the error message
	inPolicy      bool     // a document inside a document goes whole
}

func newRedactor(p *parser, source, name string) *redactor {
	return &redactor{
		parser:        p,
		valueIsSecret: strings.HasPrefix(source, "ssm.") || strings.Contains(name, "ApiKey"),
		apiKeyIsID:    strings.HasPrefix(source, "apigateway.") && (name == "DeleteApiKey" || name == "UpdateApiKey"),
	}
}

// value gives what is left of a value, in memory of its own. Null is nil.
func (r *redactor) value(n *node) jsontext.Value {
	if n.kind == 0 || n.kind == 'n' {
		return nil
	}
	r.walk(n, redact.Plain)
	r.parser.scratch = n.append(r.parser.scratch[:0])
	return slices.Clone(r.parser.scratch)
}

// message redacts an error message. Call it after value.
func (r *redactor) message(n *node) string {
	if n.kind != '"' {
		return ""
	}
	return strings.Clone(clip(redact.Message(n.text, r.removed), maxField))
}

// agent redacts a user agent, to which a caller can add any text.
func (r *redactor) agent(n *node) string {
	if n.kind != '"' {
		return n.string()
	}
	return redactedAgents.Get(n.text, func(text string) string { return strings.Clone(clip(redact.Line(text), maxField)) })
}

func (r *redactor) walk(n *node, place redact.Place) {
	switch n.kind {
	case '{':
		r.object(n, place)
	case '[':
		if place != redact.Statement && slices.ContainsFunc(n.kids, func(item node) bool { return redact.IsOption(item.text) }) {
			place = redact.Sealed
		}
		for i := range n.kids {
			if item := &n.kids[i]; place == redact.Settings && item.kind == '{' {
				r.setting(item)
			} else {
				r.walk(item, place)
			}
		}
	case '"', '0':
		if !place.Keeps(n.text) && !redact.IsPlaceholder(n.text) {
			r.hide(n, place)
		}
	}
}

func (r *redactor) object(n *node, place redact.Place) {
	for i := range n.kids {
		member := &n.kids[i]
		name := redact.ReadName(member.name)
		r.walk(member, r.placeOf(member, name, n, place))
		if name.Secret {
			r.removed = append(r.removed, member.name)
			member.name = redact.Placeholder
		}
	}
}

// placeOf adds to what a member's name tells by looking at its form and at its siblings.
func (r *redactor) placeOf(member *node, name redact.MemberName, parent *node, outer redact.Place) redact.Place {
	place := outer.Member(member.name)
	switch {
	case r.apiKeyIsID && name.Folded == "apikey" && member.kind == '"':
		return redact.Name
	case outer == redact.Settings && name.Folded == "items" && member.kind == '[': // some services wrap each list so
		return redact.Settings
	case !place.Open() && place != redact.Text, outer == redact.Statement, outer == redact.Headers:
		return place
	case name.IsValue() && r.valueIsSecret && outer != redact.Tags:
		return redact.Sealed
	case name.IsValue():
		return placeOfValue(parent, outer)
	case outer == redact.Tags:
		return place
	case place == redact.Text && member.kind != '{',
		name.Folded == "properties" && parent.get("classification").kind != 0: // an application's settings in EMR
		return redact.Sealed
	case (name.Folded == "environment" || name.Folded == "env") && holdsVariables(member):
		return redact.Settings
	case name.Folded == "resourcerecords":
		return redact.Tags // DNS answers are public, and have any form
	}
	return place
}

// placeOfValue gives the place of a member called "value": that of its label if it has one, and else its object's.
func placeOfValue(pair *node, outer redact.Place) redact.Place {
	place := outer
	if outer == redact.Text {
		return redact.Sealed
	}
	for i := range pair.kids {
		label := &pair.kids[i]
		if label.kind != '"' || !redact.ReadName(label.name).IsLabel() {
			continue
		}
		place = outer.Labelled(label.text)
		if place == redact.Sealed || !outer.Member(label.name).Keeps(label.text) {
			return redact.Sealed
		}
	}
	return place
}

// holdsVariables tells a list or map of variables from an environment's name, and from an object that describes one.
func holdsVariables(environment *node) bool {
	if environment.kind == '"' {
		return strings.ContainsAny(environment.text, "={")
	}
	return !slices.ContainsFunc(environment.kids, func(member node) bool {
		switch redact.ReadName(member.name).Folded {
		case "variables", "environmentvariables", "computetype", "id", "arn", "environmentid", "environmentarn":
			return member.name != strings.ToUpper(member.name)
		}
		return false
	})
}

// setting redacts one entry of a list of settings, such as {"name": "DB_URL", "value": "…"}.
func (r *redactor) setting(n *node) {
	// The parameters of a database engine, unlike a stack's, are plain configuration.
	if slices.ContainsFunc(n.kids, func(member node) bool { return redact.ReadName(member.name).Folded == "parametername" }) {
		r.object(n, redact.Plain)
		return
	}
	for i := range n.kids {
		member, place := &n.kids[i], redact.Sealed
		if name := redact.ReadName(member.name); name.IsLabel() || name.Folded == "type" || name.Folded == "arn" || name.Folded == "valuefrom" {
			place = redact.Name
		}
		r.walk(member, place)
	}
}

// hide replaces a value. Of a policy it takes only the values that must go, so that what it grants can still be read.
func (r *redactor) hide(n *node, place redact.Place) {
	if document, ok := place.Document(n.text); ok && !r.inPolicy {
		if policy, ok := r.parser.try(document.Raw, MaxDepth); ok {
			r.inPolicy = true
			r.walk(&policy, redact.Plain)
			r.inPolicy = false
			n.text = string(policy.append(nil))
			return
		}
	}
	r.removed = append(r.removed, n.text)
	n.kind, n.text = '"', redact.Placeholder
}
