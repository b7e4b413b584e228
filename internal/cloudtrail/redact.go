package cloudtrail

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/driftledger/driftledger/internal/base/memo"
)

// Redacted stands in a record where a secret was.
const Redacted = "[redacted]"

const hiddenByAWS = "HIDDEN_DUE_TO_SECURITY_REASONS"

// Hidden reports whether a value is, or holds, a placeholder for a secret: this package's or CloudTrail's own.
func Hidden(value string) bool {
	return isPlaceholder(value) || strings.Contains(value, Redacted) || strings.Contains(value, hiddenByAWS)
}

// isPlaceholder reports whether a value is a placeholder and nothing more. Each service has its own.
func isPlaceholder(value string) bool {
	switch value {
	case Redacted, hiddenByAWS, "<sensitiveDataRemoved>", "[PROTECTED]", "REDACTED", "<REDACTED>", "[REDACTED]":
		return true
	}
	if !strings.HasPrefix(value, "***") { // one star is a wildcard
		return false
	}
	rest := strings.Trim(value, "* ")
	return rest == "" || rest == "REDACTED"
}

// treatment is what redaction does to a value and to everything inside it.
// Whatever stays is still searched for text that is shaped like a secret.
type treatment int

const (
	byName   treatment = iota // each member is treated as its name suggests
	keep                      // tags and policies, whose names are not field names
	guard                     // a secret, or an object that holds one: only identifiers stay
	settings                  // an environment or parameters, as a map or as a list of pairs: only names stay
	seal                      // no value stays
)

const (
	// maxEmbedding bounds JSON inside strings inside JSON. Anything deeper is hidden unread.
	maxEmbedding = 4
	// minEcho is the length below which a hidden value is too common a word to look for in a message.
	minEcho = 6
)

// Trails repeat the same few agents and names, so each is worked out once.
var (
	scrubbedAgents memo.Table[string]
	memberNames    memo.Table[memberName]
)

// redactor removes one record's secrets.
type redactor struct {
	parser        *parser
	valueIsSecret bool     // in this call, a member named just "value" holds the secret
	apiKeyIsID    bool     // API Gateway calls a key's id "apiKey", and the key itself "value"
	removed       []string // to find again in the error message
	embedding     int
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
	r.walk(n, byName)
	r.parser.scratch = n.append(r.parser.scratch[:0])
	return slices.Clone(r.parser.scratch)
}

// message redacts an error message, in which services like to repeat the request. Call it after value.
func (r *redactor) message(n *node) string {
	if n.kind != '"' {
		return ""
	}
	slices.SortFunc(r.removed, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	var pairs []string
	for _, secret := range r.removed {
		if len(secret) >= minEcho && len(secret) <= len(n.text) {
			pairs = append(pairs, secret, Redacted)
		}
	}
	return strings.Clone(scrubField(strings.NewReplacer(pairs...).Replace(n.text)))
}

// agent redacts a user agent, to which a caller can add any text.
func (r *redactor) agent(n *node) string {
	if n.kind != '"' {
		return n.string()
	}
	return scrubbedAgents.Get(n.text, func(text string) string { return strings.Clone(scrubField(text)) })
}

func scrubField(text string) string { return clip(scrub(text), maxField) }

func (r *redactor) name(member *node) memberName {
	return memberNames.Get(member.name, newMemberName)
}

func (r *redactor) walk(n *node, how treatment) {
	switch n.kind {
	case '{':
		r.object(n, how)
	case '[':
		for i := range n.kids {
			if item := &n.kids[i]; how == settings && item.kind == '{' {
				r.pair(item)
			} else {
				r.walk(item, how)
			}
		}
	case '"', '0':
		if how == byName || how == keep || how == guard && harmless(n.text) {
			r.text(n, how)
		} else {
			r.hide(n)
		}
	}
}

func (r *redactor) object(n *node, how treatment) {
	secretValue := how == byName && (r.valueIsSecret || r.labelsSecret(n))
	for i := range n.kids {
		member, inner := &n.kids[i], how
		switch name := r.name(member); {
		case secretValue && isValueName(name.folded):
			inner = seal
		case r.apiKeyIsID && name.folded == "apikey" && member.kind == '"':
			inner = byName
		case how == byName:
			inner = name.treatmentOf(member)
		case how == guard && isIdentifierName(name.folded):
			inner = byName
		case how == settings && (name.folded != "items" || member.kind != '['): // some services wrap each list in "items"
			inner = seal
		}
		r.walk(member, inner)
	}
}

// labelsSecret reports whether an object is a pair whose label names a secret, as in {"name": "password", "value": "…"}.
func (r *redactor) labelsSecret(pair *node) bool {
	for i := range pair.kids {
		if member := &pair.kids[i]; member.kind == '"' && isLabelName(r.name(member).folded) && isSecretLabel(member.text) {
			return true
		}
	}
	return false
}

// pair redacts one entry of a list of settings, such as {"name": "DB_URL", "value": "…"}.
func (r *redactor) pair(n *node) {
	// The parameters of a database engine, unlike a stack's, are plain configuration.
	if slices.ContainsFunc(n.kids, func(member node) bool { return r.name(&member).folded == "parametername" }) {
		r.object(n, byName)
		return
	}
	for i := range n.kids {
		member := &n.kids[i]
		if name := r.name(member).folded; isLabelName(name) || name == "type" || name == "arn" || name == "valuefrom" {
			r.walk(member, keep)
		} else {
			r.walk(member, seal)
		}
	}
}

func (r *redactor) hide(n *node) {
	if n.text != "" && !isPlaceholder(n.text) {
		r.removed = append(r.removed, n.text)
		n.kind, n.text = '"', Redacted
	}
}

// text redacts inside a string. One that holds no secret keeps its exact spelling.
func (r *redactor) text(n *node, how treatment) {
	if start := strings.TrimSpace(n.text); strings.HasPrefix(start, "{") || strings.HasPrefix(start, "[") {
		if inner, ok := r.parser.try(n.text, MaxDepth); ok {
			r.embedded(n, &inner, how)
			return
		}
	}
	if clean := scrub(n.text); clean != n.text {
		r.removed = append(r.removed, n.text)
		n.text = clean
	}
}

func (r *redactor) embedded(n, inner *node, how treatment) {
	if r.embedding == maxEmbedding {
		r.hide(n)
		return
	}
	before := len(r.removed)
	r.embedding++
	r.walk(inner, how)
	r.embedding--
	if len(r.removed) > before {
		n.text = string(inner.append(nil))
	}
}

// harmless reports whether a value under a secret's name only points at the secret, or switches it on.
func harmless(value string) bool {
	return value == "true" || value == "false" || strings.HasPrefix(value, "arn:aws") && !strings.ContainsAny(value, " \n")
}
