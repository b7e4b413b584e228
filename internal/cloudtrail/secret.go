package cloudtrail

// SecretShaped reports whether a text holds something that redaction takes for a secret, or the placeholder of one.
func SecretShaped(text string) bool { return Hidden(text) || scrub(text) != text }

// SecretName reports whether redaction hides what a field of this name holds. The name may be in any case style.
func SecretName(name string) bool {
	member := newMemberName(name)
	how := member.treatmentOf(&node{kind: '['})
	return how != byName && how != keep
}
