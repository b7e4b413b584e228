package target

import (
	"slices"
	"strings"

	"github.com/driftledger/driftledger/internal/catalog"
)

// byAccountSetting names the account for a call that is known to set it, whatever contact, role or key
// the call mentions. An organization's management account may name one of its members.
func (s *search) byAccountSetting() hit {
	if !s.call.SetsAccount() {
		return hit{}
	}
	member := s.first(func(l *leaf) bool { return l.side == request && l.stem == "account" && l.label == labelID })
	h := s.account()
	if h.leaf != nil && member != nil && s.call.Prefix == "account" {
		h.leaf = member
	}
	return h
}

// byAccount names the account for its own settings, such as its password policy.
func (s *search) byAccount() hit {
	setting := strings.HasPrefix(s.noun, "account") && s.noun != "account" || strings.HasSuffix(s.noun, "bydefault")
	if !setting {
		return hit{}
	}
	return s.account()
}

// byNoResource names the account for a call that takes no resource at all, such as DisableSecurityHub,
// or one of which an account has just one, such as Glue's root catalog.
func (s *search) byNoResource() hit {
	single := slices.ContainsFunc(s.call.Resources, func(r catalog.Resource) bool { return r.Required && r.Variable == "" })
	if len(s.kinds) > 0 && !single || s.creating() || s.tagging || len(s.call.Hints.Subject)+len(s.call.Hints.Owner) > 0 {
		return hit{}
	}
	h := s.account()
	h.guess = true
	return h
}

func (s *search) account() hit {
	if !s.call.Known || s.record.Account() == "" {
		return hit{}
	}
	s.leaves = append(s.leaves, leaf{side: envelope, value: s.record.Account()})
	kind := &catalog.Kind{Name: "account", Prefix: s.call.Prefix, Regional: true}
	return hit{leaf: &s.leaves[len(s.leaves)-1], kind: kind, why: "the call changes a setting of the account"}
}

// byPartOfNoun tries each run of the noun's words, longest first.
func (s *search) byPartOfNoun() hit {
	w := words(strings.TrimSuffix(s.call.Noun, "V2"))
	for n := min(len(w), maxWords); n > 0; n-- {
		for i := 0; i+n <= len(w); i++ {
			name := join(w[i : i+n])
			if l := s.best(candidate{names: []string{name}}, s.creating()); l != nil {
				subject := s.creating() || strings.HasSuffix(s.noun, name) || l.stem == ""
				return hit{leaf: l, subject: subject, guess: true, why: "a guess from a part of the call's name"}
			}
		}
	}
	return hit{}
}

const maxWords = 6

func (s *search) byAnyIdentifier() hit {
	if s.createsAKind() {
		named := s.kinds[0].label != labelID && s.record.ErrorCode == ""
		l := s.first(func(l *leaf) bool {
			return l.depth == 0 && (l.side == response && l.label != unlabelled || l.label == labelName && named)
		})
		return hit{leaf: l, kind: s.kinds[0].kind, subject: true, guess: true, why: "a guess, as the likeliest name in the record"}
	}
	l := s.first(func(l *leaf) bool {
		return (l.label != unlabelled && !strings.HasSuffix(l.stem, "account") || l.arn != nil) && !s.onlyMentions(l)
	})
	if l == nil {
		l = s.first(func(l *leaf) bool { return l.label != unlabelled && !s.onlyMentions(l) })
	}
	return hit{leaf: l, subject: l != nil && s.isNoun(l.kind()), guess: true, why: "a guess, as the likeliest identifier in the record"}
}

// onlyMentions reports whether a leaf is an IAM role or user in another service's call, which cannot change it.
func (s *search) onlyMentions(l *leaf) bool {
	return l.arn != nil && l.arn.Prefix == "iam" && s.call.Prefix != "iam"
}
