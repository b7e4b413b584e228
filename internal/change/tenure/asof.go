package tenure

import (
	"cmp"
	"slices"
	"time"

	"github.com/driftledger/driftledger/internal/change/ownership"
	"github.com/driftledger/driftledger/internal/terraform/setting"
)

// LongestApply is how long after a call the apply that made it may still write versions that lack
// its result. Terraform saves state as it goes, and a database can take hours to create.
const LongestApply = 3 * time.Hour

// Holding is a state's claim, with the time at which it began.
type Holding struct {
	ownership.Candidate
	From, After time.Time
	Replaced    *ownership.Claim
}

// ResultOf reports whether an apply that was running at a time can have made the claim.
func (h Holding) ResultOf(apply time.Time) bool { return h.After.Before(apply.Add(LongestApply)) }

// AsOf splits what the tenures held into the claims in force at a time, and the first claim on
// each resource that they came to hold only later.
func AsOf(tenures []Tenure, when time.Time) (current, later []Holding) {
	current = make([]Holding, 0, len(tenures))
	for _, t := range tenures {
		if s := t.at(when); s.Claim != nil {
			current = append(current, t.holding(s))
		}
	}
	for _, t := range tenures {
		last := t.at(when).Claim
		for i, s := range t.Spans {
			if i == 0 || s.Claim == nil || s.From.Before(when) || sameResource(last, s.Claim) {
				continue
			}
			last, later = s.Claim, append(later, t.holding(s))
		}
	}
	current = withoutMoved(current, later, when)
	later = slices.DeleteFunc(later, func(l Holding) bool {
		return slices.ContainsFunc(current, func(h Holding) bool { return sameResource(h.Claim, l.Claim) })
	})
	return current, withoutRepeats(later)
}

// At gives the claim in force once any version of a time is written, or nil.
func (t Tenure) At(when time.Time) *ownership.Claim { return t.at(when.Add(time.Nanosecond)).Claim }

// Related keeps the tenures that have held one of some resources, or a part of one.
func Related(tenures []Tenure, resources map[ownership.Identity]bool) []Tenure {
	wholes := map[string][]*ownership.Claim{} // by name
	holds := make([]bool, len(tenures))
	for i, t := range tenures {
		if j := slices.IndexFunc(t.Spans, func(s Span) bool { return s.Claim != nil && resources[s.Claim.Identity()] }); j >= 0 {
			holds[i] = true
			for _, name := range t.Spans[j].Claim.Names {
				wholes[name] = append(wholes[name], t.Spans[j].Claim)
			}
		}
	}
	var related []Tenure
	for i, t := range tenures {
		if holds[i] || slices.ContainsFunc(t.Spans, func(s Span) bool { return s.Claim != nil && s.Claim.PartOfAny(wholes) }) {
			related = append(related, t)
		}
	}
	return related
}

// Last gives the latest span, up to and including a time, in which the address held anything. The
// first also covers the past.
func (t Tenure) Last(when time.Time) Span {
	for i, s := range slices.Backward(t.Spans) {
		if s.Claim != nil && (i == 0 || !s.From.After(when)) {
			return s
		}
	}
	return Span{}
}

// Before gives the spans that held a resource and began before a time, at any address, the latest first.
func Before(tenures []Tenure, resource ownership.Identity, when time.Time) []Span {
	var spans []Span
	for _, t := range tenures {
		for _, s := range t.Spans {
			if s.Claim != nil && s.From.Before(when) && s.Claim.Identity() == resource {
				spans = append(spans, s)
			}
		}
	}
	slices.SortStableFunc(spans, func(a, b Span) int { return b.From.Compare(a.From) })
	return spans
}

// ByID lists tenures under the id of each resource that they have held.
type ByID map[string][]*Tenure

// IndexByID indexes tenures, which must not be modified afterwards.
func IndexByID(tenures []Tenure) ByID {
	index := make(ByID, len(tenures))
	for i := range tenures {
		t := &tenures[i]
		for _, s := range t.Spans {
			if s.Claim == nil {
				continue
			}
			if listed := index[s.Claim.ID]; len(listed) == 0 || listed[len(listed)-1] != t {
				index[s.Claim.ID] = append(listed, t)
			}
		}
	}
	return index
}

// HeldElsewhere reports whether another address than t's holds a claim's resource at a time, or comes to later.
func (index ByID) HeldElsewhere(t Tenure, claim *ownership.Claim, when time.Time) bool {
	for _, other := range index[claim.ID] {
		if other.State == t.State && other.Address == t.Address {
			continue
		}
		for i, s := range other.Spans {
			over := i+1 < len(other.Spans) && !other.Spans[i+1].From.After(when)
			if !over && sameResource(s.Claim, claim) {
				return true
			}
		}
	}
	return false
}

