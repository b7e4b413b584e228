// Package tenure follows what each Terraform address held, over the versions of its state.
package tenure

import (
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/driftledger/driftledger/internal/change/ownership"
)

// maxSpans bounds a tenure, so that reading one does not grow with the state's history.
const maxSpans = 64

// Tenure is the history of one address in one state.
type Tenure struct {
	State   string `json:"state"`
	Address string `json:"address"`
	// Spans are in time order. Each lasts until the next begins, and the first also covers the past.
	Spans []Span `json:"spans"`
}

// Span is a run of state versions that agree on an address.
type Span struct {
	// From is the time of the run's first version. After is that of the version before it, which
	// is when the span before was last seen.
	From  time.Time `json:"from"`
	After time.Time `json:"after,omitzero"`
	// Claim is nil while the address held nothing.
	Claim *ownership.Claim `json:"claim,omitempty"`
	// Replaced is the other resource that the address last held. Only Under sets it.
	Replaced *ownership.Claim `json:"replaced,omitempty"`
}

// Slot places a state version among the others. A neighbour that does not exist has the zero time.
type Slot struct {
	Previous, Time, Next time.Time
	// Indexed means that this very version was read before, perhaps with other code.
	Indexed bool
}

// With returns the tenure once a version is known to hold claim, or nothing if claim is nil.
// The same versions give the same tenure in any order.
func (t Tenure) With(slot Slot, claim *ownership.Claim) Tenure {
	var spans []Span
	if !slot.Previous.IsZero() {
		spans = slices.DeleteFunc(slices.Clone(t.Spans), func(s Span) bool { return !s.From.Before(slot.Time) })
		if len(spans) == 0 {
			spans = []Span{{}}
		}
	}
	if claim != nil && slot.Indexed {
		claim = claim.Recoded(t.at(slot.Time.Add(time.Nanosecond)).Claim)
	}
	spans = append(spans, Span{From: slot.Time, After: slot.Previous, Claim: claim})
	if !slot.Next.IsZero() {
		spans = append(spans, Span{From: slot.Next, After: slot.Time, Claim: t.at(slot.Next.Add(time.Nanosecond)).Claim})
		for _, s := range t.Spans {
			if s.From.After(slot.Next) {
				spans = append(spans, s)
			}
		}
	}
	return t.of(spans)
}

// Under returns the part of the tenure that is filed under a key.
func (t Tenure) Under(key ownership.Key) Tenure {
	spans := slices.Clone(t.Spans)
	var last *ownership.Claim
	for i, s := range t.Spans {
		if s.Claim == nil {
			continue
		}
		if !slices.Contains(s.Claim.Keys(), key) {
			spans[i].Claim = nil
		} else if last != nil && !sameResource(last, s.Claim) {
			bare := *last
			bare.ForgetSettings()
			bare.Tags, bare.Code, bare.Sets = nil, nil, nil
			spans[i].Replaced = &bare
		}
		last = s.Claim
	}
	return t.of(spans)
}

// Keys lists every key under which a part of the tenure is filed.
func (t Tenure) Keys() []ownership.Key {
	var keys []ownership.Key
	for _, s := range t.Spans {
		if s.Claim == nil {
			continue
		}
		for _, key := range s.Claim.Keys() {
			if !slices.Contains(keys, key) {
				keys = append(keys, key)
			}
		}
	}
	return keys
}

// Equal reports whether two tenures of one address tell the same history.
func (t Tenure) Equal(other Tenure) bool {
	return slices.EqualFunc(t.Spans, other.Spans, func(a, b Span) bool {
		return a.From.Equal(b.From) && a.After.Equal(b.After) && reflect.DeepEqual(a.Claim, b.Claim) && reflect.DeepEqual(a.Replaced, b.Replaced)
	})
}

// Restates reports whether a tenure is an old one with one more span, of the resource that the old
// one ended on. AsOf then gives what it gave before, for any time up to that span's.
func (t Tenure) Restates(old Tenure) bool {
	n := len(old.Spans)
	return n > 0 && len(t.Spans) == n+1 && old.Equal(Tenure{Spans: t.Spans[:n]}) && sameResource(t.Spans[n-1].Claim, t.Spans[n].Claim)
}

// Pruned returns the tenure within its bound. The oldest settings of a resource are forgotten
// first, and only then the oldest resource.
func (t Tenure) Pruned() Tenure {
	for len(t.Spans) > maxSpans {
		spans := slices.Clone(t.Spans)
		i := 1
		for i < maxSpans/2 && !sameResource(spans[i-1].Claim, spans[i].Claim) {
			i++
		}
		if i < maxSpans/2 {
			bare := *spans[i].Claim
			bare.ForgetSettings()
			spans[i-1].Claim = &bare
			t.Spans = slices.Delete(spans, i, i+1)
		} else {
			t = t.of(append([]Span{{}}, spans[2:]...))
		}
	}
	return t
}

// of returns the tenure with these spans, in their one normal form.
func (t Tenure) of(spans []Span) Tenure {
	t.Spans = slices.CompactFunc(spans, func(a, b Span) bool { return reflect.DeepEqual(a.Claim, b.Claim) })
	if len(t.Spans) > 0 && t.Spans[0].Claim == nil {
		t.Spans[0] = Span{}
		if len(t.Spans) == 1 {
			t.Spans = nil
		}
	}
	return t
}

// at returns the span in force for a call made at a time. A version of the same second is taken
// to be the call's result.
func (t Tenure) at(when time.Time) Span {
	for i, s := range slices.Backward(t.Spans) {
		if i == 0 || s.From.Before(when) {
			return s
		}
	}
	return Span{}
}

func sameResource(a, b *ownership.Claim) bool {
	return a != nil && b != nil && a.Type == b.Type && a.ID == b.ID && a.ARN == b.ARN &&
		a.Account == b.Account && a.Region == b.Region && maps.Equal(a.Identifiers, b.Identifiers)
}
