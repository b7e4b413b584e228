package tenure

import (
	"cmp"
	"slices"
	"time"

	"github.com/driftledger/driftledger/internal/change/ownership"
	"github.com/driftledger/driftledger/internal/terraform/setting"
)

// Past is the spans in which one state has held one resource, at any address, the latest first.
type Past []Span

// Past gives that of the resource which the address last held as of a time. The others are any of the state's tenures.
func (t Tenure) Past(at time.Time, others []Tenure) Past {
	latest := t.Last(at)
	return Before(append([]Tenure{t}, others...), latest.Claim.Identity(), latest.From.Add(time.Nanosecond))
}

// LastAgreed gives the latest value of a setting that a state version and its code both had, and when they came to have it.
func (p Past) LastAgreed(path string) (setting.Value, time.Time) {
	for _, span := range p {
		m, ok := ownership.Family{Holder: ownership.Candidate{Claim: span.Claim}}.Manager(path)
		if ok && m.Agreed() {
			return m.Value(), span.From
		}
	}
	return setting.Unknown, time.Time{}
}

// Absorbed tells why the state lacks the value that the code gives a setting. If an earlier version had that value, a
// refresh has since taken drift in. Otherwise the code may only be waiting for its apply.
func (p Past) Absorbed(path string, coded setting.Value) (after time.Time, absorbed bool) {
	agreed, from := p.LastAgreed(path)
	return from, agreed != setting.Unknown && agreed == setting.Normal(p[0].Claim.Type, path, coded)
}

// Disagreements lists the settings on which the state and its code disagreed, in what the address last held as of a time.
func (t Tenure) Disagreements(at time.Time) []string {
	claim := t.Last(at).Claim
	if claim == nil {
		return nil
	}
	return claim.Disagreements(cmp.Or(claim.AppliedCode, claim.Code))
}

// Vacated gives the time of the version that left the address empty, if it still is as of a time.
func (t Tenure) Vacated(at time.Time) (since time.Time, empty bool) {
	for _, s := range slices.Backward(t.Spans) {
		if !s.From.After(at) {
			return s.From, s.Claim == nil
		}
	}
	return time.Time{}, false
}
