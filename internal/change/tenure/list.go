package tenure

import (
	"github.com/driftledger/driftledger/internal/change/ownership"
)

// List is the tenures that are filed under one key. A long one is indexed, so that a call on one part of a
// whole costs the same however many parts that has. A nil List is empty.
type List struct {
	All   []Tenure
	parts *ownership.PartIndex // by position in All; nil for a short list
}

// NewList indexes the tenures if there are at least so many.
func NewList(tenures []Tenure, long int) *List {
	list := &List{All: tenures}
	if len(tenures) < long {
		return list
	}
	claims := make([][]*ownership.Claim, len(tenures))
	for i, t := range tenures {
		for _, s := range t.Spans {
			if s.Claim != nil {
				claims[i] = append(claims[i], s.Claim)
			}
		}
	}
	list.parts = ownership.IndexParts(claims)
	return list
}

// Near gives, in order, at least the tenures that bear on a question.
func (l *List) Near(q ownership.Question) []Tenure {
	return l.pick(func(parts *ownership.PartIndex) []int { return parts.Near(q) })
}

// Around gives, in order, at least the tenures of a claim, its whole, and what lists its whole's parts. If the
// claim is a whole itself, that is all of them.
func (l *List) Around(c *ownership.Claim) []Tenure {
	return l.pick(func(parts *ownership.PartIndex) []int { return parts.Around(c) })
}

func (l *List) pick(choose func(*ownership.PartIndex) []int) []Tenure {
	switch {
	case l == nil:
		return nil
	case l.parts == nil:
		return l.All
	}
	var picked []Tenure
	for _, i := range choose(l.parts) {
		picked = append(picked, l.All[i])
	}
	return picked
}
