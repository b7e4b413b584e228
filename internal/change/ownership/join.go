package ownership

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/driftledger/driftledger/internal/change/target"
)

// Candidate is a claim by a named state.
type Candidate struct {
	State string
	*Claim
}

// Match is how sure a join is.
type Match string

// The matches.
const (
	None      Match = ""
	Exact     Match = "exact"
	ByParent  Match = "parent"    // the call added, changed or removed a part that no instance holds
	Probable  Match = "probable"  // a bare name, in a state whose account is unknown
	Ambiguous Match = "ambiguous" // several fit equally, so none is named
)

// Answer is the result of a join.
type Answer struct {
	Match Match
	// Holders are the most specific instances that the call changed: usually one, but a call can
	// revoke two rules that are an instance each. Empty for None and Ambiguous.
	Holders []Candidate
	// Whole is the instance of the resource that the holders are parts or settings of (the bucket of a
	// bucket policy, the role of an attachment), or the holder itself. Its Claim is nil if no state has it.
	Whole  Candidate
	Rivals []Candidate // for Ambiguous
	Reason string
}

// Join picks among the claims filed under q.Keys. Their order does not matter.
func Join(q Question, candidates []Candidate) Answer {
	j := newJoiner(q)
	subject := j.instances(q.Target.Ref, candidates)
	wholes := subject
	// An association that is replaced is no part of what it is moved to.
	replaced := len(subject) > 0 && q.Call.Verb == "Replace" && strings.HasSuffix(q.Call.Noun, "Association")
	if parent, ok := q.whole(); ok && !replaced {
		wholes = j.instances(parent, candidates)
	}
	makers := j.makers(q.Target.Ref, candidates)

	var answer Answer
	switch parts := j.parts(candidates, subject); {
	case len(parts) > 0:
		answer = j.decide(parts, Exact)
	case len(subject) > 0 && (q.Target.Parent != nil || !j.aboutPartOf(subject[0].Type)):
		answer = j.decide(subject, Exact)
	case len(subject) == 0 && len(makers) > 0:
		answer, wholes = j.decide(makers, ByParent), makers
	case len(wholes) > 0:
		answer = j.decide(wholes, ByParent)
	default:
		return Answer{Reason: "no state holds " + q.Target.ID}
	}
	if len(wholes) > 0 && answer.Match != Ambiguous && !rivalry(wholes) {
		answer.Whole = wholes[0].Candidate
	}
	return answer
}

// fit is a candidate that could be the answer.
type fit struct {
	Candidate
	rank  rank
	sure  bool // its account is known, or its name is unique across accounts
	apart bool // identifiers tell it from the other parts of its whole
}

// rank orders fits by these, in turn: the higher wins.
type rank struct {
	account bool // it is known to be the record's
	id      bool // the record has its ARN or its generated id
	current bool // it is not deposed
	caller  bool // its type makes the call
	words   int  // how well its type's name suits the call
}

func (r rank) score() int {
	n := 0
	for _, set := range [...]bool{r.account, r.id, r.current, r.caller} {
		n *= 2
		if set {
			n++
		}
	}
	return n<<8 + r.words
}

// best keeps the fits of the highest rank, in an order of their own.
func best(fits []fit) []fit {
	slices.SortFunc(fits, func(a, b fit) int {
		return cmp.Or(b.rank.score()-a.rank.score(), strings.Compare(a.State, b.State), strings.Compare(a.Address, b.Address))
	})
	for i, f := range fits {
		if f.rank != fits[0].rank {
			return fits[:i]
		}
	}
	return fits
}

// rivalry reports whether two fits claim the same thing. Two parts that one call changed do not,
// nor do two addresses under which one state holds one resource.
func rivalry(fits []fit) bool {
	for i, a := range fits {
		for _, b := range fits[:i] {
			twice := a.State == b.State && a.ID == b.ID && a.ARN == b.ARN && a.Account == b.Account && a.Region == b.Region
			distinct := a.apart && b.apart && (!maps.Equal(a.Identifiers, b.Identifiers) || target.Generated(a.ID) && a.ID != b.ID)
			if !twice && !distinct {
				return true
			}
		}
	}
	return false
}

func (j *joiner) decide(fits []fit, match Match) Answer {
	candidates := make([]Candidate, len(fits))
	for i, f := range fits {
		candidates[i] = f.Candidate
	}
	first := fits[0]
	switch {
	case rivalry(fits):
		return Answer{Match: Ambiguous, Rivals: candidates, Reason: fmt.Sprintf("%s fits %s equally", j.Target.ID, list(candidates))}
	case !first.sure:
		return Answer{Match: Probable, Holders: candidates, Reason: fmt.Sprintf(
			"%s has the same name, but its account is unknown: set account on state %s", first.Address, first.State)}
	case match == ByParent && first.Made(j.Target.Ref):
		return Answer{Match: match, Holders: candidates, Reason: "AWS made it for " + list(candidates)}
	case match == ByParent:
		return Answer{Match: match, Holders: candidates, Reason: "the changed part has no instance of its own, and belongs to " + list(candidates)}
	}
	return Answer{Match: match, Holders: candidates, Reason: "held by " + list(candidates)}
}

func list(candidates []Candidate) string {
	const shown = 3
	names := make([]string, 0, shown+1)
	for _, c := range candidates[:min(shown, len(candidates))] {
		names = append(names, c.Address+" in state "+c.State)
	}
	if more := len(candidates) - shown; more > 0 {
		names = append(names, fmt.Sprint(more, " more"))
	}
	return strings.Join(names, " and ")
}
