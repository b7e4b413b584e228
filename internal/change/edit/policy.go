package edit

import (
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/terraform/setting"
)

// Anyone is the principal of a grant to the public.
const Anyone = "*"

// Grant is one Allow statement of a policy, or its like in a permission or an ACL.
type Grant struct {
	Principals []string // none in an identity policy; a NotPrincipal gives Anyone
	Actions    []string // a NotAction gives "*"
	Resources  []string // a NotResource gives "*"
	// Conditions are the keys, in lower case, that a request must match. Negated and optional
	// tests, and tests that any value passes, are left out.
	Conditions []string
}

// document reports whether a value is JSON or other multi-line text, plain or URL-encoded.
func document(s string) bool {
	s = strings.TrimLeft(s, " \t\r\n")
	return strings.HasPrefix(s, "{") || strings.HasPrefix(s, "[{") || len(s) > 3 && strings.EqualFold(s[:3], "%7B") ||
		strings.Contains(s, "\n")
}

// policy keeps what a document grants, and gives the gist. Any other document has none.
func (c *call) policy(doc gjson.Result) string {
	if doc.Type == gjson.String {
		text := strings.TrimSpace(doc.Str)
		if strings.HasPrefix(text, "%") {
			if plain, err := url.QueryUnescape(text); err == nil {
				text = plain
			}
		}
		doc = gjson.Parse(text)
	}
	statements := get(doc, "Statement").Array()
	before := len(c.grants)
	for _, s := range statements {
		if strings.EqualFold(get(s, "Effect").Str, "Allow") {
			c.grants = append(c.grants, readGrant(s))
		}
	}
	if len(statements) > 0 && len(c.grants) == before {
		return "only denies"
	}
	return allows(c.grants[before:])
}

func readGrant(statement gjson.Result) (g Grant) {
	statement.ForEach(func(key, value gjson.Result) bool {
		switch lowered.Get(key.Str, strings.ToLower) {
		case "action":
			g.Actions = texts(value)
		case "notaction":
			g.Actions = []string{"*"}
		case "resource":
			g.Resources = texts(value)
		case "notresource":
			g.Resources = []string{"*"}
		case "notprincipal":
			g.Principals = []string{Anyone}
		case "principal":
			value.ForEach(func(_, named gjson.Result) bool { // also visits a bare "*"
				g.Principals = append(g.Principals, texts(named)...)
				return true
			})
		case "condition":
			g.Conditions = conditions(value)
		}
		return true
	})
	return g
}

func conditions(block gjson.Result) (keys []string) {
	block.ForEach(func(operator, tests gjson.Result) bool {
		op := operator.Str
		if strings.Contains(op, "Not") || op == "Null" {
			return true
		}
		optional := strings.HasSuffix(op, "IfExists") || strings.HasPrefix(op, "ForAllValues")
		tests.ForEach(func(key, values gjson.Result) bool {
			if optional && !subjectKey(key.Str) { // every token has a subject, so its test always applies
				return true
			}
			if !slices.ContainsFunc(texts(values), func(v string) bool { return v == "*" || setting.World(v) }) {
				keys = append(keys, strings.ToLower(key.Str))
			}
			return true
		})
		return true
	})
	return keys
}

// Public reports whether anyone at all may use the grant: no condition ties it to a caller or a network.
func (g Grant) Public() bool {
	return slices.Contains(g.Principals, Anyone) && !slices.ContainsFunc(g.Conditions, func(key string) bool {
		_, name, _ := strings.Cut(key, ":")
		for _, prefix := range [...]string{"source", "principal", "userid", "username", "calleraccount", "dataaccesspoint", "vpcsourceip", "endpoint", "accessedviamounttarget"} {
			if strings.HasPrefix(name, prefix) {
				return true
			}
		}
		return false
	})
}

func subjectKey(key string) bool { return strings.HasSuffix(strings.ToLower(key), ":sub") }

// OpenProvider gives an OIDC provider that the grant trusts with no condition on the token's subject, or "".
func (g Grant) OpenProvider() string {
	for _, p := range g.Principals {
		_, provider, ok := strings.Cut(p, ":oidc-provider/")
		if ok && g.Trust() && !slices.Contains(g.Conditions, strings.ToLower(provider)+":sub") {
			return provider
		}
	}
	return ""
}

// breadth orders grants for a summary, which has room for one.
func (g Grant) breadth() int {
	n := 0
	if g.Public() || g.OpenProvider() != "" {
		n += 8
	}
	if slices.Contains(g.Actions, "*") {
		n += 4
	}
	if slices.ContainsFunc(g.Actions, func(a string) bool { return strings.HasSuffix(a, ":*") }) {
		n += 2
	}
	if slices.Contains(g.Resources, "*") {
		n++
	}
	return n
}

// allows words the broadest grant: "allows iam:* on *", "trusts account 333333333333".
func allows(grants []Grant) string {
	if len(grants) == 0 {
		return ""
	}
	g := slices.MaxFunc(grants, func(a, b Grant) int { return a.breadth() - b.breadth() })
	var who []string
	for _, p := range g.Principals {
		who = append(who, g.principal(p))
	}
	var gist string
	switch {
	case len(who) == 0 && len(g.Resources) == 0:
		gist = "allows " + list(g.Actions, 2)
	case len(who) == 0:
		gist = "allows " + list(g.Actions, 2) + " on " + brief(g.Resources[0]) + more(len(g.Resources)-1)
	case g.OpenProvider() != "" && !g.Public():
		gist = "trusts any subject of " + g.OpenProvider()
	case g.Trust():
		gist = "trusts " + list(who, 2)
	default:
		gist = "allows " + list(g.Actions, 2) + " to " + list(who, 2)
	}
	if len(grants) > 1 {
		gist += ", among other grants"
	}
	return gist
}

// Trust reports whether the grant lets its principals assume a role.
func (g Grant) Trust() bool {
	return len(g.Principals) > 0 && slices.ContainsFunc(g.Actions, func(a string) bool {
		return strings.HasPrefix(strings.ToLower(a), "sts:")
	})
}

func (g Grant) principal(p string) string {
	switch account := Account(p); {
	case p == Anyone && g.Public():
		return "anyone"
	case p == Anyone:
		return "callers that match " + list(g.Conditions, 1)
	case account == "":
		return p
	case p == account || strings.HasSuffix(p, ":root"):
		return "account " + account
	default:
		return brief(p) + " in " + account
	}
}

// Account gives the account of a principal, or "" for a service or the public.
func Account(principal string) string {
	if fields := strings.SplitN(principal, ":", 6); len(fields) == 6 {
		principal = fields[4]
	}
	if len(principal) == 12 && strings.Trim(principal, "0123456789") == "" {
		return principal
	}
	return ""
}
