package severity

import (
	"path"
	"slices"
	"strings"

	"github.com/driftledger/driftledger/internal/change/edit"
)

func widerPrivileges(c *change) string {
	for _, g := range c.Grants {
		if g.OpenProvider() != "" {
			return "trusts an OIDC provider with no condition on the subject"
		}
		if g.Trust() && c.outsider(g) != "" {
			return "lets account " + c.outsider(g) + " assume the role"
		}
		if action := wideAction(g); action != "" && c.Call.Prefix != "organizations" {
			return "allows " + action
		}
	}
	if c.Call.Prefix != "iam" && c.Call.Prefix != "sso" && c.Call.Prefix != "eks" {
		return ""
	}
	for _, e := range c.Stated {
		switch attribute := e.Attribute(); {
		case e.Op == edit.Remove && strings.HasPrefix(attribute, "permissions_boundary"):
			return "removes a permissions boundary"
		case e.Op != edit.Add:
		case attribute == "login_profile":
			return "gives a user console access"
		case containsAny(attribute, "policy", "attachment") && powerful(e.Key()+e.Value):
			return "attaches a policy with administrative or full access"
		case (attribute == "users" || attribute == "groups") && strings.Contains(strings.ToLower(e.Value), "admin"):
			return "adds a user to an administrators' group"
		}
	}
	if c.is("iam", "DeactivateMFADevice") {
		return "removes a user's MFA"
	}
	return ""
}

// powerful judges a managed policy by its name, which is all that a record shows of it.
func powerful(arn string) bool {
	return containsAny(strings.ToLower(arn[strings.LastIndexByte(arn, '/')+1:]), "admin", "fullaccess", "poweruser")
}

// outsider gives an account, other than the resource's own, that a grant names.
func (c *change) outsider(g edit.Grant) string {
	for _, p := range g.Principals {
		if account := edit.Account(p); account != "" && account != c.Record.Account() && account != c.Target.Account {
			return account
		}
	}
	return ""
}

// escalations are actions with which a holder can give itself any other.
var escalations = [...]string{
	"iam:attachrolepolicy", "iam:attachuserpolicy", "iam:attachgrouppolicy", "iam:putrolepolicy", "iam:putuserpolicy",
	"iam:putgrouppolicy", "iam:createpolicyversion", "iam:setdefaultpolicyversion", "iam:updateassumerolepolicy",
	"iam:createaccesskey", "iam:createloginprofile", "iam:updateloginprofile", "iam:addusertogroup", "iam:passrole",
	"sts:assumerole",
}

// wideAction gives an action of an identity policy that is too wide to be routine.
func wideAction(g edit.Grant) string {
	if len(g.Principals) > 0 {
		return ""
	}
	everywhere := slices.Contains(g.Resources, "*")
	for _, action := range g.Actions {
		pattern := strings.ToLower(action)
		switch {
		case pattern == "*" || pattern == "*:*":
			return "every action"
		case pattern == "iam:*":
			return "every IAM action"
		case !everywhere || !plain(pattern):
		case strings.HasSuffix(pattern, ":*"):
			return action + " on every resource"
		case allowsEscalation(pattern):
			return action + " on every resource, a way to gain more"
		}
	}
	return ""
}

// allowsEscalation takes a pattern of IAM's, in which ? is a wildcard too, as it is not for input.Match.
func allowsEscalation(pattern string) bool {
	return slices.ContainsFunc(escalations[:], func(action string) bool {
		matches, err := path.Match(pattern, action)
		return matches && err == nil
	})
}

// plain reports whether text has the shape of an action, and so is fit to quote in a reason.
func plain(action string) bool {
	return len(action) <= 80 && strings.Trim(action, "abcdefghijklmnopqrstuvwxyz0123456789:*?-") == ""
}
