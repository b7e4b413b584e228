package ownership

import (
	"slices"
	"strings"

	"github.com/driftledger/driftledger/internal/catalog"
	"github.com/driftledger/driftledger/internal/change/target"
	"github.com/driftledger/driftledger/internal/terraform/state"
)

// aliases lists the names that find a claim, beyond those that it is filed under anyway.
func (c *Claim) aliases(in *state.Instance) []string {
	s, filed := shapeOf(c.Type), c.filedNames()
	var aliases []string
	add := func(name string) {
		if name != "" && !slices.Contains(filed, name) && !slices.Contains(aliases, name) {
			aliases = append(aliases, name)
		}
	}
	if catalog.LetterCaseOf(s.prefix, catalog.KindOf(c.ARN)) != catalog.CaseMatters {
		for _, name := range filed {
			if name != c.ID || c.ARN == "" || name == short(c.ARN) { // an id beside the ARN's name has one spelling
				add(strings.ToLower(name))
			}
		}
	}
	// A type with several keys has calls that need them all.
	if s.overridden || len(s.keys) == 1 {
		for _, attribute := range s.own {
			if id := in.Get(attribute); generatedAttribute(attribute) && slices.Contains(c.Names, id) {
				add(id)
			}
		}
	}
	return aliases
}

// otherName gives a second name under which a resource may be filed, or "".
func otherName(ref target.Ref) string {
	if isSecret(ref) && ref.ARN != "" {
		// What was taken for the ARN's random suffix may be the end of the name.
		return short(strings.TrimPrefix(parseARN(ref.ARN).resource, "secret:"))
	}
	if ignoresCase(ref) {
		return strings.ToLower(ref.Name)
	}
	return ""
}

func isSecret(ref target.Ref) bool { return ref.Prefix == "secretsmanager" }

func ignoresCase(ref target.Ref) bool {
	// Of an SES identity, only a domain's name does.
	mailbox := ref.Prefix == "ses" && strings.Contains(ref.Name, "@")
	return catalog.LetterCaseOf(ref.Prefix, ref.Kind) != catalog.CaseMatters && !mailbox
}

// spelling finds the one among some names that is ref's, as its service compares them.
func spelling(names []string, ref target.Ref) (string, bool) {
	for _, name := range names {
		if name == ref.Name || strings.EqualFold(name, ref.Name) && ignoresCase(ref) {
			return name, true
		}
	}
	return "", false
}

// hasARN reports whether ref gives the claim's ARN. A secret's may lack its random suffix.
func (c *Claim) hasARN(ref target.Ref) bool {
	partial := isSecret(ref) && len(c.ARN) == len(ref.ARN)+len("-AbCdEf") && strings.HasPrefix(c.ARN, ref.ARN+"-")
	return partial || sameARN(c.ARN, ref.ARN)
}

// Named reports whether ref has one of the instance's own names.
func (c *Claim) Named(ref target.Ref) bool {
	_, ok := spelling(c.Names, ref)
	return ok || isSecret(ref) && c.hasARN(ref)
}
