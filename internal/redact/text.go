package redact

import (
	"encoding/base64"
	"net/url"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/driftledger/driftledger/internal/base/memo"
)

// These are lengths in characters.
const (
	maxLine   = 256  // of a name or a description, as of a tag's value
	maxWord   = 2048 // of an ARN or a URL
	maxPhrase = 64   // of several words in a place that is not known to hold prose
	minRandom = 20   // of a word that is taken for a key by its look alone
)

// freeText reports whether a text is a script, a command, a document, a connection string or a URL that may
// carry a credential. None is kept, wherever it is.
func freeText(text string) bool {
	text = strings.TrimSpace(text)
	limit := maxLine
	if !strings.Contains(text, " ") && (strings.HasPrefix(text, "arn:") || strings.HasPrefix(text, "https://")) {
		limit = maxWord
	}
	if utf8.RuneCountInString(text) > limit || strings.ContainsAny(text, "\n\r") {
		return true
	}
	if !strings.ContainsAny(text, " \t{[<=@%|`$") && !strings.Contains(text, "://") { // as nearly all values are
		return false
	}
	if !strings.ContainsAny(text, embeddedSigns) { // plain words
		return false
	}
	if (strings.HasPrefix(text, "https://") || strings.HasPrefix(text, "http://")) && !strings.ContainsAny(text, " \t\f{[<$&=@") {
		return slices.ContainsFunc(strings.Fields(text), privateURL) // such as a queue's URL, which embedded cannot match
	}
	return embedded().MatchString(lookalikes.Replace(text)) || slices.ContainsFunc(strings.Fields(text), privateURL)
}

// lookalikes drops what is neither an option nor a login: the end of an SPF record, and an image's digest.
var lookalikes = strings.NewReplacer(" -all", "", "@sha256:", "")

// embeddedSigns are the characters of which every match of embedded, and every URL, has at least one.
const embeddedSigns = "{[%<-$&|#=:"

var embedded = memo.Pattern(strings.Join([]string{
	`[{\[]\s*\\?["'].*["']|^\{.*[:=]|^(?i:%7B)`, // JSON
	`</\w|<\?xml`, // XML
	`(?:^|\s)--[a-zA-Z][\w-]*[ =]|\s--?[a-zA-Z]`,    // a command's options
	`\$\(|&&|\s\|\s*(?:ba)?sh\b|^#!|\bexport \w+=`,  // the shell
	`\w=[^;&]*[;&]\s*[\w ]+=|(?:^|\s)[A-Z_]{2,}=\S`, // a connection string, a form or a variable
	`(?:^|\s)(?i:jdbc|odbc):`,
	`(?:^|\s)[\w.-]+:[^\s:/@]+@\d*[a-zA-Z_.(-][\w.(-]*[:/(]`, // user:password@host/database, where the host is no mere number
}, "|"))

// privateURL reports whether a word is a URL with a query, or with a path that is a key, as a webhook's is.
func privateURL(word string) bool {
	scheme, rest, ok := strings.Cut(word, "://")
	if !ok {
		return false
	}
	if strings.ContainsAny(strings.TrimRight(rest, "?#"), "?#") {
		return true
	}
	host, path, _ := strings.Cut(rest, "/")
	if !strings.HasSuffix(scheme, "http") && !strings.HasSuffix(scheme, "https") || strings.Contains(host, ".amazonaws.com") {
		return false
	}
	const minKey = 16
	return slices.ContainsFunc(strings.Split(path, "/"), func(segment string) bool {
		return len(segment) >= minKey && strings.ContainsFunc(segment, unicode.IsDigit) && !strings.Contains(segment, ".")
	})
}

// plainWords reports whether a text is one word, or a few that could not be a statement with a secret in it.
func plainWords(text string) bool {
	text = strings.TrimSpace(text)
	if !strings.ContainsAny(text, " \t") {
		return plainWord(text)
	}
	if strings.HasPrefix(text, "arn:") || strings.HasPrefix(text, "cron(") {
		return true
	}
	return utf8.RuneCountInString(text) <= maxPhrase && !strings.ContainsAny(text, `"'=@;{`) &&
		!slices.ContainsFunc(strings.Fields(text), mixed)
}

