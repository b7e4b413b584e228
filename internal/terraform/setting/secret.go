package setting

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/driftledger/driftledger/internal/base/memo"
	"github.com/driftledger/driftledger/internal/cloudtrail"
)

// maxWord is the length of the longest text without spaces that is taken for a name or a URL, and not for encoded data.
const maxWord = 256

// These are words of arguments' names.
var (
	secretWords = strings.Fields("secret password passphrase token credential credentials value values environment env userdata pin salt seed plaintext")
	// What people write in these is often a secret, or has one inside.
	scriptWords = strings.Fields("script scripts entrypoint command commands buildspec header headers definitions content body payload input")
	// A name that ends in one of these only refers to a secret, or describes it.
	referenceWords = strings.Fields("id ids arn arns name names identifier type mode status behavior")
	// A JSON document under one of these is made of rules, and not of data.
	policyWords = strings.Fields("policy policies pattern")
)

func wordsOf(name string) []string {
	return strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

func anyOf(words, wanted []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(wanted, word) })
}

// SecretName reports whether an attribute is named like something that holds a secret.
func SecretName(name string) bool {
	words := wordsOf(name)
	joined := strings.Join(words, "")
	return anyOf(words, secretWords) || strings.Contains(joined, "userdata") || strings.Contains(joined, "apikey") ||
		strings.Contains(joined, "privatekey") || strings.Contains(joined, "accesskey")
}

// SecretTag is narrower than SecretName, since owners are found by tags such as "environment".
func SecretTag(key string) bool {
	key = strings.ToLower(key)
	for _, word := range [...]string{"secret", "password", "token", "credential", "apikey", "api_key", "api-key"} {
		if strings.Contains(key, word) {
			return true
		}
	}
	return false
}

var secretPaths, secretKeys memo.Table[bool]

// secretPath reports whether the text at a dotted path may be a secret, whatever it looks like.
func secretPath(path string) bool {
	return secretPaths.Get(path, func(path string) bool {
		words := wordsOf(path)
		if len(words) == 0 || slices.Contains(referenceWords, words[len(words)-1]) {
			return false
		}
		return SecretName(path) || anyOf(words, scriptWords) || strings.HasSuffix(path, "entry_point") ||
			cloudtrail.SecretName(path[strings.LastIndexByte(path, '.')+1:])
	})
}

// secretKey is secretPath for the key of a tag or of another map.
func secretKey(key string) bool {
	return secretKeys.Get(key, func(key string) bool {
		// As a key, "environment" is a stage's name and not its variables.
		return SecretTag(key) || cloudtrail.SecretName(key) && !anyOf(wordsOf(key), []string{"environment", "env"})
	})
}

// OfString gives the value of the string at a path, or Unknown if it may be a secret or hold one.
func OfString(path, text string) Value {
	name, _, _ := splitKey(path)
	if text != "" && secretPath(name) {
		return Unknown
	}
	return screened(name, text)
}

// OfEntry gives the value of a tag, or of an entry of another map.
func OfEntry(key, text string) Value {
	switch {
	case text == "":
		return Present
	case secretKey(key):
		return Unknown
	}
	return screened(key, text)
}

// screened is Of for a text that may be kept: a policy, a name or a few words, with nothing in it shaped like a secret.
func screened(name, text string) Value {
	if document, ok := parseDocument(text); ok {
		if !isPolicy(document) && !anyOf(wordsOf(name), policyWords) || cloudtrail.SecretShaped(document.Raw) {
			return Unknown
		}
		return ofDocument(document)
	}
	if !harmless(text) {
		return Unknown
	}
	return Of(text)
}

// harmless reports whether a text is neither long free text nor shaped like a secret.
func harmless(text string) bool {
	long := utf8.RuneCountInString(text) > MaxText &&
		(strings.ContainsFunc(text, unicode.IsSpace) || len(text) > maxWord && !strings.HasPrefix(text, "arn:"))
	return !long && !strings.Contains(text, "\n") && !cloudtrail.SecretShaped(text)
}

func allHarmless(texts []string) bool {
	return !slices.ContainsFunc(texts, func(text string) bool { return !harmless(text) })
}

// ofFields gives the value of a part that has several fields, in a fixed order.
func ofFields(fields ...string) Value {
	if !allHarmless(fields) {
		return Unknown
	}
	return OfList(fields)
}

// SecretID reports whether the id of a type's instances holds a secret, which state does not mark.
func SecretID(typ string) bool { return typ == "aws_appsync_api_key" || typ == "aws_wafv2_api_key" }
