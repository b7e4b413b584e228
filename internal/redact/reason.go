package redact

import (
	"regexp"
	"strings"

	"github.com/driftledger/driftledger/internal/base/memo"
)

var (
	// aboutSecret matches what speaks of a secret and does not give it: "rotated the token SEC-1234", "leaked secret: see below".
	// The one group that takes part is the space before the word that would be taken for the secret.
	aboutSecret = memo.Pattern(`(?:^|\s)(?:(?i:secret|token|password):( )(?:see|revoked|rotated|expired|password|https?://\S+)|` +
		`(?i:password|(?:secret|token|key|credentials|creds|login):?)( )(?:[A-Z]{2,10}-\d{1,7}|[A-Z]{3,4}\d{7}|#\d{1,7}))[.,;:)]?(?:\s|$)`)
	// People paste commands and logins unquoted, so these take a password to the end of its word, whatever signs it holds.
	// All of a match is secret but its first group and its second.
	pasted = [...]func() *regexp.Regexp{
		memo.Pattern(`(?i)((?:^|[^?&\w])\w*(?:password|passwd|pwd|passphrase|secret|token)=)[^\s"']\S*()`),
		memo.Pattern(`(://)[^\s/:@]*:\d*[^\s/\d]\S*(@)`),
		memo.Pattern(`((?:^|\s)(?:-u|--user)[ =]?[^\s:]+:)\S+()`),
		memo.Pattern(`(\b(?:mysql\w*|mariadb) (?:[^\n]* )?-p)\S+()`),
	}
	linkOrRun = memo.Pattern(`(?:https?://|arn:)\S+|[A-Za-z0-9+/]{20,}=*`)
	// runInLink takes a parameter's value with its slashes, which elsewhere in a link only divide the path.
	runInLink = memo.Pattern(`=[A-Za-z0-9+/]{20,}|[A-Za-z0-9]{20,}`)
)

// Reason redacts what a person wrote to explain a decision. Unlike Line, it keeps the ids of tickets and commits,
// and the queries, fragments and hexadecimal ids by which a link leads to one.
func Reason(text string) string {
	for _, pattern := range pasted {
		text = pattern().ReplaceAllString(text, "${1}"+Placeholder+"${2}")
	}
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
			if value := strings.TrimPrefix(run, "="); random(value) {
				return strings.TrimSuffix(run, value) + Placeholder
			}
			return run
		})
	case len(word) == commitLength && hexKey(word), !holdsRandom(word):
		return word
	}
	return Placeholder
}
