package tenure

import (
	"slices"
	"time"

	"github.com/driftledger/driftledger/internal/change/ownership"
	"github.com/driftledger/driftledger/internal/terraform/setting"
)

// LastAgreed gives the latest value of a setting, as of a time, that a state version and its code both had, and when they came to have it.
func (t Tenure) LastAgreed(at time.Time, path string) (setting.Value, time.Time) {
	latest := t.Last(at)
	for _, span := range slices.Backward(t.Spans) {
		if span.From.After(latest.From) {
			continue
		}
		if span.Claim.Identity() != latest.Claim.Identity() {
			break
		}
		m, ok := ownership.Family{Holder: ownership.Candidate{Claim: span.Claim}}.Manager(path)
		if ok && m.Agreed() {
			return m.Value(), span.From
		}
	}
	return setting.Unknown, time.Time{}
}

// Absorbed tells why the state lacks the value that the code gives a setting. If an earlier version had that value, a
// refresh has since taken drift in. Otherwise the code may only be waiting for its apply.
func (t Tenure) Absorbed(at time.Time, path string, coded setting.Value) (after time.Time, absorbed bool) {
	agreed, from := t.LastAgreed(at, path)
	return from, agreed != setting.Unknown && agreed == setting.Normal(t.Last(at).Claim.Type, path, coded)
}