// Union joins the tenures that were filed under several keys into one for each address, in order.
func Union(tenures []Tenure) []Tenure {
	slices.SortStableFunc(tenures, func(a, b Tenure) int {
		return cmp.Or(cmp.Compare(a.State, b.State), cmp.Compare(a.Address, b.Address))
	})
	var union []Tenure
	for _, t := range tenures {
		last := len(union) - 1
		if last < 0 || union[last].State != t.State || union[last].Address != t.Address {
			union = append(union, t)
		} else if !union[last].Equal(t) {
			union[last] = union[last].joined(t)
		}
	}
	return union
}

// joined gives an address's history from two parts of it, each of which has gaps where the other has claims.
func (t Tenure) joined(other Tenure) Tenure {
	spans := slices.Concat(t.Spans, other.Spans)
	slices.SortStableFunc(spans, func(a, b Span) int { return a.From.Compare(b.From) })
	for i, s := range spans {
		just := s.From.Add(time.Nanosecond)
		spans[i].Claim = cmp.Or(t.at(just).Claim, other.at(just).Claim)
	}
	if spans[0].From.IsZero() && spans[0].Claim != nil {
		spans = spans[1:] // the claim covers the past from a version of its own
	}
	return t.of(spans)
}

func (t Tenure) holding(s Span) Holding {
	return Holding{Candidate: ownership.Candidate{State: t.State, Claim: s.Claim}, From: s.From, After: s.After, Replaced: s.Replaced}
}

// withoutMoved settles who held a resource that has moved. Within a state the newer address wins:
// both are there while the version is being indexed. Between states, one that was seen to hold it, or whose
// apply may have been making it, wins over one whose first version merely covers the past. The parts in that
// version came with it.
func withoutMoved(held, later []Holding, when time.Time) []Holding {
	var toCome []Holding // the claims on resources that another state had first
	held = slices.DeleteFunc(held, func(h Holding) bool {
		preceded := !h.From.Before(when) && slices.ContainsFunc(later, func(first Holding) bool {
			return first.State != h.State && first.From.Before(h.From) && first.ResultOf(when) && sameResource(first.Claim, h.Claim)
		})
		if preceded {
			toCome = append(toCome, h)
		}
		return preceded
	})
	kept := distinct(held, func(h, other Holding) bool {
		if other.State == h.State {
			return other.From.After(h.From)
		}
		early := other.From.Before(when) && !h.From.Before(when)
		if early && sameResource(h.Claim, other.Claim) {
			toCome = append(toCome, h)
		}
		return early
	})
	return slices.DeleteFunc(kept, func(h Holding) bool {
		return slices.ContainsFunc(toCome, func(whole Holding) bool {
			return whole.State == h.State && setting.HoldsOnlyParts(h.Type) && h.PartOf(whole.Claim)
		})
	})
}

// withoutRepeats keeps only the earliest claim on each resource.
func withoutRepeats(held []Holding) []Holding {
	return distinct(held, func(h, other Holding) bool { return other.From.Before(h.From) })
}

// distinct drops each holding that yields to another of the same resource. It also drops the
// second copy of one that is filed under two keys.
func distinct(held []Holding, yields func(h, other Holding) bool) []Holding {
	if len(held) < 2 {
		return held
	}
	byID := make(map[string][]int, len(held))
	for i, h := range held {
		byID[h.ID] = append(byID[h.ID], i)
	}
	kept := make([]Holding, 0, len(held))
	for i, h := range held {
		if !slices.ContainsFunc(byID[h.ID], func(j int) bool {
			other := held[j]
			copied := j < i && other.State == h.State && other.Address == h.Address && other.From.Equal(h.From)
			return (copied || yields(h, other)) && sameResource(h.Claim, other.Claim)
		}) {
			kept = append(kept, h)
		}
	}
	return kept
}

// DroppedAt gives the span that ended if the version of a time left the address empty, and when that span was last seen.
func (t Tenure) DroppedAt(when time.Time) (last Span, seen time.Time) {
	i := slices.IndexFunc(t.Spans, func(s Span) bool { return s.Claim == nil && s.From.Equal(when) })
	if i < 1 {
		return Span{}, time.Time{}
	}
	return t.Spans[i-1], t.Spans[i].After
}

// HoldsARN reports whether a version shows the address to have a resource at some time from one to another.
func (t Tenure) HoldsARN(arn string, since, until time.Time) bool {
	for i, s := range t.Spans {
		over := i+1 < len(t.Spans) && !t.Spans[i+1].From.After(since)
		if s.Claim != nil && s.Claim.ARN == arn && !over && !s.From.After(until) {
			return true
		}
	}
	return false
}
