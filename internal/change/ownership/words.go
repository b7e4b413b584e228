package ownership

import (
	"slices"
	"strings"
	"unicode"

	"github.com/driftledger/driftledger/internal/base/memo"
)

func alphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// The same few names of calls and fields come in every record.
var (
	callWords memo.Table[[]string]
	squashed  memo.Table[string]
)

// words splits a name in snake, kebab or camel case into lower-case words: ModifyDBInstance has three.
func words(name string) []string {
	var found []string
	for part := range strings.FieldsFuncSeq(name, func(r rune) bool { return !alphanumeric(r) }) {
		start := 0
		for i := 1; i < len(part); i++ {
			if isUpper(part[i]) && (!isUpper(part[i-1]) || i+1 < len(part) && !isUpper(part[i+1])) {
				found = append(found, strings.ToLower(part[start:i]))
				start = i
			}
		}
		found = append(found, strings.ToLower(part[start:]))
	}
	return found
}

func isUpper(c byte) bool { return 'A' <= c && c <= 'Z' }

// Squash gives the form that a name has in every case style.
func Squash(name string) string {
	return strings.Map(func(r rune) rune {
		if !alphanumeric(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}

// ownWords are the words of a part's type that its wholes' types lack: "redrive" and "policy".
func ownWords(part string, wholes []string) []string {
	shared := words(strings.Join(wholes, "_"))
	return slices.DeleteFunc(words(part), func(word string) bool {
		return slices.Contains(shared, word) || word == "aws" || word == "configuration" || word == "config"
	})
}
