package redact

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/driftledger/driftledger/internal/base/memo"
)

// minEcho is the length below which a removed value is too common a word to look for in a message.
const minEcho = 6

var (
	// quoted is what a message repeats of a request: a document, a URL's query, or the value that failed validation.
	quoted = memo.Pattern(`(?s)()\{\s*\\?["'].*|(://[^\s?]*\?)[^\s)"']+|(Value )'.*?'( at ')`)
	// words are the runs in which a key may lie.
	words = memo.Pattern(`[A-Za-z0-9+]{20,}|https?://[^\s)"'?\[]+`)
)

// Message redacts an error message, in which services like to repeat the request.
// removed lists the values that were taken out of that request.
func Message(text string, removed []string) string {
	var echoes []string
	for _, value := range removed {
		echoes = append(echoes, value)
		for word := range strings.FieldsFuncSeq(value, endsEcho) {
			if strings.ContainsFunc(word, func(c rune) bool { return !unicode.IsLower(c) }) {
				echoes = append(echoes, word)
			}
		}
	}
	echoes = slices.DeleteFunc(echoes, func(echo string) bool { return len(echo) < minEcho || !strings.Contains(text, echo) })
	slices.SortFunc(echoes, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	var pairs []string
	for _, echo := range echoes {
		pairs = append(pairs, echo, Placeholder)
	}
	return Line(strings.NewReplacer(pairs...).Replace(text))
}

func endsEcho(c rune) bool {
	return unicode.IsSpace(c) || strings.ContainsRune(`"'\,;:=&?/@(){}[]<>`, c)
}

// Line redacts a text that is of no use unless most of it stays, such as a user agent.
func Line(text string) string {
	text = quoted().ReplaceAllString(scrub(text), "${1}${2}${3}"+Placeholder+"${4}")
	return words().ReplaceAllStringFunc(text, func(word string) string {
		if privateURL(word) || !strings.Contains(word, "://") && random(word) {
			return Placeholder
		}
		return word
	})
}
