package finding

// AsPressingAs reports whether an alert has at least the claim of another, which may be nil, to be sent.
// The more severe has the better claim, but a held one never has.
func (a *Alert) AsPressingAs(other *Alert) bool {
	return other == nil || other.Held != "" || a.Held == "" && a.Severity >= other.Severity
}
