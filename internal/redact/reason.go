package redact

import (
	"strings"

	"github.com/driftledger/driftledger/internal/base/memo"
)

var (
	// aboutSecret matches what speaks of a secret and does not give it: "rotated the token SEC-1234", "leaked secret: see below".
	// The one group that takes part is the space before the word that would be taken for the secret.
	aboutSecret = memo.Pattern(`(?:^|\s)(?:(?i:secret|token):( )[a-z]{1,15}|` +
		`(?i:secret|token|key|password|credentials|creds|login):?( )(?:[A-Z]{2,10}-\d{1,7}|[A-Z]{3,4}\d{7}|#\d{1,7}))[.,;:)]?(?:\s|$)`)
	linkOrRun = memo.Pattern(`(?:https?://|arn:)\S+|[A-Za-z0-9+/]{20,}=*`)
	runInLink = memo.Pattern(`[A-Za-z0-9]{20,}`)
)

// Reason redacts what a person wrote to explain a decision. Unlike Line, it keeps the ids of tickets and commits,
// and the queries, fragments and hexadecimal ids by which a link leads to one.
func Reason(text string) string {
	var scrubbed strings.Builder
	from := 0
	for _, match := range aboutSecret().FindAllStringSubmatchIndex(text, -1) {
		space := max(match[2], match[4])
		scrubbed.WriteString(scrub(text[from:space]))
		from = space
	}
	scrubbed.WriteString(scrub(text[from:]))
	return linkOrRun().ReplaceAllStringFunc(scrubbed.String(), withoutKeys)
}

// withoutKeys removes what looks like a generated key from a link, or from a run of letters and digits.
func withoutKeys(word string) string {
	const commitLength = 40
	switch {
	case strings.Contains(word, "://"):
		return runInLink().ReplaceAllStringFunc(word, func(run string) string {
			if random(run) {
				return Placeholder
			}
			return run
		})
	case len(word) == commitLength && hexKey(word), !holdsRandom(word):
		return word
	}
	return Placeholder
}