// plainWord reports whether a word is neither quoted, nor an assignment, nor a login such as "scott/tiger@db".
func plainWord(word string) bool {
	if strings.HasPrefix(word, "arn:") {
		return true
	}
	user, host, _ := strings.Cut(word, "@")
	login := host != "" && strings.ContainsAny(user, ":/") && !strings.HasPrefix(host, "sha256:") && !strings.Contains(user, "://")
	assignment := strings.Contains(strings.TrimRight(word, "="), "=") && !strings.Contains(word, "/")
	return !login && !assignment && !strings.ContainsAny(word, `"'`)
}

// mixed reports whether a word mixes letters with digits or signs as no word of a sentence does.
// Short ones, such as "EC2" and "v6.1.0", do not count.
func mixed(word string) bool {
	const longest = 7
	word = strings.Trim(word, "(),.:")
	if len(word) <= longest || !strings.ContainsFunc(word, unicode.IsLetter) {
		return false
	}
	if strings.Contains(word, "-") {
		return strings.ContainsFunc(word[1:], func(c rune) bool { return c != '-' && !unicode.IsLower(c) })
	}
	return strings.ContainsFunc(word, func(c rune) bool { return !unicode.IsLetter(c) })
}

// hasPrivatePath reports whether a text is a URL outside AWS that has a path.
func hasPrivatePath(text string) bool {
	_, rest, _ := strings.Cut(text, "://")
	host, path, _ := strings.Cut(rest, "/")
	return path != "" && !strings.Contains(host, ".amazonaws.com")
}

// IsOption reports whether a word is a command's option, which makes the list that it is in a command's arguments.
func IsOption(word string) bool {
	name := strings.TrimLeft(word, "-")
	return name != word && name != "" && unicode.IsLetter(rune(name[0]))
}

// holdsRandom reports whether a text is encoded data, or has a word that looks like a generated key.
func holdsRandom(text string) bool {
	if len(text) < minRandom || strings.HasPrefix(text, "arn:") {
		return false
	}
	for word := range strings.FieldsSeq(text) {
		if hexKey(word) || encodedText(word) || randomWord(word) {
			return true
		}
	}
	return false
}

func hexKey(word string) bool {
	const shortest = 32
	return len(word) >= shortest && strings.Trim(word, "0123456789abcdef") == ""
}

// encodedText reports whether a word is text in base64.
func encodedText(word string) bool {
	if len(word) < minRandom {
		return false
	}
	decoded, err := base64.StdEncoding.DecodeString(word)
	return err == nil && !slices.ContainsFunc(decoded, func(c byte) bool { return c > '~' || c < '\t' })
}

// randomWord looks at the runs of a word between the signs that join names.
func randomWord(word string) bool {
	for run := range strings.FieldsFuncSeq(word, func(c rune) bool { return !isAlphanumeric(c) && c != '+' && c != '/' }) {
		if len(run) >= minRandom && random(run) {
			return true
		}
	}
	return false
}

// random reports whether a run mixes capitals and small letters as chance does, and not as words in camel case do.
func random(run string) bool {
	const shortestWord = 3
	var capitals, small, inWords int
	for _, c := range run {
		if unicode.IsUpper(c) {
			capitals++
		}
	}
	for letters := range strings.FieldsFuncSeq(run, func(c rune) bool { return !unicode.IsLower(c) }) {
		small += len(letters)
		if len(letters) >= shortestWord {
			inWords += len(letters)
		}
	}
	// By chance, each case has two fifths of the characters, and a sixth seem to be in words.
	return min(small, capitals) >= len(run)/7 && inWords <= len(run)/3 && inWords < small
}

func isAlphanumeric(c rune) bool { return unicode.IsLetter(c) || unicode.IsDigit(c) }

// unescaped undoes the URL encoding in which IAM logs a document.
func unescaped(text string) string {
	if len(text) > 3 && strings.EqualFold(text[:3], "%7B") {
		text, _ = url.QueryUnescape(text) // a broken one is empty, and so no document
	}
	return text
}
